"""Gather the rows of a shard's documents: those of plain files with one parse, and spooled ones with another."""

from __future__ import annotations

import hashlib
import io
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.checking.rows import Checked, check
from lemmend.tasks.validate.faults import CHANGED, Fault, Unreadable, unopened
from lemmend.tasks.validate.reading import plain, spool
from lemmend.tasks.validate.reading.columns import CELLS, as_text, with_columns
from lemmend.tasks.validate.reading.formats import spool_file
from lemmend.tasks.validate.source import Source
from lemmend.text.arrays import ranges
from lemmend.text.shard import WORD


def unchanged_bytes(path: Path, sha256: str) -> bytes:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise Unreadable(*CHANGED) from None
    except PermissionError as error:
        raise Unreadable(*unopened("file", error)) from None
    if hashlib.sha256(data).hexdigest() != sha256:
        raise Unreadable(*CHANGED)
    return data


class Loader:
    """A document is known by its place in `sources`, which the column `doc` of the rows holds too."""

    def __init__(self, sources: Sequence[Source], options: ReadOptions) -> None:
        self.sources, self.options = sources, options
        self.faults: dict[int, Fault] = {}
        self.extents = [source.extent for source in sources]
        self.spooled: dict[int, tuple[bytes, bytes]] = {}

    def checked(self) -> tuple[Checked | None, dict[int, Fault]]:
        rows = self._rows()
        if rows is None:
            return None, self.faults
        bare = np.array([extent.bare for extent in self.extents])
        checked = check(rows, [source.doc_id for source in self.sources], bare, self.options)
        return checked, checked.faults | self.faults

    def _rows(self) -> pa.Table | None:
        files: dict[int, bytes] = {}
        for path, group in itertools.groupby(range(len(self.sources)), lambda doc: self.sources[doc].path):
            docs = list(group)
            try:
                if self.extents[docs[0]].pieces:
                    with path.open("rb") as stream:
                        self._load(stream, docs)
                else:
                    files[docs[0]] = unchanged_bytes(path, self.extents[docs[0]].sha256)
            except (FileNotFoundError, Unreadable) as error:
                self.faults |= dict.fromkeys(docs, getattr(error, "fault", CHANGED))
        tables = list(self._parse_plain(files, list(files))) if files else []
        if self.spooled:
            tables = [with_columns(t, {role: as_text(t[role], role) for role in ("sid", "tid")}) for t in tables]
            docs = sorted(self.spooled)
            tables.append(self._with_docs(spool.parse([self.spooled.pop(doc) for doc in docs]), docs))
        return pa.concat_tables(tables) if tables else None

    def _load(self, stream: IO[bytes], docs: list[int]) -> None:
        for doc in docs:
            if found := spool.load(stream, self.extents[doc]):
                self.spooled[doc] = found
            else:
                self.faults[doc] = CHANGED

    def _with_docs(self, table: pa.Table, docs: list[int]) -> pa.Table:
        counts = [self.extents[doc].rows for doc in docs]
        return table.append_column("doc", pa.array(np.repeat(np.array(docs, np.int32), counts)))

    def _parse_plain(self, files: dict[int, bytes], docs: list[int]) -> Iterator[pa.Table]:
        """Halve the files until those that do not parse stand alone."""
        table = plain.parse([files[doc] for doc in docs])
        if table is not None:
            absent = {name: pa.nulls(table.num_rows, WORD) for name in CELLS[table.num_columns :]}
            counts = np.array([self.extents[doc].rows for doc in docs])
            yield self._with_docs(with_columns(table, absent | {"line": ranges(np.full(len(docs), 2), counts)}), docs)
        elif len(docs) > 1:
            yield from self._parse_plain(files, docs[: len(docs) // 2])
            yield from self._parse_plain(files, docs[len(docs) // 2 :])
        else:
            self._look_closely(docs[0])

    def _look_closely(self, doc: int) -> None:
        """Give a file that only seemed plain to the general reader, which finds its rows or the line of its fault."""
        source, out = self.sources[doc], io.BytesIO()
        try:
            contents = spool_file(source.path, "", out, self.options)
            unchanged_bytes(source.path, source.extent.sha256)
        except Unreadable as error:
            self.faults[doc] = error.fault
            return
        if contents.faults:
            self.faults[doc] = next(iter(contents.faults.values()))
        else:
            (self.extents[doc],) = contents.extents
            self._load(out, [doc])
