"""Damaged documents with their right answers, in batches."""

from __future__ import annotations

import dataclasses
import functools
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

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
from training.prose import FOLDS

OPTIONS = RepairOptions()
DOCUMENTS_A_BATCH = 80


@dataclass
class Batch:
    """Damaged documents with their right sentences, and the text that the Reader was given."""

    shard: Shard
    units: list[list[dict[str, str]]]
    extracted: list[str]
    # The annotated corpora count for more than our own typeset articles.
    repeats: int
    lexicon: Path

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
            found = align(pa.array(tokens), text)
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


def read_set(folder: Path, repeats: int, lexicon: Path) -> Iterator[Batch]:
    lines = (folder / "gold.jsonl").read_text(encoding="utf-8").split("\n")
    units = {document["id"]: document["units"] for document in map(json.loads, filter(None, lines))}
    with tempfile.TemporaryDirectory() as scratch:
        sources = discover([folder / "pos"], ReadOptions(), Path(scratch)).sources
        for start in range(0, len(sources), DOCUMENTS_A_BATCH):
            shard, _ = read_shard(sources[start : start + DOCUMENTS_A_BATCH], ReadOptions())
            names = shard.documents["doc_id"].to_pylist()
            texts = [(folder / "extracted" / f"{name}.txt").read_text(encoding="utf-8") for name in names]
            yield Batch(shard, [units[name] for name in names], texts, repeats, lexicon)


def read_sets(train: Path, work: Path) -> list[Batch]:
    folds = [work / f"fold-{fold}" for fold in range(FOLDS)]
    typeset = [batch for folder in folds for batch in read_set(folder, 1, folder / "lexicon")]
    return [*typeset, *read_set(train / "craft", 6, DATA), *read_set(train / "gum", 12, DATA)]


def each(batches: list[Batch]) -> Iterator[Batch]:
    """The batches, each while its own lexicon is in use."""
    for batch in batches:
        use_lexicon(batch.lexicon)
        yield batch
