"""Where a run's shards go: to threads that hand them to worker processes, or to a Dask cluster."""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from prefect import Task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.futures import PrefectFutureList
from prefect.settings import get_current_settings
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from lemmend.errors import LemmendError, UsageError
from lemmend.flows import display, notices, server, workers
from lemmend.store import history
from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.job import Halted, Job, listener
from lemmend.tasks.stage import Outcome, Work

LOOPBACK = ("127.0.0.1", "localhost", "::1")
PATIENCE_SECONDS = 15


class Runner:
    """A Prefect task runner that shows how far the run has come."""

    def __init__(self, job: Job, runner: TaskRunner[Any]) -> None:
        self.job, self.runner = job, runner
        self.bar: Any = None
        with display.optional_upload():
            self.bar = create_progress_artifact(0, display.key(job.store.name, "progress"))

    def map(self, stage: Task[[Work], Any], passed: Checkpoint) -> PrefectFutureList[Outcome]:
        """Run a stage's task on each shard of the documents that passed the gate before, and wait for them."""
        shards, progress, stages = passed.shards(), listener(), self.job.stages
        workers.prepare_for(shards)
        progress.begin(stage.name, len(shards))
        futures = self.runner.map(stage, {"work": shards}, wait_for=[passed])  # type: ignore[list-item]
        for done, future in enumerate(futures, 1):
            future.result()
            progress.advance()
            if self.bar:
                with display.optional_upload():
                    share = (stages.index(stage.name) + done / len(shards)) / len(stages)
                    update_progress_artifact(self.bar, 100 * share)
        return futures


@contextmanager
def session(job: Job) -> Iterator[Runner]:
    """Hold the corpus's lock, and give a runner with a thread for each worker."""
    with job.locked(), _recording_failure(job):
        if job.settings.run.dask:
            with _dask_runner(job) as runner:
                yield Runner(job, runner)
        else:
            # The workers end first: a runner waits for its tasks, and they wait for the workers.
            count = workers.how_many(job.settings.run)
            with ThreadPoolTaskRunner[Any](max(count, 1)) as runner, workers.processes(count):
                yield Runner(job, runner)


@contextmanager
def _recording_failure(job: Job) -> Iterator[None]:
    try:
        yield
    except Halted as halt:
        notices.of_failure(job, "halted", str(halt))
        raise
    except BaseException as error:
        status = "failed" if isinstance(error, Exception) else "interrupted"
        reason = job.public(str(error) or type(error).__name__)
        history.append(job.store, status, reason=reason)
        with suppress(UsageError):  # The fault may lie in these very settings.
            notices.of_failure(job, status, reason)
        raise


def _dask_runner(job: Job) -> TaskRunner[Any]:
    try:
        distributed, prefect_dask = map(importlib.import_module, ("distributed", "prefect_dask"))
    except ImportError:
        raise UsageError("Dask needs the dask extra; in lemmend's folder, run pip install '.[dask]'") from None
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
    runner: TaskRunner[Any] = prefect_dask.DaskTaskRunner(address=address)
    return runner
