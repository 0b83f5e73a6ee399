"""Choosing and grouping documents by a column of `documents` or a key of their metadata."""

from __future__ import annotations

import json
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from lemmend.corpus.parts import document_ids
from lemmend.corpus.reader import Corpus
from lemmend.errors import UsageError
from lemmend.settings import unknown
from lemmend.text.arrays import Bools

CONDITION = re.compile(r"(.+?)\s*(!=|<=|>=|==?|<|>)\s*(.*)", re.DOTALL)
NUMBER = re.compile(r"-?\d+(\.\d+)?")
ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def attribute(corpus: Corpus, name: str) -> list[Any]:
    """Each document's value, or None. The user's own metadata comes before a column of the same name."""
    columns = corpus.schema("documents").names
    texts = corpus.arrow("documents", ["metadata"])[0].to_pylist()
    records = [json.loads(text or "{}") for text in texts]
    if any(name in record for record in records):
        return [None if record.get(name) in (None, "") else str(record[name]) for record in records]
    if (column := name.removeprefix("documents.")) in columns:
        values: list[Any] = corpus.arrow("documents", [column])[0].to_pylist()
        return values
    keys = dict.fromkeys(key for record in records for key in record)
    raise UsageError(unknown(name, [*keys, *columns], "key of the metadata or column of documents"))


def as_text(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def in_order(values: Iterable[Any]) -> list[Any]:
    """The distinct values: numbers by size, then texts, then None."""

    def key(value: Any) -> tuple[int, float, str]:
        if isinstance(value, float) or NUMBER.fullmatch(as_text(value)):
            return 0, float(value), as_text(value)
        return 1 + (value is None), 0, as_text(value)

    return sorted(set(values), key=key)


def chosen(corpus: Corpus, conditions: Sequence[str]) -> Bools:
    """Which documents meet conditions such as `year>=2020`. Several `=` on one name are alternatives."""
    groups: dict[str | int, Bools] = {}
    for number, condition in enumerate(conditions):
        if not (parts := CONDITION.fullmatch(condition)):
            raise UsageError(f"{condition!r} is no condition; write COLUMN=VALUE, or use !=, <, <=, > or >=")
        name, sign, wanted = parts.groups()
        meets = _meets(name, attribute(corpus, name), sign, wanted)
        group = name if sign.startswith("=") else number
        groups[group] = groups.get(group, meets) | meets
    if not groups:
        return np.ones(len(document_ids(corpus)), np.bool_)
    found: Bools = np.logical_and.reduce(list(groups.values()))
    if not found.any():
        raise UsageError(f"No document has {' and '.join(conditions)}")
    return found


def _meets(name: str, values: list[Any], sign: str, wanted: str) -> Bools:
    if sign in ORDERS:
        return np.array([value is not None and _compare(value, sign, wanted) for value in values], np.bool_)
    equal = np.array([as_text(value) == wanted for value in values], np.bool_)
    if not equal.any():
        known = [as_text(value) for value in in_order(values) if value is not None]
        hint = f"its values include {', '.join(known[:10])}" if known else "it is empty in every document"
        raise UsageError(f"No document has {name}={wanted}; {hint}")
    return ~equal if sign == "!=" else equal


def _compare(value: Any, sign: str, wanted: str) -> bool:
    """Against a number, a text counts as the number that it starts with, so a date counts as its year."""
    if not NUMBER.fullmatch(wanted):
        return ORDERS[sign](as_text(value), wanted)
    if isinstance(value, int | float):
        return ORDERS[sign](value, float(wanted))
    start = NUMBER.match(as_text(value))
    return start is not None and ORDERS[sign](float(start[0]), float(wanted))
