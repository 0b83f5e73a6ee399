"""What kind of thing a word names, by WordNet. training/senses.py builds the table."""

from __future__ import annotations

import functools

import numpy as np
from numpy.typing import NDArray

from lemmend.text.lexicon import DATA, Hashes, word_hash

# With a capital, the word is: a person, a place, another thing; one of a kind (a Muslim, a Monday); an adjective.
PERSON, PLACE, THING, KIND, ADJECTIVE = 1, 2, 4, 8, 16


@functools.cache
def _table() -> tuple[Hashes, NDArray[np.uint8], NDArray[np.uint8]]:
    with np.load(DATA / "senses.npz") as stored:
        return stored["hashes"], stored["topics"], stored["names"]


def senses(hashes: Hashes) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """For each word, its topic as a common noun (act, group, location...) and its bits as a name; 0 for none."""
    known, topics, names = _table()
    rows = np.searchsorted(known, hashes).clip(max=len(known) - 1)
    rows *= known.take(rows) == hashes
    return topics.take(rows), names.take(rows)


@functools.lru_cache(maxsize=1 << 16)
def name_bits(word: str) -> int:
    return int(senses(np.array([word_hash(word)], np.uint32))[1][0])
