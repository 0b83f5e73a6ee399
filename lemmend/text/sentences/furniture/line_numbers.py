"""Line numbers, as manuscripts, bills and transcripts have them in the margin."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, run_starts
from lemmend.text.changes import Replacements
from lemmend.text.draft import Draft
from lemmend.text.rules import rule
from lemmend.text.sentences.furniture import evidence
from lemmend.text.sentences.furniture.evidence import STOP, WORD, Series
from lemmend.text.sentences.numerals import integers

# In tokens, and in characters with their spaces.
_LONGEST_LINE, _WIDTHS = 40, range(30, 140)
# How many other numbers a line may hold.
_MOST_NUMBERS = 6
# Fewer numbers in a row may be a list, or citations.
_LEAST_LINES = 7
# A full line is within this share of the usual width. Verses, list items and cited claims vary far more.
_SLACK = 0.15
# The least shares of the lines that are full, and that end between two words which belong together.
_FULL, _CUTTING = 0.6, 0.35


def _runs(draft: Draft) -> Series:
    """The runs of numbers that rise by one from line to line. Where a line has the next number twice, both belong."""
    places, values = integers(draft)
    rows, docs = np.arange(len(places)), draft.doc(places)
    first = rows.copy()
    for back in range(_MOST_NUMBERS, 0, -1):
        near = (places[back:] - places[:-back] <= _LONGEST_LINE) & (docs[back:] == docs[:-back])
        follows = np.flatnonzero(near & (values[back:] == values[:-back] + 1))
        first[follows + back] = follows
    while not np.array_equal(further := first.take(first), first):
        first = further
    rows = rows[np.bincount(first).take(first) >= _LEAST_LINES]
    rows = rows.take(np.argsort(first.take(rows), kind="stable"))
    series = np.cumsum(run_starts(first.take(rows))) - 1
    return Series(draft, series, places.take(rows), places.take(rows) + 1, values.take(rows))


def _is_only_one(found: Series) -> Bools:
    """Whether no other number within a line of it has the same value, so that it is known which is the line's."""
    places, values = integers(found.draft)
    keys, own = np.sort(values.astype(np.int64) << 32 | places), found.pages.astype(np.int64) << 32 | found.starts
    reach = _LONGEST_LINE // 2
    alone: Bools = (
        np.searchsorted(keys, own + reach) - np.searchsorted(keys, own - np.minimum(reach, found.starts)) == 1
    )
    return alone


def _widths(found: Series) -> Ints:
    """The characters from the number before each to it; 0 for the first of a run."""
    draft = found.draft
    reached = offsets(draft.trait("length") + draft.space.astype(np.int32))
    widths: Ints = (reached.take(found.starts) - reached.take(np.roll(found.ends, 1))) * ~run_starts(found.series)
    return widths


@rule("line-number")
def line_number(draft: Draft) -> Replacements:
    """The number is one of a run that counts lines of like width, and cuts through their sentences."""
    found = _runs(draft)
    places = found.starts
    left, right = evidence.kind(draft, places - 1), evidence.kind(draft, places + 1)
    cuts = (left >= WORD) & (right >= WORD) & (evidence.familiarity(draft, places - 1, places + 1) > 0)
    cuts &= ~found.recurs(places - 1) & ~found.recurs(places + 1)
    if not (numbered := found.total(cuts) >= _CUTTING * found.size).any():
        return Replacements.removing(places[:0], places[:0])
    widths = _widths(found)
    usual = found.median(widths)
    full = abs(widths - usual) <= _SLACK * usual
    numbered &= (found.total(full) >= _FULL * found.size) & (usual >= _WIDTHS.start) & (usual < _WIDTHS.stop)
    # Each number must be pinned down: by a full line beside it, or by the end of a paragraph within the run.
    inner = (widths > 0) & (np.roll(widths, -1) > 0)
    pinned = (full | np.roll(full, -1) | (inner & (left == STOP))) & _is_only_one(found)
    at_margin = evidence.starts_line(draft, places) | evidence.starts_line(draft, places + 1)
    chosen = np.sort(
        places[numbered & np.where(draft.in_documents(places, evidence.has_lines(draft)), at_margin, pinned)]
    )
    return Replacements.removing(chosen, chosen + 1)
