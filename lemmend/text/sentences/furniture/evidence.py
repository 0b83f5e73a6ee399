"""What speaks for a removal: the source text's lines, the words on either side, and the rhythm of pages."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, numbers, run_starts
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon, word_list
from lemmend.text.models import magnitude
from lemmend.text.tags import FUNCTION_WORDS
from lemmend.text.words import ALPHA, EDGE, ENDS_STOP, HAS_DIGIT

# In tokens.
SHORTEST_PAGE, LONGEST_PAGE = 120, 2200
# From even odds up, what is not removed is suggested.
DOUBTFUL = 0
NUMBERED_WORDS = word_list("numbered_words")

Cues = dict[str, NDArray[Any]]
OTHER, STOP, NUMBER, WORD, FUNCTION_WORD = range(5)


def has_lines(draft: Draft) -> Bools:
    """Which documents have a source text that kept its lines: it has at least one for the longest page."""

    def find() -> Bools:
        used = numbers(draft.documents["source_text_use"]) == "used"
        if used.any():
            used &= draft.per_document(np.flatnonzero(draft.layout)) * LONGEST_PAGE > draft.lengths
        found: Bools = used
        return found

    return draft.derived("has_lines", find)


def starts_line(draft: Draft, places: Ints) -> Bools:
    """The start and the end of a document count too."""
    edge = (draft.token.take(places) == EDGE) | (draft.token.take(places - 1) == EDGE)
    found: Bools = (draft.layout.take(places) > 0) | edge
    return found


def kind(draft: Draft, places: Ints) -> Ints:
    """OTHER, STOP, NUMBER, WORD or FUNCTION_WORD, for each token."""
    stop = draft.has(places, ENDS_STOP) | (draft.token.take(places) == EDGE)
    tests = [draft.is_among(places, FUNCTION_WORDS), draft.has(places, ALPHA), stop, draft.has(places, HAS_DIGIT)]
    return np.select(tests, [FUNCTION_WORD, WORD, STOP, NUMBER], OTHER)


def familiarity(draft: Draft, left: Ints, right: Ints) -> Ints:
    """How usual it is for each right token to follow the left one, from 0 (never seen) to 3."""
    word = draft.words.trait("word")
    return lexicon().pairs(word.take(draft.token.take(left)), word.take(draft.token.take(right))) >> 4


def graded(values: NDArray[Any], *limits: float) -> Ints:
    """How many of the rising limits each value reaches."""
    return np.searchsorted(limits, values, "right")


@dataclass
class Series:
    """Spans that may be furniture. The members of a series stand together, in order; `pages` numbers their pages."""

    draft: Draft
    series: Ints
    starts: Ints
    ends: Ints
    pages: Ints

    @cached_property
    def size(self) -> Ints:
        return np.bincount(self.series).take(self.series)

    @cached_property
    def firsts(self) -> Ints:
        """For each member, the row of the first of its series."""
        return np.searchsorted(self.series, self.series)

    def total(self, values: NDArray[Any]) -> Ints:
        return np.bincount(self.series, values).astype(np.int64).take(self.series)

    def share(self, chosen: Bools) -> Ints:
        """The share of each member's series that is chosen, in grades from 0 (none) to 5 (nearly all)."""
        return graded(self.total(chosen) / self.size, 0.01, 0.2, 0.4, 0.6, 0.85)

    def count(self, chosen: Bools) -> Ints:
        """How many of each member's series are chosen, in grades that are exact up to 4."""
        return graded(self.total(chosen), 1, 2, 3, 4, 6, 10)

    def median(self, values: NDArray[Any]) -> NDArray[Any]:
        return values.take(np.lexsort((values, self.series))).take(self.firsts + self.size // 2)

    def recurs(self, places: Ints) -> Bools:
        """Whether the same word stands at so many of the series' places that it is no chance, as `the` may be."""
        words = self.draft.words.trait("lower").take(self.draft.token.take(places))
        _, which, counts = np.unique(self.series.astype(np.int64) << 32 | words, True, True, True)[1:]
        common = self.draft.is_among(places, FUNCTION_WORDS)
        least = np.where(common, np.maximum(3, 0.6 * self.size), np.maximum(2, self.size / 3))
        found: Bools = counts.take(which) >= least
        return found

    def rhythm(self) -> Cues:
        """Pages are of like length, and run through the whole document."""
        first = run_starts(self.series)
        last = np.append(first[1:], True)
        steps = np.maximum(np.diff(self.pages, prepend=0), 1)
        before = np.maximum(np.diff(self.starts, prepend=0), 1) / steps
        # At an end of the series, the one page beside it stands for both.
        before = np.where(first, np.roll(before, -1), before)
        after = np.where(last, before, np.roll(before, -1))
        page = self.median(before)
        errors = [np.maximum(length / page, page / length) for length in (before, after)]
        extents = self.draft.extents[self.draft.doc(self.starts)]
        reached = self.starts.take(self.firsts), self.starts.take(self.firsts + self.size - 1)
        margins = (reached[0] - extents[:, 0]) / page, (extents[:, 1] - reached[1]) / page
        return {
            "size": graded(self.size, 3, 4, 5, 7, 10, 16),
            "page": magnitude(page),
            "even": self.share(errors[0] < 1.25),
            "roughly_even": self.share(errors[0] < 1.8),
            "skips": self.share(~first & (steps > 1)),
            "margin": graded(np.maximum(*margins), 1.3, 2.3, 4, 8),
            "best_step": graded(np.minimum(*errors), 1.1, 1.25, 1.6, 2.5),
            "worst_step": graded(np.maximum(*errors), 1.1, 1.25, 1.6, 2.5),
            "skipped": (~first & (steps > 1)).astype(np.int8) + (~last & (np.roll(steps, -1) > 1)),
            "outermost": first | last,
        }

    def flanks(self) -> Cues:
        """A page ends anywhere, mostly inside a sentence. Content keeps to its place, as after a stop."""
        draft, left, right = self.draft, self.starts - 1, self.ends
        left_kind, right_kind = kind(draft, left), kind(draft, right)
        inside = (left_kind >= WORD) & (right_kind >= WORD)
        same_left, same_right = (
            self.recurs(places) & (kinds != STOP) for places, kinds in ((left, left_kind), (right, right_kind))
        )
        bridge = familiarity(draft, left, right)
        # The words on either side belong together, and they are others on each page.
        cuts = inside & (bridge > 0) & ~same_left & ~same_right
        return {
            "left": left_kind,
            "right": right_kind,
            "bridge": bridge,
            "same_left": same_left,
            "same_right": same_right,
            "inside": self.share(inside),
            "after_stop": self.share(left_kind == STOP),
            "after_word": self.share(left_kind == WORD),
            "before_word": self.share(right_kind == WORD),
            "after_mark": self.share(left_kind == OTHER),
            "before_mark": self.share(right_kind <= STOP),
            "among_numbers": self.share((left_kind == NUMBER) | (right_kind == NUMBER)),
            "hanging": self.count((left_kind == FUNCTION_WORD) & (right_kind >= WORD) & ~same_left),
            "cuts": self.count(cuts),
            "cut_share": self.share(cuts),
            "same_lefts": self.share(same_left),
            "same_rights": self.share(same_right),
        }
