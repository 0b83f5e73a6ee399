"""Where a run's shards go: to threads that hand them to worker processes, or to a Dask cluster."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate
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
# A task that fails is tried again whole, and shows no progress until it ends.
MOST_SHARDS_A_TASK = 12


def in_tasks(shards: Sequence[Work], worker_count: int) -> list[Sequence[Work]]:
    """A task costs Prefect a tenth of a shard's time, and on Dask nearly all of it, so most take several shards.

    They shrink so that the workers end together: for 2 workers, 20 shards go as 7, 5, 3, 2, 1, 1 and 1.
    """
    # The corpus-wide tables have no documents of their own, and take as long as many shards.
    tasks: list[Sequence[Work]] = [[shard] for shard in shards if not shard.sources]
    waiting = [shard for shard in shards if shard.sources]
    while waiting:
        size = min(math.ceil(len(waiting) / (worker_count + 1)), MOST_SHARDS_A_TASK)
        tasks.append(waiting[:size])
        del waiting[:size]
    return tasks


class Runner:
    """A Prefect task runner that shows how far the run has come."""

    def __init__(self, job: Job, runner: TaskRunner[Any], worker_count: int) -> None:
        self.job, self.runner, self.worker_count = job, runner, worker_count
        self._bar: Any = None
        self._shown_at = time.monotonic()
        with display.optional_upload():
            self._bar = create_progress_artifact(0, display.key(job.store.name, "progress"))

    def map(self, stage: Task[[Any], Any], passed: Checkpoint) -> PrefectFutureList[Outcome]:
        """Run a stage's task on the shards of the documents that passed the gate before, and wait for them."""
        shards, progress, stages = passed.shards(), listener(), self.job.stages
        # This draws the edge from the gate in the UI. Dask would draw none, and pickle the whole plan with each shard.
        after: Any = None if self.job.settings.run.dask else [passed]
        tasks = in_tasks(shards, self.worker_count)
        progress.begin(stage.name, len(shards))
        with workers.working_on(shards):
            futures = self.runner.map(stage, {"work": tasks}, wait_for=after)
            for future, done in zip(futures, accumulate(map(len, tasks)), strict=True):
                future.result()
                progress.advance_to(done)
                self._show((stages.index(stage.name) + done / len(shards)) / len(stages))
        return futures

    def _show(self, share: float) -> None:
        if self._bar and (share == 1 or time.monotonic() > self._shown_at + SECONDS_BETWEEN_STEPS):
            self._shown_at = time.monotonic()
            with display.optional_upload():
                update_progress_artifact(self._bar, 100 * share)


@contextmanager
def session(job: Job) -> Iterator[Runner]:
    """Hold the corpus's lock, and give a runner with the job's workers or its Dask cluster."""
    with job.locked(), _recording_failure(job):
        if job.settings.run.dask:
            runner, count = _cluster(job)
        else:
            count = workers.how_many(job.settings.run)
            runner = ThreadPoolTaskRunner[Any](max(count, 1))
        with workers.processes(workers.how_many(job.settings.run)), runner:
            yield Runner(job, runner, count)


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


def _cluster(job: Job) -> tuple[TaskRunner[Any], int]:
    try:
        from lemmend.flows.cluster import dask_runner  # noqa: PLC0415  (an extra, which few users install)
    except ImportError:
        raise UsageError("Dask needs the dask extra; in lemmend's folder, run pip install '.[dask]'") from None
    return dask_runner(job)
