"""A curator's verdicts. They travel with their document, as JSON in the column `corrections` of `documents`."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from lemmend.text.shard import Shard

COLUMN = "corrections"
USER_RULE = "user-correction"
USER_REASON = "The corrections file says so."
ACCEPT, REJECT = "accept", "reject"
APPLIED = "applied"


@dataclass
class Correction:
    """A row of the corrections file, and what a run made of it."""

    doc_id: str
    source_row: int  # 0 if none is given
    rule: str
    before: str
    after: str
    verdict: str
    field: str = ""
    anchor: str = ""
    words: str = ""

    # The row at which its text stands now.
    found_row: int = 0
    # The field that it has set, which no rule may change afterwards.
    holds: str = ""
    # APPLIED, or why it was not.
    outcome: str = ""

    def __str__(self) -> str:
        return (
            f"{self.doc_id}, row {self.source_row}, {self.verdict} {self.rule or self.field or 'token'}: {self.outcome}"
        )

    @property
    def unfit(self) -> str:
        """Why it was not applied. A row of the file that says so is a record, and does nothing."""
        return "" if self.outcome == APPLIED else self.outcome

    def published(self) -> Correction:
        """One that no longer fits loses its text, which may have been taken out of the document on purpose."""
        if not self.unfit:
            return self
        return Correction(self.doc_id, self.source_row, self.rule, "", "", self.verdict, self.field, outcome=self.unfit)

    def given(self) -> tuple[str | int, ...]:
        """Its cells in the file."""
        return tuple(getattr(self, name) for name in FILE_COLUMNS)


CONTRACT_COLUMNS = ("doc_id", "source_row", "rule", "before", "after", "verdict")
FILE_COLUMNS = (*CONTRACT_COLUMNS, "field", "anchor", "words", "unfit")


def digest(corrections: Sequence[Correction]) -> str:
    """What tells one document's corrections from any others; empty if it has none."""
    if not corrections:
        return ""
    return hashlib.sha256(json.dumps([correction.given() for correction in corrections]).encode()).hexdigest()


def attach(shard: Shard, by_document: Mapping[str, Sequence[Correction]]) -> Shard:
    """The shard, with each of its documents' corrections."""
    lists = [by_document.get(doc_id, ()) for doc_id in shard.documents["doc_id"].to_pylist()]
    return dataclasses.replace(shard, documents=stored_in(shard.documents, lists))


def stored_in(documents: pa.Table, lists: Sequence[Sequence[Correction]]) -> pa.Table:
    """The column comes last, whenever it was first attached."""
    cells = [json.dumps([vars(one.published()) for one in own], ensure_ascii=False) if own else None for own in lists]
    others = documents.select([name for name in documents.column_names if name != COLUMN])
    return others.append_column(COLUMN, pa.array(cells, pa.string()))


def of_documents(documents: pa.Table) -> list[list[Correction]]:
    cells = documents[COLUMN].to_pylist() if COLUMN in documents.column_names else [None] * len(documents)
    return [[Correction(**values) for values in json.loads(cell)] if cell else [] for cell in cells]


def unfit(documents: pa.Table) -> list[Correction]:
    """The corrections that were not applied, each with the reason as its `outcome`."""
    return [correction for own in of_documents(documents) for correction in own if correction.outcome != APPLIED]
