"""Sums by key over a whole corpus, in bounded memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pyarrow as pa

from lemmend.corpus.database import database


def totals(parts: Iterable[pa.Table], each: str, overall: str) -> Iterator[pa.Table]:
    """The rows of the query `overall`, which reads `sums`: the rows that `each` selects from every `piece`.

    For the same rows on every run, `overall` sums only integers, and orders by its whole key.
    """
    with database() as db:
        for part in parts:
            db.add("sums", part, each)
        yield from db.rows(overall)
