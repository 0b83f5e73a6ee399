"""The numbers behind the report's plots; the template draws them."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from lemmend.tasks.features.groups import Floats

BINS = 24


@dataclass(frozen=True)
class Histogram:
    title: str
    median: str
    counts: list[int]
    edges: list[str]
    # Which edges get a label.
    ticks: list[int]


def rounded(value: float) -> str:
    """Three significant digits, or the whole number if it has more."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{round(value, 4) + 0.0:.3g}"


def histogram(title: str, values: Floats, *, logarithmic: bool = False) -> Histogram | None:
    """Bins with round edges. The first and last also hold any far-off values, and their labels say so."""
    values = values[values > 0] if logarithmic else values[~np.isnan(values)]
    if not len(values):
        return None
    if logarithmic:
        decades = range(math.floor(math.log10(values.min())), math.floor(math.log10(values.max())) + 1)
        steps = [1, 1.5, 2, 3, 5, 7] if len(decades) < 5 else [1, 3]
        edges = np.array([step * 10**decade for decade in decades for step in steps] + [10**decades.stop])
        ticks = list(range(0, len(edges), len(steps)))
    else:
        low, high = np.quantile(values, [0.01, 0.99], method="nearest")
        least = max(high - low, abs(high) / 4) / BINS or 0.1
        unit = 10.0 ** math.floor(math.log10(least))
        width = next(step * unit for step in (1, 2, 5, 10) if step * unit >= least)
        first, last = math.floor(low / width / 5) * 5, math.floor(high / width / 5) * 5 + 5
        edges = np.arange(first, last + 1) * width
        ticks = list(range(0, len(edges), 5))
    labels = [rounded(edge) for edge in edges.tolist()]
    if values.min() < edges[0]:
        labels[0] = f"≤{labels[0]}"
    if values.max() > edges[-1]:
        labels[-1] = f"≥{labels[-1]}"
    counts, _ = np.histogram(np.clip(values, edges[0], edges[-1]), edges)
    return Histogram(title, rounded(float(np.median(values))), counts.tolist(), labels, ticks)
