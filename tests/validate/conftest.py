from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from lemmend.tasks.validate import ReadOptions, Source, discover, read_shard
from lemmend.text.shard import Refusal, Shard


@dataclass
class Read:
    sources: list[Source]
    shard: Shard
    refused: list[Refusal]
    skipped: list[str]

    @property
    def rows(self) -> list[tuple]:
        """The six columns as the input gave them."""
        penn = {row["doc_id"] for row in self.shard.documents.to_pylist() if row["tagset"] == "penn"}
        return [
            (
                *(row[name] for name in ("doc_id", "source_sid", "source_tid", "token", "lemma")),
                row["xpos"] if row["doc_id"] in penn or row["xpos"] in ("", "SPACE") else row["pos"],
            )
            for row in self.shard.tokens.to_pylist()
        ]

    @property
    def ids(self) -> list[str]:
        return self.shard.documents["doc_id"].to_pylist()

    @property
    def faults(self) -> list[tuple]:
        return [(refusal.doc_id, refusal.file, refusal.line, refusal.check) for refusal in self.refused]

    def column(self, name: str) -> list:
        return self.shard.tokens[name].to_pylist()


@pytest.fixture(scope="session")
def read(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., Read]:
    """Discover and read paths, or {name: content}. Each is read twice, so that the cache must agree."""
    base = tmp_path_factory.mktemp("read")

    def run(*inputs: Path | dict[str, str | bytes], **settings: object) -> Read:
        work, options = Path(tempfile.mkdtemp(dir=base)), ReadOptions(**settings)
        paths = [given if isinstance(given, Path) else work / f"in{at}" for at, given in enumerate(inputs)]
        for folder, given in zip(paths, inputs, strict=True):
            for name, content in given.items() if isinstance(given, dict) else ():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        found = discover(paths, options, work / "scratch")
        assert discover(paths, options, work / "scratch") == found
        shard, refused = read_shard(found.sources, options)
        return Read(found.sources, shard, sorted(found.refused + refused, key=lambda r: r.doc_id), found.skipped)

    return run
