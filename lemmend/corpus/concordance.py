"""A query's matches in an export, each with the text around it."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from lemmend.corpus.matching import Scope, Spans, Tokens
from lemmend.corpus.output import joined
from lemmend.corpus.parts import PartFiles, each_part
from lemmend.corpus.query import Term
from lemmend.text import arrays
from lemmend.text.arrays import Ints, encoded, numbers, ranges, run_starts
from lemmend.text.stop_words import folded

BATCH_LINES = 10_000
# How many tokens of context decide the order.
SORTED_TOKENS = 3


class Line(NamedTuple):
    doc_id: str
    sentence_id: int
    token_id: int
    left: str
    match: str
    right: str


class RunningText:
    """A part's text, to cut pieces from."""

    def __init__(self, part: PartFiles) -> None:
        names = ["doc_id", "sentence_id", "token_id", "token", "space_after"]
        self.tokens = part.read("tokens", names, ("doc_id", "token")).combine_chunks()
        self._bounds = np.append(np.flatnonzero(run_starts(encoded(self.tokens["doc_id"])[0])), len(self.tokens))
        self._spaced = numbers(self.tokens["space_after"]) | np.roll(numbers(self.tokens["token_id"]) == 1, -1)

    def document_of(self, rows: Ints) -> Spans:
        after = np.searchsorted(self._bounds, rows, "right")
        return Spans(self._bounds[after - 1], self._bounds[after])

    def between(self, starts: Ints, ends: Ints) -> list[str]:
        """The text of each run of tokens, with the space that follows it."""
        rows = ranges(starts, ends - starts)
        pieces = joined(self.tokens["token"].take(rows), pc.if_else(self._spaced[rows], " ", ""))
        texts: list[str] = arrays.joined(pieces, ends - starts, "").to_pylist()
        return texts


class Concordance:
    """The first `limit` lines, in the corpus's order or sorted by `left`, `match` or `right`.

    Once they have been read, `total` is the number of all matches.
    """

    def __init__(self, scope: Scope, terms: Sequence[Term], limit: int, width: int, sort: str | None) -> None:
        self.scope, self.terms, self.limit, self.width, self.sort = scope, terms, limit, width, sort
        self.total = 0

    def __iter__(self) -> Iterator[Line]:
        if not self.sort:
            for part, spans in self._matches():
                wanted = max(self.limit - self.total + len(spans.starts), 0)
                if wanted:
                    yield from _lines(RunningText(part), Spans(spans.starts[:wanted], spans.ends[:wanted]), self.width)
            return
        keyed = itertools.chain.from_iterable(itertools.starmap(self._first_sorted, self._matches()))
        yield from (line for _, line in heapq.nsmallest(self.limit, keyed, key=itemgetter(0)))

    def _matches(self) -> Iterator[tuple[PartFiles, Spans]]:
        for part, spans in each_part(self.scope.corpus, lambda part: (part, Tokens(part, self.scope).find(self.terms))):
            self.total += len(spans.starts)
            if len(spans.starts):
                yield part, spans

    def _first_sorted(self, part: PartFiles, spans: Spans) -> Iterator[tuple[str, Line]]:
        text, (starts, ends) = RunningText(part), spans
        document = text.document_of(starts)
        if self.sort == "left":
            lengths = np.minimum(starts - document.starts, SORTED_TOKENS)
            rows = -ranges(1 - starts, lengths)  # From the match backwards.
        else:
            firsts = starts if self.sort == "match" else ends
            lengths = np.minimum(ends + SORTED_TOKENS, document.ends) - firsts
            rows = ranges(firsts, lengths)
        codes, strings = encoded(text.tokens["token"])
        keys = arrays.joined(folded(strings).take(codes[rows]), lengths)
        first = numbers(pc.sort_indices(keys))[: self.limit]
        lines = _lines(text, Spans(starts[first], ends[first]), self.width)
        return zip(keys.take(first).to_pylist(), lines, strict=True)


def _lines(text: RunningText, spans: Spans, width: int) -> Iterator[Line]:
    """Each match with up to `width` characters of its document on either side."""
    for at in range(0, len(spans.starts), BATCH_LINES):
        starts, ends = (rows[at : at + BATCH_LINES] for rows in spans)
        document = text.document_of(starts)
        # No token is shorter than a character, so `width` tokens are enough.
        left = text.between(np.maximum(starts - width, document.starts), starts)
        right = text.between(ends, np.minimum(ends + width, document.ends))
        keys = text.tokens.select(["doc_id", "sentence_id", "token_id"]).take(starts).to_pydict().values()
        sides = zip(left, text.between(starts, ends), right, strict=True)
        for doc_id, sentence_id, token_id, (before, match, after) in zip(*keys, sides, strict=True):
            words = match.removesuffix(" ")
            after = (match[len(words) :] + after)[:width].rstrip(" ")
            yield Line(doc_id, sentence_id, token_id, before[max(len(before) - width, 0) :].lstrip(" "), words, after)
