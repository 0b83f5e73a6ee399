"""A small network that labels each item of a sequence, by its own hashed features and by the items around it.

Every weight and every sum is a whole number below 2**24, which float32 holds exactly. So a score is the same on
every machine and in every shard, in whatever order the matrix product adds.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Floats, Ints
from lemmend.text.lexicon import DATA
from lemmend.text.models import UNIT, Context, Model

# The stored value of 1.0, and the highest activation.
ONE, CEILING = 64, 1023
# BLAS starts threads for larger products, which then spin for longer than the work takes.
_ROWS = 64
# About so many items' states fit the processor's cache.
_BLOCK = 2048


def neighbours(owners: Ints, step: int) -> Ints:
    """For each item, the item `step` further on in its own sequence, or -1."""
    found, early = np.full(len(owners), -1), np.flatnonzero(owners[: -abs(step)] == owners[abs(step) :])
    found[early - min(step, 0)] = early + max(step, 0)
    return found


def _product(values: Floats, weights: Floats) -> Floats:
    product: Floats = values.reshape(-1, _ROWS, len(weights)) @ weights
    return product.reshape(len(values), -1)


class SequenceModel(Model):
    """An item's features each have a row of `weights`, and their sum is its state. Each layer then adds what it makes
    of the states of the item and of the two that stand `steps[layer]` before and after it.
    """

    def __init__(self, name: str, features: str, bits: int, steps: Sequence[int]) -> None:
        super().__init__(name, features, bits)
        self.steps = steps

    @functools.cached_property
    def layers(self) -> dict[str, NDArray[Any]]:
        with np.load(DATA / f"{self.name}.npz") as stored:
            return {name: stored[name] for name in ("mixing", "biases", "output")}

    @property
    def description(self) -> str:
        return f"{super().description}; steps {list(self.steps)}"

    def columns(self, context: Context) -> list[NDArray[np.uint32]]:
        """As `slots`. A cue with several values for each item, such as a sample of its words, gives several."""
        return [column for slot in self.slots(context) for column in np.atleast_2d(slot)]

    def read(self, context: Context, owners: Ints) -> Ints:
        """Each item's scores in UNITs. The items of one sequence have one owner, and the owners rise."""
        total = np.zeros((len(owners), self.weights.shape[1]), np.int16)
        for column in self.columns(context):
            total += self.weights.take(column, axis=0)
        scores = np.empty((len(owners), self.layers["output"].shape[1]), np.int32)
        # A block holds whole sequences.
        edges = np.unique(np.searchsorted(owners, owners[::_BLOCK]))
        for start, end in itertools.pairwise([*edges.tolist(), len(owners)]):
            scores[start:end] = self._mixed(total[start:end], owners[start:end])
        return scores // (ONE * ONE // UNIT)

    def _mixed(self, total: Ints, owners: Ints) -> Floats:
        count, width = total.shape
        mixings, biases, output = (self.layers[name].astype(np.float32) for name in ("mixing", "biases", "output"))
        # The last row stays empty, and stands for the neighbour that is not there.
        state = np.zeros(((count // _ROWS + 1) * _ROWS, width), np.float32)
        own, seen = state[:count], np.full((len(state), 3), -1)
        own[:], seen[:count, 1] = total, np.arange(count)
        own.clip(0, CEILING, out=own)
        for step, mixing, bias in zip(self.steps, mixings / ONE, biases, strict=True):
            seen[:count, 0], seen[:count, 2] = neighbours(owners, -step), neighbours(owners, step)
            own += np.rint(_product(state.take(seen, axis=0), mixing)[:count])
            own += bias
            own.clip(0, CEILING, out=own)
        return _product(state, output)[:count]
