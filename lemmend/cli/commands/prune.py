"""lemmend prune: free old exports and stage artifacts."""

from __future__ import annotations

import argparse
import sys
from typing import Any

from lemmend.cli.arguments import add_corpus_arguments
from lemmend.errors import UsageError
from lemmend.store import Store
from lemmend.terminal import printable


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "prune",
        help="free old exports and stage artifacts",
        description="Free old exports and stage artifacts. Releases, the current export and your own files stay.",
    )
    add_corpus_arguments(parser)
    parser.add_argument("--keep", type=int, default=1, metavar="N", help="exports to keep (default: the current one)")
    parser.add_argument("--all", action="store_true", help="also free what later runs could reuse")
    parser.add_argument("--dry-run", action="store_true", help="say how much would be freed, and stop")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.store import prune

    if args.keep < 1:
        raise UsageError("--keep must be at least 1: the current export always stays")
    stores = Store.chosen(args.artifacts, args.name)
    if not stores:
        print(f"There is no corpus under {args.artifacts}")
    for store in stores:
        with store.lock(lambda: print("Waiting for a run to end", file=sys.stderr)):
            files = prune.old_exports(store, args.keep) + prune.stage_tables(store)
            files += prune.files_under(store.unfinished)
            if args.all:
                files += prune.all_batches(store) + prune.files_under(store.scratch)
            else:
                files += prune.dead_batches(store)
            megabytes = prune.bytes_in(files) / 1e6
            if not args.dry_run:
                prune.remove(files)
        print(f"{printable(store.name)}: {'would free' if args.dry_run else 'freed'} {megabytes:,.1f} MB")
    return 0
