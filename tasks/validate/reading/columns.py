"""Which column is which, under the names that the Reader, spacyr, udpipe, cleanNLP and BookNLP give them."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.errors import UsageError
from lemmend.settings import ReadOptions, unknown
from lemmend.tasks.validate.faults import NoTable, Unreadable, shown
from lemmend.text.arrays import Bools, Ints, dictionary, encoded, numbers
from lemmend.text.shard import WORD

COLUMNS = ("id", "sid", "tid", "token", "lemma", "pos")
REQUIRED = ("sid", "tid", "token", "pos")
EXPECTED = f"a header with the columns {', '.join(COLUMNS)}; [read.columns] in the settings takes other names"
# Every reader gives these as text, beside `line` and, if the file has it, `id`.
CELLS = ("sid", "tid", "token", "lemma", "pos", "xpos", "misc")
MAX_COLUMNS = 1_000  # the most that RE2 repeats
BATCH_ROWS = 100_000
# How far down the header may stand.
TITLE_LINES = 50

# The likeliest name first. A table with two tag columns has the coarse one taken for `pos`.
NAMES = {
    "id": ("docid", "documentid", "id", "document", "doc"),
    "sid": ("sid", "sentenceid", "sentid"),
    "tid": ("tid", "tokenid", "wordid", "tokenidwithinsentence"),
    "token": ("token", "word", "form"),
    "lemma": ("lemma",),
    "pos": ("upos", "pos", "postag", "tag", "xpos"),
    "xpos": ("xpos", "tag", "pos", "finepostag"),
    "misc": ("misc",),
    "token_with_ws": ("tokenwithws", "textwithws"),
    "paragraph": ("paragraphid",),
    "onset": ("byteonset",),
    "offset": ("byteoffset",),
}


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def check_settings(options: ReadOptions) -> None:
    for role in sorted(options.columns.keys() - NAMES.keys()):
        raise UsageError(unknown(role, NAMES, "key of [read.columns]"))


def _places(names: Sequence[str], options: ReadOptions) -> dict[str, int]:
    free = {plain_name(name): place for place, name in enumerate(names)}
    places: dict[str, int] = {}
    for role, spellings in (*((role, (plain_name(name),)) for role, name in options.columns.items()), *NAMES.items()):
        if role not in places and (found := [name for name in spellings if name in free]):
            places[role] = free.pop(found[0])
    return places


def is_header(names: Sequence[str], options: ReadOptions) -> bool:
    """Whether these are meant as the columns of a token table, even if some are missing."""
    return len(_places(names, options).keys() & COLUMNS) >= len(REQUIRED)


def roles(names: Sequence[str], options: ReadOptions, line: int | None = None) -> dict[str, int]:
    """The place of each column that is read."""
    places = _places(names, options)
    if missing := [role for role in NAMES if role not in places and (role in REQUIRED or role in options.columns)]:
        reason = f"no column for {', '.join(missing)}; a token table has {EXPECTED}"
        raise (Unreadable if is_header(names, options) else NoTable)("missing-column", reason, line)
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
    return recoded(codes, text)


def recoded(codes: Ints, strings: pa.Array) -> pa.DictionaryArray:
    """The text column for codes into strings that may repeat."""
    merged, distinct = encoded(strings)
    return dictionary(np.append(merged, [-1]).take(codes), distinct)


def with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """The table with these columns added, or in place of their namesakes."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)


def rows_matching(column: pa.ChunkedArray | pa.Array, pattern: str, null: bool = False) -> Bools:
    """Match each distinct string once."""
    codes, strings = encoded(column)
    wanted = np.append(numbers(pc.match_substring_regex(strings, pattern)), null)
    return wanted.take(codes) if wanted.any() else np.zeros(len(codes), np.bool_)


def rows_of(columns: dict[str, pa.Array | pa.ChunkedArray], lines: Ints) -> pa.Table:
    """The form in which every reader hands on its rows. Missing lemmas are empty, for the clean stage to supply."""
    cells = {role: column if column.type == WORD else as_text(column, role) for role, column in columns.items()}
    if notes := _notes(cells):
        cells["misc"] = pc.binary_join_element_wise(*notes, "|", null_handling="replace").dictionary_encode()
    cells.setdefault("lemma", dictionary(np.zeros(len(lines), np.int32), pa.array([""])))
    rows = {role: cells.get(role, pa.nulls(len(lines), WORD)) for role in CELLS} | {"line": lines.astype(np.int64)}
    return pa.table(rows | {"id": cells["id"]} if "id" in cells else rows)


def _notes(cells: dict[str, pa.Array]) -> list[pa.Array]:
    """What other columns say of spacing and paragraphs, as notes for `misc`: `Paragraph=4|TokenRange=70:74`."""

    def text(role: str) -> pa.Array:
        return cells[role].cast(pa.string())

    notes = []
    if "token_with_ws" in cells:
        is_longer = pc.greater(pc.binary_length(text("token_with_ws")), pc.binary_length(text("token")))
        notes.append(pc.if_else(is_longer, "Whitespace=Yes", "Whitespace=No"))
    if "paragraph" in cells:
        notes.append(pc.binary_join_element_wise("Paragraph=", text("paragraph"), ""))
    if "onset" in cells and "offset" in cells:
        notes.append(pc.binary_join_element_wise("TokenRange=", text("onset"), ":", text("offset"), ""))
    return [*notes, text("misc")] if notes and "misc" in cells else notes


def typed_rows(table: pa.Table | pa.RecordBatch, options: ReadOptions, first_row: int = 1) -> pa.Table:
    """Rows from a table with typed columns, where a row's number stands in for its line."""
    columns = {role: as_text(table.column(place), role) for role, place in roles(table.schema.names, options).items()}
    return rows_of(columns, np.arange(first_row, first_row + table.num_rows))
