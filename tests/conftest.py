"""One Prefect server for all the tests, and ways to have exports made on it.

A run costs a second and a process of its own five, so tests start from a copy of an earlier run where they can.
"""

from __future__ import annotations

import gc
import os
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from runs import copy_run, corpus

import lemmend
from lemmend.flows.server import HOST, PrivateServer


def pytest_configure(config: pytest.Config) -> None:
    """Before Prefect is imported, so that no test reaches the developer's own server or profile."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = home = tempfile.mkdtemp(prefix="lemmend-tests-")
    config.add_cleanup(lambda: shutil.rmtree(home, ignore_errors=True))
    gc.set_threshold(200_000, 100, 100)  # As in the command: libraries are many objects and no garbage.
    # In a shell's background job Ctrl-C is ignored, and the commands that the tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def prefect_server() -> Iterator[str]:
    """A real server. Runs in this process and in its children take it for the user's own.

    It fires no schedule and keeps no task history, which would double its cost; test_schedule.py has one that does.
    """
    from prefect.settings import temporary_settings

    server = PrivateServer()
    url = f"{server.url()}/api"
    os.environ.update(PREFECT_API_URL=url, PREFECT_API_AUTH_STRING=server.password, no_proxy=HOST)
    with temporary_settings({"api.url": url, "api.auth_string": server.password}):
        yield url


@pytest.fixture(scope="session")
def make_export(prefect_server: str, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Path]:
    """Runs the flow on a folder of token tables and gives the export; takes the options of `lemmend.run`."""

    def make(folder: Path, artifacts: Path | None = None, workers: int = 0, **options: Any) -> Path:
        artifacts = artifacts or tmp_path_factory.mktemp("artifacts")
        return lemmend.run(folder, artifacts=artifacts, workers=workers, **options).export

    return make


@pytest.fixture(scope="session")
def _first_run(make_export: Callable[..., Path], tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("first-run")
    make_export(corpus(folder / "ponds", 3), folder / "out")
    return folder


@pytest.fixture
def first_export(_first_run: Path, tmp_path: Path) -> Path:
    """Leaves `tmp_path` as after one run, with three stories in ponds/ and the artifacts in out/."""
    return copy_run(_first_run, tmp_path)


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """The scheduled run waits up to a minute for its time, so it goes first, while other processes have work."""
    items.sort(key=lambda item: not item.name.startswith("test_a_scheduled_run"))


def pytest_make_parametrize_id(val: object, argname: str) -> str | None:
    """Packed bytes hold the time, and the processes that share the tests must agree on their names."""
    return argname if isinstance(val, bytes) else None
