"""Contractions that a treebank has taken apart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmend.text.arrays import encoded
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.rules import rule


@rule("contraction", any_language=True, overrides_protection=True)
def contraction(draft: Draft) -> Iterator[Rewrite]:
    """CoNLL-U gives the written form of these words: `de le` is `du`. It has their lemmas, and the first one's tag."""
    written = draft.incoming["written"] if "written" in draft.incoming.column_names else None
    if written is None or written.null_count == len(written):
        return
    codes, strings = encoded(written)
    # The first word has the form, and the others an empty one.
    forms = [*strings.to_pylist(), None]
    codes = np.append(codes, [-1]).take(draft.origin)
    for start in np.flatnonzero(codes >= 0).tolist():
        if form := forms[codes[start]]:
            end = start + 1
            while forms[codes[end]] == "":
                end += 1
            lemma = " ".join(draft.words.spell(draft.lemma[start:end])).strip()
            yield start, end, [Piece(form, lemma, draft.tag.item(start))]
