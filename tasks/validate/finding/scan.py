"""Hash one file, and learn which documents it holds."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lemmend.files import sha256_of
from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import CHANGED, Fault, NoTable, Unreadable, UnreadableForNow, over_limit
from lemmend.tasks.validate.finding.files import CARREL_DATABASES, File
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
    if file.size <= plain.MAX_BYTES and options.encoding == "utf-8" and not options.columns:
        sha256, found = scratch.of_file(file.path, _hash_and_extent)
    else:
        sha256, found = file.sha256 or scratch.sha256(file.path), None
    if not found:
        return _spooled(file, sha256, scratch, options)
    extent = Extent(*found)
    for size, setting in ((extent.rows, "max_document_tokens"), (extent.size, "max_document_bytes")):
        if size > getattr(options, setting):
            return Scan(file, sha256, Contents(faults={extent.doc_id: over_limit("the document", setting, options)}))
    return Scan(file, sha256, Contents([extent]))


def _hash_and_extent(path: Path) -> tuple[str, Extent | None]:
    data = path.read_bytes()
    sha256 = hashlib.sha256(data).hexdigest()
    return sha256, plain.extent_of(data, sha256)


def _spooled(file: File, sha256: str, scratch: Scratch, options: ReadOptions) -> Scan:
    """The scratch folder keeps the spool and, as JSON, the file's `Contents` or its fault."""

    def make(folder: Path) -> dict[str, Any]:
        try:
            with (folder / SPOOL).open("wb") as out:
                found = vars(spool_file(file.path, file.name, out, options))
        except UnreadableForNow:
            raise
        except Unreadable as error:
            (folder / SPOOL).unlink()
            found = {"fault": error.fault, "no_table": isinstance(error, NoTable)}
        if sha256_of(file.path) != sha256:
            raise Unreadable(*CHANGED)
        return found

    key = scratch.key("spool", sha256, file.name)
    found, _ = scratch.with_files(key, make)
    if "fault" in found:
        if found["no_table"] and not _promised(file, Fault(*found["fault"])):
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
    # Another Parquet table or database is no fault, but bytes of another kind under their names are.
    is_no_store = fault.check in ("header", "encoding", "format") and name.endswith((".parquet", *CARREL_DATABASES))
    return file.named or name.endswith(ALWAYS_TABLES) or is_no_store
