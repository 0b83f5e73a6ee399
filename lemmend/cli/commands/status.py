"""lemmend status: each corpus's current export, and what a run would redo."""

from __future__ import annotations

import argparse
import json
from typing import Any

from lemmend.cli.arguments import add_corpus_arguments
from lemmend.errors import LemmendError
from lemmend.store import Store, read_manifest


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "status",
        help="show each corpus's export, and what a run would redo",
        description="Show each corpus's current export, and what repeating its last run would redo, and why.",
    )
    add_corpus_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.cli import display

    corpora = [_status(store) for store in Store.chosen(args.artifacts, args.name)]
    if args.json:
        print(json.dumps({"corpora": corpora}))
        return 0
    if not corpora:
        print(f"There is no corpus under {args.artifacts}; start with `lemmend run`")
    for number, status in enumerate(corpora):
        rows = [("", "")] * bool(number) + [("Corpus", status["corpus"]), ("Export", status["export"] or "none yet")]
        if status["created"]:
            rows += [("Made", status["created"]), ("Documents", display.document_counts(status["documents"]))]
        if status["releases"]:
            rows += [("Releases", ", ".join(status["releases"]))]
        if halt := status["halted"]:
            rows += [("Last run", f"halted at {halt['stage']}. {halt['reason']}")]
        display.show(rows + (display.forecast(status["next"]) if status["next"] else [("Next run", status["problem"])]))
    return 0


def _status(store: Store) -> dict[str, Any]:
    from lemmend.tasks.run.job import Job
    from lemmend.tasks.run.preview import preview

    found, problem = None, None
    try:
        job = Job.of(**json.loads(store.last_job.read_bytes()), artifacts=store.path.parent, name=store.name)
        found = preview(job, verify=False)
    except LemmendError as error:
        problem = f"unknown. {error}"
    except (FileNotFoundError, ValueError):
        problem = "unknown, since no run has recorded its input"
    export = store.current()
    manifest = read_manifest(export)
    return {
        "corpus": store.name,
        "export": export and str(export),
        "created": manifest.get("created"),
        "documents": manifest.get("documents"),
        "releases": sorted(path.parent.name for path in store.releases.glob("*/manifest.json")),
        "halted": read_manifest(store.halted).get("halted"),
        "next": found,
        "problem": problem,
    }
