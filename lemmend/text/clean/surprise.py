"""How surprising a word is in English prose, in bits: `the` has 5, `harbour` 18, and `xqzt` 40 or more."""

from __future__ import annotations

import functools
import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Ints, numbers, offsets, ranges
from lemmend.text.keys import Spelt, keys_of
from lemmend.text.lexicon import DATA, UNLISTED, lexicon, remembered
from lemmend.text.models import magnitude
from lemmend.text.words import Words

# The lexicon was counted over about 2**24 words, and 1 word in 2**6 of a new text is not in it.
CORPUS_BITS, _UNLISTED_BITS = 24, 6
# A word with no more than this is one that any text may have.
COMMON_BITS = 20
# The uses that a dictionary grade stands for, since the articles lack many an everyday word.
_USES_BY_GRADE = np.array([400, 80, 16, 4, 1, 0], np.int32).take(
    np.searchsorted((10, 20, 35, 50, 70), range(UNLISTED + 1))
)
_USES_A_SENSE = 16
# Letters and scraps are symbols, which only some documents use.
_SYMBOL_BITS = 3
_HYPHEN_BITS, _NUMBER_BITS, _DIGIT_BITS = 5, 6, 2

# The model of spelling gives each letter its surprise after the three before it, in quarters of a bit.
ALPHABET, LETTERS_SEEN, PARTS_OF_A_BIT = " abcdefghijklmnopqrstuvwxyz0?", 4, 4
_SYMBOLS = np.array(
    [ALPHABET.find("0" if chr(byte) in string.digits else chr(byte)) % len(ALPHABET) for byte in range(256)], np.int32
)
_FUNCTION_WORDS = pa.array(list(tags.FUNCTION_WORDS))


def letter_runs(words: pa.Array) -> tuple[Ints, Ints]:
    """Each letter of each word, and the space that ends it, as one number with the letters before it; and their bounds.

    The digits of such a number are places in ALPHABET: `ab` has `   a`, `  ab` and ` ab `.
    """
    before = LETTERS_SEEN - 1
    spelt = Spelt(pc.binary_join_element_wise(" " * before, words, " ", ""))
    symbols = _SYMBOLS.take(spelt.text[spelt.opens_character(slice(None))])
    runs = sum(np.roll(symbols, back) * len(ALPHABET) ** back for back in range(LETTERS_SEEN))
    sizes = spelt.lengths(spelt.starts, spelt.ends) - before
    return np.take(runs, ranges(offsets(sizes + before)[:-1] + before, sizes)), offsets(sizes)


@functools.cache
def _spelling_model() -> Ints:
    with np.load(DATA / "letters.npz") as stored:
        surprise: Ints = stored["surprise"]
    return surprise


@remembered
def listed_surprises() -> Ints:
    """For each row of the lexicon."""
    book = lexicon()
    uses, articles, senses, level, name_level = (
        book.columns[name].astype(np.int32) for name in ("uses", "articles", "senses", "level", "name_level")
    )
    count = uses + articles + _USES_A_SENSE * senses + _USES_BY_GRADE.take(level)
    bits: Ints = (CORPUS_BITS + 1 - magnitude(count + (name_level <= 50))).astype(np.uint8)
    return bits


@remembered
def familiar_rows(most_bits: int) -> Ints:
    """The lexicon's words of letters alone with no more surprise than that."""
    rows = np.flatnonzero(listed_surprises() <= most_bits)
    alphabetic: Ints = rows[numbers(pc.utf8_is_alpha(lexicon().words.take(rows)))]
    return alphabetic


def _as_wholes(words: pa.Array, rows: Ints) -> Ints:
    lengths, bits = numbers(pc.utf8_length(words)), listed_surprises().take(rows).astype(np.int32)
    bits += _SYMBOL_BITS * ((lengths <= 2) & ~numbers(pc.is_in(words, _FUNCTION_WORDS)))
    runs, bounds = letter_runs(words.filter(rows == 0))
    spelling = np.diff(offsets(_spelling_model().take(runs)).take(bounds)) // PARTS_OF_A_BIT
    bits[rows == 0] = np.maximum(_UNLISTED_BITS + spelling, CORPUS_BITS + 1)
    return np.where(numbers(pc.utf8_is_decimal(words)), _NUMBER_BITS + _DIGIT_BITS * lengths, bits)


def bits_of(words: pa.Array) -> Ints:
    """For any strings in lower case. A hyphenated word that the lexicon lacks has those of its parts and hyphens."""
    rows = lexicon().find(keys_of(words))
    bits = _as_wholes(words, rows)
    compounds = np.flatnonzero((rows == 0) & numbers(pc.match_substring_regex(words, "^[^-]+(-[^-]+)+$")))
    if len(compounds):
        spelt = Spelt(words.take(compounds))
        owners, starts, ends = spelt.parts()
        parts = _as_wholes(spelt.slices(starts, ends), lexicon().find(spelt.keys(starts, ends)))
        bits[compounds] = np.maximum(np.bincount(owners, parts + _HYPHEN_BITS) - _HYPHEN_BITS, CORPUS_BITS)
    return bits


def surprises(words: Words, codes: Ints) -> Ints:
    """As `bits_of`, for a shard's strings."""
    return words.table(bits_of, codes, np.int32)
