"""Hashes of strings. Digests and signatures are made of them, so they must never change."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.text.keys import Spelt

Hashes = NDArray[np.uint64]

ODD = np.uint64(0x9E3779B97F4A7C15)


def scrambled(values: Hashes) -> Hashes:
    """A one-to-one mix in which every bit depends on all the others."""
    values = values ^ (values >> np.uint64(32))
    values *= ODD
    values ^= values >> np.uint64(29)
    values *= ODD
    values ^= values >> np.uint64(32)
    return values


def hashed(strings: pa.Array) -> Hashes:
    """A 64-bit hash of each string, the same in every process and on every machine.

    Each round mixes in the next eight bytes of the strings that have any left.
    """
    spelt = Spelt(strings)
    padded = np.concatenate([spelt.text, np.zeros(8, np.uint8)])
    eight_bytes_at = np.ndarray(len(spelt.text) + 1, "<u8", padded, strides=(1,))
    masks = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
    starts, left = spelt.starts, spelt.ends - spelt.starts
    hashes: Hashes = left.astype(np.uint64) * ODD
    rows = np.arange(len(strings))
    while len(rows):
        hashes[rows] = scrambled(hashes[rows] ^ (eight_bytes_at[starts] & masks.take(np.minimum(left, 8))))
        more = np.flatnonzero(left > 8)
        rows, starts, left = rows[more], starts[more] + 8, left[more] - 8
    return hashes
