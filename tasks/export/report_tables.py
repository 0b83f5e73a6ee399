"""An export's tables, as the report reads them: a few columns, and one file at a time."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from lemmend.corpus.parts import PartFiles
from lemmend.corpus.reader import Corpus


class Tables(Corpus):
    """An export whose manifest may not be on disk yet."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        self.location, self.manifest = folder, manifest

    def each(self, table: str, columns: list[str], coded: bool = False) -> Iterator[pa.Table]:
        """With `coded`, text stays dictionary-encoded, which is much quicker for a large table."""
        for number in range(len(self.files(table))):
            yield PartFiles(self, number).read(table, columns, columns if coded else ())
