"""A small network that labels each item of a sequence, by its own hashed features and by the items around it.

Every weight and every sum is a whole number below 2**24, which float32 holds exactly. So a score is the same on
every machine and in every shard, in whatever order the matrix product adds.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Ints
from lemmend.text.lexicon import DATA
from lemmend.text.models import UNIT, Context, Model

# The stored value of 1.0, and the highest activation.
ONE, CEILING = 64, 1023
# BLAS starts threads for larger products, which then spin for longer than the work takes.
_ROWS = 32


def neighbours(owners: Ints, step: int) -> Ints:
    """For each item, the item `step` further on in its own sequence, or -1."""
    places = np.arange(len(owners)) + step
    return np.where((places >= 0) & (places < len(owners)) & (owners.take(places, mode="clip") == owners), places, -1)


def _product(values: NDArray[np.float32], weights: NDArray[Any]) -> NDArray[np.float32]:
    product = values.reshape(-1, _ROWS, values.shape[1]) @ weights.astype(np.float32)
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
        """Each item's scores in UNITs. The items of one sequence stand together and have one owner."""
        count, width = len(owners), self.weights.shape[1]
        total = np.zeros((count, width), np.int16)
        for column in self.columns(context):
            total += self.weights.take(column, axis=0)
        # The last row stays empty, and stands for the neighbour that is not there.
        state = np.zeros(((count // _ROWS + 1) * _ROWS, width), np.float32)
        state[:count] = np.clip(total, 0, CEILING)
        for step, mixing, bias in zip(self.steps, self.layers["mixing"], self.layers["biases"], strict=True):
            before, own, after = (_product(state, part) for part in np.split(mixing, 3))
            added = own[:count] + before.take(neighbours(owners, -step), axis=0)
            added += after.take(neighbours(owners, step), axis=0)
            state[:count] = np.clip(state[:count] + np.rint(added * np.float32(1 / ONE)) + bias, 0, CEILING)
        scores: Ints = _product(state, self.layers["output"])[:count].astype(np.int32) // (ONE * ONE // UNIT)
        return scores
