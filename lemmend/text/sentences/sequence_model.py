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


def neighbourhoods(owners: Ints, step: int, rows: int) -> Ints:
    """A row for each item: the item `step` before it in its own sequence, itself, and the one `step` after it.

    -1 stands for an item that is not there, also in the rows after the last item's.
    """
    found, items = np.full((rows, 3), -1), np.arange(len(owners))
    together = owners[:-step] == owners[step:]
    found[: len(owners), 1] = items
    found[step : len(owners), 0] = (items[:-step] + 1) * together - 1
    found[: len(together), 2] = (items[step:] + 1) * together - 1
    return found


def _product(values: Floats, weights: Floats) -> Floats:
    product: Floats = values.reshape(-1, _ROWS, len(weights)) @ weights
    return product.reshape(len(values), -1)


def _limit(state: Floats) -> None:
    """Clip from 0 to CEILING in place. The bits of floats order as the floats do here, and compare faster."""
    bits = state.view(np.int32)
    bits.clip(np.int32(0), np.float32(CEILING).view(np.int32), out=bits)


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
        columns, scores = self.columns(context), np.empty((len(owners), self.layers["output"].shape[1]), np.int32)
        # A block holds whole sequences.
        edges = np.unique(np.searchsorted(owners, owners[::_BLOCK]))
        for start, end in itertools.pairwise([*edges.tolist(), len(owners)]):
            total = np.zeros((end - start, self.weights.shape[1]), np.int16)
            for column in columns:
                total += self.weights.take(column[start:end], axis=0)
            scores[start:end] = self._mixed(total, owners[start:end])
        return scores // (ONE * ONE // UNIT)

    def _mixed(self, total: Ints, owners: Ints) -> Floats:
        count, width = total.shape
        mixings, biases, output = (self.layers[name].astype(np.float32) for name in ("mixing", "biases", "output"))
        # The last row stays empty, and stands for the neighbour that is not there.
        state = np.zeros(((count // _ROWS + 1) * _ROWS, width), np.float32)
        seen = {step: neighbourhoods(owners, step, len(state)) for step in set(self.steps)}
        state[:count] = total
        _limit(state)
        for step, mixing, bias in zip(self.steps, mixings / ONE, np.tile(biases, _ROWS), strict=True):
            change = _product(state.take(seen[step], axis=0, mode="wrap"), mixing)
            change.reshape(-1, len(bias))[:] += bias
            state[:count] += np.rint(change, out=change)[:count]
            _limit(state)
        return _product(state, output)[:count]
