"""What the lines of a source text, or the marks of a treebank, show of paragraphs."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, numbers, offsets, run_starts
from lemmend.text.draft import PARAGRAPH_BREAK, Draft
from lemmend.text.words import EDGE

# The room left on a line after the next word had been put there, in percent of the lines around it.
_ROOM = (-8, -2, 2, 6, 12, 25, 50)
# Grades of `line_ends`: the last that may be a mere wrap, and the one for text that was never wrapped.
FULL, UNWRAPPED = 4, len(_ROOM) + 2
_WIDEST_LINE = 200
# A line's width, in percent of that of the document's usual full line.
_WIDTHS = (10, 25, 45, 65, 80, 90, 105, 112, 125, 150, 190)


def has_lines(draft: Draft) -> Bools:
    """Which documents take their layout from a source text. In any other, a break is one that the input recorded."""
    used: Bools = numbers(draft.documents["source_text_use"]) == "used"
    return used


def recorded_paragraphs(draft: Draft) -> Ints:
    places = np.flatnonzero((draft.layout == PARAGRAPH_BREAK) & (draft.token != EDGE))
    return places[~draft.in_documents(places, has_lines(draft))]


def _measure(draft: Draft) -> Ints:
    """The rows of `line_ends` and `line_widths`."""
    measures = np.zeros((2, len(draft)), np.int8)
    starts = np.flatnonzero((draft.layout > 0) & (draft.token != EDGE))
    if not len(starts):
        return measures
    columns, docs = offsets(draft.trait("length").astype(np.int32) + draft.space), draft.doc(starts)
    widths = columns.take(starts) - columns.take(np.maximum(np.append(0, starts[:-1]), draft.extents[docs, 0]))
    near = np.arange(len(starts))[:, None] + np.arange(-3, 4)
    own = (near >= 0) & (near < len(starts)) & (docs.take(near, mode="clip") == docs[:, None])
    # The second widest, since a word that was broken at a line's end now counts whole for that line.
    usual = np.maximum(np.sort(widths.take(near, mode="clip") * own)[:, -2], 40)
    room = usual - widths - (columns.take(starts + 1) - columns.take(starts))
    unwrapped = np.maximum(usual, widths) > _WIDEST_LINE
    measures[0, starts] = np.where(unwrapped, UNWRAPPED, 1 + np.digitize(room * 100 // usual, _ROOM))
    middles = (np.searchsorted(docs, docs) + np.searchsorted(docs, docs, "right")) // 2
    medians = usual.take(np.lexsort((usual, docs))).take(middles)
    measures[1, starts] = 1 + np.digitize(widths * 100 // medians, _WIDTHS)
    return measures


def line_ends(draft: Draft) -> Ints:
    """For a token that starts a line, how early the line before it ended, from 1 up. For any other, 0."""
    grades: Ints = draft.derived("lines", lambda: _measure(draft))[0]
    return grades


def line_widths(draft: Draft) -> Ints:
    """For a token that starts a line, a grade of the width of the line before it. Captions have widths of their own."""
    grades: Ints = draft.derived("lines", lambda: _measure(draft))[1]
    return grades


def is_double_spaced(draft: Draft) -> Bools:
    """Which documents have a blank line after most of their full lines, so that it says nothing."""
    ends = line_ends(draft)
    full = np.flatnonzero((ends > 0) & (ends <= FULL))
    spaced: Bools = (
        draft.per_document(full[draft.layout.take(full) == PARAGRAPH_BREAK]) * 2 > draft.per_document(full) + 4
    )
    return spaced


def paragraph_breaks(draft: Draft, starts: Ints) -> Bools:
    """Which of these sentence starts the layout shows to start a paragraph."""
    blank = draft.layout.take(starts) == PARAGRAPH_BREAK
    blank &= ~draft.in_documents(starts, is_double_spaced(draft) & has_lines(draft))
    breaks: Bools = blank | (line_ends(draft).take(starts) > FULL)
    return breaks


def paragraph_numbers(draft: Draft, set_apart: Bools) -> Ints:
    """Each sentence's paragraph, from 1 in its document, or 0 where the input shows none.

    A full line hides the end of a paragraph, so with a source text one also starts at the sentences `set_apart`.
    """
    starts = np.flatnonzero(draft.opens)
    docs = draft.doc(starts)
    opens = run_starts(docs) | paragraph_breaks(draft, starts) | (set_apart & has_lines(draft).take(docs))
    counted = np.cumsum(opens)
    shown = draft.per_document(np.flatnonzero(line_ends(draft))) > 0
    found: Ints = (counted + 1 - np.maximum.accumulate(counted * run_starts(docs))) * shown.take(docs)
    return found
