"""Token tables in Parquet, Arrow (Feather) and SQLite files, a batch at a time."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import NoTable, Unreadable, UnreadableForNow
from lemmend.tasks.validate.reading.columns import BATCH_ROWS, roles, rows_of, typed_rows
from lemmend.tasks.validate.reading.lines import Reading


@contextmanager
def _damage_refused(kind: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise UnreadableForNow("too-large", f"the {kind} file needs more memory than there is, or is damaged") from None
    except (pa.ArrowException, sqlite3.DatabaseError, UnicodeError, KeyError, OSError) as error:
        # Arrow reports bad bytes as an OSError too, but only the system's own errors have a number.
        if getattr(error, "errno", None):
            raise
        raise Unreadable("damaged-file", f"the {kind} file is damaged or cut off ({type(error).__name__})") from None


def _numbered(batches: Iterable[pa.RecordBatch], options: ReadOptions) -> Reading:
    row = 1
    for batch in batches:
        batch.validate(full=True)
        for start in range(0, batch.num_rows, BATCH_ROWS):
            yield typed_rows(batch.slice(start, BATCH_ROWS), options, row + start)
        row += batch.num_rows


def read_parquet(path: Path, options: ReadOptions) -> Reading:
    with _damage_refused("Parquet"), path.open("rb") as stream:
        names = pq.read_schema(stream).names
        if {"source_row", "space_after"} <= set(names):
            raise NoTable("own-output", "lemmend wrote this table; `lemmend convert --to pos` makes input of an export")
        wanted = [names[place] for place in roles(names, options).values()]
        file = pq.ParquetFile(stream, read_dictionary=wanted, buffer_size=1 << 20, pre_buffer=False)
        yield from _numbered(file.iter_batches(BATCH_ROWS, columns=wanted, use_threads=False), options)


def read_arrow(path: Path, options: ReadOptions) -> Reading:
    with _damage_refused("Arrow"), path.open("rb") as stream:
        file = pa.ipc.open_file(stream)
        roles(file.schema.names, options)
        yield from _numbered(map(file.get_batch, range(file.num_record_batches)), options)


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    log = path.with_name(path.name + "-wal")
    if log.exists() and log.stat().st_size:
        raise UnreadableForNow("in-use", "the database has changes in its -wal file; close the program that uses it")
    # As immutable, SQLite leaves no lock or log files in the user's folder.
    address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
    with _damage_refused("SQLite"), closing(sqlite3.connect(address, uri=True)) as database:
        # SQLite would fill the rest of a cut-off last page with zeros.
        if path.stat().st_size % database.execute("PRAGMA page_size").fetchone()[0]:
            raise sqlite3.DatabaseError
        yield database


def _column_names(database: sqlite3.Connection, table: str) -> list[str]:
    """Empty if there is no such table. A view does not count, since it can be endless."""
    query = (
        "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND lower(t.name) = ?"
    )
    return [name for (name,) in database.execute(query + " ORDER BY c.cid", (table,))]


def _select(names: Iterable[str], table: str) -> str:
    cells = ('CAST("{}" AS TEXT)'.format(name.replace('"', '""')) for name in names)
    return f"SELECT {', '.join(cells)} FROM {table}"


def read_sqlite(path: Path, options: ReadOptions) -> Reading:
    with _database(path) as database:
        names = _column_names(database, "pos")
        if not names:
            raise NoTable("missing-table", "the database has no table named pos")
        places = roles(names, options)
        database.text_factory = bytes
        query = _select((names[place] for place in places.values()), "pos")
        # SQLite's `.import` takes the header of every file but the first for a row.
        header = tuple(names[place].encode() for place in places.values())
        cursor, row = database.execute(query), 1
        while batch := cursor.fetchmany(BATCH_ROWS):
            lines = np.arange(row, row + len(batch))
            row += len(batch)
            if header in batch:
                lines = lines[[cells != header for cells in batch]]
                batch = [cells for cells in batch if cells != header]
            if batch:
                cells = (pa.array(column, pa.binary()) for column in zip(*batch, strict=True))
                yield rows_of(dict(zip(places, cells, strict=True)), lines)


def sqlite_records(path: Path) -> list[dict[str, str]]:
    """The rows of a carrel database's table `bib`."""
    with _database(path) as database:
        names = _column_names(database, "bib")
        rows = database.execute(_select(names, "bib")) if names else []
        return [{name: cell for name, cell in zip(names, row, strict=True) if cell} for row in rows]
