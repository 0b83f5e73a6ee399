"""A carrel's bibliographic records: bib/<id>.bib, index.csv, metadata.csv and the database's table `bib`."""

from __future__ import annotations

import csv
import io
import itertools
import posixpath
import re
import unicodedata
from collections.abc import Iterable

from lemmend.tasks.validate.faults import NoTable, Unreadable, shown
from lemmend.tasks.validate.reading import quotes
from lemmend.tasks.validate.reading.columns import TITLE_LINES

Record = dict[str, str]

OWN_COLUMNS = ("author", "title", "date")
WHOLE_NUMBERS = ("date", "year", "pages")
KEYS = ("file", "id", "doc_id")
# The Reader's notes of where it kept its copies, which are paths on the machine that made the carrel.
PATHS = ("cache", "txt")


def composed(name: str) -> str:
    """macOS stores the accents of file names as characters of their own, so names are compared in this form."""
    return unicodedata.normalize("NFC", name)


def tidy(cells: Iterable[tuple[str, str]]) -> Record:
    record = {}
    for name, value in cells:
        name, value = name.strip(), value.strip()
        # The Reader passes them through pandas, which writes a blank as `nan`, and then a year as `2019.0`.
        if name.lower() in WHOLE_NUMBERS:
            value = re.sub(r"^(\d+)\.0$", r"\1", value)
        if name and value not in ("", "nan") and name.lower() not in (*KEYS, *PATHS):
            record[name.lower() if name.lower() in OWN_COLUMNS else name] = value
    return record


def from_bib(text: str) -> Record:
    """Older carrels never quote a cell, and newer ones quote as pandas does."""
    header, row = [*re.split(r"\r\n|\r|\n", text.strip("\r\n"), maxsplit=1), ""][:2]
    names, cells = header.split("\t"), row.split("\t")
    if len(cells) > len(names):
        cells = re.findall(rf"(?:^|\t)({quotes.CELL}(?=\t|$)|[^\t]*)", row)
    if len(cells) > len(names):
        raise Unreadable("metadata", f"the record has {len(cells)} cells under {len(names)} column names", 2)
    return tidy(zip(names, map(_unquoted, cells), strict=False))


def _unquoted(cell: str) -> str:
    inner = cell[1:-1]
    needed_quotes = re.fullmatch(quotes.CELL, cell) and re.search(r'["\t\r\n]', inner)
    return inner.replace('""', '"') if needed_quotes else cell


def from_csv(text: str) -> dict[str, Record]:
    """Each record under its key and under the id that the Reader makes of that file name."""
    lines = io.StringIO(text, newline="").readlines()
    headers = (
        (start, delimiter, key)
        for start, line in enumerate(lines[:TITLE_LINES])
        for delimiter, key in itertools.product(",;\t", KEYS)
        if delimiter in line and key in (name.strip().strip('"') for name in line.lower().split(delimiter))
    )
    if not (header := next(headers, None)):
        raise NoTable("metadata", "the table has no column named file")
    start, delimiter, key = header
    reader = csv.DictReader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=True)
    exact: dict[str, Record] = {}
    try:
        for row in (row for row in reader if any(row.values())):
            name = next((value for column, value in row.items() if str(column).strip().lower() == key), None)
            if None in row or name is None:
                raise csv.Error(f"it does not have the header's {len(reader.fieldnames or ())} cells")
            name, record = composed(name.strip()), tidy((column, value or "") for column, value in row.items())
            if name and exact.setdefault(name, record) != record:
                raise Unreadable("metadata", f"two different rows describe {shown(name)}", start + reader.line_num)
    except csv.Error as error:
        raise Unreadable("metadata", f"the row is not valid CSV ({error})", start + reader.reader.line_num) from None
    by_stem: dict[str, Record] = {}
    for name, record in exact.items() if key == "file" else ():
        stem = posixpath.splitext(re.split(r"[/\\]", name)[-1])[0]
        if by_stem.setdefault(stem, record) != record and stem not in exact:
            raise Unreadable("metadata", f"two different rows describe files named {shown(stem)}")
    return by_stem | exact
