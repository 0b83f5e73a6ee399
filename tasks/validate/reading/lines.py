"""Text files as blocks of numbered lines, so that memory does not grow with the file."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import BrokenRow, Fault, Unreadable, wrong_encoding
from lemmend.text.arrays import Bools, Ints, joined, numbers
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
        return zip(self.numbers[wanted].tolist(), self.text.filter(wanted).to_pylist(), strict=True)

    def cells(self, places: dict[str, int], width: int, delimiter: str, quoted: bool) -> dict[str, pa.ChunkedArray]:
        """The wanted columns of lines that are known to be whole rows."""
        data = b"\n" + bytes_of(self.text)  # Arrow would drop a byte-order mark that came first
        wanted = list(map(str, places.values()))
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=list(map(str, range(width))), use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(delimiter=delimiter, quote_char=quoted and '"', newlines_in_values=quoted),
            csv.ConvertOptions(column_types=dict.fromkeys(wanted, WORD), include_columns=wanted),
        )
        return dict(zip(places, table.columns, strict=True))


def bytes_of(strings: pa.StringArray) -> memoryview:
    """The strings end to end."""
    return memoryview(joined(strings, np.array([len(strings)]), "")[0].as_buffer()).cast("B")


def encoding_of(start: bytes, options: ReadOptions) -> str:
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else options.encoding


def decode(data: bytes, options: ReadOptions) -> str:
    encoding = encoding_of(data, options)
    try:
        return data.decode(encoding).removeprefix(BOM)
    except UnicodeError as error:
        raise wrong_encoding(encoding, 1 + data.count(b"\n", 0, getattr(error, "start", 0))) from None


def blocks(path: Path, encoding: str, skip: int = 0) -> Iterator[bytes]:
    """The file after its first `skip` lines as UTF-8, in pieces that end with a line.

    Bytes that cannot be decoded become surrogates, so that `split` can give the lines before them and name theirs.
    """
    with path.open(encoding=encoding, errors="surrogateescape", newline="") as text:
        try:
            for _ in range(skip):
                text.readline()
            start = "" if skip else text.read(1).removeprefix(BOM)
            while piece := start + text.read(BLOCK_BYTES) + text.readline(MAX_ROW_BYTES):
                yield piece.encode(errors="surrogatepass")
                start = ""
        except UnicodeError:
            raise wrong_encoding(encoding, None) from None


def split(pieces: Iterator[bytes], encoding: str, line: int = 1) -> Iterator[Lines]:
    """Lines that end in LF, CRLF or CR, numbered from `line`."""
    for piece in pieces:
        fault = None
        try:
            piece.decode()
        except UnicodeDecodeError as error:
            piece = piece[: max(piece.rfind(end, 0, error.start) for end in (b"\n", b"\r")) + 1]
            fault = wrong_encoding(encoding, line + len(piece.splitlines()))
        found = piece.splitlines(keepends=True)
        if found and len(found[-1]) >= MAX_ROW_BYTES:
            found.pop()
            fault = Unreadable("too-large", f"the line is longer than {MAX_ROW_BYTES:,} bytes", line + len(found))
        if found:
            yield Lines(pa.array(found, pa.string()), np.arange(line, line + len(found)))
        if fault:
            raise fault
        line += len(found)


def quoted_rows(batches: Iterator[Lines]) -> Iterator[Lines]:
    """Join the lines that quoted cells run over: a row ends only after an even number of quotes."""
    rest = Lines(pa.array([], pa.string()), np.zeros(0, np.int64))
    for lines in batches:
        text, numbered = pa.concat_arrays([rest.text, lines.text]), np.append(rest.numbers, lines.numbers)
        bounds = np.append(0, np.flatnonzero(np.cumsum(numbers(pc.count_substring(text, '"'))) % 2 == 0) + 1)
        if len(bounds) > 1:
            rows = text if len(bounds) > len(text) else joined(text, np.diff(bounds), "")
            yield Lines(rows, numbered[bounds[:-1]])
        rest = Lines(text[bounds[-1] :], numbered[bounds[-1] :])
        if rest.text.nbytes > MAX_ROW_BYTES:
            raise open_quote(int(rest.numbers[0]))
    if len(rest.text):
        yield Lines(joined(rest.text, np.array([len(rest.text)]), ""), rest.numbers[:1])


def open_quote(line: int) -> Unreadable:
    return Unreadable("quoting", "a quote opens a cell here and is not closed where the cell ends", line)


def wrong_width(found: int, width: int, line: int, text: str) -> Fault:
    if found <= width and not text.endswith(("\n", "\r")):
        return Fault("cut-off", "the file ends in the middle of a row; it seems to be cut off", line)
    return Fault("row-width", f"the row has {found} {'cell' if found == 1 else 'cells'} instead of {width}", line)
