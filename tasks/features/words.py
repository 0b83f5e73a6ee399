"""What kind of thing each distinct string is: a word, a symbol, a fragment."""

from __future__ import annotations

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.features.strings import Hashes, hashed, look_up, lowered
from lemmend.tasks.features.syllables import syllables
from lemmend.text.arrays import Bools, Ints, numbers
from lemmend.text.lexicon import UNLISTED, lexicon
from lemmend.text.stop_words import built_in_stop_words, is_lone_letter, is_word, matches

_LETTERS_AND_NO_GLYPHS = r"^[^\p{Co}\x{FFFD}]*\pL[\pL\pM][^\p{Co}\x{FFFD}]*$"


@cache
def _known_words() -> tuple[Hashes, Ints]:
    """The hashes of English words and well-known names, and a 1 for each."""
    book = lexicon()
    level, name_level, articles = (book.columns[name] for name in ("level", "name_level", "articles"))
    keys = np.sort(hashed(book.words.filter((level < UNLISTED) | (name_level < UNLISTED) | (articles >= 3))))
    return keys, np.ones(len(keys), np.int8)


class Forms:
    """Facts about a shard's distinct tokens, in lower case. `codes` leads here from the tokens' own dictionary."""

    def __init__(self, strings: pa.Array) -> None:
        self.codes, self.lower, self.hashes = lowered(strings)
        lower = self.lower
        alphabetic = numbers(pc.utf8_is_alpha(lower))
        mixed = ~numbers(pc.utf8_is_alnum(lower))
        self.length: Ints = numbers(pc.utf8_length(lower)).copy()
        self.length[mixed] = numbers(pc.utf8_length(pc.replace_substring_regex(lower.filter(mixed), r"[^\pL\pN]+", "")))
        self.word: Bools = is_word(lower)
        self.syllables = syllables(lower)
        # Neither a word nor the punctuation of running text.
        self.symbol = (self.length == 0) & ~matches(lower, r"^[.,;:!?¡¿…'\"`\p{Pi}\p{Pf}\p{Pd}()\[\]/。、，]+$", mixed)
        # A word as running text has them: no number, variable or string of unknown glyphs.
        self.plain = self.word & (alphabetic | matches(lower, _LETTERS_AND_NO_GLYPHS, ~alphabetic))
        self.plain &= ~is_lone_letter(lower) | numbers(pc.is_in(lower, value_set=pa.array(["a", "i"])))
        self.spelt: Bools = alphabetic & (self.length > 1)
        common = numbers(pc.is_in(lower, value_set=pa.array(list(built_in_stop_words()))))
        self.fragment: Bools = alphabetic & (self.length <= 2) & ~common
        self.unknown: Bools = self.spelt & ~look_up(*_known_words(), self.hashes).astype(np.bool_)
