"""A real Dask scheduler and two worker processes, on loopback."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from runs import corpus, parquet_hashes, small_shards, start, wait_until

import lemmend
from lemmend.flows import cluster

DASK = [sys.executable, "-P", "-m", "dask"]
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def dask(tmp_path):
    from distributed import Client

    def launch(*arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        file = ("--scheduler-file", tmp_path / "scheduler.json")
        return start(*arguments, *LOOPBACK, *file, command=DASK, private_server=True, cwd=tmp_path, **quiet)

    processes = [launch("scheduler", "--port", "0")]
    processes += [launch("worker", "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path) for _ in range(2)]
    try:
        with Client(scheduler_file=str(tmp_path / "scheduler.json"), set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield json.loads((tmp_path / "scheduler.json").read_text())["address"], client, processes[1:]
    finally:
        for process in processes:
            if process.poll() is None:
                process.kill()
            process.wait()


def test_a_cluster_gives_the_bytes_of_a_local_run_though_a_worker_is_killed(dask, tmp_path, monkeypatch, make_export):
    address, client, workers = dask
    small_shards(monkeypatch)
    folder = corpus(tmp_path / "ponds", 7)
    local = parquet_hashes(make_export(folder))
    by_address = {address: next(w for w in workers if w.pid == pid) for address, pid in client.run(os.getpid).items()}

    def kill_one_at_work():
        wait_until(lambda: list(tmp_path.glob("out/ponds/stages/validate/*/batch.json")))
        busy = wait_until(lambda: [address for address, tasks in client.processing().items() if tasks])
        by_address[busy[0]].kill()

    with ThreadPoolExecutor(1) as thread:
        killed = thread.submit(kill_one_at_work)
        export = make_export(folder, tmp_path / "out", dask=address)
    killed.result()
    assert parquet_hashes(export) == local
    assert address not in (export / "manifest.json").read_text()


def test_a_scheduler_that_is_not_there_is_a_clear_error(tmp_path, monkeypatch, make_export):
    import socket

    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 1)
    with socket.socket() as ours, pytest.raises(lemmend.LemmendError, match="cannot be reached"):
        ours.bind(("127.0.0.1", 0))
        make_export(corpus(tmp_path / "ponds", 1), dask=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
