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
        rows, leaves = as_rows(cues), self.stored["weights"]
        asks, thresholds = self.stored["asks"].astype(np.intp), self.stored["thresholds"]
        total, open_cases = np.zeros(len(rows), np.int32), np.arange(len(rows))
        for first in range(0, len(leaves), _TREES_A_ROUND):
            roots = np.arange(first, min(first + _TREES_A_ROUND, len(leaves))) << DEPTH
            nodes, starts = np.ones((len(open_cases), len(roots)), np.intp), open_cases[:, None] * rows.shape[1]
            for _ in range(DEPTH):
                at = nodes + roots
                nodes += nodes + (rows.take(starts + asks.take(at)) > thresholds.take(at))
            total[open_cases] += leaves.take(nodes + (roots - (1 << DEPTH))).sum(axis=1)
            open_cases = open_cases[total.take(open_cases) > HOPELESS]
            if not len(open_cases):
                break
        return total
