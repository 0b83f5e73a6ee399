"""Damaged documents with their right answers, in batches."""

from __future__ import annotations

import dataclasses
import functools
import json
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from lemmend.settings import RepairOptions
from lemmend.tasks.validate import ReadOptions, discover, read_shard
from lemmend.text import clean
from lemmend.text.alignment import align, spaces
from lemmend.text.arrays import Bools
from lemmend.text.draft import Draft
from lemmend.text.lexicon import DATA, use_lexicon
from lemmend.text.shard import Shard
from training.matching import align_in_any_order
from training.prose import FOLDS

OPTIONS = RepairOptions()
DOCUMENTS_A_BATCH = 80
# The annotated corpora count for more than the texts that we typeset.
REPEATS = {"fold": 1, "fields": 1, "pdf": 1, "pages": 1, "craft": 6, "gum": 12}


@dataclass
class Batch:
    """Damaged documents with their right sentences, and the text that the Reader was given."""

    # One of the names in REPEATS. The units of `pdf` are paragraphs, and leave out what stands around the prose.
    kind: str
    shard: Shard
    # Each document's line of gold.jsonl.
    gold: list[dict[str, Any]]
    extracted: list[str]
    lexicon: Path

    @property
    def units(self) -> list[list[dict[str, Any]]]:
        return [document["units"] for document in self.gold]

    @property
    def repeats(self) -> int:
        return REPEATS[self.kind]

    @functools.cached_property
    def cleaned(self) -> Shard:
        return clean.clean(self.shard, OPTIONS)

    def with_source_text(self) -> Shard:
        documents = self.shard.documents
        texts = pa.array(self.extracted, pa.large_string())
        documents = documents.set_column(documents.column_names.index("source_text"), "source_text", texts)
        return dataclasses.replace(self.shard, documents=documents)


@dataclass
class Truth:
    """What the right text says of each place of a draft."""

    found: Bools
    space: Bools
    space_told: Bools
    opens: Bools
    listed: Bools
    spelling: list[str]

    @classmethod
    def of(cls, draft: Draft, batch: Batch) -> Truth:
        present, space, space_told, opens, listed = np.zeros((5, len(draft)), np.bool_)
        truth = cls(present, space, space_told, opens, listed, [""] * len(draft))
        for (start, end), units in zip(draft.extents.tolist(), batch.units, strict=True):
            text = "\n".join(unit["text"] for unit in units)
            tokens = draft.spell(np.arange(start, end))
            found = (align_in_any_order if batch.kind == "pdf" else align)(pa.array(tokens), text)
            unit_starts = np.cumsum([0, *(len(unit["text"]) + 1 for unit in units)])
            unit = np.searchsorted(unit_starts, found.starts, "right") - 1
            hyphenated = np.array([token.endswith("-") for token in tokens])
            truth.found[start:end] = found.found
            truth.space[start:end], truth.space_told[start:end] = spaces(found, hyphenated)
            truth.opens[start:end] = found.starts == unit_starts[unit]
            truth.listed[start:end] = np.array([own.get("zone") == "references" for own in units])[unit]
            truth.spelling[start:end] = [
                text[a:b] for a, b in zip(found.starts.tolist(), found.ends.tolist(), strict=True)
            ]
        return truth


def read_set(kind: str, folder: Path, tables: Path, lexicon: Path = DATA) -> Iterator[Batch]:
    """The documents whose gold.jsonl and extracted/ are in `folder`, and whose token tables are in `tables`."""
    lines = (folder / "gold.jsonl").read_text(encoding="utf-8").split("\n")
    gold = {document["id"]: document for document in map(json.loads, filter(None, lines))}
    with tempfile.TemporaryDirectory() as scratch:
        sources = discover([tables], ReadOptions(), Path(scratch)).sources
        for start in range(0, len(sources), DOCUMENTS_A_BATCH):
            shard, _ = read_shard(sources[start : start + DOCUMENTS_A_BATCH], ReadOptions())
            names = shard.documents["doc_id"].to_pylist()
            texts = [(folder / "extracted" / f"{name}.txt").read_text(encoding="utf-8") for name in names]
            yield Batch(kind, shard, [gold[name] for name in names], texts, lexicon)


def read_sets(train: Path, work: Path, kinds: Iterable[str] = REPEATS, folds: int = FOLDS) -> list[Batch]:
    """All the training documents; or, for a quick trial, some kinds of them and the first folds."""
    batches: list[Batch] = []
    for kind in kinds:
        if kind in ("fold", "fields"):
            for folder in (work / f"{kind}-{fold}" for fold in range(folds)):
                batches += read_set(kind, folder, folder / "pos", folder / "lexicon")
        elif kind == "pdf":
            batches += read_set(kind, train / kind, work / kind / "pos", work / kind / "lexicon")
        elif kind == "pages":
            batches += read_set(kind, work / kind, work / kind / "pos", work / "fold-0" / "lexicon")
        else:
            batches += read_set(kind, train / kind, train / kind / "pos")
    return batches


def each(batches: list[Batch], kinds: Iterable[str] = REPEATS) -> Iterator[Batch]:
    """The batches of these kinds, each while its own lexicon is in use."""
    for batch in batches:
        if batch.kind in kinds:
            use_lexicon(batch.lexicon)
            yield batch
