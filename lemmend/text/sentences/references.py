"""Reference lists: where they are, and where their numbered entries start."""

from __future__ import annotations

import re

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, ranges
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT, Context, Model
from lemmend.text.sentences.numerals import by_document, integers
from lemmend.text.words import ALPHA, ENDS_STOP, HAS_DIGIT, HAS_MARK

# The odds that a token stands in a reference list, by itself and its neighbours.
MODEL = Model("references", "word, shape-1 shape shape+1 tag, word tag+1", bits=17)

HEADINGS = ("references", "bibliography", "reference", "cited")
_YEAR = re.compile(r"(?:19|20)\d\d[;:]")
_STRIDE = 3
_LEAST_WITH_HEADING, _LEAST_WITHOUT = 6 * UNIT, 50 * UNIT
_LONGEST_ENTRY = 200


def _stretches(odds: Ints, least: int) -> list[tuple[int, int]]:
    """The stretches whose odds add up to at least `least`, each as long as it gains by."""
    found, pending = [], [(0, len(odds))]
    while pending:
        start, end = pending.pop()
        totals = offsets(odds[start:end])
        gains = totals - np.minimum.accumulate(totals)
        last = int(gains.argmax())
        if gains[last] >= least:
            first = int(totals[: last + 1].argmin())
            found.append((start + first, start + last))
            pending += [(start, start + first), (start + last, end)]
    return found


def _find(draft: Draft) -> Bools:
    listed = np.zeros(len(draft), np.bool_)
    # Every third token says enough. Counting from each document's start keeps the choice its own.
    starts, ends = draft.extents.T
    long = np.flatnonzero((ends - starts >= 60) & draft.english)
    counts = -((starts - ends).take(long) // _STRIDE)
    samples = np.repeat(starts.take(long), counts) + _STRIDE * ranges(np.zeros_like(counts), counts)
    odds = np.clip(MODEL.score(Context(draft, samples)), -2 * UNIT, 2 * UNIT)
    numbers, values = integers(draft)
    glued = draft.where(draft.words.matching(_YEAR.match, draft.words.having(HAS_DIGIT | HAS_MARK)))
    years = np.sort(np.concatenate([numbers[(values > 1700) & (values < 2100)], glued]))
    headings = draft.where(draft.words.among(HEADINGS))
    stops = np.flatnonzero(draft.trait("flags") & ENDS_STOP)
    bounds = offsets(counts)
    for at in np.flatnonzero(
        np.searchsorted(years, ends.take(long)) > np.searchsorted(years, starts.take(long))
    ).tolist():
        own, (opening, close) = odds[bounds[at] : bounds[at + 1]], draft.extents[long[at]].tolist()
        for first, last in _stretches(own, _LEAST_WITH_HEADING):
            start, end = opening + first * _STRIDE, min(opening + last * _STRIDE, close)
            dated = np.diff(np.searchsorted(years, (start, end)))[0]
            heading = _heading(draft, headings, max(start - 40, opening), start, end)
            if heading and dated and ((start - opening) * 4 > close - opening or dated >= 5):
                start = heading + 1 + (draft.text(heading + 1) == ":")
                # Under a heading, entries with long and wordy titles get the benefit of the doubt.
                end = min(end + _STRIDE * int(offsets(own[last:] + UNIT // 2).argmax()), close)
            elif own[first:last].sum() < _LEAST_WITHOUT or dated * 150 < end - start or dated < 5:
                continue
            stop = stops[np.searchsorted(stops, end - _STRIDE) :][:1]
            listed[start : close if close - end < 25 else stop[0] + 1 if len(stop) and stop[0] < end + 15 else end] = (
                True
            )
    return listed


def _heading(draft: Draft, headings: Ints, earliest: int, start: int, end: int) -> int:
    """The heading of a stretch that looks like a list, or 0. Thanks and authors' names may come before it."""
    near = headings[slice(*np.searchsorted(headings, (earliest, min(start + 400, end))))]
    near = near[draft.is_among(near, HEADINGS[:2]) | (abs(near - start) < 15)]
    return int(near[np.abs(near - start).argmin()]) if len(near) else 0


def in_references(draft: Draft) -> Bools:
    return draft.derived("in references", lambda: _find(draft))


def numbered_entries(draft: Draft) -> list[list[int]]:
    """The starts of the entries of each numbered list: `[1]` … `[2]` …, or `1.` … `2.` …"""
    places, values = integers(draft)
    bracketed = draft.is_among(places - 1, "[(") & draft.is_among(places + 1, "])")
    dotted = draft.is_among(places + 1, ".") & ~draft.is_among(places - 1, "-–:,")
    bare = draft.has(places + 1, ALPHA) & draft.has(places - 1, ENDS_STOP)
    kept = in_references(draft).take(places + 1) & (values < 1500) & (bracketed | dotted | bare)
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
