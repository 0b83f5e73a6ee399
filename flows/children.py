"""Child processes that cannot outlive us, even when we are killed: each ends when its standard input closes."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import IO, Any


class Child:
    def __init__(self, module: str, *arguments: str, env: Mapping[str, str], stderr: IO[Any] | None = None) -> None:
        self.process = subprocess.Popen(
            # It finds modules where we do, and not in its working directory.
            [sys.executable, "-P", "-m", module, *arguments],
            env={**env, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            # Ctrl-C is for the parent, which stops its children in order.
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout

    def stop(self, patience: float = 0) -> None:
        with suppress(OSError, subprocess.TimeoutExpired):
            if patience:
                self.input.close()
                self.process.wait(patience)
        self.process.kill()
        self.process.wait()
        for pipe in (self.input, self.output):
            with suppress(OSError):
                pipe.close()


def take_output() -> IO[bytes]:
    """In a child: the pipe to its parent, where no library's printing can get into it."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return output
