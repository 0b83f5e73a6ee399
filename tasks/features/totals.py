"""Sums by key over a whole corpus, in bounded memory."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import pyarrow as pa

from lemmend.corpus.database import database


def totals(parts: Iterable[pa.Table], query: str) -> Iterator[pa.Table]:
    """The result of a query on `parts`, which are streamed through it.

    To give the same rows on every run, it must sum only integers, and order by its whole key.
    """
    with database() as db:
        db.stream("parts", parts)
        yield from db.rows(query)
