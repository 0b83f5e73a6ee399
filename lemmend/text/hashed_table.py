"""A number for each of some words, found by the word's hash."""

from __future__ import annotations

import bisect

import numpy as np

from lemmend.text.arrays import Ints


class HashedTable:
    """Any other hash has the number 0. Of two words with one hash, the later counts."""

    def __init__(self, hashes: Ints, values: Ints) -> None:
        order = np.argsort(hashes, kind="stable")
        self._hashes, self._values = hashes.take(order), values.take(order)

    def value(self, wanted: int) -> int:
        row = bisect.bisect(self._hashes.data, wanted) - 1
        return self._values.item(row) if self._hashes.item(row) == wanted else 0

    def values(self, wanted: Ints) -> Ints:
        # A search in rising order is several times faster.
        order, rows = np.argsort(wanted), np.empty(len(wanted), np.intp)
        rows[order] = np.searchsorted(self._hashes, wanted.take(order), "right") - 1
        return np.where(self._hashes.take(rows) == wanted, self._values.take(rows), 0)
