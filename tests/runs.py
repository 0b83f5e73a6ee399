"""Small corpora, and ways to run the real command on them."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
import pytest
from tables import write

from lemmend.cli import main
from lemmend.tasks.run import plan

ANIMALS = ("heron", "otter", "newt", "vole", "moth", "wren", "pike", "toad", "hare", "crab", "swan", "mole")
COMMAND = [sys.executable, "-P", "-m", "lemmend"]


def story(number: int) -> str:
    animal, other = ANIMALS[number % len(ANIMALS)], ANIMALS[number * 5 % len(ANIMALS)]
    return (
        f"the/DET {animal} is/be/AUX a/DET well/ADV -/PUNCT known/know/VERB guest of/ADP the/DET pond . | "
        f"we/PRON saw/see/VERB {number + 2} of/ADP them/PRON near/ADP the/DET {other} in/ADP the/DET spring ."
    )


def corpus(folder: Path, size: int = 3, **more: str) -> Path:
    return write(folder, {f"d{number:02}": story(number) for number in range(size)} | more)


def copy_run(folder: Path, target: Path) -> Path:
    """Copy the input ponds/ and the artifacts out/, as if the run had been made in `target`. Gives the export."""
    shutil.copytree(folder, target, symlinks=True, dirs_exist_ok=True)
    last_run = target / "out/ponds/last-run.json"
    last_run.write_text(json.dumps(json.loads(last_run.read_bytes()) | {"inputs": [str(target / "ponds")]}))
    return (target / "out/ponds/current").resolve()


def small_shards(patch: pytest.MonkeyPatch) -> None:
    """About three stories a shard."""
    for name, size in (("SHARD_LEAST", 3_000), ("SHARD_SLACK", 3_000), ("SHARD_MOST", 8_000)):
        patch.setattr(plan, name, size)


def parquet_hashes(export: Path | str) -> dict[str, str]:
    files = sorted(Path(export).glob("*/*.parquet"))
    assert files
    return {path.relative_to(export).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def settings(folder: Path, text: str) -> Path:
    (folder / "settings.toml").write_text(text, encoding="utf-8")
    return folder / "settings.toml"


def call(capsys: pytest.CaptureFixture[str], *arguments: object) -> tuple[int, Any, str]:
    """The command in this process: its status, its output (parsed, for --json) and its errors."""
    status = main(list(map(str, arguments)))
    output, errors = capsys.readouterr()
    return status, json.loads(output) if "--json" in arguments and output else output, errors


def start(*arguments: object, private_server: bool = False, command: list[str] = COMMAND, **options: Any) -> Any:
    dropped = ("PREFECT_API_URL", "PREFECT_API_AUTH_STRING") if private_server else ()
    env = {name: value for name, value in os.environ.items() if name not in dropped} | options.pop("env", {})
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return psutil.Popen([*command, *map(str, arguments)], env=env, **pipes | options)


def wait_until(condition: Callable[[], Any], seconds: float = 180, pause: float = 0.05) -> Any:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return found


def has_ended(process: psutil.Process) -> bool:
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
