"""lemmend collocates: the company that a word keeps."""

from __future__ import annotations

import argparse
from typing import Any

from lemmend.cli import analysis


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "collocates",
        help="list the words that stand near a query's matches",
        description="List the words seen at least twice near QUERY (see `lemmend search -h`), by logDice.",
    )
    analysis.add_scope_arguments(parser, "prose")
    analysis.add_query_arguments(parser)
    parser.add_argument("--window", type=int, default=5, metavar="N", help="tokens on each side (default 5)")
    parser.add_argument("--left", type=int, metavar="N", help="tokens on the left, if that differs")
    parser.add_argument("--right", type=int, metavar="N", help="tokens on the right, if that differs")
    analysis.add_table_arguments(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.frequencies import collocates
    from lemmend.corpus.reader import Corpus

    left, right = (args.window if side is None else side for side in (args.left, args.right))
    rows = collocates(Corpus(args.export), " ".join(args.query), left, right, analysis.options_of(args))
    analysis.print_rows(rows, args)
    return 0
