"""Sums and statistics over runs of rows. Sums are of integers, so no result depends on the neighbouring runs."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, run_starts

Floats = NDArray[np.float64]


class Groups:
    """Rows that stand in consecutive groups of known sizes, such as words in documents. A group may be empty."""

    def __init__(self, sizes: Ints) -> None:
        self.sizes = sizes.astype(np.int64)
        self.ends = np.cumsum(self.sizes)
        self.starts = self.ends - self.sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each group's value, for each of its rows."""
        return np.repeat(values, self.sizes)

    def owners(self) -> Ints:
        return self.spread(np.arange(len(self)))

    def sum(self, values: NDArray[Any]) -> Ints:
        """The sum of each group, along the last axis."""
        sums = np.zeros((*values.shape[:-1], len(self)), np.int64)
        filled = self.sizes > 0
        sums[..., filled] = np.add.reduceat(values, self.starts[filled], axis=-1, dtype=np.int64)
        return sums

    def where(self, kept: Bools) -> Groups:
        """The same groups, with only the kept rows."""
        return Groups(self.sum(kept))

    def statistics(self, values: Ints) -> dict[str, Floats]:
        """Mean, median and population standard deviation; NaN for an empty group."""
        values = values.astype(np.int64)
        mean = ratio(self.sum(values), self.sizes)
        variance = ratio(self.sum(values * values), self.sizes) - mean * mean
        ordered = np.sort(self.owners() << 32 | values)
        filled = self.sizes > 0
        middles = (self.starts + self.ends)[filled]
        median = np.full(len(self), np.nan)
        median[filled] = ((ordered[(middles - 1) // 2] & 0xFFFFFFFF) + (ordered[middles // 2] & 0xFFFFFFFF)) / 2
        return {"mean": mean, "median": median, "std": np.sqrt(np.maximum(variance, 0))}


def ratio(above: NDArray[Any], below: NDArray[Any]) -> Floats:
    """above / below, and NaN where below is 0."""
    return np.asarray(above / np.where(below == 0, np.nan, below), np.float64)


def runs(values: NDArray[Any]) -> Groups:
    """The runs of equal values."""
    return Groups(np.diff(np.flatnonzero(run_starts(values)), append=len(values)))
