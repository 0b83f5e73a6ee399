"""Hash one file, and learn which documents it holds."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lemmend.files import sha256_of
from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import CHANGED, Fault, NoTable, Unreadable, UnreadableForNow, over_limit
from lemmend.tasks.validate.finding.files import File
from lemmend.tasks.validate.finding.scratch import Scratch
from lemmend.tasks.validate.reading import plain
from lemmend.tasks.validate.reading.formats import Contents, spool_file
from lemmend.tasks.validate.reading.spool import Extent

SPOOL = "rows"
ALWAYS_TABLES = (".pos", ".conllu")


@dataclass(frozen=True, slots=True)
class Scan:
    file: File
    sha256: str
    contents: Contents | None = None  # None if the file is no token table
    spool: Path | None = None


def scan(file: File, scratch: Scratch, options: ReadOptions) -> Scan:
    if file.size > plain.MAX_BYTES or options.encoding != "utf-8":
        return _spooled(file, file.sha256 or sha256_of(file.path), scratch, options)
    data = None if file.sha256 else file.path.read_bytes()
    sha256 = file.sha256 or hashlib.sha256(data or b"").hexdigest()
    found = scratch.value(scratch.key(sha256), lambda: plain.extent_of(data or file.path.read_bytes(), sha256))
    if not found:
        return _spooled(file, sha256, scratch, options)
    extent = Extent(*found)
    for size, setting in ((extent.rows, "max_document_tokens"), (extent.length, "max_document_bytes")):
        if size > getattr(options, setting):
            return Scan(file, sha256, Contents(faults={extent.doc_id: over_limit("the document", setting, options)}))
    return Scan(file, sha256, Contents([extent]))


def _spooled(file: File, sha256: str, scratch: Scratch, options: ReadOptions) -> Scan:
    def make(folder: Path) -> dict[str, Any]:
        try:
            with file.path.open("rb") as stream, (folder / SPOOL).open("wb") as out:
                found = vars(spool_file(stream, file.path, file.name, out, str(folder), options))
        except UnreadableForNow:
            raise
        except Unreadable as error:
            (folder / SPOOL).unlink()
            found = {"fault": error.fault, "other": isinstance(error, NoTable)}
        if sha256_of(file.path) != sha256:
            raise Unreadable(*CHANGED)
        return found

    key = scratch.key("spool", sha256, file.name)
    found, _ = scratch.with_files(key, make)
    if "fault" in found:
        if found["other"] and not _promised(file, Fault(*found["fault"])):
            return Scan(file, sha256)
        raise Unreadable(*found["fault"])
    faults = {doc_id: Fault(*fault) for doc_id, fault in found["faults"].items()}
    contents = Contents([Extent(*extent) for extent in found["extents"]], faults, found["records"])
    return Scan(file, sha256, contents, scratch.folder / key / SPOOL)


def _promised(file: File, fault: Fault) -> bool:
    """Whether the user would expect a token table in this file."""
    name = file.name.lower()
    if fault.check == "empty-file":
        return file.named or not name.endswith(".txt") or "/pos/" in file.place.lower()
    unreadable_store = name.endswith((".parquet", "carrel.db", "reader.db")) and fault.check in ("header", "encoding")
    return file.named or name.endswith(ALWAYS_TABLES) or unreadable_store
