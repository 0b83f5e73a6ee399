"""TSV and CSV as spreadsheets, R, pandas and the Reader write them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import BrokenRow, Fault, NoTable, Unreadable, wrong_encoding
from lemmend.tasks.validate.reading import columns, quotes
from lemmend.tasks.validate.reading.lines import (
    BOM,
    Lines,
    Reading,
    blocks,
    open_quote,
    quoted_rows,
    split,
    wrong_width,
)

# A quote in a cell stands as it is (the Reader), is doubled (CSV), or follows a backslash (R's write.table).
Quoting = Literal["bare", "doubled", "backslash"]

# Two numbers, a word and, at or near the end, a tag.
HEADERLESS_ROW = re.compile(r'(?:[^\t,;]+[\t,;])?\d+([\t,;])\d+\1.+\1"?(?:[A-Z$]{1,5}|[.,:])"?(?:$|\1)')


@dataclass(frozen=True)
class Dialect:
    encoding: str
    header: str
    line: int
    delimiter: str
    width: int
    places: dict[str, int]
    quotings: tuple[Quoting, ...]  # the likeliest first


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter), [])
    except csv.Error:
        return line.split(delimiter)


def _delimiter(line: str, options: ReadOptions) -> str | None:
    """The delimiter that makes a header of the line, if one does."""
    candidates = "\t,;|" + (" " if line.startswith('"') else "")
    return next((mark for mark in candidates if mark in line and columns.is_header(_cells(line, mark), options)), None)


def dialect_of(head: str, encoding: str, options: ReadOptions) -> Dialect:
    """The table's form, from the start of its text. Lines above the header are titles, unless they look like rows."""
    # Without its NULs, a header in UTF-16 is still known for one, and so the file is refused rather than skipped.
    numbered = enumerate(re.split(r"\r\n|\r|\n", head.replace("\0", "")), 1)
    filled = [(n, line) for n, line in numbered if line.strip('\t,;" ')]
    if not filled:
        raise NoTable("empty-file", "the file is empty")
    marks = (_delimiter(line, options) for _, line in filled[: columns.TITLE_LINES])
    at, delimiter = next(((at, mark) for at, mark in enumerate(marks) if mark), (1, ""))
    if "\0" in head[:20]:
        raise (Unreadable if delimiter else NoTable)(*wrong_encoding(encoding, 1).fault)
    for line, text in filled[:at]:
        if HEADERLESS_ROW.match(text[:1000]):
            reason = "the table starts with a row, and not with a header; add a first line that names its columns"
            raise Unreadable("header", f"{reason} ({', '.join(columns.COLUMNS)})", line)
    if not delimiter:
        raise NoTable("header", f"the file does not start with {columns.EXPECTED}", filled[0][0])
    line, header = filled[at]
    names = _cells(header, delimiter)
    places, width = columns.roles(names, options, line), len(names)
    if width > columns.MAX_COLUMNS:
        raise Unreadable("too-large", f"the table has more than {columns.MAX_COLUMNS:,} columns", line)
    first_row = filled[at + 1][1] if len(filled) > at + 1 else ""
    may_be_bare = delimiter in "\t|" and '"' not in header
    cells = first_row.split(delimiter) if may_be_bare else _cells(first_row.replace('"\\""', "x"), delimiter)
    # R gives its column of row numbers no name.
    if len(cells) == width + 1 and all(cells[at].isdigit() for at in (0, places["sid"] + 1, places["tid"] + 1)):
        places, width = {role: place + 1 for role, place in places.items()}, width + 1
    quotings: tuple[Quoting, ...] = ("bare", "doubled") if may_be_bare else ("doubled", "backslash")
    return Dialect(encoding, header, line, delimiter, width, places, quotings)


def read(path: Path, dialect: Dialect, quoting: Quoting, options: ReadOptions) -> Reading:
    mark, quoted = re.escape(dialect.delimiter), quoting != "bare"
    cell = rf'(?:{quotes.CELL}|[^"{mark}\r\n]*)' if quoted else rf"[^{mark}]*"
    # An unended last row whose last cell is empty has most likely lost that cell.
    ends_in_cell = dialect.width - 1 in map(dialect.places.get, columns.COLUMNS)
    pieces = _without_headers(blocks(path, dialect.encoding, skip=dialect.line), dialect, quoting)
    batches = split(pieces, dialect.encoding, dialect.line + 1)
    for lines in quoted_rows(batches) if quoted else batches:
        lines = _without_respelt_headers(lines.where(~lines.matching(rf'^(?:[\s{mark}]|"")*$')), dialect, options)
        whole = lines.matching(rf"^{cell}(?:{mark}{cell}){{{dialect.width - 1}}}\r?\n?$")
        if ends_in_cell and len(whole) and lines.text[-1].as_py().endswith(dialect.delimiter):
            whole[-1] = False
        for line, text in lines.each(~whole):
            yield _broken(line, text, dialect, quoted)
        if quoting == "backslash":
            # R leaves a backslash single here, and Spark doubles it.
            unclear = whole & lines.matching(r"\\\\")
            for line, text in lines.each(unclear):
                doc_id = _cells(text, dialect.delimiter)[dialect.places["id"]] if "id" in dialect.places else None
                yield BrokenRow(quotes.BACKSLASHES._replace(line=line), doc_id, spoils_neighbours=doc_id is None)
            whole &= ~unclear
        if whole.any():
            lines = lines.where(whole)
            cells = lines.cells(dialect.places, dialect.width, dialect.delimiter, quoted)
            if quoted:
                _refuse_swallowed_rows(cells, lines, mark)
            elif "id" in cells:
                cells["id"] = quotes.unquoted(cells["id"])
            yield columns.rows_of(cells, lines.numbers)


def _without_headers(pieces: Iterator[bytes], dialect: Dialect, quoting: Quoting) -> Iterator[bytes]:
    """Blank the headers that `cat` repeats, also where one runs on from a file with no final line end."""
    header = dialect.header.encode()
    escaped_quote = re.compile(rb'\\"(?![%b\r\n]|\Z)' % dialect.delimiter.encode())
    for piece in pieces:
        # A space keeps the line from vanishing between a CR and an LF.
        for start in (b"\r" + BOM.encode(), b"\r"):
            piece = piece.replace(start + header + b"\n", b"\r \n")
        for end in (b"\n", b"\r"):
            piece = piece.replace(BOM.encode() + header + end, end).replace(header + end, end)
        yield escaped_quote.sub(b'""', piece) if quoting == "backslash" else piece


def _without_respelt_headers(lines: Lines, dialect: Dialect, options: ReadOptions) -> Lines:
    """A later header in other words is passed over if it means the same, and is never read as a row."""
    headers = []
    for line, text in lines.each(lines.matching(r"(?i)^\D*(?:lemma|token|word|form)\D*$")):
        if delimiter := _delimiter(text, options):
            names = _cells(text.rstrip("\r\n"), delimiter)
            if delimiter != dialect.delimiter or '"' in text or columns.roles(names, options, line) != dialect.places:
                raise Unreadable("header", "a second header differs from the first; keep the tables apart", line)
            headers.append(line)
    return lines.where(~np.isin(lines.numbers, headers)) if headers else lines


def _broken(line: int, text: str, dialect: Dialect, quoted: bool) -> BrokenRow:
    row = text.rstrip("\r\n")
    if quoted and ("\n" in row or "\r" in row):
        raise open_quote(line)
    cells = _cells(row, dialect.delimiter) if quoted else row.split(dialect.delimiter)
    fault = wrong_width(len(cells), dialect.width, line, text)
    if fault.check != "cut-off" and len(cells) == dialect.width:
        fault = Fault("quoting", "a quote stands in a cell that is not quoted, or after the closing quote", line)
    if "id" not in dialect.places:
        return BrokenRow(fault)
    id_place, sid_place = dialect.places["id"], dialect.places["sid"]
    if len(cells) > max(id_place + 1, sid_place) and cells[sid_place].isdigit() and cells[id_place]:
        # A short row is its document's own only if the id comes before whatever is missing.
        return BrokenRow(fault, cells[id_place], len(cells) > dialect.width or id_place > sid_place)
    return BrokenRow(fault)


def _refuse_swallowed_rows(cells: dict[str, pa.ChunkedArray], lines: Lines, mark: str) -> None:
    """Two stray quotes make one well-formed cell of all the rows between them."""
    pattern = rf"(?s)[\r\n].*{mark}\d+{mark}|{mark}\d+{mark}.*[\r\n]"
    for column in cells.values():
        if (swallowed := columns.rows_matching(column, pattern)).any():
            raise open_quote(int(lines.numbers[swallowed.argmax()]))
