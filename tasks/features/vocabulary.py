"""Counts of every lemma and tag."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.groups import runs
from lemmend.tasks.features.strings import folded
from lemmend.tasks.features.text import Text
from lemmend.tasks.features.totals import summed, totals
from lemmend.tasks.features.words import is_stop
from lemmend.text.arrays import Bools, dictionary, whole
from lemmend.text.shard import UPOS

_KEYS = ["lemma", "pos"]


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


def vocabulary(parts: Callable[[], Iterable[pa.Table]], options: FeatureOptions) -> Iterator[pa.Table]:
    for piece in totals(lambda: map(_shard_totals, parts()), _KEYS):
        piece = piece.sort_by([(key, "ascending") for key in _KEYS])
        yield piece.append_column("stop", pa.array(is_stop(folded(whole(piece["lemma"])), options)))


def _shard_totals(part: pa.Table) -> pa.Table:
    prose_count = whole(part["prose_count"])
    counts = {
        "count": part["count"],
        "document_count": np.ones(len(part), np.int8),
        "prose_count": prose_count,
        "prose_document_count": prose_count.cast(pa.bool_()).cast(pa.int8()),
    }
    return summed(pa.table({key: whole(part[key]) for key in _KEYS} | counts), _KEYS)
