"""What kind of thing each distinct string is: a word, a symbol, a fragment."""

from __future__ import annotations

import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.tasks.features.hashes import hashed
from lemmend.tasks.features.syllables import syllables
from lemmend.text.arrays import Bools, Ints, encoded, numbers, offsets
from lemmend.text.keys import Spelt, as_strings, keys_of
from lemmend.text.lexicon import UNLISTED, lexicon
from lemmend.text.stop_words import built_in_stop_words, is_lone_letter, is_word, matches

YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
# A name that no dictionary has is known if so many articles use it.
_WELL_KNOWN = 3
# What stands for each of Unicode's categories in a shape: for letters, numbers, accents, unknown glyphs and quotes.
_STAND_INS = {"Lu": "X", "L": "x", "N": "0", "M": "m", "Co": "g", "Pi": ",", "Pf": ",", "Pd": ","}
_PUNCTUATION = ".,;:!?¡¿…'\"`()[]。、，"


def _stand_in(character: str) -> str:
    """`-` and `/` are punctuation, but may be part of an abbreviation, as `.` and `&` may. They stay."""
    if character in "-/.&":
        return character
    if character in _PUNCTUATION:
        return ","
    category = "Co" if character == "\ufffd" else unicodedata.category(character)
    return _STAND_INS.get(category) or _STAND_INS.get(category[0], "*")


def _shapes(strings: pa.Array) -> tuple[Ints, pa.Array]:
    """Each string's place among the distinct shapes, and those. `Zoë’s` has the shape `Xxx,x`.

    Shapes are few, and a pattern for them is far cheaper than one that knows all of Unicode.
    """
    points = np.frombuffer(str(Spelt(strings).text.data, "utf-8").encode("utf-32-le"), "<u4").astype(np.intp)
    present = np.flatnonzero(np.bincount(points))
    stand_ins = np.zeros(points.max(initial=0) + 1, np.uint8)
    stand_ins[present] = [ord(_stand_in(chr(point))) for point in present.tolist()]
    return encoded(as_strings(stand_ins.take(points), offsets(numbers(pc.utf8_length(strings)))))


def facts(strings: pa.Array, lower: pa.Array) -> dict[str, NDArray[Any]]:
    """A value of each fact for each string. `lower` has the strings folded."""
    which, shapes = _shapes(strings)

    def shaped(pattern: str) -> Bools:
        return numbers(pc.match_substring_regex(shapes, pattern)).take(which)

    def among(*words: str) -> Bools:
        return numbers(pc.is_in(lower, pa.array(words)))

    length = sum(numbers(pc.count_substring(shapes, kind)) for kind in "Xx0")
    length, alphabetic, word = np.take(length, which), shaped("^[Xx]+$"), is_word(lower)
    spelt, lower_case = alphabetic & (length > 1), numbers(pc.utf8_is_lower(strings))
    rows = lexicon().find(keys_of(lower))
    level, name_level, articles = (lexicon().columns[name].take(rows) for name in ("level", "name_level", "articles"))
    unknown = spelt & (level >= UNLISTED) & (name_level >= UNLISTED) & (articles < _WELL_KNOWN)
    has_capitals = shaped("^[Xx0][-Xx0&./]*$") & shaped(".X|^X.*0") & (length >= 2) & (length <= 10)
    return {
        "hash": hashed(strings),
        "folded_hash": hashed(lower),
        "length": length,
        "syllables": syllables(lower),
        "word": word,
        "spelt": spelt,
        "unknown": unknown,
        "lower_case": lower_case,
        # Neither a word nor the punctuation of running text.
        "symbol": (length == 0) & ~shaped("^[-/.,]+$"),
        # A word as running text has them: no number, variable or string of unknown glyphs.
        "plain": word & shaped("^[Xx]$|^[^g]*[Xx][Xxm][^g]*$") & (~is_lone_letter(lower) | among("a", "i")),
        "fragment": alphabetic & (length <= 2) & ~among(*built_in_stop_words()),
        # May be an abbreviation. Where case was not restored, so may any short string that is no word.
        "short_form": has_capitals | (lower_case & unknown & (length <= 5)),
        # May be part of a citation.
        "cites": matches(lower, rf"\[|{YEAR}", ~alphabetic),
    }
