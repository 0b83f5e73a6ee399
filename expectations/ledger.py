"""Whether a stage changed only what its ledger says."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.tally import Tally, integers
from lemmend.tasks.arrays import Bools, Ints, codes_in, encoded, numbers, whole
from lemmend.tasks.emails import MASK
from lemmend.tasks.shard import Shard


def measure_ledger(tally: Tally, stage: str, before: Shard, after: Shard) -> None:
    edits = after.edits
    old_docs, new_docs, edit_docs = (tally.documents_of(table) for table in (before.tokens, after.tokens, edits))
    own = codes_in(edits["stage"], pa.array([stage])) == 0
    tally.columns["edits"] = tally.count(edit_docs[own])
    tally.fault("lost_edits", tally.count(edit_docs[~own]) - tally.count(tally.documents_of(before.edits)))
    tally.fault_nulls(edit_docs, edits, ("stage", "rule", "field", "source_row", "before", "after"))

    # One number for each input row of the shard.
    starts = np.append(0, np.cumsum(integers(before.documents["input_rows"]) + 1))

    def keys(docs: Ints, source_rows: pa.ChunkedArray) -> Ints:
        found: Ints = np.clip(np.repeat(starts[:-1], tally.count(docs)) + integers(source_rows), 0, starts[-1])
        return found

    old_keys, new_keys = keys(old_docs, before.tokens["source_row"]), keys(new_docs, after.tokens["source_row"])
    replaced = whole(edits["replaced"])
    owners = np.repeat(np.arange(len(edits)), integers(pc.list_value_length(replaced)))
    replaced_keys = keys(edit_docs[owners], replaced.flatten().field("source_row"))

    touched = np.zeros(starts[-1] + 1, np.bool_)
    touched[replaced_keys[own[owners]]] = True
    old, new = np.flatnonzero(~touched.take(old_keys)), np.flatnonzero(~touched.take(new_keys))
    lost = tally.count(old_docs.take(old)) - tally.count(new_docs.take(new))
    tally.fault("unexplained_rows", lost)
    if lost.any():
        old, new = old[lost[old_docs[old]] == 0], new[lost[new_docs[new]] == 0]
    changed = old_keys.take(old) != new_keys.take(new)
    for name in ("token", "lemma", "pos"):
        codes, strings = encoded(before.tokens[name])
        # A dictionary may hold a string twice, so both sides go by its first place.
        firsts = np.append(numbers(pc.index_in(strings, strings)), -1)
        changed |= firsts.take(codes.take(old)) != codes_in(after.tokens[name], strings).take(new)
    tally.fault_rows("unexplained_changes", new_docs.take(new), changed, integers(after.tokens["source_row"]).take(new))

    # The ledger hides masked addresses, so their letters cannot be counted, nor those of any edit that they share.
    rewrites = own & (codes_in(edits["field"], pa.array(["token"])) == 0)
    hidden = rewrites & (_has_mask(edits["before"]) | _has_mask(edits["after"]))
    masked = np.zeros_like(touched)
    while not masked[rows := replaced_keys[hidden[owners]]].all():
        masked[rows] = True
        hidden[owners[masked[replaced_keys] & rewrites[owners]]] = True
    letters_in = tally.total(old_docs, _letters(before.tokens["token"]) * ~masked.take(old_keys))
    letters_out = tally.total(new_docs, _letters(after.tokens["token"]) * ~masked.take(new_keys))
    explained = tally.total(edit_docs, (_letters(edits["after"]) - _letters(edits["before"])) * (rewrites & ~hidden))
    tally.fault("unexplained_letters", letters_out - letters_in - explained)


def _letters(column: pa.ChunkedArray) -> Ints:
    """Each row's characters, but for the spaces with which the ledger joins tokens."""
    codes, strings = encoded(column)
    lengths = integers(pc.subtract(pc.utf8_length(strings), pc.count_substring(strings, " ")))
    return np.append(lengths, np.int32(0)).take(codes)


def _has_mask(column: pa.ChunkedArray) -> Bools:
    codes, strings = encoded(column)
    return np.append(numbers(pc.match_substring(strings, MASK).fill_null(False)), False).take(codes)
