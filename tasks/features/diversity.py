"""Lexical diversity. Every measure follows from how far back each word was last seen in its document."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lemmend.tasks.features.groups import Floats, Groups, ratio
from lemmend.text.arrays import Ints, run_starts

WINDOW = 50
MTLD_PERCENT = 72
_NEVER = 2**30
# In words: how far apart the chains of factors start, and how far ahead a factor's end is sought, first and then.
_LANE = 2048
_WIDTHS = (128, 512)


def diversity(words: Ints, documents: Groups) -> tuple[Ints, dict[str, Floats]]:
    """The number of distinct words in each document, and its measures of diversity.

    In `a b a a`, the last two words were seen 2 and 1 `back`, and the first and third come again 2 and 1 `ahead`.
    """
    # A stable sort puts each word's uses side by side, and is fastest on the narrowest integers.
    words = words.astype(np.min_scalar_type(words.max(initial=0)))
    place = np.argsort(words, kind="stable")
    owner = documents.owners().take(place)
    first = run_starts(words.take(place)) | run_starts(owner)
    gaps = np.diff(place, prepend=0).astype(np.int32)
    gaps[first] = _NEVER
    back, ahead = np.empty_like(gaps), np.empty_like(gaps)
    back[place], ahead[place] = gaps, np.roll(gaps, -1)

    firsts = np.flatnonzero(first)
    frequencies = np.diff(firsts, append=len(words))
    types = np.bincount(owner[firsts], minlength=len(documents))
    squares = np.bincount(owner[firsts], frequencies * frequencies, len(documents))
    size = documents.sizes
    # Each document, and then each again from its end.
    forward, backward = _mtld(np.append(back, ahead[::-1]), Groups(np.append(size, size[::-1]))).reshape(2, -1)
    return types, {
        "ttr": ratio(types, size),
        "mattr": _mattr(back, documents),
        "mtld": (forward + backward[::-1]) / 2,
        "yule_k": 10_000 * ratio(squares - size, size * size),
    }


def _mattr(back: Ints, documents: Groups) -> Floats:
    """The mean share of distinct words in every window. A word adds one to each window in which it is new."""
    windows = np.maximum(documents.sizes - WINDOW + 1, 0)
    place = np.arange(len(back), dtype=np.int32) - documents.spread(documents.starts.astype(np.int32))
    earliest = np.maximum(place + 1 - np.minimum(back, WINDOW), 0)
    beyond = np.minimum(place + 1, documents.spread(windows.astype(np.int32)))
    return ratio(documents.sum(np.maximum(beyond - earliest, 0)), windows * WINDOW)


def _mtld(back: Ints, documents: Groups) -> Floats:
    """Words per factor, where a factor ends as soon as its type-token ratio is down to the threshold.

    What is left at the end counts as the part of a factor that its ratio has fallen by.
    """
    measured = np.flatnonzero(documents.sizes >= WINDOW)
    back = np.concatenate([back, np.full(_WIDTHS[-1], _NEVER, np.int32)])
    lengths = _likely_factors(back, documents.starts[measured]).data
    factors = np.zeros(len(documents))
    for document in measured.tolist():
        start, end, count = int(documents.starts[document]), int(documents.ends[document]), 0
        while start < end and 0 < (length := lengths[start] or _long_factor(back[start:end])) <= end - start:
            start += length
            count += 1
        repeats = np.count_nonzero(back[start:end] <= np.arange(end - start))
        factors[document] = count + 100 * repeats / ((100 - MTLD_PERCENT) * max(end - start, 1))
    return ratio(documents.sizes, factors)


@cache
def _needed(width: int, kind: np.dtype[Any]) -> tuple[Ints, Ints]:
    """The places in a factor, and how many repeated words end it at each."""
    places = np.arange(width)
    return places.astype(kind), np.ceil((places + 1.0) * (100 - MTLD_PERCENT) / 100).astype(kind)


def _factor_lengths(windows: Ints) -> Ints:
    """The length of the factor that opens each row, or 0 if it does not end within the row."""
    places, needed = _needed(windows.shape[1], windows.dtype)
    repeats = (windows <= places).astype(windows.dtype)
    ended = np.cumsum(repeats, axis=1, out=repeats) >= needed
    last = ended.argmax(axis=1)
    lengths: Ints = last + (last > 0)
    return lengths


def _long_factor(back: Ints) -> int:
    width = _WIDTHS[0]
    while not (length := int(_factor_lengths(back[None, :width])[0])) and width < len(back):
        width *= 4
    return length


def _likely_factors(back: Ints, documents: Ints) -> Ints:
    """The length of the factor at each place where one is likely to start, and 0 elsewhere.

    Each factor starts where the last one ended, which would leave nothing to do in bulk. But chains of factors that
    start at different places soon fall in step, so many are followed at once, each until it meets another.
    """
    lengths = np.zeros(len(back), np.int32)
    size = len(back) - _WIDTHS[-1]
    near = np.minimum(back, _WIDTHS[-1]).astype(np.int16)
    views = [sliding_window_view(near, width) for width in _WIDTHS]
    starts = np.concatenate([documents, np.arange(0, size if len(documents) else 0, _LANE)])
    while len(starts):
        found = _factor_lengths(views[0][starts])
        longer = found == 0
        found[longer] = _factor_lengths(views[1][starts[longer]])
        lengths[starts] = found
        starts = (starts + found)[found > 0]
        starts = starts[(starts < size) & (lengths[starts] == 0)]
    return lengths
