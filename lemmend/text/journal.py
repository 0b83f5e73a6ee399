"""A stage's edits and suggestions: gathered as codes while rules run, and made into tables at the end."""

from __future__ import annotations

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Floats, Ints, codes_in, dictionary, encoded, joined, offsets, ranges, whole
from lemmend.text.draft import TAG_NAMES, Draft
from lemmend.text.rules import Rule
from lemmend.text.shard import EDITS, FIELDS, REPLACED_COLUMNS, SUGGESTIONS

Columns = dict[str, list[NDArray[Any]]]


class Entries(NamedTuple):
    """What one rule would change: for each edit its place, how many tokens it covers, and the codes of its texts."""

    field: str
    starts: Ints
    lengths: Ints
    before: Ints
    after: Ints
    # Which edits change one field of one token and nothing else, so that `before` says all that `replaced` would.
    simple: Bools | bool = False
    # For moves, the two places that go into `replaced`. Any other edit puts there the tokens that it covers.
    pairs: Ints | None = None


class Journal:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._rules: list[Rule] = []
        self._edits: Columns = defaultdict(list)
        self._suggestions: Columns = defaultdict(list)
        # The tokens in `replaced`, and how many of them each edit has.
        self._replaced: Columns = defaultdict(list)
        self._lengths: list[Ints] = []
        # Texts that are no words, such as runs of tokens. They have codes from -1 down.
        self._texts: list[pa.Array] = []
        # By `origin`, with 0 for the padding.
        self._source_rows = np.append(draft.source["source_row"], np.int32(0))

    def coded(self, texts: pa.Array) -> Ints:
        places, distinct = encoded(texts)
        earlier = sum(map(len, self._texts))
        self._texts.append(distinct)
        return -1 - earlier - places

    def spell(self, code: int) -> str:
        if code >= 0:
            return self.draft.words[code]
        place = ~code
        for texts in self._texts:
            if place < len(texts):
                break
            place -= len(texts)
        return str(texts[place])

    def runs(self, tokens: Ints, counts: Ints) -> Ints:
        """One code for each run of `counts` tokens."""
        return tokens if (counts == 1).all() else self.coded(joined(self.draft.words.array(tokens), counts))

    def write(self, rule: Rule, entries: Entries, confidence: Floats, made: Bools, suggested: Bools) -> None:
        """Call this before the draft changes."""
        draft, starts = self.draft, entries.starts
        if rule not in self._rules:
            self._rules.append(rule)
        row: dict[str, NDArray[Any]] = {
            "rule": np.full(len(starts), self._rules.index(rule), np.int16),
            "field": np.full(len(starts), FIELDS.index(entries.field), np.int8),
            "doc": draft.doc(starts),
            "source_row": self._row_at(starts),
            "before": entries.before,
            "after": entries.after,
            "confidence": confidence,
        }
        kept, doubted = np.flatnonzero(made), np.flatnonzero(suggested)
        for name, values in row.items():
            self._edits[name].append(values.take(kept))
            self._suggestions[name].append(values.take(doubted))

        if entries.pairs is None:
            # The pieces of a parted token share their row, so only `replaced` can say which one is meant.
            alone = (self._row_at(starts - 1) != row["source_row"]) & (self._row_at(starts + 1) != row["source_row"])
            lengths = (entries.lengths * ~(alone & entries.simple)).take(kept)
            covered = ranges(starts.take(kept), lengths)
        else:
            lengths, covered = np.full(len(kept), 2), entries.pairs[kept].ravel()
        self._lengths.append(lengths)
        for name in ("origin", "token", "lemma", "tag", "xpos"):
            self._replaced[name].append(getattr(draft, name).take(covered))

    def _row_at(self, places: Ints) -> Ints:
        rows: Ints = self._source_rows.take(self.draft.origin.take(places))
        return rows

    def edits(self, strings: pa.Array) -> pa.Table:
        """By document, each document's in the order in which they were made."""
        if not self._rules:
            return EDITS.empty_table()
        draft = self.draft
        columns, order = self._by_document(self._edits, strings)
        lengths = np.concatenate(self._lengths)
        sizes = lengths.take(order)
        some = np.flatnonzero(sizes)
        rows = ranges(offsets(lengths).take(order.take(some)), sizes.take(some))
        old = {name: np.concatenate(parts).take(rows) for name, parts in self._replaced.items()}
        replaced = [
            *(column.take(old["origin"]) for column in draft.source.values()),
            dictionary(old["token"], strings),
            dictionary(old["lemma"], strings),
            dictionary(old["tag"], TAG_NAMES),
            dictionary(old["xpos"], draft.xpos_names),
        ]
        columns["stage"] = dictionary(np.zeros(len(order), np.int32), pa.array([self._rules[0].stage]))
        columns["replaced"] = pa.ListArray.from_arrays(
            offsets(sizes), pa.StructArray.from_arrays(replaced, REPLACED_COLUMNS)
        )
        return pa.table(columns, schema=EDITS)

    def suggestions(self, strings: pa.Array) -> pa.Table:
        if not self._rules:
            return SUGGESTIONS.empty_table()
        return pa.table(self._by_document(self._suggestions, strings)[0], schema=SUGGESTIONS)

    def _by_document(self, gathered: Columns, strings: pa.Array) -> tuple[dict[str, Any], Ints]:
        """The columns that edits and suggestions share, and the order into which the rows were put."""
        order = np.argsort(np.concatenate(gathered["doc"]), kind="stable")
        rows = {name: np.concatenate(parts).take(order) for name, parts in gathered.items()}
        texts = pa.concat_arrays([strings, *self._texts])
        before, after = (
            np.where(rows[name] < 0, len(strings) + ~rows[name], rows[name]) for name in ("before", "after")
        )
        columns = {
            "doc_id": dictionary(rows["doc"], whole(self.draft.documents["doc_id"])),
            "rule": dictionary(rows["rule"], pa.array([rule.name for rule in self._rules])),
            "field": dictionary(rows["field"], pa.array(FIELDS)),
            "source_row": rows["source_row"],
            "before": dictionary(before, texts),
            "after": dictionary(after, texts),
            "confidence": rows["confidence"],
        }
        return columns, order


def appended(earlier: pa.Table, later: pa.Table, doc_ids: pa.ChunkedArray) -> pa.Table:
    """Two stages' rows as one table, by document."""
    if not len(earlier):
        return later
    rows = pa.concat_tables([earlier.cast(later.schema), later]).unify_dictionaries().combine_chunks()
    return rows.take(np.argsort(codes_in(rows["doc_id"], doc_ids), kind="stable"))
