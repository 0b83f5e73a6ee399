"""A Dask cluster on this machine, started as docs/cluster.md says."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from distributed import LocalCluster

from lemmend.flows import NO_TELEMETRY
from lemmend.flows.workers import ENVIRONMENT


@contextmanager
def local_cluster(folder: Path) -> Iterator[str]:
    """Gives the scheduler's address. It has a worker for each core, as a local run has."""
    with LocalCluster(
        n_workers=os.cpu_count(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        local_directory=folder,
        env=ENVIRONMENT | NO_TELEMETRY,
    ) as cluster:
        yield cluster.scheduler_address
