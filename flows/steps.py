"""The Prefect tasks of a run. They are public: docs/extending.md shows them in a flow of one's own."""

from __future__ import annotations

import errno
from collections.abc import Sequence
from typing import Any

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from lemmend.errors import LemmendError
from lemmend.expectations.gate import compile_suite
from lemmend.flows import display, notices, workers
from lemmend.store import upload
from lemmend.tasks.pipeline import installation
from lemmend.tasks.run import ending
from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.judging import decide
from lemmend.tasks.run.plan import Plan
from lemmend.tasks.run.progress import listener
from lemmend.tasks.run.result import Result
from lemmend.tasks.stage import Outcome, Work

# The failures of a disk or a network that may be back in a moment.
PASSING_ERRORS = {
    errno.EAGAIN, errno.EBUSY, errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.EINTR, errno.EIO,
    errno.ENETDOWN, errno.ENETRESET, errno.ENETUNREACH, errno.ENOTCONN, errno.ESTALE,
}  # fmt: skip


def _may_pass(task: Any, task_run: Any, state: State[Any]) -> bool:
    error = state.data
    return isinstance(error, ConnectionError | TimeoutError) or getattr(error, "errno", None) in PASSING_ERRORS


OPTIONS: dict[str, Any] = {
    # Our batches and manifests are the record: Prefect stores no result and hashes no parameter.
    "cache_policy": NO_CACHE,
    "persist_result": False,
    "retries": 3,
    "retry_delay_seconds": [1, 4, 15],
    "retry_condition_fn": _may_pass,
}


@task(name="find documents", task_run_name="find documents", **OPTIONS)
def find_documents(job: Job) -> Checkpoint:
    """Hash the input, and compare it with what earlier runs left."""
    listener().begin("reading the input")
    notices.recipients(job)
    if job.publish:
        upload.destination(job.publish, job.store.name)
    plan = Plan(job)
    for suite in plan.suites.values():
        compile_suite(suite)
    get_run_logger().info("Found %d documents; %d are gone", plan.total, len(plan.removed))
    if plan.alarm:
        ending.halt(Checkpoint.start(plan), "validate", plan.alarm)
    return Checkpoint.start(plan)


def _stage_task(name: str) -> Task[[Work | Sequence[Work]], Outcome]:
    @task(name=name, task_run_name=name, description=f"The {name} stage, on one or more shards.", **OPTIONS)
    def run_stage(work: Work | Sequence[Work]) -> Outcome:
        shards, outcome = [work] if isinstance(work, Work) else work, Outcome()
        for shard in shards:
            if shard.stage.name != name:
                raise LemmendError(f"These documents are due for {shard.stage.name}, not for {name}")
            if shard.installation != installation():
                raise LemmendError("A Dask worker has another lemmend, Arrow, NumPy or ftfy than this machine")
            if (outcome := outcome + workers.perform(shard)).breakdown:
                break
        get_run_logger().info("%s: %d documents", name, sum(len(shard.sources) for shard in shards))
        return outcome

    return run_stage


STAGE_TASKS = {name: _stage_task(name) for name in ("validate", "clean", "sentences", "features", "export")}
validate, clean, sentences, features, export = STAGE_TASKS.values()


@task(name="gate", task_run_name="{before.next_stage} gate", **OPTIONS)
def gate(before: Checkpoint, outcomes: Sequence[Outcome]) -> Checkpoint:
    """Judge what the next stage made of its shards. Raises `Halted` if the run must not go on."""
    stage = before.next_stage or ""
    listener().begin(f"{stage} gate")
    after, reason = decide(before, outcomes)
    display.gate(after, stage)
    if reason:
        ending.halt(after, stage, reason)
    return after


@task(name="finish", task_run_name="finish", **OPTIONS)
def finish(passed: Checkpoint) -> Result:
    """Make the export the current one or, before the export's gate, write the last stage's tables."""
    listener().begin("report")
    if not passed.gates:
        result = ending.unchanged(passed.plan)
    else:
        result = ending.stop(passed) if passed.next_stage else ending.publish(passed)
    result = ending.uploaded(passed.plan.job, result)
    display.result(result)
    if passed.gates:
        notices.of_result(passed.plan.job, result)
    return result
