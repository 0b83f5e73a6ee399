"""Acronyms that a document defines: `quick visual inspection (qvi)`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.sentences.annotation.spellings import PART
from lemmend.text.tags import FUNCTION_WORDS
from lemmend.text.words import EDGE, HAS_LETTER

_REACH = 8


class Definitions(NamedTuple):
    places: Ints
    # Which of them are nothing but initials.
    are_initials: Bools
    # For each of the draft's tokens, the number of the long form that it stands in, or 0.
    long_form: Ints


def _spells(short: str, before: list[str]) -> int:
    """How many of the last words an acronym stands for, or 0."""
    letters = "".join(filter(str.isalpha, short.removesuffix("s")))
    for count in range(min(len(before), max(len(letters) - 2, 1)), min(len(before), len(letters) + 2) + 1):
        if count and letters and before[-count][:1] == letters[0] and before[-count:] != [short]:
            rest = iter("".join(before[-count:]))
            if all(letter in rest for letter in letters):
                return count
    return 0


def definitions(draft: Draft) -> Definitions:
    places = draft.where(draft.words.among("(")) + 1
    lengths = draft.words.trait("length").take(draft.token.take(places))
    places = places[draft.has(places, HAS_LETTER) & draft.is_among(places + 1, "),;") & (lengths > 1) & (lengths < 10)]
    places = places[draft.in_documents(places, ~draft.cased)]
    windows = draft.token.take(places[:, None] + np.arange(-_REACH - 1, -1), mode="clip")
    defined, are_initials, long_form = [], [], np.zeros(len(draft), np.int32)
    spelt = draft.words.spell(windows.ravel())
    # Only the words after the last padding are this document's.
    firsts = np.max((windows == EDGE) * np.arange(1, _REACH + 1), axis=1).tolist()
    for row, (place, short) in enumerate(zip(places.tolist(), draft.spell(places), strict=True)):
        before = spelt[row * _REACH + firsts[row] : (row + 1) * _REACH]
        if count := _spells(short, before):
            initials = "".join([part[0] for part in PART.findall(" ".join(before)) if part not in FUNCTION_WORDS])
            defined.append(place)
            are_initials.append(len(short) > 2 and initials.endswith(short))
            long_form[place - 1 - count : place - 1] = len(defined)
    return Definitions(np.array(defined, np.intp), np.array(are_initials, np.bool_), long_form)
