"""A number for each of some words, found by the word's hash."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Ints, distinct
from lemmend.text.keys import KeyTable

# A table goes by a key's top bits.
_SHIFT = 32


class HashedTable:
    """Any other hash has the number 0. Of two words with one hash, the later counts."""

    def __init__(self, hashes: Ints, values: Ints) -> None:
        which, hashes = distinct(hashes)
        self._rows = KeyTable(hashes.astype(np.uint64) << np.uint64(_SHIFT))
        self._values = np.zeros(len(hashes) + 1, values.dtype)
        self._values[which + 1] = values

    def value(self, wanted: int) -> int:
        return self._values.item(self._rows.number(wanted << _SHIFT))

    def values(self, wanted: Ints) -> Ints:
        return self._values.take(self._rows.find(wanted.astype(np.uint64) << np.uint64(_SHIFT)))
