"""Edits and suggestions for a curator to judge: chosen by risk, put in context, and grouped."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from lemmend.corpus.context import in_context
from lemmend.corpus.parts import in_any
from lemmend.corpus.reader import Corpus
from lemmend.corpus.risks import EDITS, SUGGESTIONS, Place, risks, rows_at
from lemmend.errors import UsageError
from lemmend.settings import unknown
from lemmend.text.arrays import encoded
from lemmend.text.catalogue import reasons
from lemmend.text.emails import MASK


@dataclass(frozen=True)
class Item:
    kind: str  # removal, edit or suggestion
    doc_id: str
    sentence_id: int | None
    source_row: int
    rule: str
    field: str
    before: str
    after: str
    confidence: float | None
    # The export's text before the place, at it and after it.
    left: str
    here: str
    right: str
    anchor: str

    def likeness(self) -> tuple[str, ...]:
        """What the items have in common that one verdict is likely to suit."""
        change = (self.kind, self.rule, self.field, self.before, self.after)
        if self.kind == "removal":  # Pages differ only in their numbers.
            return tuple(re.sub(r"\d+", "0", text) for text in change)
        if self.field == "sentence":
            return (*change, *self.left.lower().split()[-1:], self.here.lower().strip())
        return change if self.field in ("token", "order") else (*change, self.here.lower().strip())


@dataclass(frozen=True)
class Review:
    groups: list[list[Item]]
    # How many there are to judge, listed or not.
    total: int


def review(corpus: Corpus, rules: Sequence[str], doc_ids: Sequence[str], limit: int) -> Review:
    """Groups come in the order of their riskiest items."""
    removals, others, total = _candidates(corpus, rules, doc_ids, limit)
    # A large corpus has enough page numbers to fill any list, so removals leave half of it to the others.
    removals = removals[: max(limit - len(others), (limit + 1) // 2)]
    places = (removals + others)[:limit]
    groups: dict[tuple[str, ...], list[Item]] = {}
    rows = in_context(corpus, pa.Table.from_pylist(rows_at(corpus, places))).to_pylist() if places else []
    for number, (place, row) in enumerate(zip(places, rows, strict=True)):
        row["kind"] = "removal" if number < len(removals) else "edit" if place.table == EDITS else "suggestion"
        item = Item(**{field.name: row[field.name] for field in fields(Item)})
        groups.setdefault(item.likeness(), []).append(item)
    return Review(list(groups.values()), total)


def _candidates(
    corpus: Corpus, rules: Sequence[str], doc_ids: Sequence[str], limit: int
) -> tuple[list[Place], list[Place], int]:
    """The riskiest removals, the riskiest of the rest, and the number of all."""
    removals: list[Place] = []
    others: list[Place] = []
    total, known = 0, set(reasons())
    for part in risks(corpus, (EDITS, SUGGESTIONS)):
        known.update(encoded(part.rows["rule"])[1].to_pylist())
        # The export does not hold what a mask hides, so there is nothing to judge.
        wanted = part.undecided & (in_any(part.rows["rule"], rules) if rules else ~in_any(part.rows["after"], [MASK]))
        if doc_ids:
            wanted &= in_any(part.part.read(part.table, ["doc_id"])[0], doc_ids)
        total += int(np.count_nonzero(wanted))
        removals = sorted(removals + part.riskiest(np.flatnonzero(wanted & part.removal), limit))[:limit]
        others = sorted(others + part.riskiest(np.flatnonzero(wanted & ~part.removal), limit))[:limit]
    if missing := set(rules) - known:
        raise UsageError(unknown(min(missing), sorted(known), "rule"))
    return removals, others, total
