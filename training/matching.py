"""Match two texts that hold the same passages in different orders, as a PDF and its publisher's XML do."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.alignment import Alignment, Characters
from lemmend.text.arrays import Ints, numbers, offsets

ANCHOR = 18


def match(ours: str, theirs: str) -> Ints:
    """For each character of `ours`, its place in `theirs`, or -1."""
    anchors = defaultdict(list)
    for at in range(len(theirs) - ANCHOR + 1):
        anchors[theirs[at : at + ANCHOR]].append(at)
    places, i, j = np.full(len(ours), -1), 0, 0
    while i < len(ours):
        if hits := anchors.get(ours[i : i + ANCHOR]):
            j = hits[int(np.abs(np.array(hits) - j).argmin())]
            while i < len(ours) and ours[i] == theirs[j : j + 1]:
                places[i] = j
                i, j = i + 1, j + 1
        else:
            i += 1
    return places


def align_in_any_order(tokens: pa.Array, text: str) -> Alignment:
    ours, source = Characters("".join(tokens.to_pylist())), Characters(text)
    places = np.append(match(*(side.letters.tobytes().decode("utf-16-le") for side in (ours, source))), -1)
    bounds = offsets(ours.compared).take(offsets(numbers(pc.utf8_length(tokens))))
    firsts, lasts, lengths = places.take(bounds[:-1]), places.take(bounds[1:] - 1), np.diff(bounds)
    found = (lengths > 0) & (firsts >= 0) & (lasts - firsts == lengths - 1)
    in_text = np.append(np.flatnonzero(source.compared), 0)
    starts, ends = in_text.take(firsts * found), in_text.take(lasts * found) + 1
    return Alignment(source, starts, ends, found, float(np.mean(places >= 0)))
