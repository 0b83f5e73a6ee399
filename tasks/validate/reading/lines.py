"""Text files as blocks of numbered lines, so that memory does not grow with the file."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import BrokenRow, Fault, Unreadable, wrong_encoding
from lemmend.text.arrays import Bools, Ints, numbers
from lemmend.text.shard import WORD

BLOCK_BYTES = 8 << 20
MAX_ROW_BYTES = 16 << 20
BOM = "\ufeff"

# What a reader yields: tables of rows, and the lines that it could not read.
Reading = Iterator[pa.Table | BrokenRow]


@dataclass(frozen=True)
class Lines:
    text: pa.StringArray  # each with its line end
    numbers: Ints

    def where(self, wanted: Bools) -> Lines:
        return self if wanted.all() else Lines(self.text.filter(wanted), self.numbers[wanted])

    def matching(self, pattern: str) -> Bools:
        return numbers(pc.match_substring_regex(self.text, pattern))

    def each(self, wanted: Bools) -> Iterator[tuple[int, str]]:
        for place in np.flatnonzero(wanted):
            yield int(self.numbers[place]), self.text[place].as_py()

    def cells(self, places: dict[str, int], width: int, delimiter: str, quoted: bool) -> dict[str, pa.ChunkedArray]:
        """The wanted columns of lines that are known to be whole rows."""
        data = b"\n" + bytes_of(self.text)  # Arrow would drop a byte-order mark that came first
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(map(str, range(width))), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"', newlines_in_values=quoted),
            csv.ConvertOptions(
                column_types={str(place): WORD for place in places.values()},
                include_columns=list(map(str, places.values())),
            ),
        )
        return dict(zip(places, table.columns, strict=True))


def bounds_of(strings: pa.StringArray) -> Ints:
    """Where each string starts in the array's data, and where the last ends."""
    return np.frombuffer(strings.buffers()[1], np.int32, len(strings) + 1, 4 * strings.offset)


def bytes_of(strings: pa.StringArray) -> memoryview:
    bounds = bounds_of(strings)
    return memoryview(strings.buffers()[2]).cast("B")[bounds[0] : bounds[-1]]


def decode(data: bytes, options: ReadOptions) -> str:
    try:
        return data.decode(options.encoding).removeprefix(BOM)
    except UnicodeError as error:
        raise wrong_encoding(options, 1 + _lines_before(error)) from None


def _lines_before(error: UnicodeError) -> int:
    return error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0


def blocks(stream: BinaryIO, options: ReadOptions) -> Iterator[bytes]:
    """The file as UTF-8, in pieces that end with a line."""
    stream.seek(0)
    decoder = codecs.getincrementaldecoder(options.encoding)()
    rest, line = b"", 1
    while True:
        raw = stream.read(BLOCK_BYTES)
        try:
            data = rest + decoder.decode(raw, final=not raw).encode()
        except UnicodeError as error:
            raise wrong_encoding(options, line + _lines_before(error)) from None
        # A last CR may be half of a CRLF.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1 if raw else len(data)
        if end:
            yield data[:end].removeprefix(BOM.encode()) if line == 1 else data[:end]
        if not raw:
            return
        rest, line = data[end:], line + (data.count(b"\n", 0, end) or data.count(b"\r", 0, end))
        if len(rest) > MAX_ROW_BYTES:
            raise Unreadable("too-large", f"the line is longer than {MAX_ROW_BYTES:,} bytes", line)


def split(pieces: Iterator[bytes], quoted: bool = False) -> Iterator[Lines]:
    """Lines that end in LF, CRLF or CR. With `quoted`, a line end between quotes does not end the row."""
    rest, line = b"", 1
    for piece in pieces:
        data = rest + piece
        codes = np.frombuffer(data, np.uint8)
        ending = codes == ord("\n")
        if b"\r" in data:
            ending |= (codes == ord("\r")) & ~np.append(ending[1:], False)
        ends = np.flatnonzero(ending) + 1
        counts = np.arange(1, len(ends) + 1)
        if quoted:
            outside = np.searchsorted(np.flatnonzero(codes == ord('"')), ends) % 2 == 0
            ends, counts = ends[outside], counts[outside]
        bounds, counts = np.append(0, ends).astype(np.int32), np.append(0, counts)
        if len(ends):
            text = pa.StringArray.from_buffers(len(ends), pa.py_buffer(bounds), pa.py_buffer(data))
            yield Lines(text, line + counts[:-1])
        rest, line = data[bounds[-1] :], line + int(counts[-1])
        if len(rest) > MAX_ROW_BYTES:
            raise open_quote(line)
    if rest:
        yield Lines(pa.array([rest.decode()]), np.array([line]))


def open_quote(line: int) -> Unreadable:
    return Unreadable("quoting", "a quote opens a cell here and is not closed where the cell ends", line)


def wrong_width(found: int, width: int, line: int, text: str) -> Fault:
    if found <= width and not text.endswith(("\n", "\r")):
        return Fault("cut-off", "the file ends in the middle of a row; it seems to be cut off", line)
    return Fault("row-width", f"the row has {found} {'cell' if found == 1 else 'cells'} instead of {width}", line)
