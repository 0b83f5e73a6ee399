"""Whole-array work on strings: hashing, and looking up by hash."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.text.arrays import Ints
from lemmend.text.stop_words import folded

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


def utf8(strings: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    """The strings' bytes, and where each starts and the last ends."""
    if not len(strings):
        return np.zeros(0, np.uint8), np.zeros(1, np.int64)
    _, bounds, data = strings.cast(pa.large_string()).buffers()
    return np.frombuffer(data, np.uint8), np.frombuffer(bounds, np.int64, len(strings) + 1, 8 * strings.offset)


def hashed(strings: pa.Array) -> Hashes:
    """A 64-bit hash of each string, the same in every process and on every machine."""
    data, bounds = utf8(strings)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    eight_bytes_at = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    masks = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
    starts, left = bounds[:-1], np.diff(bounds)
    hashes = left.astype(np.uint64) * ODD
    rows = np.arange(len(strings))
    while len(rows):
        hashes[rows] = scrambled(hashes[rows] ^ (eight_bytes_at[starts] & masks.take(np.minimum(left, 8))))
        more = np.flatnonzero(left > 8)
        rows, starts, left = rows[more], starts[more] + 8, left[more] - 8
    return hashes


def lowered(strings: pa.Array) -> tuple[Ints, pa.Array, Hashes]:
    """(each string's code, the distinct lower-case strings, their hashes), ordered by hash.

    That order does not depend on what else is in the shard, and costs far less than the alphabet's.
    """
    lower = folded(strings)
    hashes, codes = np.unique(hashed(lower), return_inverse=True)
    example = np.zeros(len(hashes), np.int64)
    example[codes] = np.arange(len(codes))
    return codes, lower.take(example), hashes


def look_up(keys: Hashes, values: Ints, wanted: Hashes) -> Ints:
    """The value of each wanted key among the sorted `keys`, or 0."""
    if not len(keys):
        return np.zeros((len(wanted), *values.shape[1:]), values.dtype)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    found = values[places]
    found[keys[places] != wanted] = 0
    return found
