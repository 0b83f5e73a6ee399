"""The ways to write a word with capitals."""

from __future__ import annotations

import re

from lemmend.text.clean.links import is_link
from lemmend.text.emails import MASK
from lemmend.text.lexicon import LOWER, MIXED, TITLE, UPPER, case_class, lexicon, remembered
from lemmend.text.sentences.annotation.formulas import as_formula

MOST_PARTS = 6
# So many articles must use a piece of a compound, or any name would be one.
FAMILIAR_ARTICLES = 15
PART = re.compile(r"\d*[^\W\d_][^\W_]*")
_CLITIC = re.compile(r"['’](?:s|d|m|ll|re|ve|em)|n['’]t")


@remembered
def parts_of(word: str) -> tuple[str, ...]:
    """The runs of letters and digits that each get their own case: `c-raf` has two."""
    is_fixed = is_link(word) or word == MASK or "@" in word or _CLITIC.fullmatch(word)
    return () if is_fixed else tuple(PART.findall(word)[:MOST_PARTS])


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
            familiar = min(book.value("articles", left), book.value("articles", right)) >= FAMILIAR_ARTICLES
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
    if word.isalnum():
        return spelling(word, cases)
    remaining = (cases >> 2 * number & 3 for number in range(len(word)))
    return PART.sub(lambda part: spelling(part[0], next(remaining)), word, count=MOST_PARTS)


@remembered
def cases_of(form: str) -> tuple[int, ...]:
    """The case class of each part of a spelling."""
    return tuple(map(case_class, PART.findall(form)))
