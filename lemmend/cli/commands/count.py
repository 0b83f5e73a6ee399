"""lemmend count: frequency lists."""

from __future__ import annotations

import argparse
from typing import Any

from lemmend.cli import analysis


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "count",
        help="count words, lemmas, n-grams or a query's matches",
        description="List the commonest words of the prose, or count the matches of QUERY (see `lemmend search -h`). "
        "With --unit, the matches are listed by their words or lemmas.",
    )
    analysis.add_scope_arguments(parser, "prose")
    analysis.add_query_arguments(parser, "*")
    parser.add_argument("--by", metavar="COLUMN", help="count apart for each value of this metadata key or column")
    parser.add_argument("--ngrams", type=int, default=1, metavar="N", help="count runs of N words")
    analysis.add_table_arguments(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.frequencies import count
    from lemmend.corpus.reader import Corpus

    query = " ".join(args.query) if args.query else None
    analysis.print_rows(count(Corpus(args.export), query, args.by, args.ngrams, analysis.options_of(args)), args)
    return 0
