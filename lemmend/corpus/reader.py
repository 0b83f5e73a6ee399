"""The tables of an export or a release."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lemmend.corpus.layout import DOCUMENT_TABLES, FORMAT_VERSION, MANIFEST, current_export
from lemmend.errors import LemmendError, UsageError

if TYPE_CHECKING:
    import pandas as pd


class Corpus:
    """The tables and the manifest of one export."""

    def __init__(self, export: str | PathLike[str]) -> None:
        folder = Path(export)
        self.path = (folder if (folder / MANIFEST).is_file() else current_export(folder) or folder).resolve()
        try:
            self.manifest: dict[str, Any] = json.loads((self.path / MANIFEST).read_bytes())
            newer = self.manifest["format_version"] > FORMAT_VERSION
        except (FileNotFoundError, NotADirectoryError):
            raise UsageError(f"{export} is no export: it has no {MANIFEST}") from None
        except (ValueError, KeyError, TypeError):
            raise LemmendError(f"{self.path / MANIFEST} is damaged, or is not lemmend's") from None
        if newer:
            raise LemmendError(f"{export} has format {self.manifest['format_version']}; upgrade lemmend to read it")
        if self.manifest.get("halted"):
            raise LemmendError(f"{export} is the record of a halted run, and has no tables")

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})"

    @cached_property
    def _files(self) -> dict[str, list[Path]]:
        files: dict[str, list[Path]] = {}
        for name in self.manifest["files"]:
            table, _, part = name.partition("/")
            if part.endswith(".parquet"):
                if not table.isidentifier() or Path(part).name != part:
                    raise LemmendError(f"{self.path / MANIFEST} names a file outside the export: {name}")
                files.setdefault(table, []).append(self.path / table / part)
        return files

    @property
    def tables(self) -> list[str]:
        return list(self._files)

    def files(self, table: str) -> list[Path]:
        """A table's Parquet files, in the order of their documents."""
        if table not in self._files:
            raise UsageError(f"There is no table {table!r}; there are {', '.join(self._files)}")
        return list(self._files[table])

    def arrow(self, table: str, columns: Sequence[str] | None = None, doc_id: str | None = None) -> pa.Table:
        """A table, or some of its columns, or one document's rows of it."""
        files = self.files(table)
        names = self._read(files[0], rows=False).column_names
        wanted = names if columns is None else list(columns)
        needed = list(dict.fromkeys(wanted if doc_id is None else [*wanted, "doc_id"]))
        if missing := [name for name in needed if name not in names]:
            raise UsageError(f"The table {table} has no column {missing[0]!r}; it has {', '.join(names)}")
        if doc_id is None:
            return pa.concat_tables([self._read(path, needed) for path in files])
        if table in DOCUMENT_TABLES:
            files = [files[self._part_of(doc_id)]]
        pieces = (self._read(path, needed) for path in files)
        return pa.concat_tables([piece.filter(pc.equal(piece["doc_id"], doc_id)).select(wanted) for piece in pieces])

    def pandas(self, table: str, columns: Sequence[str] | None = None, doc_id: str | None = None) -> pd.DataFrame:
        frame: pd.DataFrame = self.arrow(table, columns, doc_id).to_pandas()
        return frame

    def _part_of(self, doc_id: str) -> int:
        after = bisect_right(
            self.files("documents"), doc_id, key=lambda path: self._read(path, ["doc_id"])[0][0].as_py()
        )
        return max(after - 1, 0)

    def _read(self, path: Path, columns: list[str] | None = None, rows: bool = True) -> pa.Table:
        try:
            with pq.ParquetFile(path) as file:
                return file.read(columns) if rows else file.read_row_groups([])
        except (OSError, pa.ArrowInvalid) as error:
            raise LemmendError(f"{path} cannot be read ({error}); `lemmend verify` checks the whole export") from None
