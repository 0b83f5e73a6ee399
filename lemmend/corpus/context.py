"""The text around edits and suggestions, and the anchors by which a correction finds that text again."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.parts import parts
from lemmend.corpus.reader import Corpus
from lemmend.corpus.restoration import EDIT_COLUMNS, input_rows
from lemmend.text.anchors import Rows
from lemmend.text.arrays import Ints, codes_in, numbers, whole
from lemmend.text.shard import REPLACED_COLUMNS

# Tokens shown on each side.
WIDTH = 10

CONTEXT = pa.schema(
    [("sentence_id", pa.int32()), *((name, pa.string()) for name in ("left", "here", "right", "anchor"))]
)


class Places:
    """Where an edit stands among a document's tokens, which a rejoined sentence takes out of the input's order."""

    def __init__(self, source_rows: Ints) -> None:
        self._order = np.argsort(source_rows, kind="stable")
        self._rows = source_rows.take(self._order)

    def of(self, source_row: int, replaced: list[dict[str, Any]], field: str) -> tuple[int, int]:
        """The place of its first token, and that after its last. A move stands at the tokens beside the join."""
        last = replaced[-1]["source_row"] if replaced and field != "order" else source_row
        first, beyond = np.searchsorted(self._rows, [source_row, max(last, source_row) + 1]).tolist()
        start = self._order.item(first) if first < len(self._order) else first
        if field == "order" and replaced:
            return max(start - 1, 0), start + 1
        # Rows that were joined across a move have others between them, which stand elsewhere now.
        following = self._order[first:beyond] == np.arange(start, start + beyond - first)
        return start, start + int(following.cumprod().sum())


def in_context(corpus: Corpus, rows: pa.Table) -> pa.Table:
    """Rows of `edits` or `suggestions`, with the export's text at and around each, and its sentence and anchor."""
    found: list[dict[str, Any]] = [{}] * len(rows)
    for part in parts(corpus):
        documents = part.read("documents", ["doc_id", "tagset"], ())
        docs = codes_in(rows["doc_id"], documents["doc_id"])
        if (docs < 0).all():
            continue
        tokens = part.read("tokens", ["doc_id", "sentence_id", "space_after", *REPLACED_COLUMNS])
        edits = part.read("edits", EDIT_COLUMNS)
        token_docs, edit_docs = (codes_in(table["doc_id"], documents["doc_id"]) for table in (tokens, edits))
        for doc in np.unique(docs[docs >= 0]).tolist():
            own_tokens = tokens[slice(*np.searchsorted(token_docs, [doc, doc + 1]))]
            own_edits = edits[slice(*np.searchsorted(edit_docs, [doc, doc + 1]))]
            given = Rows(input_rows(documents, own_tokens, own_edits)["token"])
            chosen = np.flatnonzero(docs == doc)
            for at, context in zip(chosen.tolist(), _contexts(rows.take(chosen), own_tokens, given), strict=True):
                found[at] = context
    contexts = pa.Table.from_pylist(found, CONTEXT)
    return pa.table(rows.columns + contexts.columns, rows.column_names + contexts.column_names)


def _contexts(rows: pa.Table, tokens: pa.Table, given: Rows) -> list[dict[str, Any]]:
    """For one document."""
    spaces = pc.if_else(tokens["space_after"], " ", "")
    texts = pc.binary_join_element_wise(tokens["token"].cast(pa.string()), spaces, "")
    places = Places(numbers(tokens["source_row"]))
    sentences, firsts = numbers(tokens["sentence_id"]), numbers(rows["source_row"])
    covered = whole(rows["replaced"]).to_pylist() if "replaced" in rows.column_names else [None] * len(rows)
    contexts = []
    for first, replaced, field, before, anchor in zip(
        firsts.tolist(),
        covered,
        rows["field"].to_pylist(),
        rows["before"].to_pylist(),
        given.anchors(firsts),
        strict=True,
    ):
        start, end = places.of(first, replaced or [], field)
        if replaced is None and field == "token":  # A suggestion's tokens still stand.
            end = max(end, start + len(before.split()))
        sentence = int(sentences[min(start, len(sentences) - 1)]) if len(sentences) else None
        left, here, right = (
            "".join(texts[a:b].to_pylist())
            for a, b in ((max(start - WIDTH, 0), start), (start, end), (end, end + WIDTH))
        )
        contexts.append(dict(zip(CONTEXT.names, [sentence, left, here, right, anchor], strict=True)))
    return contexts
