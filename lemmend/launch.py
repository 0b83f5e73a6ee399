"""From a job to its result. Prefect takes seconds to load, so it does only when there is something to do."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from lemmend.errors import LemmendError
from lemmend.flows import server, workers
from lemmend.tasks.run import ending
from lemmend.tasks.run.carrels import carrel_jobs
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.plan import Plan
from lemmend.tasks.run.result import Result


def launch(job: Job) -> Result:
    job.check_inputs()
    if result := if_unchanged(job):
        return result
    with ExitStack() as stack:
        with loading_prefect():
            stack.enter_context(workers.processes(workers.how_many(job.settings.run)))
            from lemmend.flows.connection import connection
            from lemmend.flows.ingest import ingest
        with connection():
            made: Result = ingest(**job.parameters)
    return made


def if_unchanged(job: Job) -> Result | None:
    if job.store.current():
        with suppress(OSError, LemmendError), job.locked():  # The flow will retry, and record, what goes wrong here.
            if (plan := Plan(job)).up_to_date:
                return ending.uploaded(job, ending.unchanged(plan))
    return None


def launch_each(folder: str, options: dict[str, Any]) -> dict[str, Result | Exception]:
    """For each carrel in the folder, by name, its result or what stopped it."""
    jobs = carrel_jobs(folder, options)
    endings = {name: result for name, job in jobs.items() if (result := if_unchanged(job))}
    if len(endings) == len(jobs):
        return dict(endings)
    with loading_prefect():
        from lemmend.flows.catalogue import catalogue
        from lemmend.flows.connection import connection
    with connection():
        made = catalogue(folder, options, skip=list(endings)).endings | endings
    return {name: made[name] for name in sorted(made)}


@contextmanager
def loading_prefect(full_server: bool = False, port: int = 0) -> Iterator[None]:
    """Start the private server first, so that both load at once. Imports leave no garbage, so none is collected."""
    if not server.user_has_server():
        server.private(full_server, port)
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
