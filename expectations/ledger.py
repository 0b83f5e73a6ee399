"""Whether a stage changed only what its ledger says."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.breaks import Breaks, spans_of, unexplained_breaks
from lemmend.expectations.moves import Moves
from lemmend.expectations.tally import Tally, integers
from lemmend.text.arrays import Bools, Ints, codes_in, dictionary, encoded, numbers, run_starts, whole
from lemmend.text.emails import MASK
from lemmend.text.shard import BREAK, FIELDS, TOKEN_FIELDS, Shard

_TOKEN, _SENTENCE, _ORDER = (FIELDS.index(name) for name in ("token", "sentence", "order"))


class _Rows(NamedTuple):
    """A table, with each row's document and its key: one number for each input row of the shard."""

    table: pa.Table
    docs: Ints
    keys: Ints


def measure_ledger(tally: Tally, stage: str, before: Shard, after: Shard) -> None:
    audit = _Audit(tally, stage, before, after)
    audit.untouched_tokens()
    audit.letters()
    if stage == "sentences":
        audit.breaks()


class _Audit:
    def __init__(self, tally: Tally, stage: str, before: Shard, after: Shard) -> None:
        self.tally = tally
        # For each document, the key before its first. The last is that of rows which no document has.
        self.starts = np.append(0, np.cumsum(integers(before.documents["input_rows"]) + 1))
        self.old, self.new, self.edits = (self._rows(table) for table in (before.tokens, after.tokens, after.edits))
        edits, docs, _ = self.edits
        own = _is(edits["stage"], stage)
        tally.columns["edits"] = tally.total(docs, own)
        tally.fault("lost_edits", tally.total(docs, ~own) - tally.count(tally.documents_of(before.edits)))
        tally.fault_nulls(docs, edits, ("stage", "rule", "field", "source_row", "before", "after"))

        # Each edit's place in FIELDS, or -1 if an earlier stage made it.
        self.field = np.where(own, codes_in(edits["field"], pa.array(FIELDS)), -1)
        self.moves = Moves.of(edits, tally)
        replaced = whole(edits["replaced"])
        self.sizes = integers(pc.list_value_length(replaced))
        # For each token in `replaced`, its edit and its key.
        self.owners = np.repeat(np.arange(len(edits)), self.sizes)
        self.replaced = self._keys(docs.take(self.owners), replaced.flatten().field("source_row"))
        fields = self.field.take(self.owners)
        self.touched = self._marked(self.replaced[(fields >= 0) & (fields != _ORDER)])

    def _rows(self, table: pa.Table) -> _Rows:
        docs = self.tally.documents_of(table)
        return _Rows(table, docs, self._keys(docs, table["source_row"]))

    def _keys(self, docs: Ints, source_rows: pa.ChunkedArray) -> Ints:
        keys = np.repeat(self.starts[:-1], self.tally.count(docs))
        keys += integers(source_rows)
        return keys.clip(0, self.starts[-1], out=keys)

    def _marked(self, keys: Ints) -> Bools:
        marks = np.zeros(self.starts[-1] + 1, np.bool_)
        marks[keys] = True
        return marks

    def _simple(self, field: int) -> Ints:
        """The edits that change just this field of one token."""
        return np.flatnonzero((self.field == field) & (self.sizes == 0))

    def untouched_tokens(self) -> None:
        """Pair off the tokens that no edit replaces. A field of theirs may differ only where an edit names it."""
        tally, old, new = self.tally, self.old, self.new
        olds, news = (np.flatnonzero(~self.touched.take(side.keys)) for side in (old, new))
        old_docs, new_docs = old.docs.take(olds), new.docs.take(news)
        if len(self.moves.edits):  # `measure_tokens` checks that the order is the ledger's.
            news = news[np.argsort(new_docs.astype(np.int64) << 32 | new.keys.take(news), kind="stable")]
        lost = tally.count(old_docs) - tally.count(new_docs)
        tally.fault("unexplained_rows", lost)
        if lost.any():
            olds, news, new_docs = olds[lost[old_docs] == 0], news[lost[new_docs] == 0], new_docs[lost[new_docs] == 0]
        keys = new.keys.take(news)
        changed = old.keys.take(olds) != keys
        for field, name in enumerate(TOKEN_FIELDS):
            differing = np.flatnonzero(_differ(old.table[name], olds, new.table[name], news))
            named = self._marked(self.edits.keys.take(self._simple(field)))
            changed[differing[~named.take(keys.take(differing))]] = True
        tally.fault_rows("unexplained_changes", new_docs, changed, integers(new.table["source_row"]).take(news))

    def letters(self) -> None:
        """Count those of the edited tokens, as all others are compared whole."""
        tally, edits, rewrites, simple = self.tally, self.edits.table, self.field == _TOKEN, self._simple(_TOKEN)
        owners, keys = np.append(self.owners, simple), np.append(self.replaced, self.edits.keys.take(simple))
        counted = self.touched | self._marked(self.edits.keys.take(simple))
        # The ledger hides masked addresses, so their letters cannot be counted, nor those of any edit that they share.
        hidden, masked = rewrites & (_has_mask(edits["before"]) | _has_mask(edits["after"])), np.zeros_like(counted)
        while not masked[rows := keys[hidden[owners]]].all():
            masked[rows], counted[rows] = True, False
            hidden[owners[masked[keys] & rewrites[owners]]] = True

        def total(table: pa.Table, name: str, docs: Ints, chosen: Bools) -> Ints:
            places = np.flatnonzero(chosen)
            return tally.total(docs.take(places), _letters(table[name], places))

        given, left = (total(table, "token", docs, counted.take(keys)) for table, docs, keys in (self.old, self.new))
        taken, put = (total(edits, name, self.edits.docs, rewrites & ~hidden) for name in ("before", "after"))
        tally.fault("unexplained_letters", (left - given) - (put - taken))

    def breaks(self) -> None:
        edits, starts = self.edits.table, self.starts
        steps = (_is(edits["after"], BREAK).astype(np.int8) - _is(edits["before"], BREAK)) * (self.field == _SENTENCE)
        steps[self.moves.edits] = -1
        old, new = (
            keys[run_starts(docs) | run_starts(integers(table["sentence_id"]))]
            for table, docs, keys in (self.old, self.new)
        )
        breaks = Breaks(old, new, self.edits.keys[steps != 0], steps[steps != 0])
        spans = spans_of(edits, self.field == _TOKEN, self.replaced, self.moves, self.old.keys, starts)
        wrong = unexplained_breaks(breaks, spans, self.new.keys, starts[-1] + 1)
        docs = np.minimum(np.searchsorted(starts, wrong, "right") - 1, len(self.tally) - 1)
        self.tally.fault_rows("unexplained_breaks", docs, np.ones(len(wrong), np.bool_), wrong - starts[docs])


def _is(column: pa.ChunkedArray, text: str) -> Bools:
    codes, strings = encoded(column)
    return np.append(numbers(pc.equal(strings, text).fill_null(False)), False).take(codes)


def _differ(left: pa.ChunkedArray, left_rows: Ints, right: pa.ChunkedArray, right_rows: Ints) -> Bools:
    (left_codes, strings), (right_codes, others) = encoded(left), encoded(right)
    # One numbering for the strings of both, since a dictionary may hold a string twice.
    same, _ = encoded(pa.concat_arrays([strings.cast(pa.string()), others.cast(pa.string())]))
    lefts, rights = (np.append(codes, np.int32(-1)) for codes in np.split(same, [len(strings)]))
    differ: Bools = lefts.take(left_codes.take(left_rows)) != rights.take(right_codes.take(right_rows))
    return differ


def _letters(column: pa.ChunkedArray, rows: Ints) -> Ints:
    """The characters in these rows, but for the spaces with which the ledger joins tokens."""
    codes, strings = encoded(column)
    used = dictionary(codes.take(rows), strings)
    lengths = pc.subtract(pc.utf8_length(used.dictionary), pc.count_substring(used.dictionary, " "))
    return integers(lengths.take(used.indices))


def _has_mask(column: pa.ChunkedArray) -> Bools:
    codes, strings = encoded(column)
    return np.append(numbers(pc.match_substring(strings, MASK).fill_null(False)), False).take(codes)
