"""Find a query's matches in an export, each with the text around it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus import Corpus
from lemmend.corpus.output import joined
from lemmend.corpus.parts import Part, in_any, parts, sentence_rows
from lemmend.corpus.query import Condition, Term
from lemmend.text import arrays
from lemmend.text.arrays import Bools, Ints, encoded, numbers, ranges, run_starts

BATCH_LINES = 10_000


class Line(NamedTuple):
    doc_id: str
    sentence_id: int
    token_id: int
    left: str
    match: str
    right: str


@dataclass(frozen=True)
class Search:
    terms: list[Term]
    zones: Sequence[str] = ()
    doc_ids: Sequence[str] = ()

    def matches(self, corpus: Corpus, keep: int | None) -> Iterator[tuple[Part, int, Ints]]:
        """For each part, the number of matches and the rows at which the first `keep` of them start."""

        def search(part: Part) -> tuple[Part, int, Ints]:
            starts = self._starts(part)
            return part, len(starts), starts[:keep].astype(np.int32)

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        try:
            yield from pool.map(search, parts(corpus))
        finally:
            pool.shutdown(cancel_futures=True)

    def _starts(self, part: Part) -> Ints:
        starts: Ints = np.zeros(0, np.int32)
        if self.doc_ids and not in_any(part.read("documents", ["doc_id"])["doc_id"], self.doc_ids).any():
            return starts
        columns: dict[str, pa.ChunkedArray] = {}
        # Words are rarer than tags, so they come first, and most parts need no second column.
        conditions = [(at, condition) for at, term in enumerate(self.terms) for condition in term]
        for number, (at, condition) in enumerate(sorted(conditions, key=lambda item: "pos" in item[1].column)):
            if condition.column not in columns:
                columns[condition.column] = part.read("tokens", [condition.column], [condition.column])[0]
            meets = _meets(columns[condition.column], condition)
            meets = meets[at : max(len(meets) - len(self.terms) + 1, 0) + at]
            starts = starts[meets[starts]] if number else np.flatnonzero(meets)
            if not len(starts):
                return starts
        if len(self.terms) > 1 or self.zones:
            rows = sentence_rows(part.read("tokens", ["token_id"]))
            starts = starts[rows[starts] == rows[starts + len(self.terms) - 1]]
            if self.zones:
                starts = starts[in_any(part.read("sentences", ["zone"], ["zone"])[0], self.zones)[rows[starts]]]
        if self.doc_ids:
            starts = starts[in_any(part.read("tokens", ["doc_id"])[0], self.doc_ids)[starts]]
        return starts


def _meets(column: pa.ChunkedArray, condition: Condition) -> Bools:
    found = [np.zeros(0, np.bool_)]
    for chunk in column.chunks:
        codes, strings = encoded(chunk)
        wanted = np.append(numbers(pc.match_substring_regex(strings, condition.pattern)), False)
        found.append(wanted.take(codes) if wanted.any() else np.zeros(len(codes), np.bool_))
    return np.concatenate(found)


def lines(part: Part, starts: Ints, length: int, width: int) -> Iterator[Line]:
    """Each match with up to `width` characters of its document on either side."""
    tokens = part.read("tokens", ["doc_id", "sentence_id", "token_id", "token", "space_after"], ("doc_id", "token"))
    tokens = tokens.combine_chunks()
    bounds = np.append(np.flatnonzero(run_starts(encoded(tokens["doc_id"])[0])), tokens.num_rows)
    spaced = numbers(tokens["space_after"]) | np.roll(numbers(tokens["token_id"]) == 1, -1)

    def text(firsts: Ints, ends: Ints) -> pa.Array:
        rows = ranges(firsts, ends - firsts)
        pieces = joined(tokens["token"].take(rows), pc.if_else(spaced[rows], " ", ""))
        return arrays.joined(pieces, ends - firsts, "")

    for at in range(0, len(starts), BATCH_LINES):
        batch = starts[at : at + BATCH_LINES].astype(np.int64)
        doc, ends = np.searchsorted(bounds, batch, "right"), batch + length
        # No token is shorter than a character, so `width` tokens are enough.
        left = text(np.maximum(batch - width, bounds[doc - 1]), batch)
        right = text(ends, np.minimum(ends + width, bounds[doc]))
        keys = tokens.select(["doc_id", "sentence_id", "token_id"]).take(batch).to_pydict().values()
        sides = zip(left.to_pylist(), text(batch, ends).to_pylist(), right.to_pylist(), strict=True)
        for doc_id, sentence_id, token_id, (before, match, after) in zip(*keys, sides, strict=True):
            words = match.removesuffix(" ")
            after = (match[len(words) :] + after)[:width].rstrip(" ")
            yield Line(doc_id, sentence_id, token_id, before[max(len(before) - width, 0) :].lstrip(" "), words, after)
