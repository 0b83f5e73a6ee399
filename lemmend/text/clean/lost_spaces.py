"""Words that ran together when a PDF's tight spacing, or the end of a line, lost the space between them."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, numbers, offsets, ranges, run_starts, sorted_set
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.compounds import hyphen_density
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases, Judge
from lemmend.text.clean.pieces import in_use, piece
from lemmend.text.clean.readings import Options, Readings, likeliest, proposals
from lemmend.text.clean.surprise import COMMON_BITS, CORPUS_BITS, bits_of, familiar_rows, listed_surprises, surprises
from lemmend.text.draft import Draft
from lemmend.text.keys import Spelt
from lemmend.text.lexicon import PAIR_GRADES, TITLE, lexicon, remembered
from lemmend.text.rules import rule
from lemmend.text.words import ENDS_ALNUM, HAS_DIGIT, HAS_LETTER, HAS_STOP, LONGEST_WORD, OPENS_ALNUM, Words

JUDGE = Judge("lost-space")

ALL_KNOWN, ONE_UNKNOWN, WITH_NUMBER, IN_COMPOUND = range(4)
_LONGEST_PART = 20
# A string that this many articles write in lower case is a word, though the dictionary lacks it.
_ESTABLISHED = 12
# Beside a word this common, the rest may be a name or a term that we lack: `ofbergamo`.
_VERY_COMMON_BITS = 12
# A line has this many words, which are this many bits likelier than the string. `and` and `the` are small words.
_WORDS_IN_A_LINE, _SURE_GAIN, _SMALL_BITS = 5, 20, 10
# Two words that some 800 articles have side by side are a set phrase, and a word that five use is known.
_SET_PHRASE, _KNOWN_BITS = 12, 21
# It takes this many other plain cases in its document to part what looks like a name.
_LEAST_AGAINST_A_NAME = 8
_SMALL_WORDS = "|".join(sorted(word for word in tags.FUNCTION_WORDS if len(word) > 1))
_GLUED = (f"^({_SMALL_WORDS})", f"({_SMALL_WORDS})$", r"^(\d+[a-z]{3,}|[a-z]{4,}\d+)$")
_NUMBER_AND_WORD = r"^(\d+[a-z]{2,}|[a-z]{2,}\d+)$"
# Hardly any right reading is less than this many bits likelier than the string, and most others are.
_LEAST_GAIN, _LEAST_GAIN_IF_KNOWN = 2, -2
_NO_WAY = 1 << 30


@remembered
def _common_bits() -> Ints:
    """For each row of the lexicon, the surprise of a word that may stand in a run, and 0 for any other."""
    book, rows = lexicon(), familiar_rows(COMMON_BITS)
    is_long = numbers(pc.utf8_length(book.words.take(rows))) > 2
    rows = rows[is_long | np.isin(rows, list(map(book.row, tags.FUNCTION_WORDS)))]
    bits = np.zeros_like(listed_surprises())
    bits[rows] = listed_surprises().take(rows)
    return bits


def _likeliest_runs(spelt: Spelt, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """The least surprising way to read each stretch as three or more common words: whose each cut is, and where.

    Each round goes on by one word from the places that the last one reached more cheaply than before. Then the words
    are followed back from the end. A place holds the bits up to it, times 32, less the size of its last word.
    """
    best, limits = np.full(len(spelt.text) + 1, _NO_WAY), np.zeros(len(spelt.text) + 1, np.intp)
    limits[ranges(starts, ends - starts)] = np.repeat(ends, ends - starts)
    places, bits = starts, np.zeros(len(starts), np.intp)
    while len(places):
        counts = np.minimum(limits.take(places) - places, _LONGEST_PART)
        firsts, lasts = np.repeat(places, counts), ranges(places + 1, counts)
        own = _common_bits().take(lexicon().find(spelt.keys(firsts, lasts)))
        costs = (np.repeat(bits, counts) + own) * 32 - (lasts - firsts)
        better = (own > 0) & (costs < best.take(lasts))
        np.minimum.at(best, lasts[better], costs[better])
        places = sorted_set(lasts[better & (lasts < limits.take(firsts))])
        bits = best.take(places) // 32 + 1
    owners = np.flatnonzero(best.take(ends) < _NO_WAY)
    places, found = ends.take(owners), [np.zeros((2, 0), np.intp)]
    while len(owners):
        places = places - -best.take(places) % 32
        owners, places = (values[places > starts.take(owners)] for values in (owners, places))
        found.append(np.array([owners, places]))
    owners, cuts = np.concatenate(found, axis=1)
    is_long = np.bincount(owners).take(owners) > 1
    return owners[is_long], cuts[is_long]


def _doubted_stretches(spelt: Spelt) -> tuple[Ints, Ints, Ints, Bools, Bools]:
    """Whole words, and long unknown parts of hyphenated ones: owners, bounds, and which are parts and which new."""
    owners, starts, ends = spelt.parts()
    is_part, is_new = np.bincount(owners).take(owners) > 1, lexicon().find(spelt.keys(starts, ends)) == 0
    kept = numbers(pc.utf8_is_alnum(spelt.slices(starts, ends)))
    kept &= ~is_part | (is_new & (spelt.lengths(starts, ends) > 4))
    return owners[kept], starts[kept], ends[kept], is_part[kept], is_new[kept]


def _options(words: Words, chosen: Bools) -> Options:
    """The ways to cut each string in two beside a common word, and the likeliest way to cut it into more."""
    codes, book = np.flatnonzero(chosen), lexicon()
    is_numbered = words.containing("(?i)" + _NUMBER_AND_WORD, chosen & words.having(HAS_DIGIT)).take(codes)
    spelt = Spelt(words.array(words.trait("lower").take(codes)))
    owners, starts, ends, is_part, is_new = _doubted_stretches(spelt)
    stretches, cuts = spelt.cuts(starts, ends)
    sides = (starts.take(stretches), cuts), (cuts, ends.take(stretches))
    rows = np.array([book.find(spelt.keys(*side)) for side in sides])
    bits = _common_bits().take(rows)
    has_head, has_tail = (np.bincount(stretches[side > 0], minlength=len(starts)) > 0 for side in bits)

    kept = np.flatnonzero(bits.any(axis=0))
    stretches, cuts, rows, bits = stretches.take(kept), cuts.take(kept), rows[:, kept], bits[:, kept]
    lengths = np.array([spelt.lengths(first.take(kept), last.take(kept)) for first, last in sides])
    are_known = ((bits > 0) | ((rows > 0) & (lengths > 2))).all(axis=0)
    is_glued = ((bits > 0) & (bits <= _VERY_COMMON_BITS)).any(axis=0) & (lengths > 1).all(axis=0)
    at_number = is_numbered.take(owners.take(stretches)) & (spelt.digits.take(cuts - 1) != spelt.digits.take(cuts))
    has_number = np.bincount(stretches[at_number], minlength=len(starts)) > 0
    kept = np.flatnonzero(np.where(has_number.take(stretches), at_number, are_known | is_glued))
    kinds = np.select([at_number, are_known], [WITH_NUMBER, ALL_KNOWN], ONE_UNKNOWN).take(kept)

    tried = np.flatnonzero(has_head & has_tail & is_new & ~has_number)
    runs, run_cuts = _likeliest_runs(spelt, starts.take(tried), ends.take(tried))
    # One row a cut. An option is one cut in two, or all the cuts of a run, which comes last among its stretch's.
    stretches, cuts = np.append(stretches.take(kept), tried.take(runs)), np.append(cuts.take(kept), run_cuts)
    options = np.append(np.arange(len(kept)), len(kept) + runs)
    kinds = np.where(is_part.take(stretches), IN_COMPOUND, np.append(kinds, np.full(len(runs), ALL_KNOWN)))
    order = np.lexsort((cuts, options, stretches))
    firsts = np.flatnonzero(run_starts(options.take(order)))
    owners, cuts = owners.take(stretches.take(order.take(firsts))), cuts.take(order)
    counts = np.diff(firsts, append=len(cuts))
    pieces = (
        np.insert(cuts, firsts, spelt.starts.take(owners)),
        np.insert(cuts, firsts + counts, spelt.ends.take(owners)),
    )
    new, owners, counts = spelt.slices(*pieces), codes.take(owners), counts + 1
    gains = surprises(words, words.trait("lower").take(owners)) - np.diff(offsets(bits_of(new)).take(offsets(counts)))
    kinds = kinds.take(order.take(firsts))
    kept = gains >= np.where(kinds == ALL_KNOWN, _LEAST_GAIN_IF_KNOWN, _LEAST_GAIN)
    new, kinds = words.read(new.filter(np.repeat(kept, counts))), kinds[kept]
    return Options(owners[kept], counts[kept], new, kinds, np.zeros_like(kinds))


def candidates(draft: Draft) -> tuple[Readings, Cases]:
    words = draft.words
    chosen = words.having(HAS_LETTER | OPENS_ALNUM | ENDS_ALNUM, lacking=HAS_STOP) & (words.trait("length") > 2)
    chosen &= (words.listed("level") > 80) & (words.listed("lower") < _ESTABLISHED) & in_use(draft)
    # A name, a term of several articles or a code such as `cd4` is in doubt only if a small word is glued to it.
    is_known = (words.listed("name_level") <= 80) | (words.listed("articles") > 1) | words.having(HAS_DIGIT)
    # Pieces are cut from the token by the lengths that they have in lower case.
    lengths = words.trait("length")
    chosen &= (lengths <= LONGEST_WORD) & (lengths == lengths.take(words.trait("lower")))
    lower = words.trait("lower")
    known = words.mask(lower[chosen & is_known])
    is_glued = np.any([words.containing(pattern, known) for pattern in _GLUED], axis=0).take(lower)
    options = _options(words, chosen & (~is_known | is_glued))
    readings, cases = likeliest(draft, Readings.of_words(draft, draft.where(words.mask(options.owners)), options))
    return readings, dataclasses.replace(cases, cues={**cases.cues, "density": hyphen_density(draft, cases.places)})


def _parts(draft: Draft, place: int, _: int, new: list[str]) -> list[Piece]:
    bounds = [0, *itertools.accumulate(map(len, new))]
    return [piece(draft.text(place)[start:end]) for start, end in itertools.pairwise(bounds)]


def _is_no_word(cases: Cases) -> Bools:
    """Some strings cannot be right in any document: a whole line of common words, a year with a small word, and an
    unknown one that ends a set phrase and goes on with a known word, as in `of theaaai`."""
    cues = cases.cues
    is_line = (
        (cues["new_count"] >= _WORDS_IN_A_LINE) & (cues["new_rarest_bits"] < COMMON_BITS) & (cues["gain"] > _SURE_GAIN)
    )
    is_dated = (cases.kinds == WITH_NUMBER) & (cues["new_first_length"] == 4) & (cues["new_last_bits"] < _SMALL_BITS)
    is_phrase = (cues["new_left"] >= _SET_PHRASE) & (cues["new_first_bits"] < _SMALL_BITS) & (cases.kinds == ALL_KNOWN)
    is_phrase &= (cues["new_first_length"] > 2) & (cues["new_last_length"] > 3) & (cues["new_count"] == 2)
    is_phrase &= (cues["old_rarest_bits"] > CORPUS_BITS) & (cues["new_last_bits"] <= _KNOWN_BITS)
    is_phrase &= cues["before_length"] > 0
    sure: Bools = (is_line | is_phrase | (is_dated & (cues["new_last_length"] > 2))) & (cues["repeats"] == 1)
    return sure


@rule("lost-space")
def lost_space(draft: Draft) -> Iterator[Proposal]:
    """Words ran together: `thegreater` is `the greater`. Compounds such as `dataset` stay."""
    readings, cases = candidates(draft)
    odds, _, others = JUDGE.weigh(draft, cases)
    # `genomewide` has lost its hyphen, however many spaces its document has lost.
    as_phrase = np.array((0, *PAIR_GRADES)).take(cases.cues["new_inner"]) + cases.cues["phrase_uses"]
    is_compound = (cases.cues["compound_articles"] + cases.cues["compound_uses"] > as_phrase) & (readings.counts == 2)
    is_compound &= cases.cues["new_last_bits"] >= _SMALL_BITS
    odds[is_compound] = np.minimum(odds[is_compound], LEAST_SUGGESTED - 1)
    odds = np.where(_is_no_word(cases), np.maximum(odds, LEAST_ODDS), odds)
    # A capital marks a name, such as `Ithome` or `ExpiresDefault`, unless it only opens the sentence.
    case = draft.words.trait("case").take(draft.token.take(cases.places))
    has_initial = np.array([word[0].isupper() for word in draft.spell(cases.places)], np.bool_)
    is_name = has_initial & ~(draft.opens.take(cases.places) & (case == TITLE))
    return proposals(draft, readings, odds, _parts, ~is_name | (others >= _LEAST_AGAINST_A_NAME))
