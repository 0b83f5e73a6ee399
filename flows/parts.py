"""A worker's side of the export: put one part together, and write the corpus-wide tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus import DOCUMENT_TABLES
from lemmend.expectations import metrics
from lemmend.expectations.tally import Tally
from lemmend.files import copy_checked, flush_to_disk
from lemmend.store import Store
from lemmend.store.batches import METRICS, PARTIAL, Batch, Origin, draft_batch, read_from, whole_batch
from lemmend.store.parquet import read_table, write_table
from lemmend.tasks import features
from lemmend.tasks.export.columns import descriptions
from lemmend.text.arrays import encoded


@dataclass(frozen=True)
class Part:
    """The documents of one numbered file in each per-document table."""

    store: Store
    signature: str
    export: Path
    number: int
    documents: dict[str, str]
    origin: Origin
    # The same part, from an earlier run.
    ready: Batch | None


@dataclass(frozen=True)
class Totals:
    export: Path
    parts: Sequence[Batch]
    options: features.FeatureOptions


@dataclass(frozen=True)
class Sums:
    """The corpus-wide files, and the tokens that the vocabulary counts once it is read back."""

    files: dict[str, dict[str, Any]]
    vocabulary_tokens: int


def part_name(table: str, number: int) -> str:
    return f"{table}/part-{number:05}.parquet"


def export_part(part: Part) -> Batch:
    batch = part.ready or _assemble(part)
    for table in DOCUMENT_TABLES:
        target = part.export / part_name(table, part.number)
        target.parent.mkdir(exist_ok=True)
        copy_checked(batch.path(table), target, batch.files[table]["sha256"])
    return batch


def _assemble(part: Part) -> Batch:
    doc_ids, same = list(part.documents), whole_batch(part.origin)
    tally, repairs = Tally(doc_ids), []
    with draft_batch(part.store, "export") as draft:
        for name in part.origin[0][0].tables:
            if same:
                draft.link(name, same)
            else:
                draft.write(name, read_from(part.origin, name, doc_ids), descriptions(name) or None)
        try:
            tables = {name: read_table(draft.path(name)) for name in DOCUMENT_TABLES}
        except pa.ArrowInvalid:
            tables = {}
        tally.fault("unreadable_files", np.full(len(tally), not tables))
        if tables and metrics.measure_shape(tally, tables):
            metrics.measure_export(tally, tables)
            repairs = _count_repairs(tables["edits"])
        draft.write(METRICS, tally.table())
        return draft.commit(part.signature, part.documents, tally.ids.filter(tally.faulty).to_pylist(), repairs)


def _count_repairs(edits: pa.Table) -> list[list[Any]]:
    (rules, names), (docs, _) = encoded(edits["rule"]), encoded(edits["doc_id"])
    repairs = []
    for code, name in enumerate(names.to_pylist()):
        rows = np.flatnonzero(rules == code)
        documents = 1 + np.count_nonzero(np.diff(docs[rows]))
        repairs.append([edits["stage"][int(rows[0])].as_py(), name, len(rows), int(documents)])
    return repairs


def export_totals(totals: Totals) -> Sums:
    def stream(name: str) -> Iterator[pa.Table]:
        return (read_table(batch.path(name if name == "documents" else PARTIAL + name)) for batch in totals.parts)

    files, pieces, tokens = {}, Counter[str](), 0
    for table, piece in features.corpus_tables(stream, totals.options) if totals.parts else ():
        name = part_name(table, pieces[table])
        pieces[table] += 1
        path = totals.export / name
        path.parent.mkdir(exist_ok=True)
        files[name] = write_table(piece, path, descriptions(table))
        flush_to_disk(path)
        written = read_table(path)  # A file that does not read back stops the run.
        if table == "vocabulary":
            tokens += pc.sum(written["count"]).as_py() or 0
    return Sums(files, tokens)
