"""Token tables that a library hands over a row at a time: JSON Lines and Excel workbooks."""

from __future__ import annotations

import itertools
import json
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import BrokenRow, Fault, NoTable, Unreadable, over_limit, shown
from lemmend.tasks.validate.reading import columns
from lemmend.tasks.validate.reading.lines import Lines, Reading

JSON_LINE = re.compile(r"\s*\{[^\r\n]*\}[ \t]*(?:[\r\n]|$)")
# Numbers stay as they are written: the token 1.50 is not 1.5.
JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
# A word such as `=0.5` is stored as a formula too, but a real one refers to a cell.
FORMULA = re.compile(r"=.*\b[A-Z]{1,3}\$?\d")
WORKBOOK_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, TypeError, ValueError)

# A row's line, and its cells by their roles.
Records = Iterator[tuple[int, dict[str, str | None]] | BrokenRow]


def _tables(records: Records) -> Reading:
    while batch := list(itertools.islice(records, columns.BATCH_ROWS)):
        yield from (record for record in batch if isinstance(record, BrokenRow))
        if rows := [record for record in batch if not isinstance(record, BrokenRow)]:
            lines, cells = zip(*rows, strict=True)
            table = pa.Table.from_pylist(cells, pa.schema(dict.fromkeys(cells[-1], pa.string())))
            yield columns.rows_of(dict(zip(table.column_names, table.columns, strict=True)), np.array(lines))


def read_json_lines(batches: Iterator[Lines], options: ReadOptions) -> Reading:
    """One object a token. Keys may be left out, as R does for NA."""

    def records() -> Records:
        names: list[str] = []
        places: dict[str, int] = {}
        for line, text in (row for lines in batches for row in lines.each(lines.matching(r"\S"))):
            try:
                record = JSON.decode(text)
                if (new := record.keys() - names) or not places:
                    names = [*names, *sorted(new)][: columns.MAX_COLUMNS]
                    places = columns.roles(names, options, line)
                cells = {role: record.get(names[place]) for role, place in places.items()}
                # Lists, booleans and halves of surrogate pairs are no text.
                "".join(cell for cell in cells.values() if cell is not None).encode()
            except (ValueError, TypeError, AttributeError, RecursionError):
                check = "column-type" if JSON_LINE.match(text) else "row-width" if "\n" in text else "cut-off"
                yield BrokenRow(Fault(check, "the line is not a whole JSON object of text and numbers", line))
            else:
                yield line, cells

    return _tables(records())


def read_workbook(path: Path, options: ReadOptions) -> Reading:
    """Every sheet that has the header of a token table."""
    # openpyxl warns of every style and extension that it passes over.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        with path.open("rb") as stream:
            if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > options.max_document_bytes:
                raise Unreadable(*over_limit("unpacked, the workbook", "max_document_bytes", options))
            with closing(openpyxl.load_workbook(stream, read_only=True)) as book:
                headers = [(sheet, found) for sheet in book.worksheets if (found := _header(sheet, options))]
                if not headers:
                    raise NoTable("header", f"no sheet has {columns.EXPECTED}")
                for sheet, (line, names) in headers:
                    yield from _tables(_sheet_records(sheet, line, columns.roles(names, options, line)))
    except WORKBOOK_DAMAGE as error:
        raise Unreadable("damaged-file", f"the workbook is damaged or cut off ({type(error).__name__})") from None


def _header(sheet: Any, options: ReadOptions) -> tuple[int, list[str]] | None:
    sheet.reset_dimensions()  # some programs record a wrong size, which would hide rows
    for line, values in enumerate(sheet.iter_rows(max_row=columns.TITLE_LINES, values_only=True), 1):
        if columns.is_header(names := [str(value or "") for value in values], options):
            return line, names
    return None


def _sheet_records(sheet: Any, header_line: int, places: dict[str, int]) -> Records:
    for line, row in enumerate(sheet.iter_rows(min_row=header_line + 1, max_col=max(places.values()) + 1), 1):
        cells = {role: row[place] for role, place in places.items()}
        texts: dict[str, str | None] = {role: _shown_in(cell.value) for role, cell in cells.items()}
        if changed := next((role for role, cell in cells.items() if _was_changed(cell, role)), None):
            reason = (
                f"the {changed} {shown(texts[changed])} is a date, a formula, an error or a formatted number; "
                "import the columns into the spreadsheet as text"
            )
            yield BrokenRow(Fault("column-type", reason, header_line + line), texts.get("id"), "id" not in texts)
        elif any(texts.values()):
            yield header_line + line, texts


def _shown_in(value: object) -> str:
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)


def _was_changed(cell: Any, role: str) -> bool:
    """Whether the spreadsheet holds something else than the text that was typed: 0.5 for `50%`, a date for `1-2`."""
    if cell.data_type == "f":
        return not isinstance(cell.value, str) or bool(FORMULA.match(cell.value))
    if cell.data_type == "n" and cell.value is not None and role in ("token", "lemma"):
        return cell.number_format not in ("General", "@", "0")
    return cell.data_type in ("d", "e") and str(cell.value) != "#N/A"
