"""A small neural network over the features of a token's surroundings.

Each value of each feature has a row of integers. A token's rows are summed, negative sums are cut to zero, and a
matrix turns the result into a score for each class. All of it is exact, so scores are the same on every machine.
"""

from __future__ import annotations

import functools
import zlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.errors import LemmendError
from lemmend.text.arrays import Floats, Ints
from lemmend.text.lexicon import DATA, Hashes
from lemmend.text.models import UNIT, Context

# What stands for 1 in the rows, and in the matrix.
ROW_UNIT, MATRIX_UNIT = 64, 256
# So many tokens' sums fit the processor's cache.
_BLOCK = 8192
# A product of so few rows is too small for the linear algebra library to start threads for.
_PRODUCT_ROWS = 256
# NumPy clips between two limits several times faster than it cuts at one.
_NONE, _MOST = np.int16(0), np.int16(2**15 - 1)


@functools.cache
def common_words() -> Hashes:
    """The hashes of the words that the networks know one by one, the commonest first. 0 stands for all others."""
    hashes: Hashes = np.load(DATA / "common-words.npy")
    return hashes


class Network:
    """`features` has comma-separated features, as for a Model, under the number of bits that each may take."""

    def __init__(self, name: str, classes: int, width: int, features: Mapping[int, str]) -> None:
        self.name, self.classes, self.width = name, classes, width
        self.features = [(bits, feature.split()) for bits, listed in features.items() for feature in listed.split(",")]
        self.first_rows = np.cumsum([0, *(1 << bits for bits, _ in self.features)])

    @property
    def description(self) -> str:
        """What the network's file must have been trained with."""
        features = ", ".join(f"{' '.join(terms)}/{bits}" for bits, terms in self.features)
        return f"words {zlib.crc32(common_words().tobytes())}: {features}"

    @functools.cached_property
    def weights(self) -> tuple[NDArray[np.int8], Floats]:
        with np.load(DATA / f"{self.name}.npz") as stored:
            if stored["features"] != self.description:
                raise LemmendError(f"The {self.name} model was trained on other features. Train it again.")
            return stored["rows"], stored["matrix"].astype(np.float32)

    def slots(self, context: Context) -> Iterator[Hashes]:
        """For each feature, which of its own rows each of the context's places takes."""
        for bits, (first, *rest) in self.features:
            if not rest:
                yield context[first] & np.uint32((1 << bits) - 1)
                continue
            slot = context[first] * np.uint32(0x9E3779B1)
            for term in rest:
                slot ^= context[term]
                slot *= np.uint32(0x85EBCA6B)
            yield slot >> np.uint32(32 - bits)

    def score(self, context: Context) -> Ints:
        """A row for each place, with each class's log-odds in UNITs."""
        rows, matrix = self.weights
        tables, slots = np.split(rows, self.first_rows[1:-1]), list(self.slots(context))
        scores = np.empty((len(context.places), self.classes), np.int32)
        for start in range(0, len(scores), _BLOCK):
            block = scores[start : start + _BLOCK]
            sums = np.zeros((-(-len(block) // _PRODUCT_ROWS) * _PRODUCT_ROWS, self.width), np.int16)
            own, taken = sums[: len(block)], np.empty((len(block), self.width), np.int8)
            for table, slot in zip(tables, slots, strict=True):
                # Only in this mode does NumPy write straight to `out`.
                own += table.take(slot[start : start + _BLOCK], axis=0, out=taken, mode="clip")
            # Every sum of products is a whole number below 2**24, which float32 holds exactly and finds far faster.
            hidden = sums.clip(_NONE, _MOST).astype(np.float32).reshape(-1, _PRODUCT_ROWS, self.width)
            block[:] = (hidden @ matrix).reshape(-1, self.classes)[: len(block)]
        scores //= ROW_UNIT * MATRIX_UNIT // UNIT
        return scores


def lead(scores: NDArray[Any], chosen: Ints) -> Ints:
    """By how much each row's chosen class beats the best of the others."""
    rows, others = np.arange(len(scores)), scores.copy()
    others[rows, chosen] = np.iinfo(np.int16).min
    margins: Ints = scores[rows, chosen] - functools.reduce(np.maximum, others.T)
    return margins
