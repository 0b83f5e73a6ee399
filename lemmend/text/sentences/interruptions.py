"""Sentences that a table, a figure or a note at the foot of a page cuts in two.

A sentence of prose that lacks its end, with a display after it, may go on in any of the next few sentences of prose,
since the first of those is often the display's own note. Each such pair of halves gets a score: the weighted sum of a
few cues. training/interruptions.py fits the weights.
"""

from __future__ import annotations

import functools
import json

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, ranges
from lemmend.text.changes import Moves
from lemmend.text.draft import Draft
from lemmend.text.lexicon import DATA, lexicon
from lemmend.text.models import UNIT, magnitude, probability
from lemmend.text.rules import rule
from lemmend.text.sentences import lines
from lemmend.text.sentences.boundaries import is_edited
from lemmend.text.sentences.habits import opening_odds
from lemmend.text.sentences.outline import FLOATS
from lemmend.text.sentences.segments import ends_of, segments_of
from lemmend.text.sentences.zones import ABSTRACT, BODY, CAPTION, FRONT, HEADING, TABLE, zones_of
from lemmend.text.words import ALPHA, ENDS_ALNUM, ENDS_STOP, HAS_CAPITAL, HAS_LETTER

FILE = DATA / "interruptions.json"
# A wrong join is worse than a missed one, so the odds must be four to one. From evens, a join is suggested.
LEAST_ODDS, LEAST_SUGGESTED = 11 * UNIT // 8, 0
# In tokens: a table of two or three pages, and what may be taken for prose in a caption or in a table's notes.
_LONGEST_DISPLAY, _MOST_PROSE_PASSED = 2500, 120
_PROSE, _DISPLAYS = [ABSTRACT, BODY], [CAPTION, TABLE, FRONT]


@functools.cache
def weights() -> dict[str, int]:
    stored: dict[str, int] = json.loads(FILE.read_bytes())
    return stored


class Halves:
    """Pairs of sentences that might be one. `first` and `second` are their numbers in the draft.

    As places, the first half ends at `cut`, and the second runs from `resume` to `end`.
    """

    def __init__(self, draft: Draft) -> None:
        self.draft, self.starts, self.zones = draft, np.flatnonzero(draft.opens), zones_of(draft)
        self.ends, self.prose = ends_of(draft, self.starts), np.isin(self.zones, _PROSE)
        first, second = self._pairs()
        free = (
            self._may_part(self.ends[first]) & self._may_part(self.starts[second]) & self._may_part(self.ends[second])
        )
        self.first, self.second = first[free], second[free]
        self.cut, self.resume, self.end = self.ends[self.first], self.starts[self.second], self.ends[self.second]

    def _pairs(self) -> tuple[Ints, Ints]:
        """A document that someone has already put in order, as an earlier run has, keeps its order."""
        draft, starts, ends, prose = self.draft, self.starts, self.ends, self.prose
        labelled, last = draft.is_among(starts, FLOATS), ends == draft.extents[draft.doc(starts), 1]
        firsts = np.flatnonzero(prose & np.roll(np.isin(self.zones, _DISPLAYS) | labelled, -1))
        if draft.cased.any():
            firsts = firsts[~draft.in_documents(starts[firsts], is_edited(draft))]
        # What follows a colon or an equals sign is part of the sentence.
        firsts = firsts[draft.has(ends[firsts] - 1, ENDS_ALNUM) | draft.is_among(ends[firsts] - 1, ",)]%")]
        reach = np.minimum(ends[firsts] + _LONGEST_DISPLAY, draft.extents[draft.doc(starts[firsts]), 1])
        passed = offsets(prose * (ends - starts))
        limits = np.searchsorted(passed, passed[firsts + 1] + _MOST_PROSE_PASSED, "right")
        counts = np.maximum(np.minimum(limits, np.searchsorted(starts, reach)) - firsts - 2, 0)
        first, second = np.repeat(firsts, counts), ranges(firsts + 2, counts)

        # Half a sentence is easily taken for the display's last line, but then it ends in a stop and prose follows.
        may_resume = prose | (draft.has(ends - 1, ENDS_STOP) & np.roll(prose, -1) & ~last)
        may_resume &= ~np.isin(starts, lines.recorded_paragraphs(draft))
        # What looks like a table and has no caption may be a formula or a list, which belongs where it stands.
        captions = offsets(np.isin(self.zones, (CAPTION, FRONT)) | labelled)
        kept = may_resume[second] & (captions[second] > captions[first + 1])
        return first[kept], second[kept]

    def _may_part(self, places: Ints) -> Bools:
        """The pieces of one input row stay together, so that `source_row` always gives the input's order."""
        rows, origin = self.draft.source["source_row"], self.draft.origin
        apart: Bools = (rows.take(origin[places]) != rows.take(origin[places - 1])) | (origin[places] < 0)
        return apart

    def _between(self, chosen: Bools) -> Ints:
        """How many of the chosen sentences stand between the halves."""
        passed = offsets(chosen)
        return passed[self.second] - passed[self.first + 1]

    def _like_prose(self, places: Ints) -> Ints:
        """By how much the zone network prefers prose for the segment of each place."""
        segments = segments_of(self.draft)
        scores = segments.zones[np.searchsorted(segments.starts, places, "right") - 1]
        lead: Ints = scores[:, _PROSE].max(axis=1) - np.delete(scores, _PROSE, axis=1).max(axis=1)
        return np.clip(lead // UNIT, -2, 5)

    def _familiar(self, left: Ints, right: Ints) -> Ints:
        """How common it is for the one token to follow the other."""
        hashes, token = self.draft.words.trait("word"), self.draft.token
        return lexicon().pair_grades(hashes.take(token[left]), hashes.take(token[right])).astype(np.int32)

    def cues(self) -> dict[str, Ints | Bools]:
        draft, last, resume = self.draft, self.cut - 1, self.resume
        cased, capital = draft.in_documents(resume, draft.cased), draft.has(resume, HAS_CAPITAL)
        opener = opening_odds(draft.words).take(draft.token[resume])
        # As in `a Mean of three trials`, under a table.
        is_note = (draft.words.trait("length").take(draft.token[resume]) == 1) & draft.has(resume + 1, HAS_CAPITAL)
        is_word = draft.has(resume, ALPHA) & ~is_note
        return {
            "always": np.ones(len(resume), np.bool_),
            "cased": cased,
            "first is like prose": self._like_prose(last),
            "first ends in a word": draft.has(last, HAS_LETTER),
            "first ends in a name": draft.has(last, HAS_CAPITAL),
            "display opens with a label": draft.is_among(self.cut, FLOATS),
            "prose passed": np.minimum(self._between(self.prose & ~draft.is_among(self.starts, FLOATS)), 3),
            "headings passed": np.minimum(self._between(self.zones == HEADING), 2),
            "second fits the first": self._familiar(last, resume) > 0,
            "second fits the display": self._familiar(resume - 1, resume),
            "second opens with a word": is_word,
            "second opens in lower case": cased & ~capital & is_word,
            "second opens with a capital": cased & capital,
            # Without case, a word's habits have to tell. From 16 up they are unknown, and count as middling.
            "second opens like a sentence": ~cased * np.where(opener < 16, opener, 5),
            "second is like prose": self._like_prose(resume),
            "second's length": magnitude(self.end - resume),
            "second ends in a stop": draft.has(self.end - 1, ENDS_STOP),
        }

    def best(self, odds: Ints) -> Ints:
        """The likeliest pairs that do not overlap, in the order of the text."""
        taken, chosen = np.zeros(len(self.starts), np.bool_), []
        for pair in np.argsort(-odds, kind="stable")[: np.count_nonzero(odds > LEAST_SUGGESTED)].tolist():
            span = slice(self.first[pair], self.second[pair] + 1)
            if not taken[span].any():
                taken[span] = True
                chosen.append(pair)
        return np.array(sorted(chosen), np.intp)


@rule("interrupted-sentence")
def interrupted_sentence(draft: Draft) -> Moves:
    """A table, a figure or a note stood in the middle of this sentence, and now follows its end."""
    halves = Halves(draft)
    odds = np.sum([weights()[name] * cue.astype(np.int32) for name, cue in halves.cues().items()], axis=0)
    moves = Moves(halves.cut, halves.resume, halves.end, confidence=probability(odds), doubtful=odds < LEAST_ODDS)
    return moves.only(np.isin(np.arange(len(odds)), halves.best(odds)))
