"""Sort the rows of any file by document, on disk, so that a shard can read just its own documents.

A spooled document is its rows as TSV (without the id, quoted where needed, nothing for null), then their lines.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import BrokenRow, Fault, Unreadable, over_limit
from lemmend.tasks.validate.reading.columns import CELLS
from lemmend.tasks.validate.reading.lines import Reading, bounds_of, bytes_of
from lemmend.text.arrays import Ints, encoded, numbers, run_starts
from lemmend.text.shard import WORD

MAX_BROKEN_ROWS = 10_000
MAX_ID_CHARACTERS = 1_000
MAX_BATCH_BYTES = 250_000_000
LINE_BYTES = 8
# A piece is one document's rows from one batch.
PIECE = np.dtype([(name, np.int64) for name in ("doc", "text", "length", "lines", "rows", "first", "last")])


class Extent(NamedTuple):
    """Where a document's rows lie, in the spool or in a plain table."""

    doc_id: str
    sha256: str
    start: int
    length: int
    rows: int
    bare: bool  # parsed with quoting off


class Spool:
    def __init__(self, work: IO[bytes], bare: bool, options: ReadOptions) -> None:
        self.work, self.bare, self.options = work, bare, options
        self.ids: dict[str, int] = {}
        self.pieces: list[np.ndarray] = []
        self.broken: list[BrokenRow] = []
        self.oversized: dict[str, Fault] = {}
        self.totals = np.zeros((0, 2), np.int64)  # rows and bytes of each document

    def fill(self, reading: Reading) -> None:
        for item in reading:
            if isinstance(item, BrokenRow):
                self._note(item)
            else:
                self._add(self._with_ids(item))
        if not self.ids:
            raise (
                Unreadable(*self.broken[0].fault) if self.broken else Unreadable("empty-file", "the table has no rows")
            )

    def _note(self, row: BrokenRow) -> None:
        self.broken.append(row)
        if len(self.broken) > MAX_BROKEN_ROWS:
            raise Unreadable(*self.broken[0].fault)

    def _with_ids(self, rows: pa.Table) -> pa.Table:
        codes, ids = encoded(rows["id"])
        lengths = numbers(pc.utf8_length(pc.utf8_trim_whitespace(ids)))
        unfit = np.append((lengths == 0) | (lengths > MAX_ID_CHARACTERS), True)[codes]
        reason = f"the document id is empty or has more than {MAX_ID_CHARACTERS:,} characters"
        for line in numbers(rows["line"])[unfit]:
            self._note(BrokenRow(Fault("document-id", reason, int(line))))
        return rows.filter(~unfit) if unfit.any() else rows

    def _add(self, rows: pa.Table) -> None:
        if not rows.num_rows:
            return
        if sum(_size(rows[role]) for role in CELLS) > MAX_BATCH_BYTES:
            reason = f"{rows.num_rows:,} rows unpack to more than {MAX_BATCH_BYTES:,} bytes"
            raise Unreadable("too-large", reason, rows["line"][0].as_py())
        codes, ids = encoded(rows["id"])
        if (codes[1:] < codes[:-1]).any():
            order = np.argsort(codes, kind="stable")
            rows, codes = rows.take(order), codes[order]
        text = pc.binary_join_element_wise(*(_written(rows[role], role == CELLS[-1]) for role in CELLS), "\t")
        starts = np.flatnonzero(run_starts(codes))
        ends, lines = np.append(starts[1:], len(codes)), numbers(rows["line"])
        names, bounds = ids.take(codes[starts]).to_pylist(), bounds_of(text).astype(np.int64)
        pieces = np.empty(len(starts), PIECE)
        pieces["doc"] = [self.ids.setdefault(name, len(self.ids)) for name in names]
        pieces["text"], pieces["length"] = self.work.tell() + bounds[starts], bounds[ends] - bounds[starts]
        pieces["lines"], pieces["rows"] = self.work.tell() + bounds[-1] + starts * LINE_BYTES, ends - starts
        pieces["first"], pieces["last"] = lines[starts], lines[ends - 1]
        self.work.write(bytes_of(text))
        self.work.write(lines.tobytes())
        self.pieces.append(pieces)
        self._keep_limits(pieces, names)

    def _keep_limits(self, pieces: np.ndarray, names: list[str]) -> None:
        self.totals = np.pad(self.totals, ((0, len(self.ids) - len(self.totals)), (0, 0)))
        self.totals[pieces["doc"]] += np.column_stack([pieces["rows"], pieces["length"]])
        for totals, setting in zip(
            self.totals[pieces["doc"]].T, ("max_document_tokens", "max_document_bytes"), strict=True
        ):
            limit = getattr(self.options, setting)
            for place in np.flatnonzero(totals > limit):
                fault = self.oversized.setdefault(names[place], over_limit("the document", setting, self.options))
                # Reading on serves the file's other documents, but must not take for ever.
                if totals[place] > max(2 * limit, getattr(ReadOptions, setting)):
                    raise Unreadable(*fault)
        if self.work.tell() > self.options.max_unpacked_bytes:
            raise Unreadable(*over_limit("the table", "max_unpacked_bytes", self.options))

    def faults(self) -> dict[str, Fault]:
        """The first fault of each document that a broken row spoils, or may have belonged to."""
        pieces, names = np.concatenate(self.pieces), list(self.ids)
        found: dict[str, Fault] = {}
        for fault, doc_id, spoils_neighbours in sorted(self.broken, key=lambda row: row.fault.line or 0):
            spoilt = [doc_id] if doc_id else []
            if spoils_neighbours:
                spoilt += [names[doc] for doc in _around(pieces, fault.line or 0)]
            for name in spoilt:
                found.setdefault(name, fault)
        return found | self.oversized

    def write(self, out: IO[bytes], leave_out: dict[str, Fault]) -> Iterator[Extent]:
        pieces = np.concatenate(self.pieces)
        pieces = pieces[np.argsort(pieces["doc"], kind="stable")]
        bounds = np.searchsorted(pieces["doc"], np.arange(len(self.ids) + 1)).tolist()
        for (doc_id, doc), (rows, length) in zip(self.ids.items(), self.totals.tolist(), strict=True):
            if doc_id in leave_out:
                continue
            own = pieces[bounds[doc] : bounds[doc + 1]].tolist()
            start, digest = out.tell(), _digest(doc_id, self.bare)
            for _, text, size, *_ in own:
                data = self._read(text, size)
                digest.update(data)
                out.write(data)
            for _, _, _, lines, count, *_ in own:
                out.write(self._read(lines, count * LINE_BYTES))
            yield Extent(doc_id, digest.hexdigest(), start, length, rows, self.bare)

    def _read(self, start: int, length: int) -> bytes:
        self.work.seek(start)
        return self.work.read(length)


def _digest(doc_id: str, bare: bool) -> hashlib._Hash:
    """Lines are left out of a document's hash, so that an edit elsewhere in its file does not change it."""
    return hashlib.sha256(f"{doc_id}\t{bare}\n".encode())


def _around(pieces: np.ndarray, line: int) -> Ints:
    """The documents whose rows enclose the line or, failing that, those just before and after it."""
    first, last = pieces["first"], pieces["last"]
    near = (first < line) & (line < last)
    if not near.any():
        near = (last == last[last < line].max(initial=-1)) | (first == first[first > line].min(initial=1 << 62))
    docs: Ints = pieces["doc"][near]
    return docs


def _size(column: pa.ChunkedArray) -> int:
    codes, strings = encoded(column)
    return int(np.append(numbers(pc.binary_length(strings)), 0).take(codes).sum())


def _written(column: pa.ChunkedArray, ends_row: bool) -> pa.Array:
    codes, strings = encoded(column)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(strings, '"', '""'), '"', "")
    cells = pc.if_else(pc.match_substring_regex(strings, r'^$|["\t\r\n\x{feff}]'), quoted, strings)
    cells = pa.concat_arrays([pa.array([""]), cells])
    return (pc.binary_join_element_wise(cells, "\n", "") if ends_row else cells).take(codes + 1)


def load(spool: IO[bytes], extent: Extent) -> tuple[bytes, bytes] | None:
    """A document's rows and their lines; None if the spool no longer holds them."""
    spool.seek(extent.start)
    text, lines = spool.read(extent.length), spool.read(extent.rows * LINE_BYTES)
    digest = _digest(extent.doc_id, extent.bare)
    digest.update(text)
    return (text, lines) if digest.hexdigest() == extent.sha256 and len(lines) == extent.rows * LINE_BYTES else None


def parse(documents: Sequence[tuple[bytes, bytes]]) -> pa.Table:
    data = b"".join(text for text, _ in documents)
    longest = max(len(text) for text, _ in documents)
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(column_names=CELLS, use_threads=False, block_size=max(longest, 4 << 20)),
        csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        csv.ConvertOptions(
            column_types=dict.fromkeys(CELLS, WORD),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    )
    return table.append_column("line", pa.array(np.frombuffer(b"".join(lines for _, lines in documents), np.int64)))
