"""What the lexicon says of each word's part in a text's structure. Each function gives a small number a string."""

from __future__ import annotations

from functools import partial

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.draft import Draft
from lemmend.text.models import magnitude
from lemmend.text.words import HAS_DIGIT, Words

# A rarer word would teach a network only which training document it is in.
_LEAST_ARTICLES = 25


def common_words(words: Words) -> Ints:
    """Each string's hash if it is a common one; otherwise that of its shape, and whether it is a word or a name."""
    kind = (words.listed("level") <= 50) + 2 * (words.listed("name_level") <= 70) + 4 * (words.listed("articles") > 0)
    common = (words.listed("articles") >= _LEAST_ARTICLES) & ~words.having(HAS_DIGIT)
    return np.where(common, words.trait("word"), words.trait("shape") + kind.astype(np.uint32))


def usual_case(words: Words) -> Ints:
    """Inside a sentence: 0 for a word that is seldom capitalised, 1 often, 2 mostly, and 3 for an unknown one."""
    lower, title = words.listed("lower"), words.listed("title") + words.listed("upper")
    return np.where(lower + title > 0, (title * 4 > lower) + (title > lower) * 1, 3 * (words.listed("level") > 50))


def opening_odds(words: Words) -> Ints:
    """How given each word is to opening a sentence. Rare words are graded apart."""
    odds = (words.listed("opens").astype(np.int64) * 1024 + 40) // (words.listed("uses") + 2)
    return magnitude(odds) + 16 * (words.listed("uses") < 5)


def closing_odds(words: Words) -> Ints:
    """How given each word is to ending a heading."""
    return magnitude(words.listed("closes").astype(np.int64) * 2048 // (words.listed("uses") + 20))


def heading_odds(words: Words) -> Ints:
    """How much more at home each word is in a heading than in prose."""
    return magnitude((words.listed("headings").astype(np.int64) * 256 + 256) // (words.listed("uses") + 40))


_HABITS = {
    "common": common_words,
    "usual": usual_case,
    "opener": opening_odds,
    "closer": closing_odds,
    "titular": heading_odds,
}


def cues(draft: Draft) -> dict[str, Ints]:
    """All of the above for a draft's strings, under the names that the models' features have for them."""
    return {name: draft.derived(f"habit: {name}", partial(habit, draft.words)) for name, habit in _HABITS.items()}
