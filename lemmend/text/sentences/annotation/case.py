"""Capitals, for documents that were lower-cased."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Ints, distinct
from lemmend.text.changes import Replacements
from lemmend.text.draft import Draft
from lemmend.text.lexicon import LOWER, TITLE, UPPER
from lemmend.text.models import UNIT
from lemmend.text.rules import rule
from lemmend.text.sentences.annotation.case_model import MODEL, Parts, doubtful_parts
from lemmend.text.sentences.annotation.spellings import parts_of, spelt
from lemmend.text.words import HAS_CAPITAL


def _agreed(parts: Parts, odds: Ints) -> Ints:
    """A document writes a rare word one way, so each use leans to what its other uses and its neighbours suggest."""
    odds = odds.astype(np.int32) - odds[:, LOWER, None]
    inside = np.flatnonzero(parts.context["initial"] == 0)
    groups, size = parts.groups.take(inside), int(parts.groups.max(initial=0)) + 1
    uses = np.maximum(np.bincount(groups, minlength=size), 1)
    means = np.stack(
        [np.bincount(groups, odds[inside, case], size).astype(np.int32) // uses for case in range(4)], axis=1
    )
    is_rare = parts.context["lowness_"] < 5
    agreed: Ints = np.where(is_rare[:, None], (odds + means.take(parts.groups, axis=0)) // 2, odds)
    # A name often runs over several words.
    places = parts.context.places
    capital = np.zeros(int(places.max(initial=0)) + 2, np.int32)
    capital[places.take(inside)] = np.clip(agreed[inside, TITLE], 0, 2 * UNIT)
    agreed[:, TITLE] += (capital.take(places - 1) + capital.take(places + 1)) * 2 // 5
    agreed[parts.is_initialism, UPPER] += 8 * UNIT
    return agreed


def _takes_initial(word: str) -> bool:
    return word[0].isalpha() and bool(parts_of(word))


@rule("restore-case")
def restore_case(draft: Draft) -> Replacements:
    """The input was lower-cased, and this word opens a sentence or is a name, a unit or an acronym.

    A model weighs the lexicon, the neighbours, and how the document uses and defines the word.
    """
    words = draft.words
    if not (draft.english & ~draft.cased).any():
        return Replacements.removing(*np.zeros((2, 0), np.intp))
    parts = doubtful_parts(draft)
    places = parts.context.places
    chosen = _agreed(parts, MODEL.score(parts.context)).argmax(axis=1) << 2 * parts.numbers
    cases = np.bincount(places, chosen, len(draft)).astype(np.int32)
    initials = np.flatnonzero(parts.initial)
    initials = initials[(cases.take(initials) & 3 == LOWER) & draft.in_documents(initials, ~draft.cased)]
    opening = words.matching(_takes_initial, words.mask(draft.token.take(initials)))
    cases[initials[opening.take(draft.token.take(initials))]] += TITLE
    places = np.flatnonzero(cases)
    places = places[~draft.has(places, HAS_CAPITAL)]
    which, keys = distinct(draft.token.take(places).astype(np.int64) << 16 | cases.take(places))
    tokens = words.codes(list(map(spelt, words.spell(keys >> 16), (keys & 0xFFFF).tolist()))).take(which)
    differs = tokens != draft.token.take(places)
    places = places[differs]
    return Replacements.single(places, places + 1, tokens[differs], draft.lemma.take(places), draft.tag.take(places))
