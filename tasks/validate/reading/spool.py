"""Group the rows of any file by document, on disk, so that a shard can read just its own documents.

Each batch is written as TSV (without the id, quoted where needed, nothing for null), and then its line numbers.
A document's hash is that of its TSV, so neither the file's format nor an edit elsewhere in the file changes it.
"""

from __future__ import annotations

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import BrokenRow, Fault, Unreadable, over_limit, shown
from lemmend.tasks.validate.reading.columns import CELLS
from lemmend.tasks.validate.reading.lines import Reading, bytes_of
from lemmend.text.arrays import encoded, numbers, offsets, run_starts
from lemmend.text.shard import WORD

MAX_BROKEN_ROWS = 10_000
MAX_ID_CHARACTERS = 1_000
MAX_BATCH_BYTES = 250_000_000
LINE_BYTES = 8


class Extent(NamedTuple):
    """A document's rows, in the spool or in a plain table."""

    doc_id: str
    sha256: str
    size: int  # in bytes, as a plain table
    rows: int
    line: int  # of its first row
    bare: bool  # parsed with quoting off
    # For each batch in the spool: where its TSV starts, that length, where its line numbers start, and how many.
    pieces: list[list[int]]


@dataclass(slots=True)
class _Document:
    digest: Any
    length: int = 0
    rows: int = 0
    pieces: list[list[int]] = field(default_factory=list)
    spans: list[tuple[int, int]] = field(default_factory=list)  # each piece's first and last line


class Spool:
    """One reading of a file. `stem` is the id of rows that have no column for it."""

    def __init__(self, out: IO[bytes], stem: str, bare: bool, options: ReadOptions) -> None:
        self.out, self.stem, self.bare, self.options = out, stem, bare, options
        self.documents: dict[str, _Document] = {}
        self.broken: list[BrokenRow] = []
        self.oversized: dict[str, Fault] = {}

    def fill(self, reading: Reading) -> None:
        for item in reading:
            if isinstance(item, BrokenRow):
                self._note(item)
            elif (rows := self._with_ids(item)).num_rows:
                self._add(rows)
        if not self.documents:
            raise Unreadable(*self.broken[0].fault if self.broken else ("empty-file", "the table has no rows"))

    def _note(self, row: BrokenRow) -> None:
        self.broken.append(row)
        if len(self.broken) > MAX_BROKEN_ROWS:
            raise Unreadable(*self.broken[0].fault)

    def _with_ids(self, rows: pa.Table) -> pa.Table:
        if "id" not in rows.column_names:
            return rows.append_column("id", pa.repeat(self.stem, rows.num_rows))
        codes, ids = encoded(rows["id"])
        lengths = numbers(pc.utf8_length(pc.utf8_trim_whitespace(ids)))
        unfit = np.append((lengths == 0) | (lengths > MAX_ID_CHARACTERS), True)[codes]
        reason = f"the document id is empty or has more than {MAX_ID_CHARACTERS:,} characters"
        for line in numbers(rows["line"])[unfit]:
            self._note(BrokenRow(Fault("document-id", reason, int(line))))
        return rows.filter(~unfit) if unfit.any() else rows

    def _add(self, rows: pa.Table) -> None:
        """Write one batch, sorted by document, and note each document's piece of it."""
        if sum(_size(rows[role]) for role in CELLS) > MAX_BATCH_BYTES:
            reason = f"{rows.num_rows:,} rows unpack to more than {MAX_BATCH_BYTES:,} bytes"
            raise Unreadable("too-large", reason, rows["line"][0].as_py())
        codes, ids = encoded(rows["id"])
        if (codes[1:] < codes[:-1]).any():
            order = np.argsort(codes, kind="stable")
            rows, codes = rows.take(order), codes[order]
        text = pc.binary_join_element_wise(*(_written(rows[role], role == CELLS[-1]) for role in CELLS), "\t")
        data, lines, at = bytes_of(text), numbers(rows["line"]), self.out.tell()
        self.out.writelines((data, lines.tobytes()))
        bounds, starts = offsets(numbers(pc.binary_length(text))), np.flatnonzero(run_starts(codes)).tolist()
        names = ids.take(codes[starts]).to_pylist()
        for name, (start, end) in zip(names, pairwise([*starts, len(codes)]), strict=True):
            own = data[bounds[start] : bounds[end]]
            document = self.documents.setdefault(name, _Document(_digest(name, self.bare)))
            document.digest.update(own)
            document.pieces.append(
                [at + int(bounds[start]), len(own), at + len(data) + start * LINE_BYTES, end - start]
            )
            document.spans.append((int(lines[start]), int(lines[end - 1])))
            document.length += len(own)
            document.rows += end - start
            self._keep_limits(name, document)
        if self.out.tell() > self.options.max_unpacked_bytes:
            raise Unreadable(*over_limit("the table", "max_unpacked_bytes", self.options))

    def _keep_limits(self, name: str, document: _Document) -> None:
        for total, setting in ((document.rows, "max_document_tokens"), (document.length, "max_document_bytes")):
            if total > (limit := getattr(self.options, setting)):
                fault = self.oversized.setdefault(name, over_limit("the document", setting, self.options))
                # Reading on serves the file's other documents, but must not take for ever.
                if total > max(2 * limit, getattr(ReadOptions, setting)):
                    raise Unreadable(*fault)

    def faults(self) -> dict[str, Fault]:
        """The first fault of each document that a broken row spoils.

        A row that may be anyone's spoils the documents that enclose it or, failing that, those before and after it.
        """
        names = [name for name, document in self.documents.items() for _ in document.spans]
        first, last = np.array([span for document in self.documents.values() for span in document.spans]).T
        found: dict[str, Fault] = {}
        for fault, doc_id, spoils_neighbours in sorted(self.broken, key=lambda row: row.fault.line or 0):
            line = fault.line or 0
            near = (first < line) & (line < last)
            if not near.any():
                before, after = last[last < line].max(initial=-1), first[first > line].min(initial=1 << 62)
                near = (last == before) | (first == after)
            for name in filter(None, [doc_id, *(names[at] for at in np.flatnonzero(near & spoils_neighbours))]):
                found.setdefault(name, fault)
        return self._twins() | found | self.oversized

    def _twins(self) -> dict[str, Fault]:
        """A stray space in one cell would otherwise make two documents of one."""
        first_of: dict[str, str] = {}
        faults = {}
        for name, document in self.documents.items():
            if (twin := first_of.setdefault(unicodedata.normalize("NFC", name.strip()), name)) != name:
                reason = f"the ids {shown(twin)} and {shown(name)} differ only in spaces or in how accents are stored"
                faults[twin] = faults[name] = Fault("document-id", reason, document.spans[0][0])
        return faults

    def extents(self) -> list[Extent]:
        return [
            Extent(
                name, d.digest.hexdigest(), d.length + d.rows * len(name), d.rows, d.spans[0][0], self.bare, d.pieces
            )
            for name, d in self.documents.items()
        ]


def _digest(doc_id: str, bare: bool, text: bytes = b"") -> Any:
    return hashlib.sha256(f"{doc_id}\t{bare}\n".encode() + text)


def _size(column: pa.ChunkedArray) -> int:
    codes, strings = encoded(column)
    return int(np.append(numbers(pc.binary_length(strings)), [0]).take(codes).sum())


def _written(column: pa.ChunkedArray, ends_row: bool) -> pa.Array:
    """Each cell as it stands in the spool. Null, whose code is -1, takes the first string, which is empty."""
    codes, strings = encoded(column)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(strings, '"', '""'), '"', "")
    cells = pc.if_else(pc.match_substring_regex(strings, r'^$|["\t\r\n\x{feff}]'), quoted, strings)
    cells = pa.concat_arrays([pa.array([""]), cells])
    return (pc.binary_join_element_wise(cells, "\n", "") if ends_row else cells).take(codes + 1)


def load(spool: IO[bytes], extent: Extent) -> tuple[bytes, bytes] | None:
    """A document's rows and their lines; None if the spool no longer holds them."""

    def read(start: int, length: int) -> bytes:
        spool.seek(start)
        return spool.read(length)

    text = b"".join(read(start, length) for start, length, _, _ in extent.pieces)
    lines = b"".join(read(start, count * LINE_BYTES) for _, _, start, count in extent.pieces)
    intact = _digest(extent.doc_id, extent.bare, text).hexdigest() == extent.sha256
    return (text, lines) if intact and len(lines) == extent.rows * LINE_BYTES else None


def parse(documents: Sequence[tuple[bytes, bytes]]) -> pa.Table:
    texts, lines = zip(*documents, strict=True)
    table = csv.read_csv(
        pa.BufferReader(b"".join(texts)),
        csv.ReadOptions(column_names=CELLS, use_threads=False, block_size=max(*map(len, texts), 4 << 20)),
        csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        csv.ConvertOptions(
            column_types=dict.fromkeys(CELLS, WORD),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return table.append_column("line", pa.array(np.frombuffer(b"".join(lines), np.int64)))
