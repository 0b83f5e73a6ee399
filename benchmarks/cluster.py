"""A Dask cluster on this machine, started as docs/cluster.md says."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from distributed import Client

from lemmend.flows.workers import ENVIRONMENT

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def local_cluster(folder: Path) -> Iterator[str]:
    """Gives the scheduler's address. It has a worker for each core, as a local run has."""
    folder.mkdir()
    file, cores = str(folder / "scheduler.json"), os.cpu_count() or 1

    def start(*arguments: str) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", file]
        return subprocess.Popen(command, env=os.environ | ENVIRONMENT, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    processes += [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(cores)]
    try:
        with Client(scheduler_file=file, set_as_default=False) as client:
            client.wait_for_workers(cores)
            address: str = client.scheduler_info()["address"]
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()
