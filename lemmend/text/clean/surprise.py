"""How surprising a word is in English prose, in bits: `the` has 5, `harbour` 18, and `xqzt` 40 or more."""

from __future__ import annotations

import functools

import numpy as np
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Ints, numbers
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
_SYMBOLS = bytes(ALPHABET.find("0" if chr(byte).isdigit() else chr(byte)) % len(ALPHABET) for byte in range(256))


def symbols(word: str) -> bytes:
    """A word's places in ALPHABET, and that of the space which ends it."""
    return f"{word} ".encode("ascii", "replace").translate(_SYMBOLS)


@functools.cache
def _spelling_model() -> bytes:
    with np.load(DATA / "letters.npz") as stored:
        return bytes(stored["surprise"])


def spelling_surprise(word: str) -> int:
    table, size, total, seen = _spelling_model(), len(ALPHABET), 0, 0
    for symbol in symbols(word):
        seen = (seen * size + symbol) % len(table)
        total += table[seen]
    return total // PARTS_OF_A_BIT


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
def surprise(word: str) -> int:
    """For any string in lower case."""
    if word.isdecimal():
        return _NUMBER_BITS + _DIGIT_BITS * len(word)
    if row := lexicon().rows.get(word):
        return int(listed_surprises()[row]) + _SYMBOL_BITS * (len(word) <= 2 and word not in tags.FUNCTION_WORDS)
    if "-" in word and all(parts := word.split("-")):
        return max(sum(map(surprise, parts)) + _HYPHEN_BITS * (len(parts) - 1), CORPUS_BITS)
    return max(_UNLISTED_BITS + spelling_surprise(word), CORPUS_BITS + 1)


@remembered
def familiar_words(most_bits: int) -> dict[str, int]:
    """The words of letters alone with no more surprise than that, each with its surprise."""
    book = lexicon()
    rows = np.flatnonzero(listed_surprises() <= most_bits)
    rows = rows[numbers(pc.utf8_is_alpha(book.words.take(rows)))]
    words = book.words.take(rows)
    short = words.filter(pc.less(pc.utf8_length(words), 3)).to_pylist()
    bits = dict(zip(words.to_pylist(), listed_surprises().take(rows).tolist(), strict=True))
    return bits | {word: surprise(word) for word in short}


def surprises(words: Words, codes: Ints) -> Ints:
    """As `surprise`, for the lower-case strings of a shard."""
    entries = words.trait("entry").take(codes)
    bits = listed_surprises().take(entries).astype(np.int32)
    others = np.flatnonzero((entries == 0) | (words.trait("length").take(codes) <= 2))
    bits[others] = words.values(surprise, codes.take(others))
    return bits
