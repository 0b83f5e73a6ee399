"""An export of texts exactly as written, with features, paragraphs and metadata, and with no flow.

The notation is that of features/described.py. `¶` before a sentence opens a paragraph.
"""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from features.described import rebuilt

from lemmend import settings
from lemmend.corpus.layout import FORMAT_VERSION
from lemmend.tasks.features import describe


def written_export(folder: Path, *parts: dict[str, str], metadata: dict | None = None, **features: object) -> Path:
    chosen, files = settings.parse({"features": features}), {}
    for number, texts in enumerate(parts):
        shard = rebuilt(texts)
        records = [json.dumps((metadata or {}).get(doc_id, {})) for doc_id in sorted(texts)]
        documents = shard.documents.append_column("metadata", pa.array(records))
        shard = describe(dataclasses.replace(shard, documents=documents), chosen.features)
        for name in ("documents", "tokens", "sentences"):
            file = f"{name}/part-{number:05}.parquet"
            (folder / name).mkdir(parents=True, exist_ok=True)
            pq.write_table(getattr(shard, name), folder / file, store_schema=False, row_group_size=7)
            files[file] = {}
    manifest = {"format_version": FORMAT_VERSION, "files": files, "quarantine": [], "settings": chosen.recorded()}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder
