"""What kind of thing each distinct string is: a word, a symbol, a stop word."""

from __future__ import annotations

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.strings import Hashes, hashed, look_up, lowered, matches
from lemmend.tasks.features.syllables import syllables
from lemmend.text.arrays import Bools, Ints, numbers
from lemmend.text.lexicon import DATA, UNLISTED, lexicon

_CLITIC_OR_LINK = r"^(n't|'(s|re|ve|ll|d|m)|\[email\])$|://|^www\.|^(doi:)?10\.\d{4,9}/|.@.+\."
_LETTERS_AND_NO_GLYPHS = r"^[^\p{Co}\x{FFFD}]*\pL[\pL\pM][^\p{Co}\x{FFFD}]*$"
_INITIALS = r"^(\pL\.-?)+$|^\pL\.\pL$"


@cache
def _built_in_stop_words() -> frozenset[str]:
    lines = (DATA / "stop_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


@cache
def _known_words() -> tuple[Hashes, Ints]:
    """The hashes of English words and well-known names, and a 1 for each."""
    book = lexicon()
    level, name_level, articles = (book.columns[name] for name in ("level", "name_level", "articles"))
    keys = np.sort(hashed(book.words.filter((level < UNLISTED) | (name_level < UNLISTED) | (articles >= 3))))
    return keys, np.ones(len(keys), np.int8)


def stop_list(options: FeatureOptions) -> frozenset[str]:
    """The built-in stop words and the user's, in lower case."""
    return _built_in_stop_words() | {word.lower().replace("’", "'") for word in options.stop_words}


def is_stop(lower: pa.Array, options: FeatureOptions) -> Bools:
    """Which lower-case strings say nothing of a text's subject: the stop list, initials, numbers, links and marks."""
    listed = pa.array([word + ending for word in stop_list(options) for ending in ("", ".")])
    stop: Bools = numbers(pc.is_in(lower, value_set=listed))
    mixed = ~numbers(pc.utf8_is_alpha(lower))
    stop |= matches(lower, rf"^\PL*$|{_CLITIC_OR_LINK}|{_INITIALS}", mixed)
    return stop | _is_lone_letter(lower)


def _is_lone_letter(lower: pa.Array) -> Bools:
    # One character can be a whole word in scripts that have no case.
    return matches(lower, r"\p{Ll}", numbers(pc.utf8_length(lower)) == 1)


class Forms:
    """Facts about a shard's distinct tokens, in lower case. `codes` leads here from the tokens' own dictionary."""

    def __init__(self, strings: pa.Array) -> None:
        self.codes, self.lower, self.hashes = lowered(strings)
        lower = self.lower
        alphabetic = numbers(pc.utf8_is_alpha(lower))
        mixed = ~numbers(pc.utf8_is_alnum(lower))
        self.length: Ints = numbers(pc.utf8_length(lower)).copy()
        self.length[mixed] = numbers(pc.utf8_length(pc.replace_substring_regex(lower.filter(mixed), r"[^\pL\pN]+", "")))
        self.word: Bools = (self.length > 0) & ~matches(lower, _CLITIC_OR_LINK, mixed)
        self.syllables = syllables(lower)
        # Neither a word nor the punctuation of running text.
        self.symbol = (self.length == 0) & ~matches(lower, r"^[.,;:!?¡¿…'\"`\p{Pi}\p{Pf}\p{Pd}()\[\]/。、，]+$", mixed)
        # A word as running text has them: no number, variable or string of unknown glyphs.
        self.plain = self.word & (alphabetic | matches(lower, _LETTERS_AND_NO_GLYPHS, ~alphabetic))
        self.plain &= ~_is_lone_letter(lower) | numbers(pc.is_in(lower, value_set=pa.array(["a", "i"])))
        self.spelt: Bools = alphabetic & (self.length > 1)
        common = numbers(pc.is_in(lower, value_set=pa.array(list(_built_in_stop_words()))))
        self.fragment: Bools = alphabetic & (self.length <= 2) & ~common
        self.unknown: Bools = self.spelt & ~look_up(*_known_words(), self.hashes).astype(np.bool_)
