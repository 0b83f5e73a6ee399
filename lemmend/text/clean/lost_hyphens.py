"""Hyphens inside a word: those that the Reader deleted at the end of a line, and those left behind there."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text import tags
from lemmend.text.arrays import Ints, run_starts
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean import hyphen_cuts
from lemmend.text.clean.compounds import CLOSED, OPEN, UNUSED, Halves, hyphen_cases, hyphen_density
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases, Judge
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, remembered
from lemmend.text.models import probability
from lemmend.text.morphology import lemma_of, likely_tag
from lemmend.text.rules import rule
from lemmend.text.words import (
    ALPHA,
)

LOST, STRAY = Judge("lost-hyphen"), Judge("stray-hyphen")

# In half bits: some 60 articles, and four times as many.
_WIDESPREAD, _FAR_COMMONER = 13, 4
# In 2,000 words.
_HARDLY_ANY_HYPHENS = 8
# One odd hyphen may be the writer's: `re-cover`, `to-day`. It takes this many other plain cases to show damage.
_LEAST_OTHER_STRAYS = 2


def lost_candidates(draft: Draft) -> tuple[Cases, Halves]:
    """The tokens that might have lost a hyphen between these halves. A token may stand several times."""
    words, (places, halves) = draft.words, hyphen_cuts.possible(draft)
    cases = hyphen_cases(draft, places, halves, CLOSED)
    more: dict[str, NDArray[Any]] = {"density": hyphen_density(draft, places)}
    # For a word that the lexicon lacks, the document's own habit is all there is to go by.
    habit = cases.cues["open_uses"] - cases.cues["closed_uses"] - cases.cues["repeats"]
    is_listed = words.trait("entry").take(draft.token.take(places)) > 0
    more |= {"habit": habit, "vouched": (habit > 0) & ~is_listed}
    # A word is hyphenated most where it describes a noun.
    more |= {f"tag{step:+}": draft.tag.take(places + step) for step in (-1, 0, 1)}
    more["before_noun"] = np.isin(more["tag+1"], (tags.NOUN, tags.PROPN))
    return dataclasses.replace(cases, cues={**cases.cues, **more}), halves


def _best(cases: Cases, odds: Ints, halves: Halves, link: str) -> Iterator[tuple[int, int, str, float]]:
    """For each token with a likely case, the likeliest: its row, its place, the new word and its probability."""
    rows = np.flatnonzero(odds >= LEAST_SUGGESTED)
    rows = rows[np.lexsort((-odds.take(rows), cases.places.take(rows)))]
    rows = rows[run_starts(cases.places.take(rows))]
    places, chances = cases.places.take(rows), probability(odds.take(rows))
    return zip(rows.tolist(), places.tolist(), halves.joined(link, rows), chances.tolist(), strict=True)


def stray_candidates(draft: Draft) -> tuple[Cases, Halves]:
    places, halves = hyphen_cuts.at_syllables(draft)
    return hyphen_cases(draft, places, halves, OPEN), halves


@rule("stray-hyphen")
def stray_hyphen(draft: Draft) -> Iterator[Proposal]:
    """The lines were run together with their hyphens, all through the document: `di-rectly` is `directly`."""
    cases, halves = stray_candidates(draft)
    odds, _, others = STRAY.weigh(draft, cases)
    for row, place, word, chance in _best(cases, odds, halves, ""):
        doubtful = odds[row] < LEAST_ODDS or others[row] < _LEAST_OTHER_STRAYS
        yield Proposal(place, place + 1, [piece(word, draft.tag.item(place))], chance, doubtful)


def _as_shown(draft: Draft, cases: Cases, odds: Ints) -> Ints:
    """What the document or the dictionary plainly shows outranks the model."""
    cues = cases.cues
    # Codes are left to the model, since writers spell them both ways: `trem1`, `trem-1`.
    is_term = (cues["closed"] == UNUSED) & (cues["level"] == UNLISTED) & draft.has(cases.places, ALPHA)
    is_vouched = is_term & (2 * cues["open_uses"] >= cues["repeats"] + cues["closed_uses"])
    # `nonstandard` stays unless this writer prefers the hyphen, and a word as widespread as `pretrained` even then.
    is_usual = (cues["preference"] < 0) & (cues["habit"] <= 0) & (cues["level"] < UNLISTED)
    is_widespread = (cues["closed"] >= _WIDESPREAD) & (cues["preference"] < _FAR_COMMONER)
    stays = (is_usual | is_widespread) & (cues["density"] > _HARDLY_ANY_HYPHENS)
    return np.select([is_vouched, stays], [np.maximum(odds, LEAST_ODDS), np.minimum(odds, LEAST_ODDS - 1)], odds)


@remembered
def _compound(word: str, given: int) -> Piece:
    last, tag = word.rpartition("-")[2], given
    if last.isalpha() and given != tags.PROPN:
        tag = likely_tag(last, given)
        is_verb = word.partition("-")[0] in tags.PREFIXES and given == tags.VERB
        tag = tag if tag in (tags.NOUN, tags.PROPN) or is_verb else tags.ADJ
    return Piece(word, lemma_of(word, tag), tag)


@rule("lost-hyphen")
def lost_hyphen(draft: Draft) -> Iterator[Proposal]:
    """The Reader deletes a hyphen at the end of a line: `lowresource` is `low-resource`."""
    cases, halves = lost_candidates(draft)
    odds = _as_shown(draft, cases, LOST.weigh(draft, cases).odds)
    best = _best(cases, odds, halves, "-")
    found = {place: (word, chance, odds[row] < LEAST_ODDS) for row, place, word, chance in best}
    for place, word in hyphen_cuts.by_analogy(draft):
        if place not in found or found[place][2]:
            found[place] = word, probability(np.array(LEAST_ODDS)).item(), False
    for place, (word, chance, doubtful) in found.items():
        yield Proposal(place, place + 1, [_compound(word, draft.tag.item(place))], chance, doubtful)
