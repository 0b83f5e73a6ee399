from __future__ import annotations

import asyncio
import itertools
import signal
import sys
import urllib.request
from pathlib import Path
from unittest.mock import AsyncMock

import pytest
from runs import call, corpus, has_ended, start, story, wait_until
from tables import write

import lemmend
from lemmend.settings import STAGE_NAMES
from lemmend.store import Store

PREFECT = [sys.executable, "-P", "-m", "prefect", "--no-prompt"]
LONG_ENOUGH = """
[run]
workers = 0

[[gates.validate]]
type = "expect_column_values_to_be_between"
kwargs = { column = "tokens", min_value = 5 }
"""


def task_graph(address, password):
    """Each task of the server's finished run, paired with each that waited for it."""
    from prefect.client.orchestration import SyncPrefectClient

    with SyncPrefectClient(f"{address}/api", auth_string=password) as client:

        def tasks():
            found = client.read_task_runs()
            last = [task for task in found if task.name == "finish" and task.state.is_completed()]
            return last and [task for task in found if task.flow_run_id == last[0].flow_run_id]

        found = wait_until(tasks, pause=0.5)
    names = {task.id: task.name for task in found}
    return {(names[before.id], task.name) for task in found for given in task.task_inputs.values() for before in given}


def test_a_scheduled_run_fires_picks_up_a_new_file_and_shows_its_tasks(tmp_path, first_export):
    folder, store = tmp_path / "ponds", Store(tmp_path / "out/ponds")
    options = ("--cron", "* * * * *", "--artifacts", "out", "--workers", "0")
    process = start("serve", "ponds", *options, private_server=True, cwd=tmp_path)
    try:
        told = dict(process.stdout.readline().strip().split(maxsplit=1) for _ in range(4))
        write(folder, {"new": story(7)})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(told["UI"]) as page:
            assert b"<html" in page.read()
        wait_until(lambda: store.current() != first_export or process.poll() is not None, 300)
        assert lemmend.open(store.path).arrow("documents")["doc_id"].to_pylist() == ["d00", "d01", "d02", "new"]
        chain = ["find documents", *(name for stage in STAGE_NAMES for name in (stage, f"{stage} gate")), "finish"]
        assert set(itertools.pairwise(chain)) <= task_graph(told["UI"], told["Password"])
    finally:
        children = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate()
    wait_until(lambda: all(map(has_ended, children)), 60)
    assert "Traceback" not in errors


@pytest.mark.usefixtures("prefect_server")
@pytest.mark.parametrize("timing", [("--cron", "daily"), ("--cron", "0 2 * * *", "--timezone", "Pond/Side")])
def test_a_wrong_schedule_is_a_usage_error(tmp_path, capsys, timing):
    status, _, errors = call(capsys, "serve", corpus(tmp_path / "ponds", 1), *timing)
    assert status == 2
    assert "The schedule is wrong" in errors


@pytest.mark.usefixtures("prefect_server")
def test_the_shipped_deployment_runs_on_a_work_pool_with_the_users_settings(tmp_path):
    from prefect import get_client
    from prefect.client.schemas.actions import WorkPoolCreate
    from prefect.workers.process import ProcessWorker

    env = {"LEMMEND_INPUT": str(tmp_path / "ponds"), "LEMMEND_ARTIFACTS": str(tmp_path / "out"), "PWD": str(tmp_path)}
    corpus(tmp_path / "ponds", 2, tiny="pond")
    (tmp_path / "lemmend.toml").write_text(LONG_ENOUGH)
    (tmp_path / "prefect.yaml").write_bytes((Path(__file__).parents[2] / "prefect.yaml").read_bytes())
    with get_client(sync_client=True) as client:
        template = ProcessWorker.get_default_base_job_template()
        client.create_work_pool(WorkPoolCreate(name="lemmend", type="process", base_job_template=template))
        deploying = start("deploy", "--all", command=PREFECT, cwd=tmp_path, env=env)
        output = deploying.communicate()
        assert deploying.returncode == 0, output
        deployment = client.read_deployment_by_name("lemmend/nightly")
        # A run that dies would keep its place in such a limit for good.
        assert deployment.global_concurrency_limit is None
        run = client.create_flow_run_from_deployment(deployment.id)
        asyncio.run(ProcessWorker("lemmend").start(run_once=True))
        assert client.read_flow_run(run.id).state_name == "Quarantined"
    assert len(lemmend.open(tmp_path / "out/ponds").arrow("documents")) == 2


def test_serving_again_frees_a_deployment_whose_limit_a_dead_run_holds(tmp_path, prefect_server, monkeypatch, capsys):
    from prefect import get_client
    from prefect.runner import Runner

    from lemmend.flows.schedule import scheduled

    stuck = scheduled.to_deployment("stuck", concurrency_limit=1, parameters={"inputs": []}).apply()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Runner, "start", AsyncMock())  # It would wait for the first of January.
    assert call(capsys, "serve", corpus(tmp_path / "stuck", 1), "--cron", "0 2 1 1 *")[0] == 0
    with get_client(sync_client=True) as client:
        served = client.read_deployment(stuck)
    assert (len(served.schedules), served.global_concurrency_limit) == (1, None)
