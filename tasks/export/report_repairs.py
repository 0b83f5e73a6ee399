"""What the report says about the edits: how many are likely wrong, the removals, the least confident, and examples."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa

from lemmend.corpus.context import Places
from lemmend.corpus.parts import PartFiles
from lemmend.corpus.reader import Corpus
from lemmend.corpus.risks import EDITS, Place, Risks, risks, rows_at
from lemmend.tasks.features.groups import runs
from lemmend.text.arrays import Ints, encoded, numbers

EXAMPLES = 3
LEAST_CONFIDENT = 15
CONTEXT = 5
# A removal with a greater chance of being wrong needs a look before the corpus is published.
DOUBTFUL = 0.1


@dataclass(frozen=True)
class Example:
    doc_id: str
    rule: str
    confidence: float | None
    left: str
    before: str
    after: str
    right: str
    # "lemma" or "pos" if that is what `before` and `after` show, for the last word of `left`.
    label: str


@dataclass
class RuleEdits:
    likely_wrong: float = 0.0  # NaN in format 1
    removals: int = 0
    doubtful_removals: int = 0
    typical: list[Place] = field(default_factory=list)
    riskiest_removals: list[Place] = field(default_factory=list)

    def add(self, part: Risks, rows: Ints) -> None:
        removals = rows[part.removal[rows]]
        self.likely_wrong += float(part.wrong[rows].sum())
        self.removals += len(removals)
        self.doubtful_removals += int(np.count_nonzero(part.wrong[removals] > DOUBTFUL))
        self.riskiest_removals = sorted(self.riskiest_removals + part.riskiest(removals, EXAMPLES))[:EXAMPLES]
        if not self.typical:  # All from one part, so that most parts' tokens are never read.
            change = encoded(part.rows["before"])[0].astype(np.int64) << 32 | encoded(part.rows["after"])[0]
            self.typical = [Place(0, EDITS, part.part.number, row) for row in _typical(rows, change).tolist()]


def summarise_edits(corpus: Corpus) -> dict[str, Any]:
    rules: dict[str, RuleEdits] = defaultdict(RuleEdits)
    least: list[Place] = []
    for part in risks(corpus, [EDITS]):
        rule, names = encoded(part.rows["rule"])
        for code, name in enumerate(names.to_pylist()):
            rules[name].add(part, np.flatnonzero(rule == code))
        least = sorted(least + part.riskiest(np.flatnonzero(part.wrong > 0), LEAST_CONFIDENT))[:LEAST_CONFIDENT]
    shown = itertools.chain(least, *(own.typical + own.riskiest_removals for own in rules.values()))
    likely_wrong = sum(own.likely_wrong for own in rules.values())
    return {
        "rules": dict(rules),
        "removals": sorted((name for name in rules if rules[name].removals), key=lambda name: -rules[name].removals),
        "doubtful_removals": sum(own.doubtful_removals for own in rules.values()),
        "likely_wrong": None if np.isnan(likely_wrong) else round(likely_wrong),
        "least_confident": least,
        "examples": _examples(corpus, shown),
    }


def _examples(corpus: Corpus, places: Iterable[Place]) -> dict[Place, Example]:
    found: dict[Place, Example] = {}
    for number, group in itertools.groupby(sorted(places, key=attrgetter("part")), attrgetter("part")):
        own, names = list(group), ["doc_id", "token", "space_after", "source_row"]
        tokens = _Tokens(PartFiles(corpus, number).read("tokens", names, names))
        found.update(zip(own, map(tokens.around, rows_at(corpus, own)), strict=True))
    return found


def _typical(rows: Ints, change: Ints) -> Ints:
    """A row for each of the commonest changes and, where those are too few, rows spread over the part.

    A change's first row tends to lie in a title block, so its middle one is taken.
    """
    changes = change[rows]
    distinct, firsts, counts = np.unique(changes, return_index=True, return_counts=True)
    best = np.lexsort((firsts, -counts))[:EXAMPLES]
    commonest = [int(np.flatnonzero(changes == distinct[one])[counts[one] // 2]) for one in best]
    spread = (2 * np.arange(EXAMPLES) + 1) * len(rows) // (2 * EXAMPLES)
    return rows[list(dict.fromkeys([*commonest, *spread.tolist()]))[:EXAMPLES]]


class _Tokens:
    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self.rows = numbers(table["source_row"])
        owner, doc_ids = encoded(table["doc_id"])
        documents = runs(owner)
        spans = zip(documents.starts.tolist(), documents.ends.tolist(), strict=True)
        self.spans = dict(zip(doc_ids.take(owner[documents.starts]).to_pylist(), spans, strict=True))

    def around(self, edit: dict[str, Any]) -> Example:
        start, end = self.spans.get(edit["doc_id"], (0, 0))
        first, after = Places(self.rows[start:end]).of(edit["source_row"], edit["replaced"], edit["field"])
        first, after = start + first, start + (first if edit["field"] in ("sentence", "zone", "language") else after)
        label = edit["field"] if edit["field"] in ("lemma", "pos") else ""
        first = after if label else first
        left, right = self._text(max(start, first - CONTEXT), first), self._text(after, min(end, after + CONTEXT))
        return Example(
            edit["doc_id"], edit["rule"], edit["confidence"], left, edit["before"], edit["after"], right, label
        )

    def _text(self, start: int, end: int) -> str:
        piece = self.table.slice(start, end - start)
        words = zip(piece["token"].to_pylist(), piece["space_after"].to_pylist(), strict=True)
        return "".join(token[:40] + " " * space for token, space in words).rstrip()
