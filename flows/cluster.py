"""Running shards on a Dask cluster. This module needs the `dask` extra."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

import distributed
from prefect.settings import get_current_settings
from prefect.task_runners import TaskRunner
from prefect_dask import DaskTaskRunner

from lemmend.errors import LemmendError, UsageError
from lemmend.flows import server
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.progress import listener

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PATIENCE_SECONDS = 15
# For a cluster that grows on demand. Too high a guess costs only a few more tasks.
EXPECTED_WORKERS = 32


def dask_runner(job: Job) -> tuple[TaskRunner[Any], int]:
    """A runner for the job's cluster, and how many workers it has. They must reach the artifacts and the server."""
    address = job.settings.run.dask
    try:
        with distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False) as client:
            shared = client.run(job.store.unfinished.is_dir)
    except (OSError, ValueError) as error:
        raise LemmendError(f"The Dask scheduler at {address} cannot be reached: {error}") from None
    if not shared:
        listener().note("The Dask cluster has no workers yet; waiting for some")
    if blind := [worker for worker, sees in shared.items() if not sees]:
        raise UsageError(f"The Dask worker {blind[0]} cannot see {job.store.path}; it must lie on a shared file system")
    if server.is_private(get_current_settings().api.url) and any(urlsplit(w).hostname not in LOOPBACK for w in shared):
        raise UsageError("Dask workers on other machines need a Prefect server that they reach: set PREFECT_API_URL")
    return DaskTaskRunner(address=address), len(shared) or EXPECTED_WORKERS
