"""lemmend serve: run on a schedule, as a Prefect deployment."""

from __future__ import annotations

import argparse
import re
from contextlib import closing
from pathlib import Path
from typing import Any

from lemmend.cli.arguments import add_job_arguments, job_of
from lemmend.errors import UsageError


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "serve",
        help="run on a schedule, as a Prefect deployment",
        description="Run on a schedule until stopped, on your Prefect server or on a private one.",
    )
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="files, folders or a carrel")
    parser.add_argument("--cron", required=True, metavar="EXPR", help='when to run, as in "0 2 * * *"')
    parser.add_argument("--timezone", default="UTC", metavar="ZONE", help="the schedule's time zone (default: UTC)")
    parser.add_argument("--port", type=int, default=0, help="the private server's port (default: any free one)")
    add_job_arguments(parser)
    parser.set_defaults(handler=run)


def run(args: argparse.Namespace) -> int:
    from lemmend.cli import display
    from lemmend.flows.connection import Connection
    from lemmend.flows.plan import check_inputs

    job = job_of(args)
    check_inputs(job)
    if not 0 <= args.port < 2**16:
        raise UsageError("--port must lie between 0 and 65535")
    parameters = {**(job.arguments or {}), "workers": args.workers, "dask": args.dask}
    parameters |= {"artifacts": str(job.store.path.parent), "name": job.store.name}
    with closing(Connection(full=True, port=args.port)) as connection:
        from lemmend.flows import schedule

        timing = schedule.timing(args.cron, args.timezone)
        with connection.established():
            rows = [("Serving", f"{job.store.name}, at {args.cron} ({args.timezone}); Ctrl-C stops it")]
            if connection.private:
                rows += [("UI", connection.private.url()), ("Password", connection.private.password)]
            else:
                rows += [("UI", schedule.ui_address())]
            display.show([*rows, ("Exports", str(job.store.exports))])
            # Prefect takes none of these in a deployment's name.
            schedule.serve(re.sub(r"[%&<>.]", "-", job.store.name), parameters, timing)
    return 0
