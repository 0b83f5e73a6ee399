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

    def count(self, chosen: Bools) -> Ints:
        """As `sum`, but faster where few rows are chosen."""
        return self.at(np.flatnonzero(chosen)).sizes

    def sorted(self, values: NDArray[Any]) -> NDArray[Any]:
        """The values, in rising order within each group. Narrow ones sort several times faster."""
        ordered = values.astype(np.promote_types(np.min_scalar_type(values.max(initial=0)), np.uint32))
        for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True):
            ordered[start:end].sort()
        return ordered

    def tally(self, values: Ints) -> tuple[Ints, Ints, Ints]:
        """For each distinct value of each group, in order: the group, the value, and how many rows have it.

        Groups of 3 and 1 with the values 7, 5, 7, 7 give the groups 0, 0, 1, the values 5, 7, 7 and the counts 1, 2, 1.
        """
        ordered = self.sorted(values)
        opens = run_starts(ordered)
        opens[self.starts[self.sizes > 0]] = True
        firsts = np.flatnonzero(opens)
        return self.at(firsts).owners(), ordered.take(firsts).astype(np.int64), np.diff(firsts, append=len(values))

    def at(self, rows: Ints) -> Groups:
        """The same groups, with only these rising rows."""
        return Groups(np.diff(np.searchsorted(rows, self.ends), prepend=0))

    def statistics(self, values: Ints) -> dict[str, Floats]:
        """Mean, median and population standard deviation; NaN for an empty group."""
        values = values.astype(np.int64)
        mean = ratio(self.sum(values), self.sizes)
        variance = ratio(self.sum(values * values), self.sizes) - mean * mean
        ordered = self.sorted(values)
        filled = self.sizes > 0
        middles = (self.starts + self.ends)[filled]
        median = np.full(len(self), np.nan)
        median[filled] = (ordered[(middles - 1) // 2] + ordered[middles // 2]) / 2
        return {"mean": mean, "median": median, "std": np.sqrt(np.maximum(variance, 0))}


def ratio(above: NDArray[Any], below: NDArray[Any]) -> Floats:
    """above / below, and NaN where below is 0."""
    return np.asarray(above / np.where(below == 0, np.nan, below), np.float64)


def runs(values: NDArray[Any]) -> Groups:
    """The runs of equal values."""
    return Groups(np.diff(np.flatnonzero(run_starts(values)), append=len(values)))
