"""What a rule can ask for. Rules only detect; `Ledger.apply` makes the change and records it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Bools, Ints


class Piece(NamedTuple):
    """A new token."""

    token: str
    lemma: str
    tag: int
    space: bool = True


@dataclass
class Replacements:
    """The tokens from each start up to its end give way to `count` new ones. Spans are in order and apart.

    The last new token of a span keeps the space that followed the span.
    """

    starts: Ints
    ends: Ints
    counts: Ints
    token: Ints
    lemma: Ints
    tag: Ints
    space: Bools

    @classmethod
    def single(cls, starts: Ints, ends: Ints, token: Ints, lemma: Ints, tag: Ints) -> Replacements:
        return cls(starts, ends, np.ones(len(starts), np.intp), token, lemma, tag, np.ones(len(starts), np.bool_))

    @classmethod
    def removing(cls, starts: Ints, ends: Ints) -> Replacements:
        none = np.zeros(0, np.int32)
        return cls(starts, ends, np.zeros(len(starts), np.intp), none, none, none, np.zeros(0, np.bool_))

    def only(self, kept: Bools) -> Replacements:
        new = np.repeat(kept, self.counts)
        spans = self.starts[kept], self.ends[kept], self.counts[kept]
        return Replacements(*spans, self.token[new], self.lemma[new], self.tag[new], self.space[new])


@dataclass
class Lemmas:
    """The tokens at these places get these lemmas."""

    places: Ints
    lemma: Ints


@dataclass
class Breaks:
    """A sentence starts, or no longer starts, at these places."""

    places: Ints
    opens: bool


# A span's start, its end, and what stands there instead.
Rewrite = tuple[int, int, Sequence[Piece]]

Change = Replacements | Lemmas | Breaks | Iterable[Rewrite]
