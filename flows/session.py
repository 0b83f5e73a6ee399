"""Where a run's shards go: to threads that hand them to worker processes, or to a Dask cluster."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from prefect import Task
from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.futures import PrefectFutureList
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from lemmend.errors import UsageError
from lemmend.flows import display, notices, workers
from lemmend.store import history
from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.progress import listener
from lemmend.tasks.run.result import Halted
from lemmend.tasks.stage import Outcome, Work

# Each step of the UI's progress bar costs the server as much as a small shard costs a worker.
SECONDS_BETWEEN_STEPS = 10


class Runner:
    """A Prefect task runner that shows how far the run has come."""

    def __init__(self, job: Job, runner: TaskRunner[Any]) -> None:
        self.job, self.runner = job, runner
        self._bar: Any = None
        self._shown_at = time.monotonic()
        with display.optional_upload():
            self._bar = create_progress_artifact(0, display.key(job.store.name, "progress"))

    def map(self, stage: Task[[Work], Any], passed: Checkpoint) -> PrefectFutureList[Outcome]:
        """Run a stage's task on each shard of the documents that passed the gate before, and wait for them."""
        shards, progress, stages = passed.shards(), listener(), self.job.stages
        # This draws the edge from the gate in the UI. Dask would draw none, and pickle the whole plan with each shard.
        after: Any = None if self.job.settings.run.dask else [passed]
        progress.begin(stage.name, len(shards))
        with workers.working_on(shards):
            futures = self.runner.map(stage, {"work": shards}, wait_for=after)
            for done, future in enumerate(futures, 1):
                future.result()
                progress.advance()
                self._show((stages.index(stage.name) + done / len(shards)) / len(stages))
        return futures

    def _show(self, share: float) -> None:
        if self._bar and (share == 1 or time.monotonic() > self._shown_at + SECONDS_BETWEEN_STEPS):
            self._shown_at = time.monotonic()
            with display.optional_upload():
                update_progress_artifact(self._bar, 100 * share)


@contextmanager
def session(job: Job) -> Iterator[Runner]:
    """Hold the corpus's lock, and give a runner with a thread for each worker."""
    with job.locked(), _recording_failure(job):
        if job.settings.run.dask:
            with _dask_runner(job) as runner:
                yield Runner(job, runner)
        else:
            count = workers.how_many(job.settings.run)
            with workers.processes(count), ThreadPoolTaskRunner[Any](max(count, 1)) as runner:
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
        from lemmend.flows.cluster import dask_runner  # noqa: PLC0415  (an extra, which few users install)
    except ImportError:
        raise UsageError("Dask needs the dask extra; in lemmend's folder, run pip install '.[dask]'") from None
    return dask_runner(job)
