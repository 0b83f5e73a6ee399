"""Light worker processes, which import NumPy, Arrow and the stages, and neither Prefect nor the user's script."""

from __future__ import annotations

import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Generic, TypeVar

from lemmend.errors import LemmendError
from lemmend.flows.children import Child, take_output
from lemmend.startup import bar_pandas, collect_seldom

MOST_BY_DEFAULT = 8
# Each worker has one core, and one heap for Arrow and NumPy. Without the last two, glibc maps every large array
# afresh, page by page.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}

T = TypeVar("T")
# Calls a function on one argument, somewhere.
Caller = Callable[[Callable[[Any], Any], Any], Any]


class WorkerDied(LemmendError):
    pass


def call_here(function: Callable[[Any], T], argument: Any) -> T:
    return function(argument)


class Workers:
    """Up to `count` processes, started when first needed. With 0, the work is done in this one."""

    def __init__(self, count: int) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.count = min(cores, MOST_BY_DEFAULT) if count < 0 else count
        self._threads = ThreadPoolExecutor(max(self.count, 1))
        self._all: list[Child] = []
        self._idle: list[Child] = []
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, action: Callable[[Caller], T]) -> Future[T]:
        return self._threads.submit(action, self._call if self.count else call_here)

    def _call(self, function: Callable[[Any], Any], argument: Any) -> Any:
        with self._lock:
            if self._closed:
                raise LemmendError("The run was stopped")
            if not self._idle:
                self._all.append(Child(__name__, env={**os.environ, **ENVIRONMENT}))
                self._idle.append(self._all[-1])
            child = self._idle.pop()
        try:
            child.input.write(pickle.dumps(pickle.dumps((function, argument))))
            child.input.flush()
            error, result = pickle.load(child.output)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            child.stop()
            status = child.process.returncode
            raise WorkerDied(f"A worker process ended with status {status}, perhaps for lack of memory.") from None
        self._idle.append(child)
        if error:
            raise error
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._all:
            child.process.kill()
        self._threads.shutdown()
        for child in self._all:
            child.stop()


class Errand(Generic[T]):
    """Work for one Prefect task. Without `workers`, as on Dask, it is done wherever the task runs."""

    def __init__(self, action: Callable[[Caller], T], documents: int, workers: Workers | None) -> None:
        self.documents = documents
        self._action = action
        self._workers = workers
        # It starts at once, while Prefect may still be loading. A retry starts it again.
        self._started = workers.submit(action) if workers else None

    def finish(self) -> T:
        if self._workers is None:
            return self._action(call_here)
        started, self._started = self._started, None
        return (started or self._workers.submit(self._action)).result()


def _serve() -> None:
    output, requests = take_output(), queue.SimpleQueue[bytes]()

    def listen() -> None:
        with suppress(Exception):
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    bar_pandas()
    collect_seldom()
    while True:
        try:
            function, argument = pickle.loads(requests.get())
            reply = pickle.dumps((None, function(argument)))
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = pickle.dumps((error, None))
        try:
            output.write(reply)
            output.flush()
        except BrokenPipeError:
            os._exit(0)


if __name__ == "__main__":
    _serve()
