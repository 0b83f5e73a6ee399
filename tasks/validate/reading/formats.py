"""Choose the reader for a file, and spool its documents."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, BinaryIO

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import Fault, NoTable, Unreadable
from lemmend.tasks.validate.reading import conllu, delimited, stores
from lemmend.tasks.validate.reading.lines import BOM, Reading
from lemmend.tasks.validate.reading.spool import Extent, Spool

HEAD_BYTES = 1 << 16
SQLITE = b"SQLite format 3\0"
STORES: dict[bytes, Callable[[Path], Reading]] = {
    b"PAR1": stores.read_parquet,
    b"ARROW1": stores.read_arrow,
    SQLITE: stores.read_sqlite,
}
OTHER_FORMS = {
    (b"PK\3\4", b"\xd0\xcf\x11\xe0"): "a spreadsheet or an archive",
    (b"[{", b"[\n", b"{"): "JSON",
    (b"<",): "HTML or XML",
    (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf"): "compressed, though not named .gz, .bz2, .xz or .zip",
    (b"\x80\x04", b"\x80\x05", b"\xff\xff\xff\xff"): "a pickle or an Arrow stream",
}


@dataclass
class Contents:
    extents: list[Extent] = field(default_factory=list)
    faults: dict[str, Fault] = field(default_factory=dict)
    records: list[dict[str, str]] = field(default_factory=list)  # a database's own metadata


def _readings(
    stream: BinaryIO, start: bytes, path: Path, name: str, options: ReadOptions
) -> list[tuple[Reading, bool]]:
    """The ways in which the file may be meant, the likeliest first, each with whether it has quoting off."""
    for magic, read in STORES.items():
        if start.startswith(magic):
            return [(read(path), False)]
    head = start.decode(options.encoding, "replace").removeprefix(BOM)
    stem, _, suffix = name.rpartition(".")
    if suffix.lower() == "conllu" or conllu.START.match(head):
        return [(conllu.read(stream, head, stem or name, options), False)]
    try:
        layout = delimited.layout_of(head, options)
    except Unreadable:
        for magics, form in OTHER_FORMS.items():
            if start.startswith(magics):
                raise NoTable("format", f"the file seems to be {form}; save the table as CSV, TSV or Parquet") from None
        raise
    return [(delimited.read(stream, layout, way, options), way == "bare") for way in layout.quotings]


def spool_file(
    stream: BinaryIO, path: Path, name: str, out: IO[bytes], work: str | None, options: ReadOptions
) -> Contents:
    """Write the file's documents to `out`, under the reading that leaves the fewest rows broken."""
    start = stream.read(HEAD_BYTES)
    with ExitStack() as stack:
        spools: list[Spool] = []
        errors: list[Unreadable] = []
        for reading, bare in _readings(stream, start, path, name, options):
            spool = Spool(stack.enter_context(tempfile.SpooledTemporaryFile(4 << 20, dir=work)), bare, options)
            try:
                spool.fill(reading)
            except Unreadable as error:
                errors.append(error)
                if error.fault.check in ("quoting", "row-width"):
                    continue
                break
            spools.append(spool)
            if not spool.broken:
                break
        if not spools:
            # The reading that got furthest is likeliest to be the right one.
            raise max(errors, key=lambda error: error.fault.line or math.inf)
        best = min(spools, key=lambda spool: len(spool.broken))
        faults = best.faults()
        records = stores.sqlite_records(path) if start.startswith(SQLITE) else []
        return Contents(list(best.write(out, faults)), faults, records)
