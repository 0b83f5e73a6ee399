"""lemmend review: the riskiest edits, for a curator to judge."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from lemmend.cli.arguments import add_export_argument
from lemmend.errors import UsageError
from lemmend.terminal import printable


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "review",
        help="list the riskiest edits and suggestions, to accept, reject or correct",
        description="Write an offline page that saves a corrections file, or a spreadsheet that becomes one.",
    )
    add_export_argument(parser)
    parser.add_argument("out", type=Path, metavar="OUT", help="a file that ends in .html or .csv")
    parser.add_argument("--rule", action="append", default=[], help="only this rule; may be repeated")
    parser.add_argument("--doc", action="append", default=[], metavar="DOC_ID", help="only this document; likewise")
    parser.add_argument("--limit", type=int, default=1000, metavar="N", help="rows to list; 0 for all (default 1000)")
    parser.add_argument("--force", action="store_true", help="replace OUT, and any verdicts in it")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.output import Form, write_file
    from lemmend.corpus.parts import known_documents
    from lemmend.corpus.reader import Corpus
    from lemmend.corpus.review import review
    from lemmend.corpus.review_files import as_page, as_sheet

    render = {".html": as_page, ".csv": as_sheet}.get(args.out.suffix.lower())
    if render is None or args.limit < 0:
        raise UsageError("--limit must be 0 or more" if render else "OUT must end in .html or .csv")
    corpus = Corpus(args.export)
    known_documents(corpus, args.doc)
    found = review(corpus, args.rule, args.doc, args.limit or sys.maxsize)
    write_file(corpus, [], args.out, Form(args.out.suffix, header=render(corpus, found)), args.force)
    listed = sum(map(len, found.groups))
    print(f"Wrote {listed:,} of {found.total:,} edits and suggestions to {printable(str(args.out))}")
    return 0
