"""Boosted decision trees over whole numbers, for decisions that rest on counts rather than on particular words.

Thresholds and leaves are integers, so a score is exact: the same on every machine and in every shard.
"""

from __future__ import annotations

import functools
import itertools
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
# Most cases are hopeless at a glance. After so many trees, those below the first odds get the second and no more trees.
_GLANCES, _HOPELESS, _GIVEN_UP = (12, 24, 48, 96), -9 * UNIT // 2, -6 * UNIT
# The answers of so many trees for one case each stay in the processor's cache.
_AT_ONCE = 16384


def as_columns(cues: Cues) -> NDArray[np.int16]:
    """One row a cue, in the order of their names, and one column a case."""
    columns = np.array([cues[name] for name in sorted(cues)], np.int32)
    return np.minimum(columns, np.iinfo(np.int16).max, out=columns).astype(np.int16)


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
        columns = as_columns(cues)
        total, open_cases = np.zeros(columns.shape[1], np.int32), np.arange(columns.shape[1])
        count = len(self.stored["weights"])
        for first, last in itertools.pairwise([0, *(glance for glance in _GLANCES if glance < count), count]):
            if not len(open_cases):
                break
            for at in range(0, len(open_cases), step := _AT_ONCE // (last - first)):
                leaves = self._leaves(columns[:, at : at + step], slice(first, last))
                total[open_cases[at : at + step]] += leaves.sum(axis=0, dtype=np.int16)
            hopeful = total.take(open_cases) > _HOPELESS
            total[open_cases[~hopeful]] = _GIVEN_UP
            open_cases, columns = open_cases[hopeful], columns.compress(hopeful, axis=1)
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
        found: Ints = weights.take(leaves[0] + (np.arange(len(weights), dtype=np.int16)[:, None] << DEPTH))
        return found
