"""Scheduled runs: the flow that a Prefect deployment calls, and the loop that serves it."""

from __future__ import annotations

from typing import Any

from prefect import flow, get_run_logger
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.client.schemas.schedules import CronSchedule
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from lemmend.errors import UsageError
from lemmend.flows.job import Job
from lemmend.flows.launch import launch


@flow(name="lemmend", persist_result=False, retries=0)
def scheduled(
    inputs: list[str],
    artifacts: str = "artifacts",
    name: str | None = None,
    config: str | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    dask: str | None = None,
    allow_shrink: bool = False,
) -> dict[str, Any]:
    """Bring a corpus's export up to date with its input, as `lemmend run` does."""
    result = launch(Job.of(inputs, artifacts, name, config, encoding, workers, dask, allow_shrink))
    counts = ", ".join(f"{count} {state}" for state, count in result.documents.items())
    log = get_run_logger().warning if result.quarantine else get_run_logger().info
    log("Documents: %s. Export: %s", counts, result.export)
    return result.summary()


def timing(cron: str, timezone: str) -> Schedule:
    try:
        CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        raise UsageError(f"The schedule is wrong: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
    return Cron(cron, timezone=timezone)


def ui_address() -> str:
    return get_current_settings().ui_url or "unknown; set PREFECT_UI_URL"


def serve(name: str, parameters: dict[str, Any], schedule: Schedule) -> None:
    scheduled.serve(
        name=name,
        schedule=schedule,
        parameters=parameters,
        # A run that falls due while the last is still going is dropped; the next one sees its files.
        global_limit=ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW),
        entrypoint_type=EntrypointType.MODULE_PATH,
        print_starting_message=False,
    )
