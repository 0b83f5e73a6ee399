"""A batch is one stage's artifact for some documents: its tables, and the metrics that its gate judges.

A batch never changes. Its record says which content each document had and under which signature it was made, so any
later run can take single documents out of it. The folder is named after the record's hash.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from lemmend.files import is_intact
from lemmend.store import Store
from lemmend.store.parquet import read_table, write_table
from lemmend.store.splice import splice
from lemmend.text.shard import TABLE_NAMES

RECORD = "batch.json"
METRICS = "metrics"
PARTIAL = "partial-"
FOLDER_NAME = re.compile(r"[0-9a-f]{24}")
FILE_NAME = re.compile(rf"({'|'.join(TABLE_NAMES)}|{METRICS}|{PARTIAL}\w+)\.parquet")


@dataclass(frozen=True, eq=False)
class Batch:
    folder: Path
    signature: str
    # Each document's fingerprint.
    documents: dict[str, str]
    # Each table's {sha256, bytes, rows}.
    files: dict[str, dict[str, Any]]
    # Documents that the stage got wrong. A later run makes them anew.
    faulty: list[str]
    # For the export stage: [stage, rule, edits, documents].
    repairs: list[list[Any]]
    # The tables that are written as an export has them.
    final: Sequence[str] = ()

    @classmethod
    def open(cls, folder: Path) -> Batch | None:
        try:
            record = (folder / RECORD).read_bytes()
            return cls(folder, **json.loads(record)) if _name_of(record) == folder.name else None
        except (FileNotFoundError, TypeError):  # Unfinished, or written by another version.
            return None

    @property
    def tables(self) -> list[str]:
        return [name for name in self.files if name != METRICS]

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def is_intact(self) -> bool:
        return all(is_intact(self.path(table), file["sha256"]) for table, file in self.files.items())


# Batches, each with the documents that are wanted from it.
Selection = Sequence[tuple[Batch, Sequence[str]]]


def read_selected(stored: Selection, table: str, doc_ids: Sequence[str]) -> pa.Table:
    if batch := whole_batch(stored):
        return read_table(batch.path(table))
    return splice(((read_table(batch.path(table)), wanted) for batch, wanted in stored), doc_ids)


def whole_batch(stored: Selection) -> Batch | None:
    """The batch, if exactly all of one is wanted."""
    return stored[0][0] if len(stored) == 1 and len(stored[0][1]) == len(stored[0][0].documents) else None


def batch_folders(store: Store, stage: str) -> list[Path]:
    folders = (store.stages / stage).glob("*")
    return sorted(path for path in folders if FOLDER_NAME.fullmatch(path.name) and path.is_dir())


def batch_files(folder: Path) -> list[Path]:
    """Our own files there, the record first: without it the rest count for nothing."""
    return [*folder.glob(RECORD), *(path for path in folder.iterdir() if FILE_NAME.fullmatch(path.name))]


class BatchWriter:
    """A batch that is being written, where no run looks for one."""

    def __init__(self, folder: Path, home: Path) -> None:
        self.folder = folder
        self.home = home
        self.files: dict[str, dict[str, Any]] = {}
        self.final: list[str] = []

    def path(self, table: str) -> Path:
        return self.folder / f"{table}.parquet"

    def write(self, name: str, table: pa.Table, descriptions: Mapping[str, str] | None = None) -> None:
        self.files[name] = write_table(table, self.path(name), descriptions)
        self.final += [] if descriptions is None else [name]

    def link(self, name: str, batch: Batch) -> None:
        try:
            os.link(batch.path(name), self.path(name))
        except OSError:  # Not every file system has hard links.
            shutil.copyfile(batch.path(name), self.path(name))
        self.files[name] = batch.files[name]
        self.final.append(name)

    def commit(
        self, signature: str, documents: dict[str, str], faulty: Iterable[str], repairs: Iterable[list[Any]] = ()
    ) -> Batch:
        fields: dict[str, Any] = {"signature": signature, "documents": documents, "files": self.files}
        fields |= {"faulty": list(faulty), "repairs": list(repairs), "final": self.final}
        record = json.dumps(fields).encode()
        (self.folder / RECORD).write_bytes(record)
        target = self.home / _name_of(record)
        target.mkdir(parents=True, exist_ok=True)
        # File by file, the record last: the same batch may be there already, whole or damaged.
        for path in (*map(self.path, self.files), self.folder / RECORD):
            path.replace(target / path.name)
        return Batch(target, **fields)


@contextmanager
def writing_batch(store: Store, stage: str) -> Iterator[BatchWriter]:
    folder = store.unfinished / uuid.uuid4().hex
    folder.mkdir()
    try:
        yield BatchWriter(folder, store.stages / stage)
    finally:
        with suppress(OSError):
            shutil.rmtree(folder)


def _name_of(record: bytes) -> str:
    return hashlib.sha256(record).hexdigest()[:24]
