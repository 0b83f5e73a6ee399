"""lemmend keyness: what sets one sub-corpus apart."""

from __future__ import annotations

import argparse
from typing import Any

from lemmend.cli import analysis


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "keyness",
        help="compare the words of one sub-corpus with the rest, or with another",
        description="List the words that are most typical of the documents that --where names.",
    )
    analysis.add_scope_arguments(parser, "prose", required=True)
    parser.add_argument(
        "--against", action="append", default=[], metavar="COLUMN=VALUE", help="the reference (default: all the rest)"
    )
    parser.add_argument("--ngrams", type=int, default=1, metavar="N", help="compare runs of N words")
    analysis.add_table_arguments(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.frequencies import keyness
    from lemmend.corpus.reader import Corpus

    analysis.print_rows(keyness(Corpus(args.export), args.against, args.ngrams, analysis.options_of(args)), args)
    return 0
