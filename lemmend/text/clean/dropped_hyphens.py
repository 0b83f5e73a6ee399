"""Hyphens, dashes and minus signs at the end of a word, which the Reader deletes with the space after them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.changes import KEEP, Piece, Proposal, Rewrite
from lemmend.text.clean.hyphens import SUSPENDERS
from lemmend.text.clean.pieces import parted, piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.rules import rule
from lemmend.text.words import (
    ALPHA,
    HAS_HYPHEN,
    HAS_LETTER,
    HAS_MARK,
    HAS_STOP,
    OPENS_ALNUM,
)

_SIGNS = r"(?:^|[+-])/[+-]"
_LOST_SIGN = re.compile(r"((?:.*[+-])?/)([^\W_][\w-]*)?")
_SUSPENDED = re.compile(rf"(\w+?)({'|'.join(SUSPENDERS)})")


def _suspended(word: str) -> Sequence[Piece] | None:
    book = lexicon()
    head, hyphen, last = word.rpartition("-")
    found = _SUSPENDED.fullmatch(last)
    if not found or book.value("name_level", last) <= 60 or book.value("cited_capital", last):
        return None
    if not found[1].isdigit() and book.is_word(last.lstrip("0123456789"), 80):
        return None
    part = found[1]
    is_word = len(part) > 2 and (book.value("hyphen_left", part) > 1 or book.is_word(part, 50))
    is_name = len(part) > 2 and found[2] == "and" and part in book
    first = f"{head}{hyphen}{part}-"
    is_part = (
        is_word
        or is_name
        or part in tags.PREFIXES
        or not (part.isascii() and part.isalpha())
        or (len(part) == 1 and found[2] == "and")
    )
    return [Piece(first, first, tags.ADJ), piece(found[2])] if is_part else None


@rule("lost-suspended-hyphen")
def lost_suspended_hyphen(draft: Draft) -> Iterator[Rewrite]:
    """The Reader deletes a hyphen with the space after it: `lowand middle-income` is `low- and middle-income`."""
    words = draft.words
    chosen = words.having(HAS_LETTER | OPENS_ALNUM, lacking=HAS_STOP) & (words.listed("articles") < 3)
    for rewrite in parted(draft, words.results(_suspended, words.containing(f"({'|'.join(SUSPENDERS)})$", chosen))):
        place, first = rewrite[0], rewrite[2][0].token[:-1]
        # `2019and 2020` has lost a space, and `2and 3-fold` a hyphen too.
        is_surely_part = (first in tags.PREFIXES and rewrite[2][1].token != "to") or (
            first[-1].isdigit() and not first.isdigit()
        )
        if "-" in draft.text(place + 1) + draft.text(place + 2) * (not first.isdigit()) or is_surely_part:
            yield rewrite


def _dashed(word: str) -> Sequence[Piece] | None:
    is_ending = lexicon().value("hyphen_right", word[1:]) > 8 and word[1:] not in tags.FUNCTION_WORDS
    is_word = word[1:] in tags.FUNCTION_WORDS or (len(word) > 3 and lexicon().is_word(word[1:], 35))
    return [piece("--"), piece(word[1:])] if word[0] == "-" and is_word and not is_ending else None


@rule("lost-dash")
def lost_dash(draft: Draft) -> Iterator[Proposal]:
    """The Reader deletes half of a typewriter dash with the space after it: `it -in fact` is `it -- in fact`.

    The word must be a small one, as `in` is, or the document must have several such cases.
    """
    rewrites = list(
        parted(draft, draft.words.results(_dashed, draft.words.having(HAS_HYPHEN | HAS_LETTER, OPENS_ALNUM)))
    )
    places = np.array([start for start, _, _ in rewrites], np.intp)
    plain = np.array(
        [len(new[1].token) > 1 and new[1].token in tags.FUNCTION_WORDS for _, _, new in rewrites], np.bool_
    )
    plain &= draft.has(places - 1, ALPHA) & draft.has(places + 1, ALPHA)
    kept = (plain | draft.in_documents(places, draft.per_document(places[plain]) >= 3)) & ~draft.in_documents(
        places, draft.cased
    )
    return (Proposal(*rewrite, space_before=True) for rewrite in itertools.compress(rewrites, kept))


def _signed(word: str) -> Sequence[Piece] | None:
    found = _LOST_SIGN.fullmatch(word)
    if not found:
        return None
    return [
        Piece(f"{found[1]}-", f"{found[1]}-", tags.NOUN if found[1][0].isalnum() else tags.SYM),
        *map(piece, filter(None, [found[2]])),
    ]


@rule("lost-minus")
def lost_minus(draft: Draft) -> Iterator[Proposal]:
    """The Reader deletes the last sign of `+/-` or `-/-` with the space after it: `p53-/mice` is `p53-/- mice`."""
    words = draft.words
    marked = words.containing("(^|[+-])/", words.having(HAS_MARK, lacking=HAS_STOP))
    # Unless the document has such signs whole, `pre-/post` and `li+/li` are as they should be.
    has_signs = draft.per_document(draft.where(words.containing(_SIGNS, marked))) > 0
    pluses = draft.where(words.among("+"))
    cut_short = {place + 1 for place in pluses.tolist() if draft.text(place + 1).startswith("/")}
    if not (has_signs.any() or cut_short):
        return
    signed = words.results(_signed, marked)
    places = draft.where(words.mask(signed))
    places = places[~draft.in_documents(places, draft.cased)]
    for place, is_habit in zip(places.tolist(), draft.in_documents(places, has_signs).tolist(), strict=True):
        pieces = signed[draft.token.item(place)]
        lost = place in cut_short if pieces[0].token == "/-" else is_habit and pieces[0].token[:-3] not in tags.PREFIXES
        if lost and (len(pieces) > 1 or (is_habit and draft.text(place + 1)[:1] not in "+-−")):
            before, after = False if place in cut_short else KEEP, True if len(pieces) == 1 else KEEP
            yield Proposal(place, place + 1, pieces, space_before=before, space_after=after)
