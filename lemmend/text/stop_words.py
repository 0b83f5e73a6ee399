"""Which strings count as words, and which of those say nothing of a text's subject."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Bools, numbers
from lemmend.text.lexicon import DATA

_CLITIC_OR_LINK = r"^(n't|'(s|re|ve|ll|d|m)|\[email\])$|://|^www\.|^(doi:)?10\.\d{4,9}/|.@.+\."
_INITIALS = r"^(\pL\.-?)+$|^\pL\.\pL$"


def folded(strings: pa.Array) -> pa.Array:
    """In lower case, with straight apostrophes. The other functions here take their strings so."""
    return pc.replace_substring(pc.utf8_lower(strings), "’", "'")


def matches(strings: pa.Array, pattern: str, among: Bools) -> Bools:
    """Which strings match. Only those marked in `among` are tried, since most can be ruled out more cheaply."""
    found = np.zeros(len(strings), np.bool_)
    found[among] = numbers(pc.match_substring_regex(strings.filter(among), pattern))
    return found


@cache
def built_in_stop_words() -> frozenset[str]:
    lines = (DATA / "stop_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def is_word(lower: pa.Array) -> Bools:
    """Which strings have a letter or digit, and are no clitic, link or masked address."""
    return ~matches(lower, rf"^[^\pL\pN]*$|{_CLITIC_OR_LINK}", ~numbers(pc.utf8_is_alnum(lower)))


def is_stop(lower: pa.Array, added: Collection[str]) -> Bools:
    """Which strings are on the stop list, with the user's `added` words, or are initials, numbers, links or marks."""
    words = built_in_stop_words() | {word.lower().replace("’", "'") for word in added}
    stop: Bools = numbers(pc.is_in(lower, value_set=pa.array([word + end for word in words for end in ("", ".")])))
    stop |= matches(lower, rf"^\PL*$|{_CLITIC_OR_LINK}|{_INITIALS}", ~numbers(pc.utf8_is_alpha(lower)))
    return stop | is_lone_letter(lower)


def is_lone_letter(lower: pa.Array) -> Bools:
    lone: Bools = numbers(pc.utf8_length(lower)) == 1
    # One character can be a whole word in scripts that have no case.
    lone[lone] = numbers(pc.utf8_is_lower(lower.filter(lone)))
    return lone
