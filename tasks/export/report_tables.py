"""An export's tables, as the report reads them: a few columns, and one file at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


class Tables:
    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._files: dict[str, list[Path]] = {}
        for name in names:
            self._files.setdefault(name.partition("/")[0], []).append(folder / name)

    def parts(self, table: str) -> range:
        return range(len(self._files[table]))

    def read(self, table: str, part: int, columns: list[str], coded: bool = False) -> pa.Table:
        """With `coded`, text stays dictionary-encoded, which is much quicker for a large table."""
        with pq.ParquetFile(self._files[table][part], read_dictionary=columns if coded else None) as file:
            return file.read(columns)

    def each(self, table: str, columns: list[str], coded: bool = False) -> Iterator[pa.Table]:
        return (self.read(table, part, columns, coded) for part in self.parts(table))

    def whole(self, table: str, columns: list[str]) -> pa.Table:
        return pa.concat_tables(self.each(table, columns))
