"""Wall time, CPU time and peak memory of a command, with all the processes that it starts."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int
    output: str


def _resident_bytes(root: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def measure(*command: object, **environment: str) -> Cost:
    samples, ended = [0], threading.Event()
    with tempfile.TemporaryFile("w+") as output:
        before, began = os.times(), time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, env=os.environ | environment)
        root = psutil.Process(process.pid)

        def watch() -> None:
            while not ended.wait(0.25):
                samples.append(_resident_bytes(root))

        threading.Thread(target=watch, daemon=True).start()
        status = process.wait()
        wall, after = time.perf_counter() - began, os.times()
        ended.set()
        if status:
            raise SystemExit(f"{' '.join(map(str, command))} ended with status {status}")
        output.seek(0)
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Cost(wall, cpu, max(samples), output.read())
