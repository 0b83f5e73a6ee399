"""One table out of chosen documents of several."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from lemmend.tasks.arrays import codes_in


def splice(pieces: Iterable[tuple[pa.Table, Sequence[str]]], doc_ids: Sequence[str]) -> pa.Table:
    """From each table the rows of the documents named with it, all in the order of `doc_ids`."""
    chosen = []
    for table, wanted in pieces:
        keep = codes_in(table["doc_id"], pa.array(wanted, pa.string())) >= 0
        chosen.append(table if keep.all() else table.filter(keep))
    if len(chosen) == 1:
        return chosen[0]
    table = pa.concat_tables(chosen).combine_chunks()
    return table.take(np.argsort(codes_in(table["doc_id"], pa.array(doc_ids, pa.string())), kind="stable"))
