"""Where in a part a query matches."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.parts import PartFiles, document_ids, in_zones
from lemmend.corpus.query import Condition, Term
from lemmend.corpus.reader import Corpus
from lemmend.text.arrays import Bools, Ints, codes_in, encoded, numbers, offsets, run_starts, sorted_set


class Scope:
    """The sentences to look at: those in some zones of some documents. Documents are numbered through the corpus."""

    def __init__(self, corpus: Corpus, documents: Bools, zones: Sequence[str]) -> None:
        self.corpus, self.documents, self.zones = corpus, documents, zones
        self.ids = document_ids(corpus).chunks
        self.firsts = offsets(np.array([len(ids) for ids in self.ids]))

    def touches(self, part: PartFiles) -> bool:
        return bool(self.documents[self.firsts[part.number] : self.firsts[part.number + 1]].any())


class Spans(NamedTuple):
    """Runs of a part's tokens, by row."""

    starts: Ints
    ends: Ints


class Tokens:
    """A part's tokens as arrays. A column is read when it is first needed."""

    def __init__(self, part: PartFiles, scope: Scope) -> None:
        self.part, self.scope = part, scope
        self._columns: dict[str, tuple[Ints, pa.Array]] = {}

    def column(self, name: str) -> tuple[Ints, pa.Array]:
        """Each token's code, and the strings that the codes stand for."""
        if name not in self._columns:
            self._columns[name] = encoded(self.part.read("tokens", [name], [name])[0])
        return self._columns[name]

    @cached_property
    def sentences(self) -> pa.Table:
        return self.part.read("sentences", ["doc_id", "zone", "prose", "word_count"], ["doc_id", "zone"])

    @cached_property
    def bounds(self) -> Ints:
        """The row at which each sentence starts, and at which the last ends."""
        token_id = numbers(self.part.read("tokens", ["token_id"])[0])
        return np.append(np.flatnonzero(token_id == 1), len(token_id))

    @cached_property
    def sentence(self) -> Ints:
        """Each token's sentence."""
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @cached_property
    def owners(self) -> Ints:
        """Each sentence's document."""
        doc_ids, number = self.sentences["doc_id"], self.part.number
        found: Ints = codes_in(doc_ids, self.scope.ids[number]) + self.scope.firsts[number]
        return found

    @cached_property
    def in_scope(self) -> Bools:
        """Which sentences are to be looked at."""
        return in_zones(self.sentences, self.scope.zones) & self.scope.documents[self.owners]

    def find(self, terms: Sequence[Term]) -> Spans:
        """The longest match from each token, within its sentence, but for those that lie inside an earlier one.

        Every possible start is an empty span, and each term lengthens the spans or drops them. In `big old dog`,
        `ADJ{1,2}` leaves (0, 1), (0, 2) and (1, 2), and `NOUN` then (0, 3) and (1, 3), of which the first is kept.
        """
        nothing = Spans(np.zeros(0, np.int64), np.zeros(0, np.int64))
        if not self.scope.touches(self.part):
            return nothing
        masks = []
        for term in terms:
            masks.append(self._meeting(term.conditions))
            if term.least and not masks[-1].any():
                return nothing
        starts = np.flatnonzero(masks[0]) if terms[0].least else np.arange(len(masks[0]))
        starts = starts[self.in_scope[self.sentence[starts]]]
        spans = Spans(starts, starts)
        for term, mask in zip(terms, masks, strict=True):
            spans = self._extended(spans, term, mask)
        longest = run_starts(spans.starts[::-1])[::-1]
        outer = run_starts(np.maximum.accumulate(spans.ends[longest]))
        return Spans(spans.starts[longest][outer], spans.ends[longest][outer])

    def _meeting(self, conditions: Iterable[Condition]) -> Bools:
        found = []
        for condition in conditions:
            codes, strings = self.column(condition.column)
            matching = np.append(numbers(pc.match_substring_regex(strings, condition.pattern)), False)
            found.append((matching == condition.wanted).take(codes))
        return np.logical_and.reduce(found) if found else np.ones(self.bounds[-1], np.bool_)

    def _extended(self, spans: Spans, term: Term, meets: Bools) -> Spans:
        """Each way to lengthen the spans by the term, in order. A span is sorted as one number: its start, its end."""
        starts, ends = spans
        ways = [] if term.least else [starts << 32 | ends]
        for taken in range(1, term.most + 1):
            fits = meets.take(ends, mode="clip") & (ends < self.bounds[self.sentence[starts] + 1])
            starts, ends = starts[fits], ends[fits] + 1
            if taken >= term.least:
                ways.append(starts << 32 | ends)
        keys = sorted_set(np.concatenate(ways))
        return Spans(keys >> 32, keys & 0xFFFFFFFF)
