"""The ways to write a word with capitals, and what the lexicon says of each."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.clean.links import is_link
from lemmend.text.emails import MASK
from lemmend.text.lexicon import LOWER, MIXED, TITLE, UPPER, case_class, lexicon, remembered, word_hash
from lemmend.text.models import magnitude, share
from lemmend.text.sentences.annotation.formulas import as_formula
from lemmend.text.words import Words

MOST_PARTS = 6
PART = re.compile(r"[^\W_]*[^\W\d_][^\W_]*")
_SOUNDS = str.maketrans("aeiouybcdfghjklmnpqrstvwxz123456789", "a" * 6 + "b" * 20 + "0" * 9)


@remembered
def parts_of(word: str) -> tuple[str, ...]:
    """The runs of letters and digits that each get their own case: `c-raf` has two."""
    if is_link(word) or word == MASK or "@" in word:
        return ()
    return tuple(PART.findall(word)[:MOST_PARTS])


def _raised(letters: str) -> str:
    """Greek letters are symbols, and `ß` has no capital of its own."""
    if letters.isascii():
        return letters.upper()
    return "".join(
        letter.upper() if letter < "ɐ" and letter != "µ" and letter.upper().lower() == letter else letter
        for letter in letters
    )


def spelling(part: str, case: int) -> str:
    """The part in one of the case classes."""
    if case != MIXED:
        return part if case == LOWER else _raised(part) if case == UPPER else _raised(part[0]) + part[1:]
    form = lexicon().form(part)
    if form.lower() == part and case_class(form) == MIXED:
        return form
    if formula := as_formula(part):
        return formula
    if part.endswith("s"):
        return _raised(part[:-1]) + "s"
    return "Mc" + _raised(part[2:3]) + part[3:] if part.startswith("mc") else spelling(part, TITLE)


@remembered
def spelt(word: str, cases: int) -> str:
    """The word with its parts in these case classes, two bits each from the lowest."""
    if word.isalpha():
        return spelling(word, cases)
    remaining = (cases >> 2 * number & 3 for number in range(len(word)))
    return PART.sub(lambda part: spelling(part[0], next(remaining)), word, count=MOST_PARTS)


@remembered
def listed_cases(word: str) -> Sequence[int]:
    """For each part, 1 + its case class in the whole word's usual spelling, or 0 if the lexicon has none."""
    book, count = lexicon(), len(parts_of(word))
    capitals = sum(book.value(column, word) for column in ("title", "upper", "mixed"))
    if not capitals and not book.value("lower", word):
        return [0] * count
    parts = PART.findall(book.form(word)) if capitals > book.value("lower", word) else []
    return [1 + case_class(part) for part in parts[:count]] if len(parts) >= count else [1 + LOWER] * count


def look(part: str) -> tuple[int, ...]:
    """Four numbers: the part's pattern of vowels and consonants, which tells a word from an acronym; its listed
    form's class; its letters without a closing number; and its last two letters."""
    form, sounds = lexicon().form(part), part.translate(_SOUNDS)
    pattern = sounds if len(sounds) <= 6 else f"{sounds[:3]}~{sounds[-2:]}"
    listed = 1 + case_class(form) if form else 5 * bool(as_formula(part))
    return word_hash(pattern), listed, word_hash(part.rstrip("0123456789")), word_hash(part[-2:])


def usage(words: Words) -> dict[str, Ints]:
    """How the articles and the dictionary write each string."""
    counts = np.stack([words.listed(column) for column in ("lower", "title", "upper", "mixed")]).astype(np.int32)
    total, cited = counts.sum(axis=0), words.listed("cited_capital")
    level, name_level = (
        np.searchsorted((20, 35, 50, 60, 70, 80), words.listed(column)) for column in ("level", "name_level")
    )
    return {
        "usual": (counts.argmax(axis=0) + 1) * (total > 0) * 8 + share(counts.max(axis=0), total),
        "lowness": share(counts[0], total),
        "support": np.minimum(magnitude(total), 5),
        "dictionary": level * 8 + name_level,
        "cited": share(cited, cited + words.listed("cited_lower")) * 2 + (cited > 2),
    }
