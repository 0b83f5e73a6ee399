"""What kind of thing a word names, by WordNet. training/senses.py builds the table."""

from __future__ import annotations

import functools

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.hashed_table import HashedTable
from lemmend.text.lexicon import DATA, Hashes, word_hash

# With a capital, the word is: a person, a place, another thing; one of a kind (a Muslim, a Monday); an adjective.
PERSON, PLACE, THING, KIND, ADJECTIVE = 1, 2, 4, 8, 16


@functools.cache
def _table() -> HashedTable:
    with np.load(DATA / "senses.npz") as stored:
        return HashedTable(stored["hashes"], stored["topics"].astype(np.int32) << 8 | stored["names"])


def senses(hashes: Hashes) -> tuple[Ints, Ints]:
    """Each word's topic as a common noun (act, group, location...), and its bits as a name; 0 for none."""
    both = _table().values(hashes)
    return both >> 8, both & 255


def name_bits(word: str) -> int:
    return _table().value(word_hash(word)) & 255
