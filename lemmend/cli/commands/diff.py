"""lemmend diff: what changed between two exports or releases, and why."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "diff",
        help="show what changed between two exports or releases, and why",
        description="List the documents added, removed and changed, whether input, settings or code was the cause, "
        "and sample sentences before and after.",
    )
    parser.add_argument("old", type=Path, metavar="OLD", help="the earlier export or release")
    parser.add_argument("new", type=Path, metavar="NEW", help="the later one")
    parser.add_argument("--samples", type=int, default=3, metavar="N", help="show sentences of N documents (default 3)")
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every document")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus import Corpus
    from lemmend.corpus.changes import describe_changes
    from lemmend.corpus.comparison import compare

    comparison = compare(Corpus(args.old), Corpus(args.new), max(args.samples, 0))
    print(json.dumps(comparison) if args.json else describe_changes(comparison).rstrip())
    return 0
