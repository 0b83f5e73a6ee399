"""The order in which the ledger says that a document's rows stand."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.tally import Tally, integers
from lemmend.text.arrays import Ints, codes_in, numbers, whole


class Moves(NamedTuple):
    """The rejoined sentences. In each, the input rows from `resume` up to `end` stand before those from `cut` on."""

    edits: Ints
    docs: Ints
    cuts: Ints
    resumes: Ints
    ends: Ints

    @classmethod
    def of(cls, edits: pa.Table, tally: Tally) -> Moves:
        """A rejected move is none, and neither is one that lacks its rows."""
        chosen = np.flatnonzero(codes_in(edits["field"], pa.array(["order"])) == 0)
        own = edits.select(["doc_id", "source_row", "before", "after", "replaced"]).take(chosen)
        made = pc.not_equal(own["before"].cast(pa.string()), own["after"].cast(pa.string())).fill_null(False)
        docs = codes_in(own["doc_id"], tally.ids).astype(np.int64)
        kept = numbers(made) & (docs >= 0) & (integers(pc.list_value_length(own["replaced"])) == 2)
        lasts = integers(whole(own["replaced"].filter(kept)).flatten().field("source_row"))
        return cls(chosen[kept], docs[kept], lasts[::2] + 1, integers(own["source_row"])[kept], lasts[1::2] + 1)

    def in_text_order(self, docs: Ints, rows: Ints) -> Ints:
        """Numbers for the tokens' rows, which rise within a document if just these moves were made.

        With a cut at 3 and the rest of the sentence from 6 up to 8, the rows 1 2 6 7 3 4 5 8 become 1 to 8.
        """
        if not len(self.edits):
            return rows
        edges = (self.docs[:, None] << 32) + np.stack([self.cuts, self.resumes, self.ends], axis=1)
        shifts = np.stack([self.ends - self.resumes, self.cuts - self.resumes, np.zeros_like(self.cuts)], axis=1)
        own, renumbered = np.flatnonzero(np.isin(docs, self.docs, kind="table")), rows.astype(np.int64)
        passed = np.searchsorted(edges.ravel(), (docs[own].astype(np.int64) << 32) + rows[own], "right")
        renumbered[own] += np.append(0, shifts).take(passed)
        return renumbered
