"""lemmend release: freeze the current export."""

from __future__ import annotations

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lemmend.cli.arguments import add_corpus_arguments
from lemmend.errors import LemmendError
from lemmend.terminal import printable

if TYPE_CHECKING:
    from lemmend.store import Store
    from lemmend.store.releases import ReleaseRequest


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
    parser.add_argument("--previous", metavar="RELEASE", help="the previous release, if it has been moved")
    parser.add_argument("--license", metavar="ID", help="the corpus's licence: an id such as cc-by-4.0, or a URL")
    parser.add_argument("--description", metavar="TEXT", help="what the corpus is, for the card and the metadata")
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings (default: lemmend.toml, if there is one)")
    parser.add_argument("--publish", metavar="URL", help="also upload the release, as to s3://bucket/ponds")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend import settings
    from lemmend.corpus.dataset import missing_details
    from lemmend.corpus.layout import CHECKSUMS, RELEASES
    from lemmend.corpus.reader import Corpus
    from lemmend.corpus.verification import fingerprint
    from lemmend.store import Store
    from lemmend.store.releases import ReleaseRequest
    from lemmend.store.upload import destination, publish

    store = Store.find(args.artifacts, args.name)
    given = {key: text for key in ("license", "description") if (text := getattr(args, key))}
    details = asdict(settings.load(args.config).release) | given
    request = ReleaseRequest(args.version, args.accept_quarantine, args.last_good, args.previous, details)
    if args.publish and (destination(args.publish, store.name) / RELEASES / args.version / CHECKSUMS).is_file():
        raise LemmendError(
            f"Release {args.version} exists at {args.publish}; choose a new version. "
            "`lemmend publish` finishes an upload that broke off."
        )
    with store.lock(lambda: print("Waiting for another run on this corpus to end.", file=sys.stderr)):
        folder = _release(store, request)
    published = publish(folder, args.publish) if args.publish else None

    manifest, sha256 = Corpus(folder).manifest, fingerprint(folder)
    record = manifest["release"]
    if missing := missing_details(record):
        print(
            f"croissant.json is not complete without {', '.join(missing)}: see [release] in the settings.",
            file=sys.stderr,
        )
    if args.json:
        totals = {key: manifest[key] for key in ("input_rows", "documents")}
        print(json.dumps({"export": str(folder), "published": published, "sha256": sha256, **record, **totals}))
        return 0
    left_out = len(record["accepted_quarantine"])
    lines = {
        "Documents": f"{manifest['tables']['documents']:,}" + f", without {left_out:,} in quarantine" * (left_out > 0),
        "Licence": record["license"] or "not stated",
        "Previous": record["previous"]["version"] if record["previous"] else "none",
        "Hash": sha256,
        "Folder": folder,
        "Published": published,
    }
    print(printable(f"Released {store.name} {args.version}"))
    for label, value in lines.items():
        if value:
            print(printable(f"  {label:<10} {value}"))
    return 0


def _release(store: Store, request: ReleaseRequest) -> Path:
    """On the user's Prefect server it is a flow run. A private server would only delay it, and keep no record."""
    from lemmend.flows.server import user_has_server

    if user_has_server():
        from lemmend.flows.release import release_on_server

        return release_on_server(store, request)
    from lemmend.store.releases import freeze
    from lemmend.tasks.export.report import write_report

    return freeze(store, request, write_report)
