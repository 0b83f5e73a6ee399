"""Turn damaged token tables into clean, audited Parquet corpora."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from lemmend.errors import LemmendError, UsageError

if TYPE_CHECKING:
    from lemmend.api import Corpus, Repaired, open, repair, run
    from lemmend.tasks.run.result import Halted, Result

__version__ = "0.3.0"
__all__ = ["Corpus", "Halted", "LemmendError", "Repaired", "Result", "UsageError", "open", "repair", "run"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `lemmend --help` does not wait for Arrow.
    if name in __all__:
        return getattr(
            importlib.import_module("lemmend.tasks.run.result" if name in ("Halted", "Result") else "lemmend.api"), name
        )
    raise AttributeError(f"module 'lemmend' has no attribute {name!r}")
