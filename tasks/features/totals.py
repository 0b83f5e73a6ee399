"""The tables that are sums over a whole corpus. DuckDB makes them in bounded memory.

To give the same rows on every run, a query must sum only integers, and order by its whole key.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from lemmend.corpus.database import database
from lemmend.settings import FeatureOptions
from lemmend.text.arrays import distinct, encoded, numbers, whole
from lemmend.text.stop_words import folded, is_stop

_VOCABULARY = """
SELECT lemma, pos, sum(count)::BIGINT AS count, sum(document_count)::BIGINT AS document_count,
    sum(prose_count)::BIGINT AS prose_count, sum(prose_document_count)::BIGINT AS prose_document_count
FROM parts GROUP BY lemma, pos ORDER BY lemma, pos
"""
_TERMS = """
SELECT term, sum(count)::BIGINT AS count, count(*) AS document_count
FROM parts GROUP BY term HAVING sum(parts.count) >= {least:d} ORDER BY term
"""


def vocabulary(parts: Iterable[pa.Table], options: FeatureOptions) -> Iterator[pa.Table]:
    for piece in _summed(map(_over_documents, parts), _VOCABULARY):
        yield piece.append_column("stop", pa.array(is_stop(folded(whole(piece["lemma"])), options.stop_words)))


def terms(parts: Iterable[pa.Table], options: FeatureOptions) -> Iterator[pa.Table]:
    return _summed(parts, _TERMS.format(least=options.min_term_count))


def _summed(parts: Iterable[pa.Table], query: str) -> Iterator[pa.Table]:
    # The other workers have the other cores.
    with database(most_threads=1) as db:
        db.stream("parts", parts)
        yield from db.rows(query)


def _over_documents(part: pa.Table) -> pa.Table:
    """One shard's vocabulary. Summing by codes is far cheaper than by strings, and leaves a quarter of the rows."""
    (lemma, lemmas), (tag, tags) = encoded(part["lemma"]), encoded(part["pos"])
    entry, keys = distinct(lemma.astype(np.int64) * len(tags) + tag)
    in_prose = numbers(part["prose_count"])
    counts = {
        "count": np.bincount(entry, numbers(part["count"])),
        "document_count": np.bincount(entry),
        "prose_count": np.bincount(entry, in_prose),
        "prose_document_count": np.bincount(entry, in_prose > 0),
    }
    names = {"lemma": lemmas.take(keys // len(tags)), "pos": tags.take(keys % len(tags))}
    return pa.table(names | {name: values.astype(np.int64) for name, values in counts.items()})
