"""lemmend publish: upload an export or a release that exists."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from lemmend.terminal import printable


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "publish",
        help="upload an export or a release to object storage",
        description="Upload as --publish does on `run` and `release`, or finish an upload that broke off.",
    )
    parser.add_argument("export", type=Path, metavar="EXPORT", help="the folder of an export or a release")
    parser.add_argument("url", metavar="URL", help="the corpus's place, such as s3://bucket/ponds")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.store.upload import publish

    published = publish(args.export, args.url)
    print(json.dumps({"published": published}) if args.json else printable(f"Published {published}"))
    return 0
