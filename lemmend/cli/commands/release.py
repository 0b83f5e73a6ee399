"""lemmend release: freeze the current export."""

from __future__ import annotations

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

from lemmend.cli.arguments import add_corpus_arguments
from lemmend.store import Store
from lemmend.terminal import printable


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "release",
        help="freeze the current export as a version that others can check",
        description="Copy the current export to releases/VERSION, with checksums, a dataset card, Croissant metadata "
        "and what changed since the previous release.",
    )
    parser.add_argument("version", metavar="VERSION", help="a name not used before, such as 1.0.0")
    add_corpus_arguments(parser)
    parser.add_argument(
        "--accept-quarantine", action="store_true", help="release without the documents in quarantine, and list them"
    )
    parser.add_argument("--last-good", action="store_true", help="release the last export although a later run halted")
    parser.add_argument("--previous", type=Path, metavar="RELEASE", help="the previous release, if it has been moved")
    parser.add_argument("--license", metavar="ID", help="the corpus's licence, such as cc-by-4.0")
    parser.add_argument("--description", metavar="TEXT", help="what the corpus is, for the card and the metadata")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus import Corpus
    from lemmend.corpus.verification import fingerprint
    from lemmend.store.releases import ReleaseOptions, freeze
    from lemmend.tasks.export.report import write_report

    store = Store.find(args.artifacts, args.name)
    options = ReleaseOptions(args.accept_quarantine, args.last_good, args.previous, args.license, args.description)
    with store.lock(lambda: print("Waiting for another run on this corpus to end.", file=sys.stderr)):
        if os.environ.get("PREFECT_API_URL"):
            from lemmend.flows.release import release_on_server

            folder = release_on_server(store, args.version, options)
        else:  # A private server would only delay the release, and keep no record.
            folder = freeze(store, args.version, options, write_report)
    manifest, sha256 = Corpus(folder).manifest, fingerprint(folder)
    record = manifest["release"]
    if args.json:
        totals = {key: manifest[key] for key in ("input_rows", "documents")}
        print(json.dumps({"export": str(folder), "sha256": sha256, **record, **totals}))
        return 0
    left_out = len(record["accepted_quarantine"])
    for line in (
        f"Released {store.name} {args.version}",
        f"  Documents  {manifest['tables']['documents']:,}"
        + (f", without {left_out:,} in quarantine" * (left_out > 0)),
        f"  Previous   {record['previous']['version'] if record['previous'] else 'none'}",
        f"  Hash       {sha256}",
        f"  Folder     {folder}",
    ):
        print(printable(line))
    return 0
