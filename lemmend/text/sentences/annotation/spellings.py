"""The ways to write a word with capitals, and what the lexicon says of each."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lemmend.text.clean.links import is_link
from lemmend.text.emails import MASK
from lemmend.text.lexicon import LOWER, MIXED, TITLE, UPPER, case_class, lexicon, remembered, word_hash
from lemmend.text.sentences.annotation.formulas import as_formula

MOST_PARTS = 6
# So many articles must use a piece of a compound, or any name would be one.
_FAMILIAR_ARTICLES = 15
PART = re.compile(r"[^\W_]*[^\W\d_][^\W_]*")
_CLITIC = re.compile(r"['’](?:s|d|m|ll|re|ve|em)|n['’]t")
_ACCENTED = "".join(map(chr, range(ord("ß"), ord("ɐ"))))
_SOUNDS = str.maketrans(
    f"aeiouybcdfghjklmnpqrstvwxz123456789{_ACCENTED}", "a" * 6 + "b" * 20 + "0" * 9 + "é" * len(_ACCENTED)
)


@remembered
def parts_of(word: str) -> tuple[str, ...]:
    """The runs of letters and digits that each get their own case: `c-raf` has two."""
    if is_link(word) or word == MASK or "@" in word or _CLITIC.fullmatch(word):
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


def _as_piece(piece: str) -> str:
    book = lexicon()
    is_acronym = book.value("upper", piece) + book.value("mixed", piece) > book.value("lower", piece)
    return book.form(piece) if is_acronym else _raised(piece[0]) + piece[1:]


def _as_compound(part: str) -> str:
    """`wordnet` as `WordNet` and `scibert` as `SciBERT`, or "" if the part is a word or no such pair."""
    book = lexicon()
    if part in book or not part.isalpha():
        return ""
    for cut in range(len(part) - 3, 2, -1):
        if (left := part[:cut]) in book and (right := part[cut:]) in book:
            familiar = min(book.value("articles", left), book.value("articles", right)) >= _FAMILIAR_ARTICLES
            if familiar and all(pieces := (_as_piece(left), _as_piece(right))):
                return "".join(pieces)
    return ""


def spelling(part: str, case: int) -> str:
    """The part in one of the case classes."""
    if case != MIXED:
        return part if case == LOWER else _raised(part) if case == UPPER else _raised(part[0]) + part[1:]
    form = lexicon().form(part)
    if form.lower() == part and case_class(form) == MIXED:
        return form
    if made := as_formula(part) or _as_compound(part):
        return made
    if part.endswith("s"):
        return _raised(part[:-1]) + "s"
    return "Mc" + _raised(part[2:3]) + part[3:] if part.startswith("mc") and len(part) > 4 else spelling(part, TITLE)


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
    if word not in book:
        return [0] * count
    capitals = sum(book.value(column, word) for column in ("title", "upper", "mixed"))
    if not capitals and not book.value("lower", word):
        return [0] * count
    parts = PART.findall(book.form(word)) if capitals > book.value("lower", word) else []
    return [1 + case_class(part) for part in parts[:count]] if len(parts) >= count else [1 + LOWER] * count


def look(part: str) -> tuple[int, ...]:
    """Numbers for: the part's pattern of vowels and consonants, which tells a word from an acronym; the mixed spelling
    that it could have; its letters without a closing number; and its first three, last two and last four letters."""
    form, sounds = lexicon().form(part), part.translate(_SOUNDS)
    pattern = sounds if len(sounds) <= 6 else f"{sounds[:3]}~{sounds[-2:]}"
    listed = 1 + case_class(form) if form else 5 if as_formula(part) else 6 * bool(_as_compound(part))
    pieces = pattern, part.rstrip("0123456789"), part[:3], part[-2:], part[-4:]
    return listed, *map(word_hash, pieces)
