"""A folder of carrels: a corpus for each, as subflows that share one server and one set of workers."""

from typing import Any

from attrs import frozen
from prefect import flow
from prefect.states import Completed

from lemmend.flows import workers
from lemmend.flows.ingest import ingest
from lemmend.tasks.run.carrels import carrel_jobs
from lemmend.tasks.run.result import Result


@frozen
class Catalogue:
    # Each corpus's result, or what stopped it.
    endings: dict[str, Result | Exception]


@flow(name="lemmend-catalogue", persist_result=False, retries=0)
def catalogue(folder: str, options: dict[str, Any], skip: list[str] | None = None) -> Catalogue:
    """Make a corpus of each carrel, with these parameters of the ingest flow. One that halts stops no other."""
    jobs, endings = carrel_jobs(folder, options), dict[str, Result | Exception]()
    with workers.processes(workers.how_many(next(iter(jobs.values())).settings.run)):
        for name in sorted(jobs.keys() - set(skip or ())):
            try:
                endings[name] = ingest(**jobs[name].parameters)
            except Exception as error:  # Its own flow run has the traceback.
                endings[name] = error
    failed = any(isinstance(ending, Exception) for ending in endings.values())
    return Completed(name="PartlyFailed" if failed else "Completed", data=Catalogue(endings))  # type: ignore[return-value]
