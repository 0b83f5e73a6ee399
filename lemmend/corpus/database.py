"""DuckDB, as lemmend uses it: on Arrow tables that it is handed, offline, and in bounded memory."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

import duckdb
import pyarrow as pa

from lemmend.errors import LemmendError

# Work beyond this goes to temporary files. The process needs about as much again around it.
MEGABYTES_A_THREAD = 200
MOST_THREADS = 4
BATCH_ROWS = 100_000


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection
        self._tables: set[str] = set()
        self._failure: Exception | None = None

    def add(self, name: str, piece: pa.Table, select: str = "FROM piece") -> None:
        """Append the rows of `select`, which reads `piece`, to a table that is made if need be."""
        self._connection.register("piece", piece)
        into = f"INSERT INTO {name}" if name in self._tables else f"CREATE TABLE {name} AS"
        self._connection.execute(f"{into} {select}")
        self._tables.add(name)

    def stream(self, name: str, pieces: Iterable[pa.Table]) -> None:
        """Name a table that one query may read, once. There must be at least one piece."""
        rest = iter(pieces)
        first = next(rest)

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                for piece in chain([first], rest):
                    yield from piece.cast(first.schema).to_batches()
            except Exception as error:  # DuckDB would keep only its text.
                self._failure = error

        self._connection.register(name, pa.RecordBatchReader.from_batches(first.schema, batches()))

    def rows(self, select: str, **parameters: object) -> Iterator[pa.Table]:
        """The result in pieces, of which the first is empty."""
        reader = self._connection.sql(select, params=parameters).to_arrow_reader(BATCH_ROWS)
        yield reader.schema.empty_table()
        yield from (pa.table(batch) for batch in reader)
        if self._failure:
            raise self._failure


@contextmanager
def database(most_threads: int = MOST_THREADS) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="lemmend-") as scratch:
        config: dict[str, str | bool | int | float | list[str]] = {
            "temp_directory": scratch,
            "memory_limit": f"{MEGABYTES_A_THREAD * most_threads}MB",
            "threads": min(os.cpu_count() or 1, most_threads),
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
        }
        with duckdb.connect(config=config) as connection:
            # Files and the network are shut off only now, since that also forbids naming the temporary folder.
            connection.execute("SET enable_progress_bar = false; SET enable_external_access = false")
            try:
                yield Database(connection)
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                raise LemmendError(f"No room to sum the corpus; set TMPDIR to a larger disk. {error}") from None
