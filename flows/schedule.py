"""Scheduled runs: the flow that a Prefect deployment calls, and the loop that serves it."""

from __future__ import annotations

from typing import Any

import prefect
from prefect.client.schemas.schedules import CronSchedule
from prefect.schedules import Cron, Schedule
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from lemmend.errors import UsageError
from lemmend.flows.ingest import ingest

scheduled = ingest.with_options(name="lemmend")


def timing(cron: str, timezone: str) -> Schedule:
    try:
        CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        raise UsageError(f"The schedule is wrong: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
    return Cron(cron, timezone=timezone)


def ui_address() -> str:
    return get_current_settings().ui_url or "unknown; set PREFECT_UI_URL"


def serve(name: str, parameters: dict[str, Any], schedule: Schedule) -> None:
    deployment: Any = scheduled.to_deployment(
        name, schedule=schedule, parameters=parameters, entrypoint_type=EntrypointType.MODULE_PATH
    )
    # The limit is counted here and not on the server, where a run that died would keep its place for good.
    prefect.serve(deployment, limit=1, print_starting_message=False)
