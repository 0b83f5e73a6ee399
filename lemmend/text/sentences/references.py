"""Reference lists: what looks like one, and where their numbered entries start."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, ranges
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT, Context, Model
from lemmend.text.sentences.numerals import by_document, integers
from lemmend.text.words import ALPHA, ENDS_STOP

# The odds that a token stands in a reference list, by itself and its neighbours.
MODEL = Model("references", "word, shape-1 shape shape+1 tag, word tag+1", bits=17)

HEADINGS = ("references", "bibliography", "reference", "cited")
_STRIDE = 3
# In tokens.
_NEARBY, _LONGEST_ENTRY = 30, 200


def _running_odds(draft: Draft) -> Ints:
    # Every third token says enough. Counting from each document's start keeps the choice its own.
    starts, ends = draft.extents.T
    counts = -((starts - ends) // _STRIDE)
    samples = np.repeat(starts, counts) + _STRIDE * ranges(np.zeros_like(counts), counts)
    odds = np.zeros(len(draft), np.int16)
    odds[samples] = np.clip(MODEL.score(Context(draft, samples)), -2 * UNIT, 2 * UNIT)
    return offsets(odds)


def listing(draft: Draft, starts: Ints, ends: Ints) -> Ints:
    """How much the tokens from each start up to its end look like a reference list, from -2 to 2 UNITs."""
    totals = draft.derived("reference odds", lambda: _running_odds(draft))
    mean: Ints = (totals.take(ends) - totals.take(starts)) * _STRIDE // np.maximum(ends - starts, _STRIDE)
    return mean


def listing_around(draft: Draft, places: Ints) -> tuple[Ints, Ints]:
    """`listing` for the tokens before each place, and for those from it on."""
    first, last = draft.extents[draft.doc(places)].T
    before, after = np.maximum(places - _NEARBY, first), np.minimum(places + _NEARBY, last)
    return listing(draft, before, places), listing(draft, places, after)


def looks_listed(draft: Draft, places: Ints) -> Bools:
    before, after = listing_around(draft, places)
    listed: Bools = (before > 0) & (after > 0)
    return listed


def numbered_entries(draft: Draft, listed: Bools) -> list[list[int]]:
    """The starts of the entries of each numbered list: `[1]` … `[2]` …, or `1.` … `2.` …"""
    places, values = integers(draft)
    bracketed = draft.is_among(places - 1, "[(") & draft.is_among(places + 1, "])")
    dotted = draft.is_among(places + 1, ".") & ~draft.is_among(places - 1, "-–:,")
    bare = draft.has(places + 1, ALPHA) & draft.has(places - 1, ENDS_STOP)
    kept = listed.take(places + 1) & (values < 1500) & (bracketed | dotted | bare)
    style = np.where(bracketed, 0, np.where(dotted, 1, 2))
    starts = places - bracketed
    # A page range may end in the next entry's number, but only an entry follows a stop.
    merit = 1 + draft.has(starts - 1, ENDS_STOP) + draft.has(places + 2, ALPHA)
    lists = []
    for _, columns in by_document(draft, starts[kept], values[kept], style[kept], merit[kept], least=2):
        best: dict[tuple[int, int], tuple[int, int]] = {}
        previous: dict[int, int] = {}
        for start, value, kind, worth in zip(*columns, strict=True):
            earlier = [
                found
                for step in (1, 2)
                if (found := best.get((kind, value - step))) and 5 < start - found[1] < _LONGEST_ENTRY
            ]
            total, previous[start] = max(earlier, default=(0, 0))
            rival = best.get((kind, value))
            if not rival or total + worth > rival[0] or start - rival[1] > _LONGEST_ENTRY:
                best[kind, value] = (total + worth, start)
        for _, start in sorted(best.values(), reverse=True):
            entries = []
            while start in previous:
                entries.append(start)
                start = previous.pop(start)
            if len(entries) >= 5 or (len(entries) >= 2 and draft.text(entries[-1] - 1).lower() in HEADINGS):
                lists.append(entries[::-1])
    return lists
