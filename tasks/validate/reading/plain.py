"""The quick way for the usual file: one document, just as the Reader writes it. A shard of them is parsed at once."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from lemmend.tasks.validate.reading.columns import COLUMNS
from lemmend.tasks.validate.reading.spool import Extent
from lemmend.text.shard import WORD

# Larger files are streamed.
MAX_BYTES = 256 << 20
START = re.compile(rb'(?:\xef\xbb\xbf)?id\tsid\ttid\ttoken\tlemma\tpos\r?\n([^\s"][^\t\r\n]{0,250})\t')
TYPES = {"sid": pa.int32(), "tid": pa.int32(), "token": WORD, "lemma": WORD, "pos": WORD}


def extent_of(data: bytes, sha256: str) -> Extent | None:
    """Where the rows lie, if the file has the Reader's header and every line starts with the same id."""
    start = START.match(data)
    if not start or data.endswith(b"\t") or (b"\r" in data and data.count(b"\r") != data.count(b"\r\n")):
        return None
    doc_id = start[1].decode(errors="replace")
    rows = int(np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n")))
    if data.count(b"\n" + start[1] + b"\t") != rows or "\ufffd" in doc_id or not doc_id.strip():
        return None
    return Extent(doc_id, sha256, len(data), rows, line=2, bare=True, pieces=[])


def parse(files: Sequence[bytes]) -> pa.Table | None:
    """The rows of all the files; None if one of them needs a closer look."""
    bodies = [memoryview(data)[data.index(b"\n") + 1 :] for data in files]
    try:
        table = csv.read_csv(
            pa.BufferReader(bodies[0] if len(bodies) == 1 else b"\n".join(bodies)),
            csv.ReadOptions(column_names=COLUMNS, use_threads=False, block_size=32 << 20),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=TYPES, include_columns=list(TYPES), null_values=[], check_utf8=False),
        )
        table.validate(full=True)  # This checks the UTF-8 of each distinct string, and not of each cell.
    except pa.ArrowInvalid:
        return None
    return table
