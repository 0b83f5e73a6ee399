"""lemmend convert: write an export's repaired text for other tools."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from lemmend.cli.arguments import add_export_argument
from lemmend.errors import UsageError
from lemmend.terminal import counted, printable

FORMATS = ("pos", "conllu", "jsonl", "txt", "vrt")
OTHER_EXTENSIONS = {"vert": "vrt", "conll": "conllu", "tsv": "", "json": ""}


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "convert",
        help="write the repaired text as token tables, CoNLL-U, JSON Lines, plain or vertical text, or passages",
        description="Write one file a document into the folder OUT, or one file if OUT ends in the format's name.",
    )
    add_export_argument(parser)
    parser.add_argument("out", metavar="OUT", help="a folder, a file such as corpus.conllu, or - for standard output")
    parser.add_argument("--to", choices=(*FORMATS, "carrel"), help="the format; by default, the extension of OUT")
    parser.add_argument("--zone", action="append", default=[], help="only this zone, or prose; may be repeated")
    parser.add_argument(
        "--passages", type=int, metavar="WORDS", help="write the prose as JSON Lines, in passages of at most this size"
    )
    parser.add_argument("--carrel", type=Path, metavar="FOLDER", help="for --to carrel: the original carrel")
    parser.add_argument("--force", action="store_true", help="replace files of the same names")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus import output
    from lemmend.corpus.carrel import write_carrel
    from lemmend.corpus.conversion import FORMS, converted, passages
    from lemmend.corpus.parts import known_zones
    from lemmend.corpus.reader import Corpus

    out = Path(args.out)
    extension = "" if out.is_dir() or args.out.endswith(("/", "\\")) else out.suffix.lower().removeprefix(".")
    to, zones, corpus = _format(args, extension), known_zones(args.zone), Corpus(args.export)
    if to == "carrel":
        count = write_carrel(corpus, args.carrel, out, zones, args.force)
    else:
        documents = passages(corpus, args.passages, zones) if args.passages else converted(corpus, to, zones)
        if args.out == "-":
            output.write_stdout(documents, FORMS[to][0])
            return 0
        write = output.write_file if extension in (*FORMATS, *OTHER_EXTENSIONS) else output.write_folder
        count = write(corpus, documents, out, FORMS[to][0], args.force)
    print(f"Wrote {counted(count, 'document')} to {printable(args.out)}")
    return 0


def _format(args: argparse.Namespace, extension: str) -> str:
    to: str = args.to or OTHER_EXTENSIONS.get(extension, extension)
    if args.passages is not None:
        if args.passages < 1 or (to != "jsonl" and to in (*FORMATS, "carrel")):
            raise UsageError("Passages are written as jsonl, and hold at least 1 word")
        return "jsonl"
    if to not in (*FORMATS, "carrel"):
        raise UsageError(f"Say which format with --to: {', '.join(FORMATS)}, carrel")
    if (to == "carrel") != (args.carrel is not None) or (to == "carrel" and args.out == "-"):
        raise UsageError("--to carrel copies a carrel into the folder OUT; name the original with --carrel")
    return to
