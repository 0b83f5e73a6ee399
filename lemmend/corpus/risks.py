"""Which of an export's edits and suggestions most need a curator's eye."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.corpus.parts import PartFiles, in_any
from lemmend.corpus.reader import Corpus
from lemmend.text.arrays import Bools, Ints, encoded, numbers

EDITS, SUGGESTIONS = "edits", "suggestions"
COLUMNS = ("doc_id", "rule", "field", "source_row", "before", "after", "confidence", "replaced")
_CODED = ("rule", "field", "before", "after")
# Confidence has three decimals, so this only breaks ties.
_RARITY_WEIGHT = 1e-4


class Place(NamedTuple):
    """A row of `edits` or `suggestions`. Places sort riskiest first."""

    safety: float
    table: str
    part: int
    row: int


class Risks:
    """One part of `edits` or `suggestions`, with a value for each row.

    `wrong` is the chance that the text is wrong there: an edit is made and may be wrong, while a suggestion is not made
    and may be right. It is NaN in format 1. Among equals, a rare `before` is riskier than a common one.
    """

    def __init__(self, part: PartFiles, table: str) -> None:
        self.part, self.table = part, table
        self.rows = rows = part.read(table, [*_CODED, "confidence"], _CODED)
        confidence = numbers(rows["confidence"].cast(pa.float64()))
        self.wrong: NDArray[np.float64] = (1 - confidence if table == EDITS else confidence).round(3)
        self.undecided: Bools = confidence != 1  # Only a curator's verdict is certain.
        before, texts = encoded(rows["before"])
        blank = numbers(pc.equal(pc.utf8_trim_whitespace(texts), "")).take(before)
        self.removal: Bools = in_any(rows["field"], ["token"]) & in_any(rows["after"], [""]) & ~blank & (table == EDITS)
        self._safety = -np.nan_to_num(self.wrong) - _RARITY_WEIGHT / np.bincount(before).take(before)

    def riskiest(self, rows: Ints, limit: int) -> list[Place]:
        if len(rows) > limit:
            safety = self._safety[rows]
            rows = rows[safety <= np.partition(safety, limit)[limit]]
        rows = rows[np.argsort(self._safety[rows], kind="stable")[:limit]]
        return [Place(self._safety.item(row), self.table, self.part.number, row) for row in rows.tolist()]


def risks(corpus: Corpus, tables: Iterable[str]) -> Iterator[Risks]:
    for table in tables:
        for number in range(len(corpus.files(table)) if table in corpus.tables else 0):
            yield Risks(PartFiles(corpus, number), table)


def rows_at(corpus: Corpus, places: Sequence[Place]) -> list[dict[str, Any]]:
    """The rows, in the order of the places. A suggestion's `replaced` is None."""
    by_file: dict[tuple[str, int], list[Place]] = {}
    for place in places:
        by_file.setdefault((place.table, place.part), []).append(place)
    found: dict[Place, dict[str, Any]] = {}
    for (table, number), own in by_file.items():
        rows = PartFiles(corpus, number).read(table, COLUMNS, ("doc_id", *_CODED))
        found.update(zip(own, rows.take([place.row for place in own]).to_pylist(), strict=True))
    return [found[place] for place in places]
