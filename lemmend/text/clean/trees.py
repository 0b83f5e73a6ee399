"""Boosted decision trees over whole numbers, for decisions that rest on counts rather than on particular words.

Thresholds and leaves are integers, so a score is exact: the same on every machine and in every shard.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.errors import LemmendError
from lemmend.text.arrays import Ints
from lemmend.text.lexicon import DATA
from lemmend.text.models import UNIT

Cues = Mapping[str, NDArray[Any]]

DEPTH = 5
# Most cases are hopeless at a glance, so after each so many trees those below these odds are given up.
_TREES_A_ROUND, HOPELESS = 12, -6 * UNIT


def as_rows(cues: Cues) -> NDArray[np.int16]:
    """One row a case, and one column a cue in the order of their names."""
    columns = np.array([cues[name] for name in sorted(cues)], np.int64)
    return np.minimum(columns, np.iinfo(np.int16).max).T.astype(np.int16, order="C")


class Trees:
    """Each tree is full: from node `n`, a cue above the threshold leads to node `2n + 1`, and any other to `2n`."""

    def __init__(self, name: str) -> None:
        self.name = name

    @functools.cached_property
    def stored(self) -> dict[str, NDArray[Any]]:
        with np.load(DATA / f"{self.name}.npz") as file:
            return dict(file)

    def score(self, cues: Cues) -> Ints:
        """The log-odds of each case, in UNITs."""
        if self.stored["features"] != " ".join(sorted(cues)):
            raise LemmendError(f"The {self.name} model was trained on other features. Train it again.")
        columns = np.ascontiguousarray(as_rows(cues).T)
        total, open_cases = np.zeros(columns.shape[1], np.int32), np.arange(columns.shape[1])
        for first in range(0, len(self.stored["weights"]), _TREES_A_ROUND):
            total[open_cases] += self._leaves(columns, slice(first, first + _TREES_A_ROUND)).sum(axis=0)
            hopeful = np.flatnonzero(total.take(open_cases) > HOPELESS)
            if not len(hopeful):
                break
            open_cases, columns = open_cases.take(hopeful), columns.take(hopeful, axis=1)
        return total

    def _leaves(self, columns: NDArray[np.int16], trees: slice) -> Ints:
        """The weight that each of these trees gives each case.

        To put every question to whole columns is faster than to follow each case down. Then, from the lowest level
        up, each node takes over the leaf of the child that its answer points to.
        """
        asks, thresholds, weights = (self.stored[name][trees] for name in ("asks", "thresholds", "weights"))
        is_above = (columns.take(asks.T, axis=0) > thresholds.T[..., None]).view(np.uint8)
        leaves = np.arange(1 << DEPTH, dtype=np.uint8)[:, None, None]
        for level in reversed(range(DEPTH)):
            lefts, rights = leaves[::2], leaves[1::2]
            leaves = lefts + is_above[1 << level : 2 << level] * (rights - lefts)
        found: Ints = weights.take(leaves[0] + (np.arange(len(weights))[:, None] << DEPTH))
        return found
