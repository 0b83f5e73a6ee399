"""lemmend run: bring a corpus's export up to date."""

from __future__ import annotations

import argparse
import json
from typing import Any

from lemmend.cli.arguments import add_job_arguments, job_options
from lemmend.errors import UsageError


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "run",
        help="validate, repair, describe and export token tables",
        description="Validate, repair, describe and export token tables, redoing only what changed since the last run.",
    )
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="files, folders, URLs or a carrel (default: the bundled sample)"
    )
    add_job_arguments(parser)
    parser.add_argument("--each", action="store_true", help="make a corpus of each carrel in the one INPUT folder")
    parser.add_argument("--until", metavar="STAGE", help="stop after this stage's gate, and say where its tables are")
    parser.add_argument("--from", dest="redo_from", metavar="STAGE", help="redo this stage and those after it")
    parser.add_argument("--dry-run", action="store_true", help="say what would be redone and why, and stop")
    parser.add_argument("--allow-shrink", action="store_true", help="confirm that documents, or their rows, are gone")
    parser.add_argument("--json", action="store_true", help="print one JSON object in place of the summary")
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.cli import display
    from lemmend.corpus.layout import REPORT
    from lemmend.launch import launch
    from lemmend.tasks.run.job import Job
    from lemmend.tasks.run.preview import preview
    from lemmend.tasks.run.result import Halted

    def tell(value: dict[str, Any], rows: list[tuple[str, str]]) -> None:
        if args.json:
            print(json.dumps(value))
        else:
            display.show(rows)

    if args.each:
        return run_each(args)
    job = Job.of(args.inputs, **job_options(args))
    if args.dry_run:
        found = preview(job, verify=True)
        tell(found, [("Corpus", job.store.name), *display.forecast(found)])
        return 0
    try:
        with display.shown_progress():
            result = launch(job)
    except Halted as halt:
        record = {key: halt.manifest[key] for key in ("input_rows", "documents", "halted", "quarantine")}
        rows = display.summary(halt.manifest, record["documents"])
        tell({"export": None, **record, "report": str(halt.report)}, rows)
        raise
    places = [("Export", str(result.export)), ("Report", str(result.export / REPORT))]
    places += [("Published", result.published)] if result.published else []
    if result.stopped_after:
        places = [("Stopped", f"after the {result.stopped_after} gate"), ("Tables", str(result.export))]
    tell(result.summary(), display.summary(result.manifest, result.documents) + places)
    return result.exit_status


def run_each(args: argparse.Namespace) -> int:
    from lemmend.cli import display
    from lemmend.launch import launch_each

    if len(args.inputs) != 1 or args.name or args.dry_run:
        raise UsageError("--each takes one folder of carrels, and neither --name nor --dry-run")
    with display.shown_progress():
        endings = launch_each(args.inputs[0], job_options(args))
    if args.json:
        corpora = [
            {"corpus": name} | ({"export": None, "error": str(end)} if isinstance(end, Exception) else end.summary())
            for name, end in endings.items()
        ]
        print(json.dumps({"corpora": corpora}))
    else:
        display.show_catalogue(endings)
    statuses = {1 if isinstance(ending, Exception) else ending.exit_status for ending in endings.values()}
    return 1 if 1 in statuses else max(statuses)
