"""A small neural network over the features of a token's surroundings.

Each value of each feature has a row of integers. A token's rows are summed, negative sums are cut to zero, and a
matrix turns the result into a score for each class. All of it is exact, so scores are the same on every machine.
"""

from __future__ import annotations

import functools
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lemmend.errors import LemmendError
from lemmend.text.arrays import Floats, Ints
from lemmend.text.lexicon import DATA, Hashes
from lemmend.text.models import UNIT, Context

# What stands for 1 in the rows, and in the matrix.
ROW_UNIT, MATRIX_UNIT = 64, 256
# A feature has 2**12 rows, unless it asks for others, as `rank/14` does.
_USUAL_BITS = "12"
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


class Source(NamedTuple):
    """Cues, with a value for each token that is scored; or for each thing that tokens share, such as their word."""

    cues: Context | Mapping[str, NDArray[Any]]
    # For each token, which of the shared things is its own.
    shared: Ints | None = None


Evidence = Mapping[str, Source]
# A table, and the row of it that each token takes.
LookUp = tuple[NDArray[Any], Ints]


class Feature(NamedTuple):
    source: str
    terms: list[str]
    bits: int

    def slots(self, evidence: Evidence) -> Hashes:
        """Which of the feature's rows each value of its source takes."""
        first, *rest = (evidence[self.source].cues[term].astype(np.uint32, copy=False) for term in self.terms)
        if not rest:
            return first & np.uint32((1 << self.bits) - 1)
        slot = first * np.uint32(0x9E3779B1)
        for values in rest:
            slot ^= values
            slot *= np.uint32(0x85EBCA6B)
        slot >>= np.uint32(32 - self.bits)
        return slot


def _sums(look_ups: list[LookUp], block: slice) -> NDArray[np.int16]:
    (table, slots), *rest = look_ups
    sums = table.take(slots[block], axis=0).astype(np.int16, copy=False)
    for table, slots in rest:
        sums += table.take(slots[block], axis=0)
    return sums


class Network:
    """Each keyword names a source of evidence, and lists its features as for a Model."""

    def __init__(self, name: str, classes: int, width: int, **sources: str) -> None:
        self.name, self.classes, self.width = name, classes, width
        self.features = [
            Feature(source, terms.split(), int(bits or _USUAL_BITS))
            for source, features in sources.items()
            for terms, _, bits in (feature.partition("/") for feature in features.split(","))
        ]
        self.first_rows = np.cumsum([0, *(1 << feature.bits for feature in self.features)])

    @property
    def description(self) -> str:
        """What the network's file must have been trained with."""
        features = ", ".join(f"{source}: {' '.join(terms)}/{bits}" for source, terms, bits in self.features)
        return f"words {zlib.crc32(common_words().tobytes())}; {features}"

    @functools.cached_property
    def weights(self) -> tuple[NDArray[np.int8], Floats]:
        with np.load(DATA / f"{self.name}.npz") as stored:
            if stored["features"] != self.description:
                raise LemmendError(f"The {self.name} model was trained on other features. Train it again.")
            return stored["rows"], stored["matrix"].astype(np.float32)

    def _look_ups(self, evidence: Evidence) -> Iterator[LookUp]:
        """What tokens share is summed once: ten features of a word then cost each of its uses one look-up."""
        tables = np.split(self.weights[0], self.first_rows[1:-1])
        for name, source in evidence.items():
            own: list[LookUp] = [
                (table, feature.slots(evidence))
                for table, feature in zip(tables, self.features, strict=True)
                if feature.source == name
            ]
            if source.shared is None:
                yield from own
            else:
                yield _sums(own, slice(None)), source.shared

    def score(self, evidence: Evidence) -> Ints:
        """A row for each token, with each class's log-odds in UNITs."""
        look_ups, matrix = list(self._look_ups(evidence)), self.weights[1]
        scores = np.empty((len(look_ups[0][1]), self.classes), np.int32)
        hidden = np.zeros((_BLOCK, self.width), np.float32)
        for start in range(0, len(scores), _BLOCK):
            block = slice(start, start + _BLOCK)
            count = len(scores[block])
            hidden[:count] = _sums(look_ups, block).clip(_NONE, _MOST)
            # Every sum of products is a whole number below 2**24, which float32 holds exactly and finds far faster.
            scores[block] = (hidden.reshape(-1, _PRODUCT_ROWS, self.width) @ matrix).reshape(_BLOCK, -1)[:count]
        scores //= ROW_UNIT * MATRIX_UNIT // UNIT
        return scores


def lead(scores: NDArray[Any], chosen: Ints) -> Ints:
    """By how much each row's chosen class beats the best of the others."""
    rows, others = np.arange(len(scores)), scores.copy()
    others[rows, chosen] = np.iinfo(np.int16).min
    margins: Ints = scores[rows, chosen] - functools.reduce(np.maximum, others.T)
    return margins
