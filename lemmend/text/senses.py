"""What kind of thing a word names, by WordNet. training/senses.py builds the table."""

from __future__ import annotations

import functools

import numpy as np

from lemmend.text.lexicon import DATA, word_hash

# With a capital, the word is: a person, a place, another thing; one of a kind (a Muslim, a Monday); an adjective.
PERSON, PLACE, THING, KIND, ADJECTIVE = 1, 2, 4, 8, 16


@functools.cache
def _table() -> dict[int, int]:
    with np.load(DATA / "senses.npz") as stored:
        both = stored["topics"].astype(np.int32) << 8 | stored["names"]
        return dict(zip(stored["hashes"].tolist(), both.tolist(), strict=True))


def senses(word: str) -> tuple[int, int]:
    """A lower-case word's topic as a common noun (act, group, location...), and its bits as a name; 0 for none."""
    return divmod(_table().get(word_hash(word), 0), 256)


def name_bits(word: str) -> int:
    return senses(word)[1]
