"""The Python interface."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lemmend.corpus.frames import QueryableCorpus as Corpus
from lemmend.errors import UsageError
from lemmend.store import DEFAULT_ARTIFACTS

if TYPE_CHECKING:
    from lemmend.tasks.run.job import AnyPath
    from lemmend.tasks.run.result import Result

__all__ = ["Corpus", "Repaired", "open", "repair", "run"]


def run(
    *inputs: AnyPath | Iterable[AnyPath],
    artifacts: AnyPath = DEFAULT_ARTIFACTS,
    name: str | None = None,
    config: AnyPath | None = None,
    encoding: str | None = None,
    workers: int | None = None,
    dask: str | None = None,
    allow_shrink: bool = False,
    until: str | None = None,
    redo_from: str | None = None,
    publish: str | None = None,
) -> Result:
    """As `lemmend run`, with the same options. Raises `Halted` when a gate halts the run."""
    from lemmend.launch import launch
    from lemmend.tasks.run.job import Job

    paths = [path for given in inputs for path in ([given] if isinstance(given, str | os.PathLike) else given)]
    if inputs and not paths:
        raise UsageError("The list of inputs is empty")
    return launch(
        Job.of(paths, artifacts, name, config, encoding, workers, dask, allow_shrink, until, redo_from, publish)
    )


@dataclass(frozen=True)
class Repaired:
    """Tables as in an export, without the features: pandas frames for a frame, Arrow tables for a table."""

    documents: Any
    tokens: Any
    sentences: Any
    edits: Any
    suggestions: Any
    references: Any


def repair(frame: Any, config: AnyPath | Mapping[str, Any] | None = None) -> Repaired:
    """Repair a token table in memory, with no server, gates or files.

    `config` is a settings file, or its tables as a dict. Without it the defaults hold, whatever the working directory.
    """
    from lemmend import plugins, settings
    from lemmend.corpus import corrections
    from lemmend.store.parquet import plain_table
    from lemmend.tasks import validate
    from lemmend.text import clean, sentences
    from lemmend.text.corrections import attach

    chosen = settings.load(Path(config)) if isinstance(config, str | os.PathLike) else settings.parse(config or {})
    plugins.check_rule_names(chosen)
    is_pandas = hasattr(frame, "iloc")
    try:
        table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1) if is_pandas else pa.table(frame)
    except (TypeError, ValueError) as error:
        raise UsageError(f"repair takes a pandas or Arrow table with one type in each column: {error}") from None
    own = plugins.modules(chosen)
    shard = validate.from_table(table, chosen.read, mask_ids=chosen.repair.mask_emails)
    if chosen.repair.corrections:
        shard = attach(shard, corrections.read(chosen.repair.corrections, chosen.repair.mask_emails))
    shard = sentences.rebuild(clean.clean(shard, chosen.repair, own), chosen.repair, own)
    tables = [
        plain_table(part)
        for part in (shard.documents, shard.tokens, shard.sentences, shard.edits, shard.suggestions, shard.references)
    ]
    return Repaired(*(part.to_pandas(use_threads=False) if is_pandas else part for part in tables))


def open(export: AnyPath) -> Corpus:
    """An export or a release. A corpus's folder under artifacts/ stands for its current export."""
    return Corpus(export)
