"""Choose the reader for a file, and spool its documents."""

from __future__ import annotations

import math
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import Fault, NoTable, Unreadable, UnreadableForNow
from lemmend.tasks.validate.reading import conllu, delimited, records, stores
from lemmend.tasks.validate.reading.lines import BOM, Reading, blocks, encoding_of, split
from lemmend.tasks.validate.reading.spool import Extent, Spool

HEAD_BYTES = 1 << 16
SQLITE, ZIP = b"SQLite format 3\0", b"PK\3\4"
STORES = {b"PAR1": stores.read_parquet, b"ARROW1": stores.read_arrow, SQLITE: stores.read_sqlite}
WORKBOOKS = (".xlsx", ".xlsm")

SAVE_AS = "save the table as CSV, TSV or Parquet"
# Formats that may hold a token table, but that we do not read: their extensions, first bytes, and the way on.
OTHER_FORMATS: list[tuple[tuple[str, ...], tuple[bytes, ...], str]] = [
    ((".rda", ".rdata", ".rds"), (b"RDX",), 'R data; in R, save the table with write.csv(tokens, "tokens.csv")'),
    ((".xls", ".xlsb", ".ods", ".numbers"), (b"\xd0\xcf\x11\xe0",), "a spreadsheet; save it as .xlsx or CSV"),
    ((".json",), (b"[", b"{"), "JSON; save the table as CSV, or as JSON Lines with one token a line"),
    ((".pkl", ".pickle"), (b"\x80\x04", b"\x80\x05"), f"a Python pickle; {SAVE_AS}"),
    ((".dta", ".sav", ".sas7bdat"), (), f"Stata, SPSS or SAS data; {SAVE_AS}"),
    ((".spacy", ".arrows"), (b"\xff\xff\xff\xff",), f"a spaCy DocBin or an Arrow stream; {SAVE_AS}"),
    ((".zst", ".7z", ".rar"), (b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"), "packed with zstd, 7-Zip or RAR; unpack it"),
    ((), (ZIP, b"\x1f\x8b"), "packed or a workbook; give it its extension, such as .zip, .gz or .xlsx"),
    ((), (b"<",), f"HTML or XML; {SAVE_AS}"),
    ((), (b"%PDF",), "a PDF; lemmend reads the token tables that the Distant Reader or spaCy makes of it"),
]


@dataclass
class Contents:
    extents: list[Extent] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)
    records: list[dict[str, str]] = field(default_factory=list)  # a database's own metadata


def other_format(name: str, start: bytes = b"") -> Fault | None:
    for suffixes, magics, advice in OTHER_FORMATS:
        if name.lower().endswith(suffixes) or start.startswith(magics):
            return Fault("format", f"the file seems to be {advice}")
    return None


def _readings(path: Path, name: str, start: bytes, options: ReadOptions) -> list[tuple[Reading, bool]]:
    """The ways in which the file may be meant, the likeliest first, each with whether it has quoting off."""
    for magic, read in STORES.items():
        if start.startswith(magic):
            return [(read(path, options), False)]
    stem, suffix = posixpath.splitext(name)
    if suffix.lower() in WORKBOOKS and start.startswith(ZIP):
        return [(records.read_workbook(path, options), False)]
    encoding = encoding_of(start, options)
    head = start.decode(encoding, "replace").removeprefix(BOM)
    lines = split(blocks(path, encoding), encoding)
    if suffix.lower() == ".conllu" or conllu.START.match(head):
        return [(conllu.read(lines, head, stem), False)]
    if records.JSON_LINE.match(head):
        return [(records.read_json_lines(lines, options), False)]
    try:
        dialect = delimited.dialect_of(head, encoding, options)
    except NoTable as error:
        raise NoTable(*other_format(name, start) or error.fault) from None
    return [(delimited.read(path, dialect, way, options), way == "bare") for way in dialect.quotings]


def spool_file(path: Path, name: str, out: IO[bytes], options: ReadOptions) -> Contents:
    """Write the file's documents to `out`, under the reading that leaves the fewest rows broken."""
    with path.open("rb") as stream:
        start = stream.read(HEAD_BYTES)
    finished: list[Spool] = []
    failed: list[tuple[Unreadable, Spool]] = []
    for reading, bare in _readings(path, name, start, options):
        spool = Spool(out, posixpath.splitext(name)[0], bare, options)
        try:
            spool.fill(reading)
        except Unreadable as error:
            failed.append((error, spool))
            if error.fault.check not in ("quoting", "row-width"):
                break
        else:
            finished.append(spool)
            if not spool.broken:
                break
    if not finished:
        # The reading that got furthest is likeliest to be the right one. Every document that it met is lost.
        failure, spool = max(failed, key=lambda pair: pair[0].fault.line or math.inf)
        if not spool.documents or isinstance(failure, UnreadableForNow):
            raise failure
        return Contents(faults=dict.fromkeys(spool.documents, failure.fault))
    best = min(finished, key=lambda spool: len(spool.broken))
    faults = best.faults()
    extents = [extent for extent in best.extents() if extent.doc_id not in faults]
    return Contents(extents, faults, stores.sqlite_records(path) if start.startswith(SQLITE) else [])
