"""The speed limit: hash each token table, parse it and write it as Parquet, on two threads.

python -m benchmarks.floor POS_DIR OUT_DIR
"""

from __future__ import annotations

import hashlib
import io
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.csv as csv
import pyarrow.parquet as pq

COLUMNS = {"id": "string", "sid": "int32", "tid": "int32", "token": "string", "lemma": "string", "pos": "string"}
FILES_A_PART = 100


def write_part(tables: list[Path], part: Path) -> None:
    rows = io.BytesIO()
    for table in tables:
        content = table.read_bytes()
        hashlib.sha256(content)
        rows.write(memoryview(content)[content.index(b"\n") :])
    parsed = csv.read_csv(
        pa.BufferReader(rows.getbuffer()),
        read_options=csv.ReadOptions(use_threads=False, column_names=list(COLUMNS)),
        parse_options=csv.ParseOptions(delimiter="\t", quote_char=False),
        convert_options=csv.ConvertOptions(column_types=COLUMNS),
    )
    pq.write_table(parsed, part, compression="zstd")


def main(source: Path, out: Path) -> None:
    tables = sorted(source.glob("*.pos"))
    out.mkdir(parents=True, exist_ok=True)
    starts = range(0, len(tables), FILES_A_PART)
    groups, parts = [tables[at : at + FILES_A_PART] for at in starts], [out / f"{at}.parquet" for at in starts]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(write_part, groups, parts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
