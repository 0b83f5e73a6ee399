"""Read a reference set, repair it, and judge the result."""

from __future__ import annotations

import dataclasses
import json
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

import lemmend
from evaluation.measures import Repaired, Row, Verdict, judge
from lemmend.errors import UsageError
from lemmend.settings import Settings
from lemmend.tasks import features, validate
from lemmend.text import clean, sentences
from lemmend.text.shard import Shard

GOLD = Path(__file__).parent / "gold"
DOCUMENTS_A_SHARD = 100
_COLUMNS = {"sentences": ["doc_id", "text", "zone", "prose"], "tokens": ["doc_id", "token", "lemma", "pos"]}

Tables = dict[str, pa.Table]


@dataclasses.dataclass
class ReferenceSet:
    folder: Path

    def __post_init__(self) -> None:
        answers = self.folder / "gold.jsonl"
        if not answers.is_file():
            raise UsageError(f"{self.folder} is no reference set: it has no gold.jsonl")
        lines = answers.read_text(encoding="utf-8").split("\n")
        self.gold: list[Row] = [json.loads(line) for line in lines if line]

    def shards(self, settings: Settings, source_text: bool) -> list[Shard]:
        """The token tables, as a carrel that has the extracted text as its txt/, or has none."""
        with tempfile.TemporaryDirectory() as scratch:
            carrel = Path(scratch) / "carrel"
            for name, target in {"pos": "pos", **({"extracted": "txt"} if source_text else {})}.items():
                if not (self.folder / name).is_dir():
                    raise UsageError(f"{self.folder} has no {name}/")
                shutil.copytree(self.folder / name, carrel / target)
            sources = validate.discover([carrel], settings.read, Path(scratch) / "work").sources
            starts = range(0, len(sources), DOCUMENTS_A_SHARD)
            return [validate.read_shard(sources[at : at + DOCUMENTS_A_SHARD], settings.read)[0] for at in starts]

    def verdicts(self, parts: Iterable[Tables]) -> Iterator[tuple[str, Verdict]]:
        """Each verdict with its document's id. A document that the tables lack has all its words wrong."""
        found: dict[str, Repaired] = defaultdict(lambda: Repaired({}, [], []))
        for tables in parts:
            for row in tables["documents"].select(["doc_id", "title"]).to_pylist():
                found[row["doc_id"]].document = row
            for name, columns in _COLUMNS.items():
                for row in tables[name].select(columns).to_pylist():
                    getattr(found[row["doc_id"]], name).append(row)
        for gold in self.gold:
            for verdict in judge(gold, found[gold["id"]]):
                yield gold["id"], verdict


def repaired(shards: list[Shard], settings: Settings) -> Iterator[Tables]:
    """The stages' own functions, without the flow and its gates, which change no table."""
    for shard in shards:
        rebuilt = sentences.rebuild(clean.clean(shard, settings.repair), settings.repair)
        yield features.describe(rebuilt, settings.features).tables()


def exported(export: Path) -> Iterator[Tables]:
    corpus = lemmend.open(export)
    yield {name: corpus.arrow(name) for name in ("documents", *_COLUMNS)}
