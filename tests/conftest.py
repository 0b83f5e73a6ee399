"""One Prefect server for all the tests, and a way to make exports on it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

import lemmend
from lemmend.flows.connection import Connection
from lemmend.flows.server import switch_off_telemetry


@pytest.fixture(scope="session", autouse=True)
def _own_prefect_home(tmp_path_factory: pytest.TempPathFactory) -> None:
    """No test reaches the developer's own Prefect server or profile."""
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect-home"))
    switch_off_telemetry()


@pytest.fixture(scope="session")
def prefect_server() -> Iterator[str]:
    """A real server. Runs in this process and in its children take it for the user's own."""
    with closing(Connection(full=True)) as connection, connection.established():
        yield os.environ["PREFECT_API_URL"]


@pytest.fixture(scope="session")
def make_export(prefect_server: str, tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Path]:
    """Runs the flow on a folder of token tables and gives the export; takes the options of `lemmend.run`."""

    def make(folder: Path, artifacts: Path | None = None, workers: int = 0, **options: Any) -> Path:
        artifacts = artifacts or tmp_path_factory.mktemp("artifacts")
        return lemmend.run(folder, artifacts=artifacts, workers=workers, **options).export

    return make
