"""Whether sentences start where the input and the ledger say. A row here is a number for an input row of the shard."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.moves import Moves
from lemmend.expectations.tally import integers
from lemmend.text.arrays import Bools, Ints, codes_in, offsets, ranges


class Breaks(NamedTuple):
    """The rows at which sentences started and start, and those at which the ledger adds (1) or removes (-1) a break."""

    old: Ints
    new: Ints
    edited: Ints
    steps: Ints


class Spans(NamedTuple):
    """The rows of each edit that joins or removes tokens. A removal reaches on to the token after it."""

    firsts: Ints
    seconds: Ints
    lasts: Ints
    reaches: Ints


def spans_of(edits: pa.Table, rewrites: Bools, replaced: Ints, moves: Moves, old_rows: Ints, starts: Ints) -> Spans:
    """`replaced` has the rows that all edits replace, and `starts` the row before each document's first."""
    sizes = integers(pc.list_value_length(edits["replaced"]))
    bounds, removes = offsets(sizes), codes_in(edits["after"], pa.array([""])) == 0
    chosen = np.flatnonzero(rewrites & (sizes > 0) & (sizes + removes > 1))
    firsts, lasts = replaced[bounds[chosen]], replaced[bounds[chosen + 1] - 1]
    seconds = np.where(sizes[chosen] > 1, replaced.take(bounds[chosen] + 1, mode="clip"), lasts + 1)

    # Where the user joins or removes tokens after a move, rows no longer say which were neighbours. So the move's rows
    # count as one removal.
    heads, tails = starts[moves.docs] + moves.cuts - 1, starts[moves.docs] + moves.ends - 1
    later = np.flatnonzero(chosen > moves.edits.min(initial=len(edits)))
    reworked = np.zeros(len(heads), np.bool_)
    for at, (edit, head, tail) in enumerate(zip(moves.edits, heads, tails, strict=True)):
        own = later[(chosen[later] > edit) & (np.maximum(firsts[later], lasts[later]) >= head)]
        reworked[at] = (np.minimum(firsts[own], lasts[own]) <= tail).any()
    firsts, seconds = np.append(firsts, heads[reworked]), np.append(seconds, heads[reworked] + 1)
    lasts, removes = np.append(lasts, tails[reworked]), np.append(removes[chosen], reworked[reworked])

    following = old_rows.take(np.searchsorted(old_rows, lasts, "right"), mode="clip")
    passes_on = removes & (np.searchsorted(starts, following) == np.searchsorted(starts, lasts))
    return Spans(firsts, seconds, lasts, np.where(passes_on, following, lasts))


def unexplained_breaks(breaks: Breaks, spans: Spans, surviving: Ints, size: int) -> Ints:
    """The rows at which the breaks are not those of the input plus those of the ledger.

    A break inside a span goes with it, and one before a removal passes to the next token. So the rows of a span count
    as one place, which may gain no break, and must keep one that stood at its edge.
    """
    goes_on, inside = np.zeros((2, size), np.bool_)
    goes_on[ranges(spans.firsts + 1, np.maximum(spans.reaches - spans.firsts, 0))] = True
    inside[ranges(spans.seconds, np.maximum(spans.lasts - spans.seconds + 1, 0))] = True
    # A place is known by its first row.
    firsts, continued = np.arange(size), np.flatnonzero(goes_on)
    firsts[continued] = np.maximum.accumulate(np.where(goes_on[continued - 1], 0, continued - 1))
    gained = np.zeros(size, np.int32)
    for rows, steps in ((breaks.new, np.ones(1)), (breaks.old, -np.ones(1)), (breaks.edited, -breaks.steps)):
        np.add.at(gained, firsts.take(rows), np.broadcast_to(steps, len(rows)).astype(np.int32))
    suspects = np.flatnonzero(gained)

    def has(rows: Ints) -> Bools:
        """Which suspects hold any of these rows."""
        marks = np.zeros(size, np.bool_)
        marks[firsts.take(rows)] = True
        return marks.take(suspects)

    must_open = has(breaks.old[~inside[breaks.old]]) & ~has(breaks.edited) & has(surviving)
    return suspects[~has(spans.firsts) | (gained[suspects] > 0) | (must_open & ~has(breaks.new))]
