"""Keeping imports cheap."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _NoPandas:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("This process does without pandas", name=name)


def bar_pandas() -> None:
    """Arrow imports pandas, if it can, just to build an array. That takes longer than most commands do."""
    sys.meta_path.insert(0, _NoPandas)


def admit_pandas() -> None:
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not _NoPandas]


@contextmanager
def heavy_imports() -> Iterator[None]:
    """Large libraries make many objects and no garbage, so collecting while they load is wasted time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
