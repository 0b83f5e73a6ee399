"""The jobs of `run --each`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from lemmend.corpus.remote import Remote, is_url
from lemmend.errors import UsageError
from lemmend.store import DEFAULT_ARTIFACTS
from lemmend.tasks.run.job import Job, name_of

PACKED = (".zip", ".tar", ".tar.gz", ".tgz")


def carrel_jobs(folder: str, options: dict[str, Any]) -> dict[str, Job]:
    """A job for each folder or archive in `folder`, by its corpus's name. `options` are the other arguments."""
    if is_url(folder):
        carrels = sorted(child.url for child in Remote.at(folder).children() if not child.is_file())
    elif Path(folder).is_dir():
        ours = Path(options.get("artifacts", DEFAULT_ARTIFACTS)).resolve()
        found = (path for path in Path(folder).iterdir() if not path.name.startswith(".") and path.resolve() != ours)
        carrels = sorted(str(path) for path in found if path.is_dir() or path.name.endswith(PACKED))
    else:
        raise UsageError(f"--each takes a folder of carrels, and {folder} is no folder")
    jobs: dict[str, Job] = {}
    for carrel in carrels:
        name, url = name_of([carrel]), options.get("publish")
        if name in jobs:
            raise UsageError(f"{jobs[name].inputs[0]} and {carrel} would both be the corpus {name}; move or rename one")
        own: dict[str, Any] = options | {"publish": url and f"{url.rstrip('/')}/{name}"}
        jobs[name] = Job.of([carrel], **own)
    if not jobs:
        raise UsageError(f"There is no carrel in {folder}")
    return jobs
