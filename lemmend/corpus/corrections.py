"""The corrections file: read as a spreadsheet saves it, and written so that a spreadsheet leaves its text alone."""

from __future__ import annotations

import codecs
import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import openpyxl

from lemmend.corpus.reader import Corpus
from lemmend.errors import UsageError
from lemmend.text.anchors import ANCHOR
from lemmend.text.corrections import (
    ACCEPT,
    COLUMN,
    CONTRACT_COLUMNS,
    FILE_COLUMNS,
    REJECT,
    USER_RULE,
    Correction,
    of_documents,
)
from lemmend.text.emails import mask_addresses, public_id
from lemmend.text.shard import FIELDS, UPOS, ZONES

_VALUES = {"pos": UPOS, "zone": ZONES, "language": ("en", "other")}
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# What a spreadsheet may turn into a formula, a number, a date or a truth value.
_AT_RISK = re.compile(rf"[\W\d_]|(?:true|false)$|(?:{_MONTH})[a-z]*[\s./-]*\d", re.IGNORECASE)
_ROW = re.compile(r"(\d{1,9}|\d{1,3}(?:[,.\s]\d{3}){1,2})(?:[.,]00?)?")


def as_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet might take it for something else."""
    return f"'{text}" if _AT_RISK.match(text) else text


def _from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _AT_RISK.match(cell[1:]) else cell


def as_csv(corrections: Iterable[Correction]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(FILE_COLUMNS)
    writer.writerows([as_cell(cell) if isinstance(cell, str) else cell for cell in one.given()] for one in corrections)
    return out.getvalue()


def of_export(corpus: Corpus) -> list[Correction]:
    """The corrections that an export was made with, each with its outcome."""
    if COLUMN not in corpus.schema("documents").names:
        return []
    return [correction for own in of_documents(corpus.arrow("documents", [COLUMN])) for correction in own]


def read(path: str | PathLike[str], mask_emails: bool = True) -> dict[str, list[Correction]]:
    """Each document's corrections. Of two rows about the same edit, the later counts."""
    latest: dict[tuple[str | int, ...], Correction] = {}
    try:
        for line, cells in _records(Path(path)):
            try:
                one = _correction(_masked(cells) if mask_emails else cells)
            except ValueError as error:
                raise UsageError(f"{path}, line {line}: {error}") from None
            edit = one.doc_id, one.source_row, one.rule, one.field, one.before, one.anchor, one.words
            latest[(line,) if one.unfit else edit] = one
    except OSError as error:
        raise UsageError(f"The corrections in {path} cannot be read: {error.strerror}") from None
    except (csv.Error, UnicodeError, zipfile.BadZipFile, KeyError) as error:
        raise UsageError(f"The corrections in {path} cannot be read ({error}). Save them as CSV in UTF-8.") from None
    by_document: dict[str, list[Correction]] = {}
    for one in latest.values():
        by_document.setdefault(one.doc_id, []).append(one)
    return by_document


def _rows(content: bytes) -> Iterator[tuple[int, list[str]]]:
    if content.startswith(b"PK\x03\x04"):
        sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets[0]
        yield from enumerate((["" if cell is None else str(cell) for cell in row] for row in sheet.values), 1)
        return
    # Excel's three kinds of text: "Unicode Text", "CSV UTF-8", and plain "CSV".
    try:
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("cp1252")
    text = re.sub(r"\Asep=.(?=[\r\n])", "", text)
    header = text.lstrip().partition("\n")[0].partition("\r")[0]
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=header.count), strict=True)
    for row in reader:
        yield reader.line_num, row


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The rows that have a verdict, by their lines."""
    rows = ((line, row) for line, row in _rows(path.read_bytes()) if any(map(str.strip, row)))
    header = [name.strip().lower() for name in next(rows, (0, []))[1]]
    if missing := [name for name in CONTRACT_COLUMNS if name not in header]:
        raise UsageError(f"{path} has no column {missing[0]}. Corrections need {', '.join(CONTRACT_COLUMNS)}.")
    for line, row in rows:
        cells = dict(zip(header, row, strict=False))
        if cells.get("verdict", "").strip():
            yield line, {name: _from_cell(cells.get(name, "").strip()) for name in FILE_COLUMNS}


def _masked(cells: dict[str, str]) -> dict[str, str]:
    """Corrections go into the export, and their text may have been copied from the input."""
    return {name: mask_addresses(cell) for name, cell in cells.items()} | {"doc_id": public_id(cells["doc_id"])}


def _correction(cells: dict[str, str]) -> Correction:
    verdict, field, anchor = (cells[name].lower() for name in ("verdict", "field", "anchor"))
    rule, before, after, row = cells["rule"], cells["before"], cells["after"], _ROW.fullmatch(cells["source_row"])
    rule = "" if rule == USER_RULE else rule
    if verdict not in (ACCEPT, REJECT):
        raise ValueError(f"the verdict is {cells['verdict']!r}; write {ACCEPT}, {REJECT} or nothing")
    if not cells["doc_id"]:
        raise ValueError("it has no doc_id")
    if not row and (cells["source_row"] or not (cells["words"] or field == "language")):
        raise ValueError(f"the source_row is {cells['source_row']!r}, which is no row's number")
    if field not in ("", *FIELDS):
        raise ValueError(f"the field is {field!r}; there are {', '.join(FIELDS)}")
    if anchor and not ANCHOR.fullmatch(anchor):
        raise ValueError("its anchor is not as `lemmend review` wrote it")
    source_row = int(re.sub(r"\D", "", row[1])) if row else 0
    if cells["unfit"]:
        return Correction(cells["doc_id"], source_row, rule, "", "", verdict, field, outcome=cells["unfit"])
    if verdict == ACCEPT and field in _VALUES:
        after = after.upper() if field == "pos" else after.lower()
        if after not in _VALUES[field]:
            raise ValueError(f"{after!r} is no {field}; there are {', '.join(_VALUES[field])}")
    # To answer an edit with the text that it found is to reject it.
    verdict = REJECT if rule and before == after else verdict
    return Correction(cells["doc_id"], source_row, rule, before, after, verdict, field, anchor, cells["words"])
