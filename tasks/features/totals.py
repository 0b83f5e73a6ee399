"""Sums by key over a whole corpus, in bounded memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

# The most distinct keys that are kept at once; up to as many rows again wait to be added to them.
MAX_KEYS = 2_000_000


def totals(parts: Callable[[], Iterable[pa.Table]], keys: list[str]) -> Iterator[pa.Table]:
    """Each distinct key with the sums of the other columns, in pieces that cover rising ranges of the first key.

    When the keys outgrow memory, the upper ones are dropped and left to a further pass over the parts.
    """
    lower: str | None = ""
    while lower is not None:
        upper: str | None = None
        held: list[pa.Table] = []
        waiting = 0
        for part in parts():
            held.append(_within(part, keys[0], lower, upper))
            waiting += len(held[-1])
            if waiting > MAX_KEYS:
                held, waiting = [summed(pa.concat_tables(held), keys)], 0
                if len(held[0]) > MAX_KEYS:
                    upper = _cut(held[0][keys[0]], lower) or upper
                    held = [_within(held[0], keys[0], lower, upper)]
        if held:
            held = [summed(pa.concat_tables(held), keys)]
            yield held.pop()
        lower = upper


def summed(table: pa.Table, keys: list[str]) -> pa.Table:
    values = [name for name in table.column_names if name not in keys]
    sums = table.group_by(keys, use_threads=False).aggregate([(name, "sum") for name in values])
    return pa.table({key: sums[key].cast(pa.string()) for key in keys} | {name: sums[f"{name}_sum"] for name in values})


def _within(table: pa.Table, key: str, lower: str, upper: str | None) -> pa.Table:
    if lower:
        table = table.filter(pc.greater_equal(table[key], lower))
    return table if upper is None else table.filter(pc.less(table[key], upper))


def _cut(keys: pa.ChunkedArray, lower: str) -> str | None:
    """A key above `lower` that has about three fifths of MAX_KEYS below it."""
    sample = sorted(keys.take(list(range(0, len(keys), max(1, len(keys) // 1000)))).to_pylist())
    return next((key for key in sample[len(sample) * 3 * MAX_KEYS // (5 * len(keys)) :] if key > lower), None)
