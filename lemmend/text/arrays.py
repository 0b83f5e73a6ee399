"""Moves between Arrow columns and NumPy codes, and the array idioms that every stage uses."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]

# To copy a slice costs as much as to pick so many values one by one.
_VALUES_A_SLICE = 200


def whole(column: pa.ChunkedArray | pa.Array) -> pa.Array:
    """The column as one array."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def numbers(column: pa.ChunkedArray | pa.Array) -> NDArray[Any]:
    values: NDArray[Any] = whole(column).to_numpy(zero_copy_only=False)
    return values


def encoded(column: pa.ChunkedArray | pa.Array) -> tuple[Ints, pa.Array]:
    """A text column as (codes, distinct strings); null is -1."""
    array = whole(column)
    if not pa.types.is_dictionary(array.type):
        array = array.dictionary_encode()
    if array.null_count == len(array):
        return np.full(len(array), -1, np.int32), array.dictionary
    return numbers(array.indices.fill_null(-1) if array.null_count else array.indices), array.dictionary


def codes_in(column: pa.ChunkedArray | pa.Array, values: pa.ChunkedArray | pa.Array) -> Ints:
    """Each row's place in `values`, or -1. With the documents' ids as `values`, each row's document."""
    codes, strings = encoded(column)
    places = pc.index_in(strings.cast(pa.string()), value_set=whole(values).cast(pa.string())).fill_null(-1)
    return np.append(numbers(places), np.int32(-1)).take(codes)


def dictionary(codes: Ints, strings: pa.Array) -> pa.DictionaryArray:
    """The text column for `codes` (-1 is null), holding only the strings in use.

    Parquet stores a dictionary as it is given, so any other would leak dropped text.
    """
    used, places = np.zeros(len(strings) + 1, np.bool_), codes.astype(np.intp, copy=False)
    used[places] = True
    if not used[:-1].all():
        codes, strings = offsets(used).take(places, mode="clip"), strings.filter(used[:-1])
    indices = pa.array(codes.astype(np.int32, copy=False), mask=places < 0 if used[-1] else None)
    return pa.DictionaryArray.from_arrays(indices, strings, safe=False)


def distinct(values: Ints) -> tuple[Ints, Ints]:
    """Each value's place among the distinct values, and those, in order of first use. Faster than sorting."""
    found = pa.array(values).dictionary_encode()
    return numbers(found.indices).astype(np.intp), numbers(found.dictionary)


def run_starts(values: NDArray[Any]) -> Bools:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), np.bool_)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def sorted_set(values: Ints) -> Ints:
    """As `np.unique`, whose hashing is several times slower."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Each range(start, start + length), laid end to end: starts 4 9 with lengths 2 3 give 4 5 9 10 11."""
    ends = np.cumsum(lengths)
    places: Ints = np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
    return places


def offsets(lengths: Ints | Bools) -> Ints:
    """Where each piece starts when they are laid end to end, and where the last ends: 2 0 3 gives 0 2 2 5.

    So for booleans, `offsets(chosen)[end] - offsets(chosen)[start]` counts the chosen from `start` up to `end`.
    """
    bounds = np.zeros(len(lengths) + 1, np.int32)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def spliced(columns: list[NDArray[Any]], starts: Ints, ends: Ints, counts: Ints) -> list[NDArray[Any]]:
    """The columns with each span replaced by `count` copies of its first value. Spans are in order and apart."""
    # The stretches between the spans: where each starts and stops, and where it goes.
    firsts, stops = np.append(0, ends), np.append(starts, len(columns[0]))
    targets = firsts + np.append(0, np.cumsum(counts - (ends - starts)))
    length, new = targets[-1] + stops[-1] - firsts[-1], ranges(targets[1:] - counts, counts)
    if len(starts) * _VALUES_A_SLICE > length:
        sources = np.repeat(firsts - targets, np.diff(targets, append=length)) + np.arange(length)
        sources[new] = np.repeat(starts, counts)
        return [column.take(sources) for column in columns]
    stretches = zip(firsts.tolist(), stops.tolist(), targets.tolist(), strict=True)
    moves = [(slice(first, stop), slice(target, target + stop - first)) for first, stop, target in stretches]
    made = [np.empty(length, column.dtype) for column in columns]
    for column, copy in zip(columns, made, strict=True):
        given, taken = column.data, copy.data
        for source, target in moves:
            taken[target] = given[source]
        copy[new] = np.repeat(column.take(starts), counts)
    return made


def joined(strings: pa.Array, lengths: Ints, separator: str = " ") -> pa.Array:
    """The strings joined in runs of the given lengths."""
    return pc.binary_join(pa.ListArray.from_arrays(offsets(lengths), strings), pa.scalar(separator, strings.type))
