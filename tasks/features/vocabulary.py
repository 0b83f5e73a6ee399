"""Counts of every lemma and tag."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.groups import runs
from lemmend.tasks.features.text import Text
from lemmend.tasks.features.totals import totals
from lemmend.text.arrays import Bools, dictionary, whole
from lemmend.text.shard import UPOS
from lemmend.text.stop_words import folded, is_stop

_VOCABULARY = """
SELECT lemma, pos, sum(count)::BIGINT AS count, count(*) AS document_count,
    sum(prose_count)::BIGINT AS prose_count, count(*) FILTER (parts.prose_count > 0) AS prose_document_count
FROM parts GROUP BY lemma, pos ORDER BY lemma, pos
"""


def count_lemmas(text: Text, prose: Bools) -> pa.Table:
    """A row for each document, lemma and tag."""
    by_hash = np.argsort(text.lemma_hashes)
    ranks = np.empty_like(by_hash)
    ranks[by_hash] = np.arange(len(by_hash))
    # One sortable number a token: document, lemma, five bits of tag, one of prose.
    keys = (ranks << 6).take(text.lemma) | text.tag << 1 | prose
    keys |= text.document << 36
    keys.sort()
    rows = runs(keys >> 1)
    first = keys[rows.starts]
    return text.partial(
        first >> 36,
        lemma=dictionary(by_hash.take(first >> 6 & (1 << 30) - 1), text.lemmas),
        pos=dictionary(first >> 1 & 31, pa.array(UPOS)),
        count=rows.sizes.astype(np.int32),
        prose_count=rows.sum(keys & 1).astype(np.int32),
    )


def vocabulary(parts: Iterable[pa.Table], options: FeatureOptions) -> Iterator[pa.Table]:
    for piece in totals(parts, _VOCABULARY):
        yield piece.append_column("stop", pa.array(is_stop(folded(whole(piece["lemma"])), options.stop_words)))
