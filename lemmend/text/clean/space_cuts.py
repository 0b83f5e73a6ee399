"""The ways in which a string might be several words. Places are counts of bytes in a `Spelt`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, numbers, offsets, ranges, run_starts, sorted_set
from lemmend.text.clean.readings import Options
from lemmend.text.clean.surprise import COMMON_BITS, bits_of, familiar_rows, listed_surprises, surprises
from lemmend.text.keys import Spelt
from lemmend.text.lexicon import lexicon, remembered
from lemmend.text.words import HAS_DIGIT, Words

ALL_KNOWN, ONE_UNKNOWN, WITH_NUMBER, IN_COMPOUND = range(4)
_LONGEST_PART = 20
# Beside a word this common, the rest may be a name or a term that we lack: `ofbergamo`.
_VERY_COMMON_BITS = 12
_NUMBER_AND_WORD = r"(?i)^(\d+[a-z]{2,}|[a-z]{2,}\d+)$"
# Hardly any right reading is less than this many bits likelier than the string, and most others are.
_LEAST_GAIN, _LEAST_GAIN_IF_KNOWN = 2, -2
_NO_WAY = 1 << 30


class _Cuts(NamedTuple):
    """One row a cut: its stretch, its place, and its kind. A stretch's rows with the same `way` make one reading."""

    stretches: Ints
    ways: Ints
    places: Ints
    kinds: Ints


@remembered
def _common_bits() -> Ints:
    """For each row of the lexicon, the surprise of a word that may stand in a run, and 0 for any other."""
    book, rows = lexicon(), familiar_rows(COMMON_BITS)
    is_long = numbers(pc.utf8_length(book.words.take(rows))) > 2
    rows = rows[is_long | np.isin(rows, list(map(book.row, tags.FUNCTION_WORDS)))]
    bits = np.zeros_like(listed_surprises())
    bits[rows] = listed_surprises().take(rows)
    return bits


def _in_two(spelt: Spelt, starts: Ints, ends: Ints, is_numbered: Bools) -> tuple[_Cuts, Bools]:
    """The cuts with a common word on one side; and which stretches both start and end with such a word."""
    stretches, cuts = spelt.cuts(starts, ends)
    # The first row is for the left sides, and the second for the right.
    firsts, lasts = np.array([starts.take(stretches), cuts]), np.array([cuts, ends.take(stretches)])
    entries = lexicon().find(spelt.keys(firsts, lasts).ravel()).reshape(firsts.shape)
    bits = _common_bits().take(entries)
    kept = np.flatnonzero(bits.any(axis=0))
    stretches, cuts, entries, bits = (values.take(kept, axis=-1) for values in (stretches, cuts, entries, bits))
    lengths = spelt.lengths(firsts.take(kept, axis=1), lasts.take(kept, axis=1))
    are_known = ((bits > 0) | ((entries > 0) & (lengths > 2))).all(axis=0)
    is_glued = ((bits > 0) & (bits <= _VERY_COMMON_BITS)).any(axis=0) & (lengths > 1).all(axis=0)
    at_number = is_numbered.take(stretches) & (spelt.digits.take(cuts - 1) != spelt.digits.take(cuts))
    has_head, has_tail, has_number = (
        np.bincount(stretches[chosen], minlength=len(starts)) > 0 for chosen in (*(bits > 0), at_number)
    )
    kinds = np.select([at_number, are_known], [WITH_NUMBER, ALL_KNOWN], ONE_UNKNOWN)
    kept = np.flatnonzero(np.where(has_number.take(stretches), at_number, are_known | is_glued))
    return _Cuts(*(values.take(kept) for values in (stretches, cuts, cuts, kinds))), has_head & has_tail & ~has_number


def _cheapest_ways(spelt: Spelt, starts: Ints, ends: Ints) -> Ints:
    """For each place that common words lead to from its stretch's start, their bits times 32, less the last one's size.

    Each round goes on by one word, from the places that the round before reached more cheaply than any earlier one.
    """
    costs, limits = np.full(len(spelt.text) + 1, _NO_WAY), np.zeros(len(spelt.text) + 1, np.intp)
    limits[ranges(starts, ends - starts)] = np.repeat(ends, ends - starts)
    places, bits = starts, np.zeros(len(starts), np.intp)
    while len(places):
        counts = np.minimum(limits.take(places) - places, _LONGEST_PART)
        firsts, lasts = np.repeat(places, counts), ranges(places + 1, counts)
        own = _common_bits().take(lexicon().find(spelt.keys(firsts, lasts)))
        new = (np.repeat(bits, counts) + own) * 32 - (lasts - firsts)
        better = (own > 0) & (new < costs.take(lasts))
        np.minimum.at(costs, lasts[better], new[better])
        places = sorted_set(lasts[better & (lasts < limits.take(firsts))])
        bits = costs.take(places) // 32 + 1
    return costs


def _in_many(spelt: Spelt, starts: Ints, ends: Ints, chosen: Bools) -> _Cuts:
    """The least surprising way to read each chosen stretch as common words, where that takes three or more."""
    costs = _cheapest_ways(spelt, starts[chosen], ends[chosen])
    stretches = np.flatnonzero(chosen & (costs.take(ends) < _NO_WAY))
    places, found = ends.take(stretches), [np.zeros((2, 0), np.intp)]
    # Each round goes back by one word.
    while len(stretches):
        places = places - (-costs.take(places) % 32)
        inside = places > starts.take(stretches)
        stretches, places = stretches[inside], places[inside]
        found.append(np.array([stretches, places]))
    cuts = np.concatenate(found, axis=1)
    stretches, places = cuts[:, np.bincount(cuts[0]).take(cuts[0]) > 1]
    return _Cuts(stretches, ends.take(stretches), places, np.full(len(places), ALL_KNOWN))


def ways_to_part(words: Words, chosen: Bools) -> Options:
    """For each chosen string; or, if it is hyphenated, for each long part of it that the lexicon lacks."""
    codes = np.flatnonzero(chosen)
    lower = words.trait("lower").take(codes)
    spelt = Spelt(words.array(lower))
    owners, starts, ends = spelt.parts()
    is_part, is_new = np.bincount(owners).take(owners) > 1, lexicon().find(spelt.keys(starts, ends)) == 0
    kept = numbers(pc.utf8_is_alnum(spelt.slices(starts, ends))) & (~is_part | (is_new & (ends - starts > 4)))
    owners, starts, ends, is_part, is_new = (values[kept] for values in (owners, starts, ends, is_part, is_new))
    is_numbered = words.containing(_NUMBER_AND_WORD, chosen & words.having(HAS_DIGIT)).take(codes.take(owners))

    halves, may_be_many = _in_two(spelt, starts, ends, is_numbered)
    rows = np.concatenate([halves, _in_many(spelt, starts, ends, may_be_many & is_new)], axis=1)
    cuts = _Cuts(*rows.take(np.lexsort(rows[::-1]), axis=1))
    firsts = np.flatnonzero(run_starts(cuts.ways))
    counts, stretches = np.diff(firsts, append=len(cuts.ways)), cuts.stretches.take(firsts)
    owners, kinds = owners.take(stretches), np.where(is_part.take(stretches), IN_COMPOUND, cuts.kinds.take(firsts))
    # The pieces run from the string's start, through its cuts, to its end.
    starts = np.insert(cuts.places, firsts, spelt.starts.take(owners))
    pieces = spelt.slices(starts, np.insert(cuts.places, firsts + counts, spelt.ends.take(owners)))

    gains = surprises(words, lower.take(owners)) - np.diff(offsets(bits_of(pieces)).take(offsets(counts + 1)))
    kept = gains >= np.where(kinds == ALL_KNOWN, _LEAST_GAIN_IF_KNOWN, _LEAST_GAIN)
    new = words.read(pieces.filter(np.repeat(kept, counts + 1)))
    return Options(codes.take(owners[kept]), counts[kept] + 1, new, kinds[kept], np.zeros_like(kinds[kept]))
