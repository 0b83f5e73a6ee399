"""Worker processes, from loky. They import the stages, and neither Prefect nor the user's script."""

from __future__ import annotations

import gc
import os
import queue
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import ContextVar

import loky

from lemmend.errors import LemmendError
from lemmend.settings import RunOptions
from lemmend.tasks.run.plan import WORKER_DIED
from lemmend.tasks.stage import Outcome, Work
from lemmend.text.lexicon import lexicon

MOST_BY_DEFAULT = 8
# What a worker remembers of words serves mostly one stage. After one this long, a fresh start is cheap and frees it.
SHARDS_OF_A_LONG_STAGE = 100
# Each worker has one core, and one heap for Arrow and NumPy. Without the MALLOC ones, glibc maps every large array
# afresh, page by page.
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    # loky would take the words that a worker remembers, which are bounded, for a leak, and start it anew.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


class WorkerDied(LemmendError):
    pass


class Worker:
    """A pool of one process: when a process dies, loky fails all the work of its pool, and only one is to blame."""

    def __init__(self) -> None:
        self.start()

    def start(self) -> None:
        self.closed = False
        self.pool = loky.ProcessPoolExecutor(1, initializer=_settle_in, initargs=[os.getpid()], env=ENVIRONMENT)
        self.pool.submit(int)  # It starts with its first job, and can load while we do other things.

    def perform(self, work: Work) -> Outcome:
        # A lone document gets a second try, since another process may have taken the memory.
        for _ in range(2 if len(work.sources) < 2 else 1):
            try:
                outcome: Outcome = self.pool.submit(work.perform).result()
                return outcome
            except BrokenProcessPool:
                if self.closed:
                    raise
                self.start()
        raise WorkerDied("its worker process ended, perhaps for lack of memory")

    def close(self) -> None:
        self.closed = True
        self.pool.shutdown(kill_workers=True)


class Pool:
    """It starts with one worker, which is all that a small corpus needs."""

    def __init__(self, most: int) -> None:
        self.most, self.everyone, self.idle = most, list[Worker](), queue.LifoQueue[Worker]()
        self.grow(1)

    def grow(self, count: int) -> None:
        """Start those that were closed anew, and add more if they are fewer than `count`."""
        for worker in self.everyone:
            if worker.closed:
                worker.start()
        while len(self.everyone) < min(count, self.most):
            self.everyone.append(Worker())
            self.idle.put(self.everyone[-1])

    def close(self) -> None:
        for worker in self.everyone:
            worker.close()


_POOL = ContextVar[Pool | None]("workers", default=None)


def how_many(options: RunOptions) -> int:
    """None on a Dask cluster, which has its own."""
    if options.dask:
        return 0
    return min(int(loky.cpu_count()), MOST_BY_DEFAULT) if options.workers < 0 else options.workers


@contextmanager
def processes(count: int) -> Iterator[None]:
    """Up to `count` workers for the tasks that start inside this block, unless it has some already."""
    if _POOL.get() or not count:
        yield
        return
    token = _POOL.set(pool := Pool(count))
    try:
        yield
    finally:
        _POOL.reset(token)
        pool.close()


@contextmanager
def working_on(shards: Sequence[Work]) -> Iterator[None]:
    """Have workers for these shards. On Ctrl-C or a failure they are killed, or the run would wait for their shards."""
    pool = _POOL.get() or Pool(0)
    pool.grow(sum(bool(shard.sources) for shard in shards))
    try:
        yield
    except BaseException:
        pool.close()
        raise
    if len(shards) >= SHARDS_OF_A_LONG_STAGE:
        pool.close()
        pool.grow(1)


def perform(work: Work) -> Outcome:
    """In a worker process or, where there are none, as on Dask, in this one."""
    if (pool := _POOL.get()) is None:
        return work.perform()
    worker = pool.idle.get()
    try:
        return work.isolating(worker.perform, WorkerDied, WORKER_DIED)
    finally:
        pool.idle.put(worker)


def _settle_in(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(0)

    threading.Thread(target=leave_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which stops its workers.
    gc.set_threshold(200_000, 100, 100)  # Remembered words are many objects and no garbage.
    lexicon()
    gc.freeze()
