"""A bare export straight from the text stages, for tests that need many and no flow."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from tables import COLUMNS

from lemmend.corpus.layout import DOCUMENT_TABLES, FORMAT_VERSION
from lemmend.settings import RepairOptions
from lemmend.tasks.validate import ReadOptions, from_table
from lemmend.text.clean import clean
from lemmend.text.sentences import rebuild


def bare_export(folder: Path, *parts: Sequence[tuple], **settings: object) -> Path:
    """Each part is the rows of some documents; the parts come in the order of their ids."""
    options, files = RepairOptions(**settings), {}
    for number, rows in enumerate(parts):
        table = pa.table(dict(zip(COLUMNS, zip(*rows, strict=True), strict=True)))
        shard = rebuild(clean(from_table(table, ReadOptions()), options), options)
        for name in DOCUMENT_TABLES:
            file = f"{name}/part-{number:05}.parquet"
            (folder / name).mkdir(parents=True, exist_ok=True)
            pq.write_table(getattr(shard, name), folder / file, store_schema=False, row_group_size=7)
            files[file] = {}
    manifest = {"format_version": FORMAT_VERSION, "files": files, "quarantine": []}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder
