"""From a job to its result. Prefect takes seconds to load, so it does only when there is something to do."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lemmend.flows import server
from lemmend.tasks.run import ending
from lemmend.tasks.run.job import Job, Result
from lemmend.tasks.run.plan import Plan


def launch(job: Job) -> Result:
    job.check_inputs()
    if job.store.current():
        with suppress(OSError), job.locked():  # The flow will retry, and record, what goes wrong here.
            if (plan := Plan(job)).up_to_date:
                return ending.unchanged(plan)
    with loading_prefect():
        from lemmend.flows.connection import connection
        from lemmend.flows.ingest import ingest
    with connection():
        return ingest(**job.parameters)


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
