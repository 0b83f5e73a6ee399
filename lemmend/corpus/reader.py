"""The tables of an export or a release."""

from __future__ import annotations

import hashlib
import tempfile
import uuid
from bisect import bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lemmend.corpus.layout import DOCUMENT_TABLES, FORMAT_VERSION, MANIFEST
from lemmend.corpus.location import locate, manifest_of
from lemmend.corpus.remote import Remote
from lemmend.errors import LemmendError, UsageError
from lemmend.files import digest_of

if TYPE_CHECKING:
    import pandas as pd

_DOWNLOADS_AT_ONCE = 8


class Corpus:
    """The tables and the manifest of one export."""

    def __init__(self, export: str | PathLike[str] | Remote) -> None:
        found = locate(export)
        self.location = found.resolve() if isinstance(found, Path) else found
        self.manifest = manifest_of(found)
        if self.manifest["format_version"] > FORMAT_VERSION:
            raise LemmendError(f"{export} has format {self.manifest['format_version']}; upgrade lemmend to read it")
        if self.manifest.get("halted"):
            raise LemmendError(f"{export} is the record of a halted run, and has no tables")

    def __repr__(self) -> str:
        return f"Corpus({str(self.location)!r})"

    @cached_property
    def path(self) -> Path:
        """The export's folder. For a URL it holds what was downloaded, until the process ends."""
        if isinstance(self.location, Path):
            return self.location
        return Path(_downloads().name, digest_of([str(self.location), self.manifest["files"]]))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name in self.manifest["files"]:
            table, _, part = name.partition("/")
            if part.endswith(".parquet"):
                if not table.isidentifier() or Path(part).name != part:
                    raise LemmendError(f"{self.location / MANIFEST} names a file outside the export: {name}")
                names.setdefault(table, []).append(name)
        return names

    @property
    def tables(self) -> list[str]:
        return list(self._names)

    def files(self, table: str) -> list[Path]:
        """A table's Parquet files, in the order of their documents. Those at a URL are downloaded first."""
        names = self._names_of(table)
        if isinstance(self.location, Path):
            return [self.path / name for name in names]
        with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as threads:
            return list(threads.map(self.file, names))

    def file(self, name: str) -> Path:
        """One Parquet file, by its name in the manifest."""
        if name not in self._names_of(name.partition("/")[0]):
            raise UsageError(f"The export has no file {name}")
        if isinstance(self.location, Remote) and not (self.path / name).exists():
            _download(self.location / name, self.path / name, self.manifest["files"][name]["sha256"])
        return self.path / name

    def schema(self, table: str) -> pa.Schema:
        return self._read(self.file(self._names_of(table)[0]), rows=False).schema

    def arrow(self, table: str, columns: Sequence[str] | None = None, doc_id: str | None = None) -> pa.Table:
        """A table, or some of its columns, or one document's rows of it."""
        if doc_id is not None and table in DOCUMENT_TABLES:
            files = [self.file(self._names_of(table)[self._part_of(doc_id)])]
        else:
            files = self.files(table)
        names = self._read(files[0], rows=False).column_names
        wanted = names if columns is None else list(columns)
        needed = list(dict.fromkeys(wanted if doc_id is None else [*wanted, "doc_id"]))
        if missing := [name for name in needed if name not in names]:
            raise UsageError(f"The table {table} has no column {missing[0]!r}; it has {', '.join(names)}")
        pieces = (self._read(path, needed) for path in files)
        if doc_id is None:
            return pa.concat_tables(pieces)
        return pa.concat_tables([piece.filter(pc.equal(piece["doc_id"], doc_id)).select(wanted) for piece in pieces])

    def pandas(self, table: str, columns: Sequence[str] | None = None, doc_id: str | None = None) -> pd.DataFrame:
        frame: pd.DataFrame = self.arrow(table, columns, doc_id).to_pandas()
        return frame

    def _names_of(self, table: str) -> list[str]:
        if table not in self._names:
            raise UsageError(f"There is no table {table!r}; there are {', '.join(self._names)}")
        return self._names[table]

    def _part_of(self, doc_id: str) -> int:
        def first_id(name: str) -> str:
            return str(self._read(self.file(name), ["doc_id"])[0][0].as_py())

        return max(bisect_right(self._names_of("documents"), doc_id, key=first_id) - 1, 0)

    def _read(self, path: Path, columns: list[str] | None = None, rows: bool = True) -> pa.Table:
        try:
            with pq.ParquetFile(path) as file:
                return file.read(columns) if rows else file.read_row_groups([])
        except (OSError, pa.ArrowInvalid) as error:
            raise LemmendError(f"{path} cannot be read ({error}); `lemmend verify` checks the whole export") from None


@cache
def _downloads() -> tempfile.TemporaryDirectory[str]:
    """One folder for the process, since a caller may keep a table's paths longer than its Corpus."""
    return tempfile.TemporaryDirectory(prefix="lemmend-downloads-")


def _download(source: Remote, target: Path, sha256: str) -> None:
    try:
        content = source.read_bytes()
    except FileNotFoundError:
        content = b""
    if hashlib.sha256(content).hexdigest() != sha256:
        raise LemmendError(f"{source} is changed or missing; `lemmend verify` checks the whole export")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Another thread may be reading the same file.
    draft = target.with_name(uuid.uuid4().hex)
    draft.write_bytes(content)
    draft.replace(target)
