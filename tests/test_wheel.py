"""Setuptools silently drops a package or a data file that pyproject.toml does not name."""

from __future__ import annotations

import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from runs import has_ended, start, wait_until

ROOT = Path(__file__).parents[1]
PACKAGES = {"lemmend": "lemmend", **{name: f"lemmend/{name}" for name in ("flows", "tasks", "expectations")}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sources as copied, and the wheel, unpacked."""
    source, unpacked = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("unpacked")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for name in ("pyproject.toml", "README.md", "LICENSE", "NOTICE.md"):
        shutil.copy(ROOT / name, source)
    build = start(
        "-c", "from setuptools import build_meta as b; b.build_wheel('dist')", command=[sys.executable], cwd=source
    )
    _, errors = build.communicate()
    assert build.returncode == 0, errors
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(unpacked)
    return source, unpacked


def files(folder: Path) -> set[str]:
    return {
        path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"
    }


def test_the_wheel_holds_every_source_file_under_one_top_level_name(built):
    source, unpacked = built
    expected = {f"{target}/{name}" for folder, target in PACKAGES.items() for name in files(source / folder)}
    assert {name for name in files(unpacked) if ".dist-info/" not in name} == expected


WATCH_SOCKETS = """
import sys
def watch(event, arguments):
    host = {"socket.connect": lambda: arguments[1][0], "socket.getaddrinfo": lambda: arguments[0]}.get(event)
    if host and host() not in ("127.0.0.1", b"127.0.0.1"):
        print("contacted", host(), file=open(__file__ + ".log", "a"), flush=True)
        raise OSError("blocked")
sys.addaudithook(watch)
"""


def test_a_first_run_of_the_wheel_is_quiet_stays_on_loopback_and_leaves_nothing_behind(built, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()
    (tmp_path / "sitecustomize.py").write_text(WATCH_SOCKETS)
    env = {"TMPDIR": str(temporary), "PYTHONPATH": os.pathsep.join([str(built[1]), str(tmp_path)])}
    process = start("run", "--json", private_server=True, cwd=tmp_path, env=env)
    children = wait_until(lambda: len(found := process.children(recursive=True)) >= 2 and found)
    output, errors = process.communicate()

    assert (process.returncode, errors) == (0, "")
    assert json.loads(output)["documents"]["processed"] > 0
    assert str(built[1]) in (tmp_path / "artifacts/sample/last-run.json").read_text()
    wait_until(lambda: all(map(has_ended, children)), 30)  # Python's resource trackers end just after their parent.
    assert not list(temporary.iterdir())
    assert not (tmp_path / "sitecustomize.py.log").exists()
