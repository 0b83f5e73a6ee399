"""The words, n-grams and matches of a part, as rows of (doc, item) for DuckDB to count."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from lemmend.corpus.matching import Scope, Spans, Tokens
from lemmend.corpus.parts import PartFiles
from lemmend.text.arrays import Bools, Ints, joined, numbers, ranges
from lemmend.text.stop_words import folded, is_stop, is_word


class Uses(Tokens):
    """An item is a value of `column`, `token` or `lemma`, in lower case."""

    def __init__(self, part: PartFiles, scope: Scope, column: str, keep_stop_words: bool) -> None:
        super().__init__(part, scope)
        self._codes, strings = self.column(column)
        self._items = folded(strings)
        self._word = self._telling = is_word(self._items)
        if not keep_stop_words:
            added = scope.corpus.manifest["settings"]["features"]["stop_words"]
            self._telling = self._word & ~is_stop(self._items, added)

    def words(self) -> Ints:
        """The words in scope, stop words included, of each of the part's documents."""
        words, number = numbers(self.sentences["word_count"]), self.part.number
        own = self.owners - self.scope.firsts[number]
        return np.bincount(own, words * self.in_scope, len(self.scope.ids[number])).astype(np.int64)

    def grams(self, length: int) -> pa.Table:
        """Each run of so many words in a sentence that neither starts nor ends with a stop word."""
        starts = np.flatnonzero(self._telling.take(self._codes) & self.in_scope.take(self.sentence))
        if length > 1:
            starts = starts[starts + length <= self.bounds[self.sentence[starts] + 1]]
        for step in range(1, length):
            starts = starts[(self._telling if step == length - 1 else self._word).take(self._codes[starts + step])]
        return self.spelt(Spans(starts, starts + length))

    def around(self, nodes: Spans, left: int, right: int) -> pa.Table:
        """The words within so many tokens of a node, in its sentence. One that is near two nodes counts once."""
        sentence = self.sentence[nodes.starts]
        starts = np.maximum(nodes.starts - left, self.bounds[sentence])
        ends = np.minimum(nodes.ends + right, self.bounds[sentence + 1])
        near = self._covered(Spans(starts, ends)) & ~self._covered(nodes) & self._telling.take(self._codes)
        rows = np.flatnonzero(near)
        return self.spelt(Spans(rows, rows + 1))

    def spelt(self, spans: Spans) -> pa.Table:
        lengths = spans.ends - spans.starts
        if (lengths == 1).all():
            items = pa.DictionaryArray.from_arrays(self._codes[spans.starts], self._items)
        else:
            items = joined(self._items.take(self._codes[ranges(spans.starts, lengths)]), lengths)
        return pa.table({"doc": self.documents_at(spans.starts), "item": items})

    def documents_at(self, rows: Ints) -> Ints:
        return self.owners[self.sentence[rows]]

    def _covered(self, spans: Spans) -> Bools:
        covered = np.zeros(len(self._codes), np.bool_)
        covered[ranges(spans.starts, spans.ends - spans.starts)] = True
        return covered
