"""The numbers in a draft, document by document, for the rules that look for sequences."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Ints, run_starts
from lemmend.text.draft import Draft
from lemmend.text.words import DIGITS


def _value(digits: str) -> int:
    return 0 if digits[0] == "0" else int(digits)


def integers(draft: Draft) -> tuple[Ints, Ints]:
    """The places and values of the whole numbers from 1 to 99999."""

    def find() -> Ints:
        words = draft.words
        codes = np.flatnonzero(words.having(DIGITS) & (words.trait("length") <= 5))
        values = np.zeros(len(words), np.int64)
        values[codes] = words.values(_value, codes)
        places = draft.where(values > 0)
        return np.stack([places, values.take(draft.token.take(places))])

    places, values = draft.derived("integers", find)
    return places, values


def by_document(draft: Draft, places: Ints, *cues: NDArray[Any], least: int) -> Iterator[tuple[int, list[list[Any]]]]:
    """Each document with at least so many of the places: its number, and its part of the places and of each cue."""
    docs = draft.doc(places)
    columns = [column.tolist() for column in (places, *cues)]
    for start, end in itertools.pairwise([*np.flatnonzero(run_starts(docs)).tolist(), len(places)]):
        if end - start >= least:
            yield docs.item(start), [column[start:end] for column in columns]
