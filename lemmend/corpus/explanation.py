"""A document's sentences before and after, with the edits between."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from lemmend.corpus.parts import no_such_document
from lemmend.corpus.reader import Corpus
from lemmend.corpus.restoration import input_rows
from lemmend.errors import UsageError
from lemmend.text.arrays import numbers, run_starts
from lemmend.text.catalogue import UNKNOWN, reasons
from lemmend.text.corrections import USER_RULE
from lemmend.text.shard import BREAK, REPLACED_COLUMNS


@dataclass(frozen=True)
class Edit:
    stage: str
    rule: str
    field: str
    source_row: int
    before: str
    after: str
    token: str  # the input's token in that row
    reason: str
    confidence: float | None = None  # format 1 has none

    @property
    def is_rejection(self) -> bool:
        return self.rule == USER_RULE and self.before == self.after


@dataclass(frozen=True)
class Explained:
    doc_id: str
    sentence_id: int
    zone: str
    section: str | None
    first_row: int
    last_row: int
    before: str  # the input's tokens, with ¶ at its sentence breaks
    after: str
    edits: list[Edit]


def explain(corpus: Corpus, doc_id: str, sentence_id: int | None = None) -> Iterator[Explained]:
    """One sentence, or all. Rows that were removed between two sentences count to the first."""
    document = corpus.arrow("documents", ["doc_id", "tagset", "input_rows"], doc_id)
    if not document.num_rows:
        raise no_such_document(corpus, doc_id)
    sentences = corpus.arrow("sentences", ["sentence_id", "zone", "section", "text"], doc_id)
    if sentence_id is not None and not 1 <= sentence_id <= sentences.num_rows:
        raise UsageError(f"{doc_id} has {sentences.num_rows:,} sentences, and no sentence {sentence_id}")
    if not sentences.num_rows:
        return
    tokens = corpus.arrow("tokens", ["doc_id", "token_id", *REPLACED_COLUMNS], doc_id)
    edits = corpus.arrow("edits", None, doc_id)

    source_rows, starts = numbers(tokens["source_row"]), np.flatnonzero(numbers(tokens["token_id"]) == 1)
    firsts = np.append([1], source_rows[starts[1:]])
    # A token that was parted at a sentence's end belongs to both sentences.
    lasts = np.append(np.maximum(firsts[1:] - 1, source_rows[starts[1:] - 1]), numbers(document["input_rows"]))
    chosen = slice(None) if sentence_id is None else slice(sentence_id - 1, sentence_id)
    firsts, lasts, sentences = firsts[chosen].tolist(), lasts[chosen].tolist(), sentences[chosen]

    rows = input_rows(document, tokens.filter((source_rows >= firsts[0]) & (source_rows <= lasts[-1])), edits)
    rows = rows.filter(
        pc.and_(pc.greater_equal(rows["source_row"], firsts[0]), pc.less_equal(rows["source_row"], lasts[-1]))
    )
    words, opens = rows["token"].to_pylist(), run_starts(numbers(rows["sid"])).tolist()
    edit_rows = numbers(edits["source_row"])
    order = np.argsort(edit_rows, kind="stable")
    edit_rows, why = edit_rows[order], reasons()
    edits = edits.drop_columns(["doc_id", "replaced"])

    for sentence, first, last in zip(sentences.to_pylist(), firsts, lasts, strict=True):
        span = range(first - firsts[0], last - firsts[0] + 1)
        before = " ".join(f"{BREAK} {words[at]}" if opens[at] and at != span.start else words[at] for at in span)
        own = np.sort(order[np.searchsorted(edit_rows, first) : np.searchsorted(edit_rows, last, "right")])
        made = [
            Edit(**edit, token=words[edit["source_row"] - firsts[0]], reason=why.get(edit["rule"], UNKNOWN))
            for edit in edits.take(own).to_pylist()
        ]
        place = sentence["sentence_id"], sentence["zone"], sentence["section"]
        yield Explained(doc_id, *place, first, last, before, sentence["text"], made)
