"""The same rows, saved as different programs save them."""

from __future__ import annotations

import csv
import io
import json
import sqlite3
import tarfile
import zipfile
from collections.abc import Sequence
from contextlib import closing

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from tables import COLUMNS


def bare(rows: Sequence[Sequence], header: Sequence[str] = COLUMNS, end: str = "\n") -> str:
    return "".join("\t".join(map(str, row)) + end for row in [header, *rows])


def quoted(rows: Sequence[Sequence], header: Sequence[str] = COLUMNS, **dialect: object) -> str:
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header, *rows])
    return out.getvalue()


def like_r(rows: Sequence[Sequence], separator: str) -> str:
    """R's write.table: no name for the row numbers, and a backslash before a quote."""

    def cell(value: object) -> str:
        return '"' + value.replace('"', '\\"') + '"' if isinstance(value, str) else str(value)

    numbered = [COLUMNS, *((str(number), *row) for number, row in enumerate(rows, 1))]
    return "".join(separator.join(map(cell, row)) + "\n" for row in numbered)


def frame(rows: Sequence[Sequence]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS)


def parquet(rows: Sequence[Sequence], **settings: object) -> bytes:
    out = io.BytesIO()
    pq.write_table(pa.table(dict(zip(COLUMNS, zip(*rows, strict=True), strict=True))), out, **settings)
    return out.getvalue()


def feather(rows: Sequence[Sequence]) -> bytes:
    out = io.BytesIO()
    frame(rows).astype({"pos": "category"}).to_feather(out)
    return out.getvalue()


def json_lines(rows: Sequence[Sequence], header: Sequence[str] = COLUMNS) -> str:
    return "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows)


def workbook(*sheets: Sequence[Sequence]) -> bytes:
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def database(rows: Sequence[Sequence], numbers: str = "TEXT", script: str = "") -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE pos (id TEXT, sid {numbers}, tid {numbers}, token TEXT, lemma TEXT, pos TEXT)")
        db.executemany("INSERT INTO pos VALUES (?, ?, ?, ?, ?, ?)", rows)
        db.executescript(script)
        return db.serialize()


def zipped(files: dict[str, str | bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def tarred(files: dict[str, str], mode: str = "w:gz") -> bytes:
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content.encode())
            archive.addfile(member, io.BytesIO(content.encode()))
    return out.getvalue()
