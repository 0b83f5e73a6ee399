"""Per-document metrics: Arrow and NumPy count, so that a suite has only one row a document to judge."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, codes_in, encoded, numbers, run_starts

# Beside a count of faulty tokens stands the source_row of the first, or 0.
FIRST_ROW = "_first_row"


class Tally:
    def __init__(self, doc_ids: Sequence[str]) -> None:
        self.ids = pa.array(doc_ids, pa.string())
        self.columns: dict[str, Any] = {"doc_id": self.ids}
        self.faulty = np.zeros(len(doc_ids), np.bool_)

    def __len__(self) -> int:
        return len(self.ids)

    def documents_of(self, table: pa.Table) -> Ints:
        """Each row's document. A row of an unknown one is a fault of the document before it."""
        codes, names = encoded(table["doc_id"])
        starts = np.flatnonzero(run_starts(codes))
        lengths = np.diff(starts, append=len(codes))
        docs = np.append(codes_in(names, self.ids), np.int32(-1)).take(codes.take(starts))
        settled = np.maximum.accumulate(np.maximum(docs, 0))
        self.fault("misplaced_rows", self.total(settled, lengths * (settled != docs)))
        return np.repeat(settled, lengths)

    def count(self, docs: Ints) -> Ints:
        """How often each document stands in `docs`, which is sorted."""
        return np.diff(np.searchsorted(docs, np.arange(len(self) + 1, dtype=docs.dtype)))

    def total(self, docs: Ints, values: NDArray[Any]) -> Ints:
        """Each document's sum of `values`, for sorted `docs`."""
        counts = self.count(docs)
        totals = np.zeros(len(self), np.int64)
        totals[counts > 0] = np.add.reduceat(values, (np.cumsum(counts) - counts)[counts > 0], dtype=np.int64)
        return totals

    def fault(self, name: str, counts: NDArray[Any]) -> None:
        """Add to a metric that is 0 for every sound document."""
        self.columns[name] = self.columns.get(name, 0) + np.abs(counts.astype(np.int64))
        self.faulty |= counts != 0

    def fault_rows(self, name: str, docs: Ints, bad: Bools, source_rows: Ints | None = None) -> None:
        places = np.flatnonzero(bad)
        self.fault(name, self.count(docs[places]))
        if source_rows is not None:
            first = self.columns.setdefault(name + FIRST_ROW, np.zeros(len(self), np.int64))
            first[docs[places[::-1]]] = source_rows[places[::-1]]

    def fault_nulls(self, docs: Ints, table: pa.Table, names: Sequence[str]) -> None:
        self.fault("null_cells", np.zeros(len(self), np.int64))
        for name in names:
            if table[name].null_count:
                self.fault_rows("null_cells", docs, numbers(table[name].is_null()))

    def faulty_ids(self) -> list[str]:
        return list(self.ids.filter(self.faulty).to_pylist())

    def table(self) -> pa.Table:
        return pa.table(self.columns)


def integers(column: pa.ChunkedArray) -> Ints:
    """The column's numbers, with 0 for null."""
    return numbers(column.fill_null(0) if column.null_count else column)
