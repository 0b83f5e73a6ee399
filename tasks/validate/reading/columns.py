"""Which column is which, under the names that the Reader, spacyr, udpipe and cleanNLP give them."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from lemmend.tasks.validate.faults import NoTable, Unreadable, shown
from lemmend.text.arrays import Ints, dictionary, encoded
from lemmend.text.shard import WORD

REQUIRED = ("id", "sid", "tid", "token", "lemma", "pos")
# Every reader gives these as text, beside `id` and `line`.
CELLS = ("sid", "tid", "token", "lemma", "pos", "xpos", "misc")

# The likeliest name first. A table with two tag columns has the coarse one taken for `pos`.
NAMES = {
    "id": ("docid", "documentid", "id", "document", "doc"),
    "sid": ("sid", "sentenceid", "sentid"),
    "tid": ("tid", "tokenid", "wordid"),
    "token": ("token", "word", "form"),
    "lemma": ("lemma",),
    "pos": ("upos", "pos", "tag", "xpos"),
    "xpos": ("xpos", "tag", "pos"),
    "misc": ("misc",),
}


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def _places(names: Sequence[str]) -> dict[str, int]:
    free = {plain_name(name): place for place, name in enumerate(names)}
    places = {}
    for role, spellings in NAMES.items():
        if found := next((name for name in spellings if name in free), None):
            places[role] = free.pop(found)
    return places


def is_header(names: Sequence[str]) -> bool:
    """Whether these are meant as the columns of a token table, even if some are missing."""
    return len(_places(names).keys() & REQUIRED) >= 4


def roles(names: Sequence[str], line: int | None = None) -> dict[str, int]:
    """The place of each column that is read."""
    places = _places(names)
    if missing := [role for role in REQUIRED if role not in places]:
        reason = f"no column for {', '.join(missing)}; a token table has {', '.join(REQUIRED)}"
        raise (Unreadable if is_header(names) else NoTable)("missing-column", reason, line)
    spelt = [plain_name(name) for name in names]
    for place in places.values():
        if spelt.count(spelt[place]) > 1:
            raise Unreadable("header", f"two columns are named {shown(names[place])}", line)
    return places


def as_text(column: pa.ChunkedArray | pa.Array, role: str) -> pa.DictionaryArray:
    """A column of any plain type as dictionary-encoded text."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if pa.types.is_temporal(kind) or pa.types.is_nested(kind) or pa.types.is_boolean(kind):
        raise Unreadable("column-type", f"the column for {role} holds {kind}, not text or numbers")
    try:
        # A dictionary is not unpacked, since a small file can repeat one huge value in every row.
        codes, values = encoded(column if pa.types.is_dictionary(column.type) else column.cast(pa.string()))
        text = values.cast(pa.string())
        text.validate(full=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise Unreadable("encoding", f"the column for {role} is not UTF-8 text") from None
    merged, distinct = encoded(text)
    return dictionary(np.append(merged, -1).take(codes), distinct)


def rows_of(columns: dict[str, pa.Array | pa.ChunkedArray], lines: Ints) -> pa.Table:
    """The form in which every reader hands on its rows."""
    cells = {role: pa.nulls(len(lines), WORD) for role in ("id", *CELLS)}
    cells |= {role: column if column.type == WORD else as_text(column, role) for role, column in columns.items()}
    return pa.table({**cells, "line": lines.astype(np.int64)})


def typed_rows(table: pa.Table | pa.RecordBatch, first_row: int = 1) -> pa.Table:
    """Rows from a table with typed columns, where a row's number stands in for its line."""
    columns = {role: as_text(table.column(place), role) for role, place in roles(table.schema.names).items()}
    return rows_of(columns, np.arange(first_row, first_row + table.num_rows))
