"""One table out of chosen documents of several."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from lemmend.text.arrays import codes_in, run_starts


def splice(pieces: Iterable[tuple[pa.Table, Sequence[str]]], doc_ids: Sequence[str]) -> pa.Table:
    """From each table the rows of the documents named with it, all in the order of `doc_ids`."""
    tables, places, order = [], [], pa.array(doc_ids, pa.string())
    for table, wanted in pieces:
        own = pa.array(wanted, pa.string())
        tables.append(table)
        places.append(np.append(codes_in(own, order), np.int32(-1)).take(codes_in(table["doc_id"], own)))
    table, docs = pa.concat_tables(tables).unify_dictionaries(), np.concatenate(places)
    # Whole documents move, and most stay beside their neighbours, so a few slices do.
    starts = np.flatnonzero(run_starts(docs))
    runs = np.stack([starts, starts + np.diff(starts, append=len(docs))])
    runs = runs[:, np.argsort(docs[starts], kind="stable")[np.count_nonzero(docs[starts] < 0) :]]
    breaks = np.flatnonzero(runs[0, 1:] != runs[1, :-1]) + 1
    slices = [table[group[0, 0] : group[1, -1]] for group in np.split(runs, breaks, axis=1) if group.size]
    return pa.concat_tables(slices or [table[:0]]).combine_chunks()
