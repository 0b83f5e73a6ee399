"""Words that stray spaces took apart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, joined, offsets, ranges
from lemmend.text.changes import Piece, Proposal, Rewrite
from lemmend.text.clean.characters import with_ligature
from lemmend.text.clean.gaps import crosses, in_input, in_source, in_table, is_parted
from lemmend.text.clean.judge import Cases, Judge
from lemmend.text.clean.pieces import piece
from lemmend.text.clean.readings import Readings, likeliest, proposals
from lemmend.text.clean.surprise import COMMON_BITS
from lemmend.text.draft import Draft
from lemmend.text.keys import homes
from lemmend.text.lexicon import SIEVE_BITS, UNLISTED, UPPER, lexicon
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, HAS_DIGIT, HAS_LETTER, Words

JUDGE = Judge("split-word")

_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
# Enough for the longest common words, letter by letter.
_MOST_PIECES = 20
_LONGEST_SCRAP = 4
# Two words that six articles have side by side are a phrase.
_PHRASE_GRADE = 5
_SPACE_BITS = 1
_CODE = r"^\pL[\pL\d]+\d$"
_EVERYDAY_LEVEL = 35


@rule("user-join", any_language=True, overrides_protection=True)
def user_join(draft: Draft) -> Iterator[Rewrite]:
    """The settings give this run of tokens as one."""
    for run, token in draft.options.joins.items():
        parts = run.split()
        places = draft.where(draft.words.among(parts[:1]))
        for step, part in enumerate(parts[1:], 1):
            places = places[draft.is_among(places + step, [part])]
        for place in places.tolist():
            written = "".join(map(draft.text, range(place, place + len(parts))))
            spelt = written if written.lower() == token else token
            yield place, place + len(parts), [piece(spelt, draft.tag.item(place + len(parts) - 1))]


@rule("split-at-ligature")
def split_at_ligature(draft: Draft) -> Iterator[Rewrite]:
    """A ligature set from another font broke its word apart: `o ffi ce` is `office`."""
    # The tokeniser also parts a word at the `�` that stands for a ligature.
    unknown = draft.where(draft.words.among("\ufffd"))
    for place in unknown[draft.has(unknown - 1, ALPHA) & draft.has(unknown + 1, ALPHA)].tolist():
        mended = with_ligature("".join(map(draft.text, range(place - 1, place + 2))))
        if mended and not is_parted(draft, place - 1, place + 2):
            yield place - 1, place + 2, [piece(mended)]
    for place in draft.where(draft.words.among(_LIGATURES)).tolist():
        for start, end in ((place - 1, place + 2), (place, place + 2), (place - 1, place + 1)):
            parts = list(map(draft.text, range(start, end)))
            is_word = len(word := "".join(parts)) > 3 and lexicon().is_word(word.lower(), 50)
            if is_word and all(map(str.isalpha, parts)) and not is_parted(draft, start, end, in_table):
                yield start, end, [piece(word)]
                break


def _scraps(words: Words) -> Bools:
    """The short strings that are no common words. A word in more than two pieces has one."""
    is_odd = (words.listed("level") > 20) | (words.trait("length") <= 2)
    return is_odd & (words.trait("length") <= _LONGEST_SCRAP) & ~words.among(tags.FUNCTION_WORDS)


def _loose_gaps(draft: Draft) -> tuple[Bools, Bools]:
    """After which tokens a word might go on, and after which it might do so in more than two pieces."""
    words = draft.words
    length, case = words.trait("length"), words.trait("case")
    is_word = ((words.listed("level") <= _EVERYDAY_LEVEL) & (length > 2)) | words.among(tags.FUNCTION_WORDS)
    # One small code a string keeps this to a few passes over the tokens.
    letters, small, capitals, short, rare, scrap = 1, 2, 4, 8, 16, 32
    kinds = letters * words.having(ALPHA) + small * (case == 0) + capitals * (case == UPPER)
    kinds += short * (length <= _LONGEST_SCRAP) + rare * ~is_word + scrap * (_scraps(words) & words.having(ALPHA))
    left = draft.each(kinds.astype(np.uint8))
    right = np.roll(left, -1)
    both, either = left & right, left | right
    loose = (both & letters != 0) & ((right & small | both & capitals) != 0)
    is_near_scrap = (np.roll(either, 2) | either | np.roll(either, -2)) & scrap != 0
    # The tokeniser parts a piece such as `ive` further, where no space stood.
    return loose & draft.space, loose & ((either & rare | both & short) != 0) & is_near_scrap


def _spelling_runs(draft: Draft) -> tuple[Ints, Ints]:
    """The starts and lengths of the runs of tokens that together spell a string of the lexicon or of the shard.

    Each round puts one more token before every run, and works out the key of the whole: `ter`, `pu ter`, `com pu ter`.
    """
    words, (loose, very_loose) = draft.words, _loose_gaps(draft)
    keys, scales = words.trait("key"), words.trait("scale")
    sieve = words.sieve()
    lasts = np.flatnonzero(loose | very_loose) + 1
    together, spans = keys.take(draft.token.take(lasts)), []
    for count in range(2, _MOST_PIECES + 1):
        starts = lasts - (count - 1)
        first = draft.token.take(starts).astype(np.intp)
        together = keys.take(first) + scales.take(first) * together
        rows = np.flatnonzero(sieve.take(homes(together, SIEVE_BITS)))
        spans.append((starts.take(rows), np.full(len(rows), count), together.take(rows)))
        goes_on = np.flatnonzero(very_loose.take(starts) & very_loose.take(starts - 1))
        if not len(goes_on):
            break
        lasts, together = lasts.take(goes_on), together.take(goes_on)
    starts, counts, together = map(np.concatenate, zip(*spans, strict=True))
    kept = words.knows(together) & (loose.take(starts) | (counts > 2))
    return starts[kept], counts[kept]


def candidates(draft: Draft) -> tuple[Readings, Cases]:
    """The runs of tokens that together spell a word of the lexicon or of their document."""
    words, (starts, counts) = draft.words, _spelling_runs(draft)
    kept = _might_be_split(draft, starts, counts)
    starts, counts = starts[kept], counts[kept]
    pieces = words.trait("lower").take(draft.token.take(ranges(starts, counts)))
    codes = words.read(joined(words.array(pieces), counts, ""))
    length, level = words.trait("length"), words.listed("level")
    # A few letters in a row are symbols or initials, unless they spell an everyday word.
    is_everyday = words.among(tags.FUNCTION_WORDS) | (level <= np.where(length > 2, _EVERYDAY_LEVEL, 10))
    kept = ((length > 3) | is_everyday).take(codes)
    unlisted = np.flatnonzero(kept & (words.trait("entry").take(codes) == 0))
    kept[unlisted] = draft.uses(draft.doc(starts.take(unlisted)), codes.take(unlisted)) > 0
    starts, counts, ones = starts[kept], counts[kept], np.ones(kept.sum(), np.intp)
    return likeliest(draft, Readings(starts, starts + counts, ones, codes[kept], ones, _SPACE_BITS * (counts - 1)))


def _might_be_split(draft: Draft, starts: Ints, counts: Ints) -> Bools:
    """Two pieces are no phrase; more pieces hold a scrap; and the table records no space between any."""
    words = draft.words
    first, second = draft.token.take(starts), draft.token.take(starts + 1)
    is_scrap, hashes = _scraps(words), words.trait("word")
    is_phrase = lexicon().pair_grades(hashes.take(first), hashes.take(second)) >= _PHRASE_GRADE
    is_phrase &= (words.trait("length").take(second) > 1) | ~is_scrap.take(second)
    longer = np.flatnonzero(counts > 2)
    scraps = offsets(is_scrap.take(draft.token.take(ranges(starts[longer], counts[longer]))))
    possible = ~is_phrase
    possible[longer] = np.diff(scraps.take(offsets(counts[longer]))) > 0
    return possible & ~crosses(draft, starts, starts + counts, in_table)


def _whole(draft: Draft, start: int, end: int, _: list[str]) -> list[Piece]:
    return [piece("".join(map(draft.text, range(start, end))), draft.tag.item(end - 1))]


@rule("split-word")
def split_word(draft: Draft) -> Iterator[Proposal]:
    """Spaces fell inside a word: `compu ter` is `computer`, and `a b s t r a c t` is `abstract`. Phrases of real
    words, such as `may be`, stay."""
    readings, cases = candidates(draft)
    odds, _, others = JUDGE.weigh(draft, cases)
    # Whole words, such as `product ion`, are joined only in a damaged document, and never against its source text.
    has_scrap = (cases.cues["old_level"] > _EVERYDAY_LEVEL) | (cases.cues["old_rarest_length"] <= 2)
    allowed = has_scrap | ((others > 0) & ~crosses(draft, readings.starts, readings.ends, in_source))
    # A whole that is no ordinary word may be the slip itself, as with one `vanderberg` among many `van der berg`.
    is_ordinary = (cases.cues["new_level"] < UNLISTED) | (cases.cues["new_rarest_bits"] <= COMMON_BITS)
    allowed &= is_ordinary | (cases.cues["repeats"] <= np.maximum(cases.cues["new_uses"], 1))
    return proposals(draft, readings, odds, _whole, allowed)


@rule("split-name")
def split_name(draft: Draft) -> Iterator[Rewrite]:
    """The tokeniser took part of a name for a unit or a contraction: `a2288 t` is `a2288t`, and `i d` is `id`.

    A letter that forms a phrase with the next word stays apart, as in `cd4 t cells`.
    """
    words = draft.words
    units = draft.where(words.among("mgt"))
    before = draft.token.take(units - 1)
    units = units[words.containing(_CODE, words.mask(before) & words.having(HAS_LETTER | HAS_DIGIT)).take(before)]
    hashes = words.trait("word")
    grades = lexicon().pair_grades(hashes.take(draft.token.take(units)), hashes.take(draft.token.take(units + 1)))
    is_term = (grades >= _PHRASE_GRADE) & draft.has(units + 1, ALPHA) & ~draft.is_among(units + 1, tags.FUNCTION_WORDS)
    ends = draft.where(words.among("d"))
    ends = ends[draft.has(ends - 1, ALPHA) & ~draft.space.take(ends - 1)]
    ends = np.append(units[~is_term & ~draft.is_among(units + 1, "-")], ends)
    for place in ends[~in_input(draft, ends - 1)].tolist():
        yield place - 1, place + 1, [piece(draft.text(place - 1) + draft.text(place))]
