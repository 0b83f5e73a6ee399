"""lemmend verify: check an export or a release."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lemmend.cli.arguments import add_export_argument
from lemmend.terminal import printable

if TYPE_CHECKING:
    from lemmend.corpus.verification import Findings


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "verify",
        help="check an export or a release against its checksums",
        description="Name every changed, missing or extra file, and exit 1 if there is any.",
    )
    add_export_argument(parser)
    parser.add_argument(
        "--inputs",
        nargs="+",
        metavar="INPUT",
        help="also run on these inputs with the recorded settings, and check that the tables have the same values",
    )
    parser.add_argument(
        "--plugin", type=Path, action="append", default=[], metavar="FILE", help="a plug-in that made the export"
    )
    parser.add_argument("--trust-suites", action="store_true", help="run recorded checks that have a row_condition")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.corpus.changes import describe_changes
    from lemmend.corpus.location import locate
    from lemmend.corpus.reader import Corpus
    from lemmend.corpus.verification import check_files, fingerprint

    folder = locate(args.export)
    files = check_files(folder)
    sha256 = fingerprint(folder) if files.sound else None
    rebuilt, comparison = None, None
    if args.inputs and files.sound:
        from lemmend.flows.rebuild import check_rebuild

        rebuilt, comparison = check_rebuild(Corpus(folder), args.inputs, args.plugin, args.trust_suites)
    verified = files.sound and (rebuilt is None or rebuilt.sound)
    if args.json:
        rebuild = rebuilt and {**asdict(rebuilt), "comparison": comparison}
        print(json.dumps({"verified": verified, "sha256": sha256, **asdict(files), "rebuild": rebuild}))
    elif not files.sound:
        _list(files, "The folder does not match its checksums.")
    else:
        print(f"All {files.files:,} files match their checksums. The hash of SHA256SUMS is {sha256}")
        if rebuilt and comparison and not verified:
            _list(rebuilt, "A fresh run on these inputs gives other tables.")
            print(f"\nFrom the recorded tables to the fresh ones:\n{describe_changes(comparison)}", end="")
        elif rebuilt and comparison and rebuilt.other_bytes:
            print(
                f"A fresh run on these inputs gives the same values in all {rebuilt.files:,} Parquet files. "
                f"Only the bytes differ, in {len(rebuilt.other_bytes):,} of them{_why_other_bytes(comparison)}."
            )
        elif rebuilt:
            print(f"A fresh run on these inputs gives the same bytes in all {rebuilt.files:,} Parquet files.")
    return 0 if verified else 1


def _why_other_bytes(comparison: dict[str, Any]) -> str:
    writers = {"format": "format", "dependencies.pyarrow": "pyarrow"}
    return "".join(
        f"; {name} was {change['before']} and is now {change['after']}"
        for key, name in writers.items()
        if (change := comparison["code"].get(key))
    )


def _list(findings: Findings, verdict: str) -> None:
    print(verdict)
    for kind in ("changed", "missing", "extra"):
        for name in getattr(findings, kind):
            print(f"  {kind}: {printable(name)}")
