"""Page numbers that ended up inside a word."""

from __future__ import annotations

import re

from lemmend.text.changes import Rewrite
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.words import HAS_DIGIT, HAS_LETTER, HAS_STOP

_INSIDE_WORD = re.compile(r"([\w-]*[^\W\d_]{2})-?([1-9]\d{0,3})([^\W\d_]*)")


def _around_number(word: str) -> tuple[str, int, str] | None:
    found = _INSIDE_WORD.fullmatch(word)
    return (found[1], int(found[2]), found[3]) if found and word.lower() not in lexicon() else None


def inside_words(draft: Draft) -> dict[int, tuple[int, Rewrite]]:
    """Where a page ends in a hyphen, the Reader joins its number to the broken word: `infor19 mation`.

    Gives the value and the mended word for each place where that may have happened.
    """
    words, book = draft.words, lexicon()
    found: dict[int, tuple[int, Rewrite]] = {}
    broken = words.results(_around_number, words.having(HAS_DIGIT | HAS_LETTER, lacking=HAS_STOP))
    places = draft.where(words.mask(broken))
    for place in places[draft.own_uses(places) == 1].tolist():
        head, value, inner = broken[draft.token.item(place)]
        rest = inner or draft.text(place + 1)
        parts = head.rpartition("-")[2].lower(), rest.partition("-")[0].lower()
        if (
            len(rest) > 1
            and rest[0].isalpha()
            and (book.is_word("".join(parts)) or book.value("articles", "-".join(parts)) > 1)
        ):
            hyphenated = book.value("articles", "-".join(parts)) > book.value("articles", "".join(parts))
            word = head + "-" * hyphenated + rest
            found[place] = value, (place, place + 1 + (not inner), [piece(word, draft.tag.item(place + (not inner)))])
    return found
