"""The Prefect flow: validate → clean → sentences → features → export, with a gate after each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from prefect import flow, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from lemmend.flows import retries
from lemmend.flows.job import Result
from lemmend.flows.run import Run
from lemmend.flows.workers import Errand

T = TypeVar("T")

# Our batches and manifests are the record: Prefect stores no result and hashes no parameter.
UNCACHED: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
MOST_QUARANTINE_ROWS = 200


@flow(name="lemmend-ingest", validate_parameters=False, persist_result=False, retries=0)
def ingest(run: Run) -> Result:
    """Turn damaged token tables into a clean, audited Parquet corpus."""
    try:
        # Each shard passes through the first four stages in one worker's memory: see stages.py.
        for outcome in in_workers(run, "validate, clean, sentences, features", run.shards):
            run.take_in(outcome)
        run.anticipate_export()
        gate(run, "validate")
        gate(run, "clean")
        gate(run, "sentences")
        gate(run, "features")
        export(run)
        while gate(run, "export"):
            export(run)
        return publish(run)
    except BaseException:
        # Prefect waits for its tasks before it lets a flow end, and they wait for the workers.
        if run.workers:
            run.workers.close()
        raise


def export(run: Run) -> None:
    parts = list(in_workers(run, "export", run.start_parts()))
    (totals,) = in_workers(run, "corpus-wide tables", [run.start_totals(parts)])
    run.take_in_totals(totals)


def _is_passing_error(task: Any, task_run: Any, state: State[Any]) -> bool:
    return retries.is_passing(state.data)


RETRIED: dict[str, Any] = {
    "retries": len(retries.DELAYS),
    "retry_delay_seconds": retries.DELAYS,
    "retry_condition_fn": _is_passing_error,
}


@task(**UNCACHED, **RETRIED)
def finish(errand: Errand[Any]) -> Any:
    return errand.finish()


def in_workers(run: Run, step: str, errands: Sequence[Errand[T]]) -> Iterator[T]:
    """One Prefect task for each errand; their results, in order."""
    run.progress.begin(step, sum(errand.documents for errand in errands) or None)
    named = finish.with_options(name=step)
    for errand, future in [(errand, named.submit(errand)) for errand in errands]:
        yield future.result()
        run.progress.advance(errand.documents)


@task(name="gate", task_run_name="{stage} gate", retries=0, **UNCACHED)
def gate(run: Run, stage: str) -> int:
    """Judge a stage, and halt the run if it must; gives how many documents went to quarantine."""
    run.progress.begin(f"{stage} gate")
    earlier = len(run.quarantine)
    reason = run.judge(stage)
    result = run.gates[stage]
    summary = f"{stage}: {result['documents']} documents, {result['failed']} to quarantine"
    create_table_artifact(result["checks"], f"lemmend-{stage}-gate", summary)
    if refused := run.quarantine[earlier : earlier + MOST_QUARANTINE_ROWS]:
        create_table_artifact(
            run.public([vars(refusal) for refusal in refused]), f"lemmend-{stage}-quarantine", summary
        )
    if reason:
        run.halt(stage, reason)
    return len(run.quarantine) - earlier


@task(retries=0, **UNCACHED)
def publish(run: Run) -> Result:
    run.progress.begin("report")
    result = run.publish()
    tables = [{"table": name, "rows": rows} for name, rows in result.manifest["tables"].items()]
    create_table_artifact(tables, "lemmend-export", f"Export {result.export.name}: {result.documents}")
    return result
