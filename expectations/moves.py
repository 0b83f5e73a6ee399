"""The order in which the ledger says that a document's rows stand."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lemmend.expectations.tally import Tally
from lemmend.text.arrays import Ints, codes_in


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
        found = [
            (edit, doc, row["replaced"][0]["source_row"] + 1, row["source_row"], row["replaced"][1]["source_row"] + 1)
            for edit, doc, row in zip(chosen, codes_in(own["doc_id"], tally.ids), own.to_pylist(), strict=True)
            if doc >= 0 and row["source_row"] and row["before"] != row["after"] and len(row["replaced"] or ()) == 2
        ]
        return cls(*np.array(found, np.int64).reshape(-1, 5).T)

    def in_text_order(self, docs: Ints, rows: Ints) -> Ints:
        """Numbers for the tokens' rows, which rise within a document if just these moves were made.

        With a cut at 3 and the rest of the sentence from 6 up to 8, the rows 1 2 6 7 3 4 5 8 become 1 to 8.
        """
        if not len(self.edits):
            return rows
        edges = (self.docs[:, None] << 32) + np.stack([self.cuts, self.resumes, self.ends], axis=1)
        shifts = np.stack([self.ends - self.resumes, self.cuts - self.resumes, np.zeros_like(self.cuts)], axis=1)
        passed = np.searchsorted(edges.ravel(), (docs.astype(np.int64) << 32) + rows, "right")
        renumbered: Ints = rows + np.append(0, shifts).take(passed)
        return renumbered
