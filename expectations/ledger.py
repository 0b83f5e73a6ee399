"""Whether a stage changed only what its ledger says."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.breaks import Breaks, spans_of, unexplained_breaks
from lemmend.expectations.moves import Moves
from lemmend.expectations.tally import Tally, integers
from lemmend.text.arrays import Bools, Ints, codes_in, encoded, numbers, run_starts, whole
from lemmend.text.emails import MASK
from lemmend.text.shard import BREAK, Shard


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
    touched[replaced_keys[(own & ~_is(edits["field"], "order"))[owners]]] = True
    old_touched, new_touched = touched.take(old_keys), touched.take(new_keys)
    old, new = np.flatnonzero(~old_touched), np.flatnonzero(~new_touched)
    moves = Moves.of(edits, tally)
    if len(moves.edits):  # `measure_tokens` checks that the order is the ledger's.
        new = new[np.argsort(new_docs.take(new).astype(np.int64) << 32 | new_keys.take(new), kind="stable")]
    lost = tally.count(old_docs.take(old)) - tally.count(new_docs.take(new))
    tally.fault("unexplained_rows", lost)
    if lost.any():
        old, new = old[lost[old_docs[old]] == 0], new[lost[new_docs[new]] == 0]
    changed = old_keys.take(old) != new_keys.take(new)
    for name in ("token", "lemma", "pos"):
        changed |= _differ(before.tokens[name], old, after.tokens[name], new)
    tally.fault_rows("unexplained_changes", new_docs.take(new), changed, integers(after.tokens["source_row"]).take(new))

    # The ledger hides masked addresses, so their letters cannot be counted, nor those of any edit that they share.
    rewrites = own & (codes_in(edits["field"], pa.array(["token"])) == 0)
    hidden = rewrites & (_has_mask(edits["before"]) | _has_mask(edits["after"]))
    masked = np.zeros_like(touched)
    while not masked[rows := replaced_keys[hidden[owners]]].all():
        masked[rows] = True
        hidden[owners[masked[replaced_keys] & rewrites[owners]]] = True

    def letters(shard: Shard, docs: Ints, token_keys: Ints, edited: Bools) -> Ints:
        """Those of edited tokens; all others were compared above."""
        places = np.flatnonzero(edited)
        places = places[~masked.take(token_keys.take(places))]
        return tally.total(docs.take(places), _letters(shard.tokens["token"].take(places)))

    letters_in = letters(before, old_docs, old_keys, old_touched)
    letters_out = letters(after, new_docs, new_keys, new_touched)
    explained = tally.total(edit_docs, (_letters(edits["after"]) - _letters(edits["before"])) * (rewrites & ~hidden))
    tally.fault("unexplained_letters", letters_out - letters_in - explained)

    if stage == "sentences":
        steps = _is(edits["after"], BREAK).astype(np.int8) - _is(edits["before"], BREAK)
        steps *= own & _is(edits["field"], "sentence")
        steps[moves.edits] = -1
        breaks = Breaks(
            old_keys[run_starts(old_docs) | run_starts(integers(before.tokens["sentence_id"]))],
            new_keys[run_starts(new_docs) | run_starts(integers(after.tokens["sentence_id"]))],
            keys(edit_docs, edits["source_row"])[steps != 0],
            steps[steps != 0],
        )
        spans = spans_of(edits, rewrites, replaced_keys, moves, old_keys, starts)
        wrong = unexplained_breaks(breaks, spans, new_keys, starts[-1] + 1)
        docs = np.minimum(np.searchsorted(starts, wrong, "right") - 1, len(tally) - 1)
        tally.fault_rows("unexplained_breaks", docs, np.ones(len(wrong), np.bool_), wrong - starts[docs])


def _is(column: pa.ChunkedArray, text: str) -> Bools:
    found: Bools = codes_in(column, pa.array([text])) == 0
    return found


def _differ(left: pa.ChunkedArray, left_rows: Ints, right: pa.ChunkedArray, right_rows: Ints) -> Bools:
    (left_codes, strings), (right_codes, others) = encoded(left), encoded(right)
    wanted = left_codes.take(left_rows)
    found = np.append(codes_in(others, strings), np.int32(-1)).take(right_codes.take(right_rows))
    if (found != wanted).any():  # A dictionary may hold a string twice; `found` has its first place.
        wanted = np.append(codes_in(strings, strings), np.int32(-1)).take(wanted)
    differ: Bools = found != wanted
    return differ


def _letters(column: pa.ChunkedArray) -> Ints:
    """Each row's characters, but for the spaces with which the ledger joins tokens."""
    codes, strings = encoded(column)
    lengths = integers(pc.subtract(pc.utf8_length(strings), pc.count_substring(strings, " ")))
    return np.append(lengths, np.int32(0)).take(codes)


def _has_mask(column: pa.ChunkedArray) -> Bools:
    codes, strings = encoded(column)
    return np.append(numbers(pc.match_substring(strings, MASK).fill_null(False)), False).take(codes)
