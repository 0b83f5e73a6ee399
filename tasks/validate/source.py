"""A document that was found: where its parts lie, and what they hashed to."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from lemmend.tasks.validate.reading.spool import Extent
from lemmend.text.shard import Refusal


class SourceText(NamedTuple):
    path: Path
    label: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Source:
    doc_id: str
    file: str
    fingerprint: str  # over the table, the source text and the metadata; with a plain table alone, its SHA-256
    hashes: dict[str, str]  # of the input files that it comes from
    path: Path  # the table itself, or the spool
    extent: Extent
    text: SourceText | None
    metadata: dict[str, str]

    @property
    def size(self) -> int:
        """In bytes, as a plain table."""
        return self.extent.size


@dataclass(frozen=True)
class Inventory:
    sources: list[Source]
    refused: list[Refusal]
    skipped: list[str]
