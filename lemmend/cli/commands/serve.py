"""lemmend serve: run on a schedule, as a Prefect deployment."""

from __future__ import annotations

import argparse
import re
from typing import Any

from lemmend.cli.arguments import add_job_arguments, job_options
from lemmend.errors import UsageError


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "serve",
        help="run on a schedule, as a Prefect deployment",
        description="Run on a schedule until stopped, on your Prefect server or on a private one.",
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders or a carrel")
    parser.add_argument("--cron", required=True, metavar="EXPR", help='when to run, as in "0 2 * * *"')
    parser.add_argument("--timezone", default="UTC", metavar="ZONE", help="the schedule's time zone (default: UTC)")
    parser.add_argument("--port", type=int, default=0, help="the private server's port (default: any free one)")
    add_job_arguments(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.cli import display
    from lemmend.launch import loading_prefect
    from lemmend.tasks.run.job import Job

    job = Job.of(args.inputs, **job_options(args))
    job.check_inputs()
    if not 0 <= args.port < 2**16:
        raise UsageError("--port must lie between 0 and 65535")
    with loading_prefect(full_server=True, port=args.port):
        from lemmend.flows import schedule
        from lemmend.flows.connection import connection

    timing = schedule.timing(args.cron, args.timezone)
    with connection(full=True, port=args.port) as private:
        rows = [("Serving", f"{job.store.name}, at {args.cron} ({args.timezone}); Ctrl-C stops it")]
        rows += [("UI", private.url()), ("Password", private.password)] if private else [("UI", schedule.ui_address())]
        display.show([*rows, ("Exports", str(job.store.exports))])
        # Prefect takes none of these in a deployment's name.
        schedule.serve(re.sub(r"[%&<>.]", "-", job.store.name), job.parameters, timing)
    return 0
