"""A few edits of each rule, with the words around them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from lemmend.tasks.export.report_tables import Tables
from lemmend.tasks.features.groups import runs
from lemmend.text.arrays import Ints, encoded, numbers

EXAMPLES = 3
CONTEXT = 5


@dataclass(frozen=True)
class Example:
    doc_id: str
    left: str
    before: str
    after: str
    right: str
    # "lemma" or "pos" if that is what `before` and `after` show, for the last word of `left`.
    label: str


def examples(tables: Tables, rules: set[str]) -> dict[str, list[Example]]:
    """Each rule's commonest edits in the first part that has any, so that most parts are never read."""
    found: dict[str, list[Example]] = {}
    for part in tables.parts("edits"):
        if rules <= found.keys():
            break
        rule, names = encoded(tables.read("edits", part, ["rule"], coded=True)["rule"])
        new = {name: code for code, name in enumerate(names.to_pylist()) if name not in found}
        if not new:
            continue
        edits = tables.read("edits", part, ["doc_id", "field", "source_row", "before", "after"], coded=True)
        replaced = tables.read("edits", part, ["replaced.list.element.source_row"])
        tokens = _Tokens(tables.read("tokens", part, ["doc_id", "token", "space_after", "source_row"], coded=True))
        change = encoded(edits["before"])[0].astype(np.int64) << 32 | encoded(edits["after"])[0]
        for name, code in new.items():
            rows = _typical(np.flatnonzero(rule == code), change)
            pairs = zip(edits.take(rows).to_pylist(), replaced.take(rows).to_pylist(), strict=True)
            found[name] = [tokens.around(edit | covered) for edit, covered in pairs]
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
        beyond = max((token["source_row"] + 1 for token in edit["replaced"]), default=edit["source_row"])
        first, after = (start + np.searchsorted(self.rows[start:end], [edit["source_row"], beyond])).tolist()
        label = edit["field"] if edit["field"] in ("lemma", "pos") else ""
        first = after if label else first
        left, right = self._text(max(start, first - CONTEXT), first), self._text(after, min(end, after + CONTEXT))
        return Example(edit["doc_id"], left, edit["before"], edit["after"], right, label)

    def _text(self, start: int, end: int) -> str:
        piece = self.table.slice(start, end - start)
        words = zip(piece["token"].to_pylist(), piece["space_after"].to_pylist(), strict=True)
        return "".join(token[:40] + " " * space for token, space in words).rstrip()
