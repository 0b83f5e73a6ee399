"""Where the flow's tasks run: in threads that hand their work to our own processes, or on a Dask cluster."""

from __future__ import annotations

from typing import Any
from urllib.parse import urlsplit

from prefect.task_runners import ThreadPoolTaskRunner

from lemmend.errors import LemmendError, UsageError
from lemmend.flows.run import Run

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PATIENCE_SECONDS = 15


def task_runner(run: Run, server_is_private: bool) -> Any:
    if run.workers:
        return ThreadPoolTaskRunner(max_workers=max(run.workers.count, 1))
    try:
        from distributed import Client
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise UsageError(
            "Running on Dask needs the dask extra; in lemmend's folder, run pip install '.[dask]'"
        ) from None

    address = run.plan.job.settings.run.dask
    try:
        with Client(address, timeout=PATIENCE_SECONDS, set_as_default=False) as client:  # type: ignore[no-untyped-call]
            shared = client.run(run.store.unfinished.is_dir)
    except (OSError, ValueError) as error:
        raise LemmendError(f"The Dask scheduler at {address} cannot be reached: {error}") from None
    if not shared:
        run.progress.note("The Dask cluster has no workers yet; waiting for some")
    if blind := [worker for worker, sees in shared.items() if not sees]:
        raise UsageError(f"The Dask worker {blind[0]} cannot see {run.store.path}; it must lie on a shared file system")
    if server_is_private and any(urlsplit(worker).hostname not in LOOPBACK for worker in shared):
        raise UsageError(
            "Dask workers on other machines need a Prefect server that they can reach: set PREFECT_API_URL"
        )
    return DaskTaskRunner(address=address)
