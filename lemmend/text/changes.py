"""What a rule can ask for. Rules only detect; `Ledger.apply` makes the change and records it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Floats, Ints
from lemmend.text.words import Words

# In `space_before` and `space_after`: the gap stays as it is.
KEEP = -1


class Piece(NamedTuple):
    """A new token."""

    token: str
    lemma: str
    tag: int
    space: bool = True


@dataclass(kw_only=True)
class Weighed:
    """How sure a rule is of each span or place in its change."""

    # A model's probability that the change is right. Without it, or where it is NaN, the rule's precision stands.
    confidence: Floats | None = None
    # Candidates that fell just short of the rule's threshold. They are only suggested, and may overlap others.
    doubtful: Bools | None = None

    def only(self, kept: Bools) -> Self:
        arrays = {name: values for name, values in vars(self).items() if isinstance(values, np.ndarray)}
        return dataclasses.replace(self, **self._chosen(arrays, kept))

    def _chosen(self, arrays: dict[str, NDArray[Any]], kept: Bools) -> dict[str, Any]:
        return {name: values[kept] for name, values in arrays.items()}


@dataclass
class Replacements(Weighed):
    """The tokens from each start up to its end give way to `count` new ones. Spans are in order and apart.

    The gaps before and after a span stay as they are, unless `space_before` or `space_after` has 0 or 1 for it.
    """

    starts: Ints
    ends: Ints
    counts: Ints
    token: Ints
    lemma: Ints
    tag: Ints
    space: Bools
    space_before: Ints | Bools | None = None
    space_after: Ints | Bools | None = None

    @classmethod
    def single(cls, starts: Ints, ends: Ints, token: Ints, lemma: Ints, tag: Ints, **more: Any) -> Replacements:
        ones = np.ones(len(starts), np.intp)
        return cls(starts, ends, ones, token, lemma, tag, ones.astype(np.bool_), **more)

    @classmethod
    def removing(cls, starts: Ints, ends: Ints, **more: Any) -> Replacements:
        none = np.zeros(0, np.int32)
        return cls(starts, ends, np.zeros(len(starts), np.intp), none, none, none, np.zeros(0, np.bool_), **more)

    def _chosen(self, arrays: dict[str, NDArray[Any]], kept: Bools) -> dict[str, Any]:
        new = np.repeat(kept, self.counts)
        by_new_token = ("token", "lemma", "tag", "space")
        return {name: values[new if name in by_new_token else kept] for name, values in arrays.items()}


@dataclass
class Lemmas(Weighed):
    """The tokens at these places get these lemmas."""

    places: Ints
    lemma: Ints


@dataclass
class Tags(Weighed):
    """The tokens at these places get these parts of speech."""

    places: Ints
    tag: Ints


@dataclass
class Breaks(Weighed):
    """A sentence starts, or no longer starts, at these places."""

    places: Ints
    opens: bool


@dataclass
class Moves(Weighed):
    """The sentence that breaks off at each cut goes on from `resume` to `end`, and what stood between follows it.

    Sentences start at all three places. Moves are in order and apart.
    """

    cuts: Ints
    resumes: Ints
    ends: Ints


# A span's start, its end, and what stands there instead.
Rewrite = tuple[int, int, Sequence[Piece]]


class Proposal(NamedTuple):
    """A rewrite with more to say: `Proposal(*rewrite, space_before=False)`."""

    start: int
    end: int
    pieces: Sequence[Piece]
    confidence: float = float("nan")
    doubtful: bool = False
    space_before: int = KEEP
    space_after: int = KEEP


Rewrites = Iterable[Rewrite | tuple[int, int, Sequence[Piece], float] | Proposal]
Change = Replacements | Lemmas | Tags | Breaks | Moves | Rewrites


def gathered(rewrites: Rewrites, words: Words) -> Replacements:
    """The rewrites as arrays. Of those that overlap, the first and longest is kept."""
    kept, reached = [], 0
    for proposal in sorted((Proposal(*rewrite) for rewrite in rewrites), key=lambda one: (one.start, -one.end)):
        if proposal.start >= reached:
            kept.append(proposal)
            reached = reached if proposal.doubtful else proposal.end
    starts, ends, new, confidence, doubtful, before, after = zip(*kept, strict=True) if kept else [()] * 7
    pieces = [piece for its_pieces in new for piece in its_pieces]
    token, lemma, tag, space = zip(*pieces, strict=True) if pieces else [()] * 4
    codes = words.codes(token + lemma)
    return Replacements(
        np.array(starts, np.intp),
        np.array(ends, np.intp),
        np.array([len(its_pieces) for its_pieces in new], np.intp),
        codes[: len(pieces)],
        codes[len(pieces) :],
        np.array(tag, np.int8),
        np.array(space, np.bool_),
        np.array(before, np.int8),
        np.array(after, np.int8),
        confidence=np.array(confidence, np.float64),
        doubtful=np.array(doubtful, np.bool_),
    )
