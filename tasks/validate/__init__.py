"""The first stage: find the token tables, and read each row of them exactly or say why not."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from lemmend.tasks.arrays import dictionary, encoded, numbers, run_starts
from lemmend.tasks.shard import TOKENS, UPOS, Refusal, Shard
from lemmend.tasks.validate.tags import PENN_ONLY, refine_penn, universal_tags


@dataclass(frozen=True)
class ReadOptions:
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Source:
    doc_id: str
    file: str
    fingerprint: str
    size: int
    hashes: dict[str, str]
    path: Path
    text: Path | None


@dataclass(frozen=True)
class Inventory:
    sources: list[Source]
    refused: list[Refusal]
    skipped: list[str]


def discover(inputs: Sequence[Path], options: ReadOptions, scratch: Path) -> Inventory:
    sources = []
    for given in inputs:
        for path in sorted(given.rglob("*.pos")) if given.is_dir() else [given]:
            label = path.relative_to(given).as_posix() if given.is_dir() else path.name
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            text = path.parent.parent / "txt" / f"{path.stem}.txt"
            found = text if given.is_dir() and path.parent != given and text.exists() else None
            sources.append(Source(path.stem, label, digest, path.stat().st_size, {label: digest}, path, found))
    return Inventory(sorted(sources, key=lambda source: source.doc_id), [], [])


def line_of(source: Source, source_row: int) -> int | None:
    return source_row + 1


def read_shard(sources: Sequence[Source], options: ReadOptions) -> tuple[Shard, list[Refusal]]:
    types = dict.fromkeys(("id", "sid", "tid", "token", "lemma", "pos"), pa.string())
    table = csv.read_csv(
        pa.BufferReader(b"\n".join(source.path.read_bytes().partition(b"\n")[2] for source in sources)),
        csv.ReadOptions(column_names=list(types), use_threads=False),
        csv.ParseOptions(delimiter="\t", quote_char=False),
        csv.ConvertOptions(column_types=types),
    )
    return _shard(table, {source.doc_id: source for source in sources}), []


def from_table(table: pa.Table, options: ReadOptions) -> Shard:
    return _shard(table.sort_by("id"), {})


def _shard(table: pa.Table, sources: dict[str, Source]) -> Shard:
    docs, ids = encoded(table["id"])
    sid, tid = (numbers(table[name].cast(pa.int32())) for name in ("sid", "tid"))
    first = run_starts(docs)
    opens = first | run_starts(sid)
    rows, sentences = np.arange(len(docs), dtype=np.int32), np.cumsum(opens, dtype=np.int32)
    tags, names = encoded(table["pos"])
    words, word_list = encoded(table["token"])
    penn = np.bincount(docs, np.isin(names.to_pylist(), list(PENN_ONLY))[tags]) > 0
    upos = universal_tags(tags, names.to_pylist())
    refine_penn(upos, tags, names.to_pylist(), words, word_list, np.roll(opens, -1))
    keep = penn[docs] | ~np.isin(names.to_pylist(), UPOS)[tags]
    columns = [
        dictionary(docs, ids),
        sentences - sentences[first][docs] + 1,
        rows - rows[opens][sentences - 1] + 1,
        dictionary(words, word_list),
        dictionary(*encoded(table["lemma"])),
        dictionary(upos, pa.array(UPOS)),
        dictionary(np.where(keep, tags, -1), names),
        pa.nulls(len(docs), pa.bool_()),
        rows - rows[first][docs] + 1,
        sid,
        tid,
    ]
    found = [sources.get(name) for name in ids.to_pylist()]
    documents = {
        "doc_id": ids,
        "source_sha256": [s.fingerprint if s else "" for s in found],
        "input_rows": np.bincount(docs),
        "tagset": np.where(penn, "penn", "upos"),
        "source_text": pa.array([s.text.read_text() if s and s.text else None for s in found], pa.large_string()),
        **{name: pa.nulls(len(ids), pa.string()) for name in ("author", "title", "date")},
        "metadata": pa.array([[] for _ in found], pa.map_(pa.string(), pa.string())),
    }
    return Shard(pa.table(documents), pa.table(columns, schema=TOKENS))
