"""`count`, `keyness` and `collocates` as data frames."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from lemmend.corpus import frequencies
from lemmend.corpus.reader import Corpus
from lemmend.corpus.subcorpora import as_text

if TYPE_CHECKING:
    import pandas as pd

Conditions = str | Sequence[str] | Mapping[str, Any]


class QueryableCorpus(Corpus):
    """Each method is the command of its name, and takes the command's other options as keywords."""

    def count(self, query: str | None = None, *, by: str | None = None, ngrams: int = 1, **more: Any) -> pd.DataFrame:
        return _frame(frequencies.count(self, query, by, ngrams, _options(**more)))

    def keyness(self, where: Conditions, against: Conditions = (), *, ngrams: int = 1, **more: Any) -> pd.DataFrame:
        return _frame(frequencies.keyness(self, _listed(against), ngrams, _options(where, **more)))

    def collocates(self, query: str, *, window: int | tuple[int, int] = 5, **more: Any) -> pd.DataFrame:
        """`window` is the tokens on each side, or on the left and the right."""
        left, right = (window, window) if isinstance(window, int) else window
        return _frame(frequencies.collocates(self, query, left, right, _options(**more)))


def _options(where: Conditions = (), zone: str | Sequence[str] = (), **more: Any) -> frequencies.Options:
    return frequencies.Options(where=_listed(where), zone=_listed(zone), **more)


def _listed(given: Conditions) -> list[str]:
    if isinstance(given, Mapping):
        lists = {name: value if isinstance(value, list | tuple | set) else [value] for name, value in given.items()}
        return [f"{name}={as_text(value)}" for name, values in lists.items() for value in values]
    return [given] if isinstance(given, str) else list(given)


def _frame(pieces: Iterable[pa.Table]) -> pd.DataFrame:
    frame: pd.DataFrame = pa.concat_tables(pieces).to_pandas(integer_object_nulls=True)
    return frame
