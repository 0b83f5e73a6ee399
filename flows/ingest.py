"""The Prefect flow: validate → clean → sentences → features → export, with a gate after each."""

from typing import Any

from prefect import flow
from prefect.runtime import deployment, flow_run
from prefect.states import Completed

from lemmend.flows.session import session
from lemmend.flows.steps import STAGE_TASKS, find_documents, finish, gate
from lemmend.settings import StageName
from lemmend.tasks.run.job import Job, name_of
from lemmend.tasks.run.result import Result


def _run_name() -> str:
    return flow_run.parameters.get("name") or name_of(flow_run.parameters["inputs"])


@flow(name="lemmend-ingest", flow_run_name=_run_name, persist_result=False, retries=0)
def ingest(
    inputs: list[str],
    artifacts: str = "artifacts",
    name: str | None = None,
    config: str | dict[str, Any] | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    dask: str | None = None,
    allow_shrink: bool = False,
    until: StageName | None = None,
    redo_from: StageName | None = None,
    publish: str | None = None,
) -> Result:
    """Turn damaged token tables into a clean, audited Parquet corpus, redoing only what changed."""
    job = Job.of(
        inputs,
        artifacts,
        name,
        config,
        encoding,
        workers,
        dask,
        allow_shrink,
        until,
        redo_from,
        publish,
        bool(deployment.id),
    )
    with session(job) as runner:
        passed = find_documents(job)
        for stage in job.stages:
            # Only the export comes twice, when its own gate takes documents out.
            while passed.next_stage == stage:
                shards = runner.map(STAGE_TASKS[stage], passed)
                passed = gate(passed, shards.result(), wait_for=shards)
        result = finish(passed)
    # A state's own name lets an automation catch quarantine and warnings. Callers get the result that it carries.
    return Completed(name=result.state, message=result.counts, data=result)  # type: ignore[return-value]
