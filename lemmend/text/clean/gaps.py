"""The spaces that the input records, which outrank what a rule guesses."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, ranges
from lemmend.text.draft import Draft

Record = Callable[[Draft, Ints | slice], Bools]


def in_input(draft: Draft, places: Ints | slice) -> Bools:
    """Whether the table or the source text has a space after each of these tokens."""
    return draft.settled[places] & draft.space[places]


def in_source(draft: Draft, places: Ints | slice) -> Bools:
    return in_input(draft, places) & draft.aligned.take(draft.origin[places])


def in_table(draft: Draft, places: Ints | slice) -> Bools:
    """As with CoNLL-U's `SpaceAfter`."""
    return in_input(draft, places) & ~draft.aligned.take(draft.origin[places])


def crosses(draft: Draft, starts: Ints, ends: Ints, record: Record = in_input) -> Bools:
    """Whether each run of tokens has such a space inside it."""
    spaces = offsets(record(draft, ranges(starts, ends - starts - 1)))
    return np.diff(spaces.take(offsets(ends - starts - 1))) > 0


def is_parted(draft: Draft, start: int, end: int, record: Record = in_input) -> bool:
    return True in record(draft, slice(start, end - 1)).tolist()
