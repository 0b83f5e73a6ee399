"""A user's own rules and columns, from Python files that the settings name. docs/extending.md has examples."""

from __future__ import annotations

import inspect
import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType

import numpy as np
import pyarrow as pa

from lemmend.errors import UsageError
from lemmend.files import sha256_of
from lemmend.settings import Settings, unknown
from lemmend.text.arrays import codes_in
from lemmend.text.catalogue import reasons
from lemmend.text.rules import rules_of
from lemmend.text.shard import Shard


@dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    description: str
    measure: Callable[[Shard], object]


def column(name: str, type: pa.DataType) -> Callable[[Callable[[Shard], object]], Column]:
    """Add a column to `documents`. The function gets one document's tables, and its docstring describes the column."""
    return lambda measure: Column(name, type, inspect.getdoc(measure) or "From a plug-in.", measure)


def modules(settings: Settings) -> list[ModuleType]:
    return [_load(file, sha256) for file, sha256 in hashes(settings).items()]


def hashes(settings: Settings) -> dict[str, str]:
    return {file: sha256_of(Path(file)) for file in settings.plugins.modules}


@cache
def _load(file: str, sha256: str) -> ModuleType:
    """Once for each content of the file, so that a long-lived process follows an edit."""
    module = ModuleType(f"plugin_{Path(file).stem}")
    try:
        vars(module).update(runpy.run_path(file, run_name=module.__name__))
    except Exception as error:
        raise UsageError(f"The plug-in {file} cannot be loaded: {type(error).__name__}: {error}") from None
    return module


def columns_of(module: ModuleType) -> list[Column]:
    return [value for value in vars(module).values() if isinstance(value, Column)]


def code_for(stage: str, settings: Settings) -> list[str]:
    """The hashes of the plug-ins that take part in a stage."""

    def takes_part(module: ModuleType) -> bool:
        return bool(columns_of(module)) if stage == "features" else any(r.stage == stage for r in rules_of(module))

    return [sha256 for file, sha256 in hashes(settings).items() if takes_part(_load(file, sha256))]


def check_rule_names(settings: Settings) -> None:
    known = reasons(modules(settings))
    for name in sorted(settings.repair.off - known.keys()):
        raise UsageError(unknown(name, known, "rule"))


def with_columns(shard: Shard, columns: Sequence[Column]) -> Shard:
    documents, each = shard.documents, _one_by_one(shard) if columns else []
    for added in columns:
        if added.name in documents.column_names:
            raise UsageError(f"The documents table has a column {added.name} already; give the plug-in's another name")
        documents = documents.append_column(added.name, pa.array(map(added.measure, each), added.type))
    return replace(shard, documents=documents)


def _one_by_one(shard: Shard) -> list[Shard]:
    ids, tables = shard.documents["doc_id"], shard.tables()
    starts = {name: np.searchsorted(codes_in(t["doc_id"], ids), np.arange(len(ids) + 1)) for name, t in tables.items()}
    return [
        Shard(**{name: table[starts[name][doc] : starts[name][doc + 1]] for name, table in tables.items()})
        for doc in range(len(ids))
    ]
