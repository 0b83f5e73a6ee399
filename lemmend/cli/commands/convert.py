"""lemmend convert: write an export's repaired text for other tools."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from lemmend.errors import UsageError
from lemmend.terminal import printable

FORMATS = ("pos", "conllu", "jsonl", "txt", "vrt")
OTHER_EXTENSIONS = {"vert": "vrt", "conll": "conllu", "tsv": "", "json": ""}


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "convert",
        help="write the repaired text as token tables, CoNLL-U, JSON Lines, plain or vertical text, or passages",
        description="Write one file a document into the folder OUT, or one file if OUT ends in the format's name.",
    )
    parser.add_argument("export", metavar="EXPORT", help="an export or a release")
    parser.add_argument("out", metavar="OUT", help="a folder, a file such as corpus.conllu, or - for standard output")
    parser.add_argument("--to", choices=FORMATS, help="the format; by default, the extension of OUT")
    parser.add_argument("--zone", action="append", default=[], help="only this zone, or prose; may be repeated")
    parser.add_argument(
        "--passages", type=int, metavar="WORDS", help="write the prose as JSON Lines, in passages of at most this size"
    )
    parser.add_argument("--force", action="store_true", help="replace files of the same names")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus import output
    from lemmend.corpus.conversion import FORMS, converted, passages
    from lemmend.corpus.parts import known_zones
    from lemmend.corpus.reader import Corpus

    out = Path(args.out)
    extension = "" if out.is_dir() or args.out.endswith(("/", "\\")) else out.suffix.lower().removeprefix(".")
    to = args.to or OTHER_EXTENSIONS.get(extension, extension)
    if args.passages is not None:
        if args.passages < 1 or to in set(FORMATS) - {"jsonl"}:
            raise UsageError("Passages are written as jsonl, and hold at least 1 word")
        to = "jsonl"
    if to not in FORMATS:
        raise UsageError(f"Say which format with --to: {', '.join(FORMATS)}")
    zones, corpus = known_zones(args.zone), Corpus(args.export)
    documents = passages(corpus, args.passages, zones) if args.passages else converted(corpus, to, zones)
    form = FORMS[to][0]
    if args.out == "-":
        output.write_stdout(documents, form)
        return 0
    write = output.write_file if extension in (*FORMATS, *OTHER_EXTENSIONS) else output.write_folder
    count = write(corpus, documents, out, form, args.force)
    print(f"Wrote {count:,} {'document' if count == 1 else 'documents'} to {printable(args.out)}")
    return 0
