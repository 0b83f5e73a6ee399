"""A document's sentences before and after, with the edits between."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lemmend.corpus.parts import no_such_document
from lemmend.corpus.reader import Corpus
from lemmend.corpus.restoration import input_rows
from lemmend.errors import UsageError
from lemmend.text.arrays import Ints, numbers, run_starts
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
    before: str  # the input's tokens, with ¶ at its sentence breaks and … for what was moved out
    after: str
    edits: list[Edit]


def explain(corpus: Corpus, doc_id: str, sentence_id: int | None = None) -> Iterator[Explained]:
    """One sentence, or all. Rows that were removed between two sentences count to the first."""
    document = corpus.arrow("documents", ["doc_id", "tagset"], doc_id)
    if not document.num_rows:
        raise no_such_document(corpus, doc_id)
    sentences = corpus.arrow("sentences", ["sentence_id", "zone", "section", "text"], doc_id)
    if sentence_id is not None and not 1 <= sentence_id <= sentences.num_rows:
        raise UsageError(f"{doc_id} has {sentences.num_rows:,} sentences, and no sentence {sentence_id}")
    if not sentences.num_rows:
        return
    tokens = corpus.arrow("tokens", ["doc_id", "sentence_id", *REPLACED_COLUMNS], doc_id)
    edits = corpus.arrow("edits", None, doc_id)

    rows = input_rows(document, tokens, edits)
    words, opens = rows["token"].to_pylist(), run_starts(numbers(rows["sid"])).tolist()
    runs = _runs(numbers(tokens["source_row"]), numbers(tokens["sentence_id"]), len(words))
    order = np.argsort(numbers(edits["source_row"]), kind="stable")
    edit_rows, why = numbers(edits["source_row"])[order], reasons()
    edits = edits.drop_columns(["doc_id", "replaced"])

    for sentence in sentences[slice(None) if sentence_id is None else slice(sentence_id - 1, sentence_id)].to_pylist():
        own = runs[sentence["sentence_id"]]
        before = f" {BREAK} … {BREAK} ".join(
            " ".join(
                f"{BREAK} {words[at]}" if opens[at] and at >= first else words[at] for at in range(first - 1, last)
            )
            for first, last in own
        )
        found = [order[slice(*np.searchsorted(edit_rows, [first, last + 1]))] for first, last in own]
        made = [
            Edit(**edit, token=words[edit["source_row"] - 1], reason=why.get(edit["rule"], UNKNOWN))
            for edit in edits.take(np.sort(np.concatenate(found))).to_pylist()
        ]
        place = sentence["sentence_id"], sentence["zone"], sentence["section"]
        yield Explained(doc_id, *place, own[0][0], own[-1][1], before, sentence["text"], made)


def _runs(source_rows: Ints, sentence_ids: Ints, count: int) -> dict[int, list[tuple[int, int]]]:
    """For each sentence, the first and last input row of each of its pieces. A rejoined sentence has two."""
    order = np.argsort(source_rows, kind="stable")
    source_rows, sentence_ids = source_rows[order], sentence_ids[order]
    starts = np.flatnonzero(run_starts(sentence_ids))
    firsts = np.append([1], source_rows[starts[1:]])
    # A token that was parted at a sentence's end belongs to both sentences.
    lasts = np.append(np.maximum(firsts[1:] - 1, source_rows[starts[1:] - 1]), count)
    runs = defaultdict(list)
    for sentence, first, last in zip(sentence_ids[starts].tolist(), firsts.tolist(), lasts.tolist(), strict=True):
        runs[sentence].append((first, last))
    return runs
