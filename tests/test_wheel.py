"""Setuptools silently drops a package or a data file that pyproject.toml does not name."""

from __future__ import annotations

import json
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from runs import start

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
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_wheel_holds_every_source_file_under_one_top_level_name(built):
    source, unpacked = built
    expected = {f"{target}/{name}" for folder, target in PACKAGES.items() for name in files(source / folder)}
    assert {name for name in files(unpacked) if ".dist-info/" not in name} == expected


@pytest.mark.usefixtures("prefect_server")
def test_the_wheel_runs_its_sample_outside_the_checkout(built, tmp_path):
    env = {"PYTHONPATH": str(built[1]), "PYTHONDONTWRITEBYTECODE": "1"}
    process = start("run", "--json", "--workers", "0", cwd=tmp_path, env=env)
    output, errors = process.communicate()
    assert (process.returncode, errors) == (0, "")
    assert json.loads(output)["documents"]["processed"] > 0
    assert str(built[1]) in (tmp_path / "artifacts/sample/last-run.json").read_text()
