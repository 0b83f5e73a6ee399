"""Keeping imports cheap."""

from __future__ import annotations

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any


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


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(importlib.import_module(self.__name__), name)


def defer_statistics() -> None:
    """A third of Great Expectations' import goes to scipy.stats, which few expectations use. It loads when one does."""
    sys.modules.setdefault("scipy.stats", _Deferred("scipy.stats"))


def collect_seldom() -> None:
    """Libraries and remembered words are many objects and no garbage, and each collection would go through them."""
    gc.set_threshold(200_000, 100, 100)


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
