"""The gaps between words at which a sentence might start. A quick linear model picks them for the network."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Ints, ranges
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, Context, Cue, Model, magnitude
from lemmend.text.sentences import habits, lines, phrases
from lemmend.text.sentences.outline import caption_labels, section_numbers
from lemmend.text.sentences.references import HEADINGS
from lemmend.text.words import EDGE

SCREEN = Model(
    "boundary-screen",
    """word-1, word-2 tag-1, far_left far_right tag-1 tag, tag-1 tag tag+1 shape, shape-2 shape-1 opens,
    closer-1 clause, clause word, opener grade tag-1, opens clause near_right, near_left right, left opener,
    far_left far_right word, capital capital-1 usual line""",
    bits=18,
)
# Lower odds would add many gaps and few true starts. Science has more gaps that only look like one.
LEAST_ODDS, _LEAST_IN_SCIENCE = -17 * UNIT // 4, -13 * UNIT // 4
# Less is asked of a gap where the input has a break, or where a numbered heading has to end.
_LEAST_WITH_A_HINT = -6 * UNIT
# In tokens.
LONGEST_HEADING = 16
_NEVER = -99 * UNIT


def capitals(draft: Draft) -> Ints:
    """Each token's case class from 1 up, or 0 in a document whose capitals are lost."""

    def find() -> Ints:
        if not draft.cased.any():
            return np.zeros(len(draft), np.int8)
        known: Ints = (1 + draft.trait("case")) * draft.in_documents(np.arange(len(draft)), draft.cased)
        return known

    return draft.derived("capitals", find)


def page_edges(draft: Draft) -> Ints:
    """The tokens that follow a running head or a page number that was taken out."""

    def find() -> Ints:
        return np.flatnonzero((np.diff(draft.origin) > 1) & (draft.token[:-1] != EDGE)) + 1

    return draft.derived("page edges", find)


def screened(draft: Draft) -> Context:
    """Every gap with a space, but for those that grammar bridges, as after `the`, where the input shows nothing."""
    words, hashes = draft.words, draft.trait("word")
    goes_on = tags.tag_set(tags.DET, tags.ADP, tags.CCONJ, tags.SCONJ, tags.NO_TAG).take(draft.tag)
    goes_on |= draft.each(words.among((",", "be", "is", "are", "was", "were", "to")))
    follows, classes = draft.each(words.among(("of", ",", ".", ")", ";", ":"))), phrases.classes(draft)
    shown = draft.opens[1:] | (draft.layout[1:] > 0) | (classes[:-1] == phrases.STOP)
    real = draft.token != EDGE
    places = np.flatnonzero(draft.space[:-1] & (~(goes_on[:-1] | follows[1:]) | shown) & real[:-1] & real[1:]) + 1
    before = phrases.around(classes <= phrases.VERB, places)[0]
    by_place: dict[str, Cue] = {
        # A heading is a few words after a stop with no verb among them.
        "clause": magnitude(np.minimum(places - before, 32)) * (classes.take(before) == phrases.STOP),
        **phrases.outlines(draft, places),
        "grade": lexicon().pair_grades(hashes.take(places - 1), hashes.take(places)),
    }
    by_token = {"capital": capitals(draft), "line": lines.line_ends(draft)}
    return Context(draft, places, habits.cues(draft), by_token, by_place)


def _screen(draft: Draft) -> Ints:
    gaps, odds = screened(draft), np.full(len(draft), _NEVER, np.int16)
    odds[gaps.places] = SCREEN.score(gaps)
    return odds


def screen_odds(draft: Draft) -> Ints:
    """The screen's odds that a sentence starts at each token."""
    return draft.derived("screen odds", lambda: _screen(draft))


def likely_gaps(draft: Draft) -> Ints:
    """In the English documents: the gaps that pass the screen, and those that the layout points to."""
    odds, chosen = screen_odds(draft), lines.line_ends(draft) > lines.FULL
    passed = np.flatnonzero(odds > LEAST_ODDS)
    chosen[passed[(odds.take(passed) > _LEAST_IN_SCIENCE) | ~draft.in_documents(passed, is_scientific(draft))]] = True
    numbers = section_numbers(draft)
    near = ranges(numbers, np.minimum(draft.extents[draft.doc(numbers), 1] - numbers, LONGEST_HEADING))
    for hinted in (near, np.flatnonzero(draft.opens)):
        chosen[hinted[odds.take(hinted) > _LEAST_WITH_A_HINT]] = True
    # A reference list's heading may follow, and come before, anything.
    named = draft.where(draft.words.among(HEADINGS[:2]))
    chosen[named] = chosen[named + 1 + draft.is_among(named + 1, ":")] = True
    for places in (numbers, caption_labels(draft), page_edges(draft), lines.recorded_paragraphs(draft)):
        chosen[places] = True
    chosen[draft.extents[:, 0]] = True
    places = np.flatnonzero(chosen & (draft.token != EDGE))
    return places[draft.in_documents(places, draft.english)]
