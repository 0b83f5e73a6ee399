"""TSV and CSV as spreadsheets, R, pandas and the Reader write them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.checking import quotes
from lemmend.tasks.validate.faults import BrokenRow, Fault, NoTable, Unreadable, wrong_encoding
from lemmend.tasks.validate.reading import columns
from lemmend.tasks.validate.reading.lines import BOM, Lines, Reading, blocks, open_quote, split, wrong_width
from lemmend.text.arrays import encoded, numbers

# A quote in a cell stands as it is (the Reader), is doubled (CSV), or follows a backslash (R's write.table).
Quoting = Literal["bare", "doubled", "backslash"]

TITLE_LINES = 50
MAX_COLUMNS = 1_000  # the most that RE2 repeats
HEADERLESS_ROW = re.compile(r"[^\t,;]+([\t,;])\d+\1\d+\1.+\1.*\1\"?[A-Z]{1,5}\"?$")


@dataclass(frozen=True)
class Layout:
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


def _delimiter(line: str) -> str | None:
    """The delimiter that makes a header of the line, if one does."""
    if not re.search("(?i)lemma|token|word|form", line):
        return None
    candidates = "\t,;|" + (" " if line.startswith('"') else "")
    return next((mark for mark in candidates if columns.is_header(_cells(line, mark))), None)


def layout_of(head: str, options: ReadOptions) -> Layout:
    """The table's form, from the start of its text."""
    # Without its NULs, a header in UTF-16 is still known for one, and so the file is refused rather than skipped.
    numbered = enumerate(re.split(r"\r\n|\r|\n", head.replace("\0", "").lstrip("\ufffd")), 1)
    filled = [(n, line) for n, line in numbered if line.strip('\t,;" ') and not re.fullmatch(r'"?sep=."?', line)]
    if not filled:
        raise NoTable("empty-file", "the file is empty")
    found = next(((at, mark) for at, (_, line) in enumerate(filled[:TITLE_LINES]) if (mark := _delimiter(line))), None)
    if "\0" in head[:20]:
        raise wrong_encoding(options, 1) if found else NoTable(*wrong_encoding(options, 1).fault)
    if not found:
        reason = f"the first line is not a header with the columns {', '.join(columns.REQUIRED)}"
        raise (Unreadable if HEADERLESS_ROW.match(filled[0][1][:1000]) else NoTable)("header", reason, filled[0][0])
    at, delimiter = found
    line, header = filled[at]
    if at:
        raise Unreadable("header", f"text stands above the header, which is on line {line}; remove it", filled[0][0])
    names = _cells(header, delimiter)
    places, width = columns.roles(names, line), len(names)
    if width > MAX_COLUMNS:
        raise Unreadable("too-large", f"the table has more than {MAX_COLUMNS:,} columns", line)
    first_row = filled[1][1] if len(filled) > 1 else ""
    may_be_bare = delimiter in "\t|" and '"' not in header
    cells = first_row.split(delimiter) if may_be_bare else _cells(first_row.replace('"\\""', "x"), delimiter)
    # R gives its column of row numbers no name.
    if len(cells) == width + 1 and all(cells[at].isdigit() for at in (0, places["sid"] + 1, places["tid"] + 1)):
        places, width = {role: place + 1 for role, place in places.items()}, width + 1
    quotings: tuple[Quoting, ...] = ("bare", "doubled") if may_be_bare else ("doubled", "backslash")
    return Layout(header, line, delimiter, width, places, quotings)


def read(stream: BinaryIO, layout: Layout, quoting: Quoting, options: ReadOptions) -> Reading:
    mark, quoted = re.escape(layout.delimiter), quoting != "bare"
    cell = rf'(?:{quotes.CELL}|[^"{mark}\r\n]*)' if quoted else rf"[^{mark}]*"
    # An unended last row whose last cell is empty has most likely lost that cell.
    ends_in_cell = layout.width - 1 in (layout.places[role] for role in columns.REQUIRED)
    for lines in split(_without_headers(blocks(stream, options), layout, quoting), quoted):
        lines = lines.where((lines.numbers > layout.line) & ~lines.matching(rf'^(?:[\s{mark}]|"")*$'))
        lines = _without_respelt_headers(lines, layout)
        whole = lines.matching(rf"^{cell}(?:{mark}{cell}){{{layout.width - 1}}}\r?\n?$")
        if ends_in_cell and len(whole) and lines.text[-1].as_py().endswith(layout.delimiter):
            whole[-1] = False
        for line, text in lines.each(~whole):
            yield _broken(line, text, layout, quoted)
        if quoting == "backslash":
            # R leaves a backslash single here, and Spark doubles it.
            unclear = whole & lines.matching(r"\\\\")
            for line, text in lines.each(unclear):
                doc_id = _cells(text, layout.delimiter)[layout.places["id"]]
                yield BrokenRow(quotes.BACKSLASHES._replace(line=line), doc_id, spoils_neighbours=False)
            whole &= ~unclear
        if whole.any():
            lines = lines.where(whole)
            cells = lines.cells(layout.places, layout.width, layout.delimiter, quoted)
            if quoted:
                _refuse_swallowed_rows(cells, lines, mark)
            else:
                cells["id"] = quotes.unquoted_ids(cells["id"])
            yield columns.rows_of(cells, lines.numbers)


def _without_headers(pieces: Iterator[bytes], layout: Layout, quoting: Quoting) -> Iterator[bytes]:
    """Blank the headers that `cat` repeats, also where one runs on from a file with no final line end."""
    header = layout.header.encode()
    escaped_quote = re.compile(rb'\\"(?![%b\r\n]|\Z)' % layout.delimiter.encode())
    for piece in pieces:
        # A space keeps the line from vanishing between a CR and an LF.
        for start in (b"\r" + BOM.encode(), b"\r"):
            piece = piece.replace(start + header + b"\n", b"\r \n")
        for end in (b"\n", b"\r"):
            piece = piece.replace(BOM.encode() + header + end, end).replace(header + end, end)
        yield escaped_quote.sub(b'""', piece) if quoting == "backslash" else piece


def _without_respelt_headers(lines: Lines, layout: Layout) -> Lines:
    """A later header in other words is passed over if it means the same, and is never read as a row."""
    headers = []
    for line, text in lines.each(lines.matching(r"(?i)^\D*lemma\D*$")):
        if delimiter := _delimiter(text):
            names = _cells(text.rstrip("\r\n"), delimiter)
            if delimiter != layout.delimiter or '"' in text or columns.roles(names, line) != layout.places:
                raise Unreadable("header", "a second header differs from the first; keep the tables apart", line)
            headers.append(line)
    return lines.where(~np.isin(lines.numbers, headers)) if headers else lines


def _broken(line: int, text: str, layout: Layout, quoted: bool) -> BrokenRow:
    row = text.rstrip("\r\n")
    if quoted and ("\n" in row or "\r" in row):
        raise open_quote(line)
    cells = _cells(row, layout.delimiter) if quoted else row.split(layout.delimiter)
    fault = wrong_width(len(cells), layout.width, line, text)
    if fault.check != "cut-off" and len(cells) == layout.width:
        fault = Fault("quoting", "a quote stands in a cell that is not quoted, or after the closing quote", line)
    id_place, sid_place = layout.places["id"], layout.places["sid"]
    if len(cells) > max(id_place + 1, sid_place) and cells[sid_place].isdigit() and cells[id_place]:
        # A short row is its document's own only if the id comes before whatever is missing.
        return BrokenRow(fault, cells[id_place], len(cells) > layout.width or id_place > sid_place)
    return BrokenRow(fault)


def _refuse_swallowed_rows(cells: dict[str, pa.ChunkedArray], lines: Lines, mark: str) -> None:
    """Two stray quotes make one well-formed cell of all the rows between them."""
    for column in cells.values():
        codes, strings = encoded(column)
        swallowed = numbers(pc.match_substring_regex(strings, rf"(?s)[\r\n].*{mark}\d+{mark}|{mark}\d+{mark}.*[\r\n]"))
        if swallowed.any():
            raise open_quote(int(lines.numbers[swallowed[codes].argmax()]))
