"""lemmend diff: what changed between two exports or releases, and why."""

from __future__ import annotations

import argparse
import json
from typing import Any


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "diff",
        help="show what changed between two exports or releases, and why",
        description="List the documents added, removed and changed, whether input, settings or code was the cause, "
        "and sample sentences before and after.",
    )
    parser.add_argument("old", metavar="OLD", help="the earlier export or release: a path or a URL")
    parser.add_argument("new", metavar="NEW", help="the later one")
    parser.add_argument("--samples", type=int, default=3, metavar="N", help="show sentences of N documents (default 3)")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every document")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.changes import describe_changes
    from lemmend.corpus.comparison import compare
    from lemmend.corpus.reader import Corpus

    comparison = compare(Corpus(args.old), Corpus(args.new), max(args.samples, 0))
    print(json.dumps(comparison) if args.json else describe_changes(comparison).rstrip())
    return 0
