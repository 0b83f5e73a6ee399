"""lemmend status: each corpus's current export, and what a run would redo."""

from __future__ import annotations

import argparse
import json
from typing import Any

from lemmend.cli.arguments import add_corpus_arguments
from lemmend.errors import LemmendError
from lemmend.store import Store, history, read_manifest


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
    exit_status = int(any(status["last_run_failed"] for status in corpora))
    if args.json:
        print(json.dumps({"corpora": corpora}))
        return exit_status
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
        rows += display.history(status["history"])
        display.show(rows + (display.forecast(status["next"]) if status["next"] else [("Next run", status["problem"])]))
    return exit_status


def _status(store: Store) -> dict[str, Any]:
    from lemmend.tasks.run.job import Job, last_run
    from lemmend.tasks.run.preview import preview

    found: dict[str, Any] | None = None
    problem: str | None = "unknown, since no run has recorded its input"
    try:
        if last := last_run(store):
            found, problem = preview(Job.of(**last, artifacts=store.path.parent, name=store.name), verify=False), None
    except (LemmendError, OSError) as error:
        problem = f"unknown. {error}"
    runs, halted = history.read(store), read_manifest(store.halted).get("halted")
    export = store.current()
    manifest = read_manifest(export)
    return {
        "corpus": store.name,
        "export": export and str(export),
        "created": manifest.get("created"),
        "documents": manifest.get("documents"),
        "releases": sorted(path.parent.name for path in store.releases.glob("*/manifest.json")),
        "halted": halted,
        "last_run_failed": bool(halted or (runs and runs[-1]["status"] in ("failed", "interrupted"))),
        "history": runs,
        "next": found,
        "problem": problem,
    }
