"""Punctuation that the tokeniser left inside a word."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.changes import KEEP, Piece, Proposal, Rewrite
from lemmend.text.clean.links import is_link
from lemmend.text.clean.pieces import parted, piece
from lemmend.text.draft import Draft
from lemmend.text.emails import MASK
from lemmend.text.lexicon import lexicon, word_list
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, DIGITS, HAS_DIGIT, HAS_LETTER, HAS_MARK, HAS_STOP, NUMERIC

_CITED = r"\d{1,3}(?:[,–]\d{1,3})*"
_MARK = re.compile(
    rf"([()\[\]“”]|(?<=[)\]”])[.,;:]|(?<=[^\W\d_]{{3}})[.,;](?=[(\[“”]|{_CITED}(?:$|\())"
    r"|(?<=[^\W\d_]{2})[;?!](?=[^\W\d_]{2})"
    rf"|(?<=[^\W\d_]{{4}})\.$|(?<=[^\W_])/$)"
)
_MAY_HAVE_MARK = r"[()\[\]“”;?!]|\D[.,](\d|$)|/$"
_AFTER_CITATION = re.compile(r"\d\]|[)\]”][.,;]|[^\W\d_][;?!]")
_RUN_ON = re.compile(r"(e\.g\.|i\.e\.|[^\W\d_][\w-]{2,}\.|\.)([^\W\d_]+(?:-[^\W\d_]+)*)")
_BEFORE_HEADING = re.compile(r"([^\W\d_]{4,})\.([1-9]\d?(?:\.[1-9]\d?){1,3}\.?)")
_ENDINGS = word_list("name_endings")
_EMOTICON = re.compile(r"[>]?[:;=8][-'^o]?[()\[\]]+|[()\[\]]+[-']?[:;=]|\([^\w\s]\S{0,3}[^\w\s]\)")
_WORD_AND_NUMBER = re.compile(r"([^\W\d_]{4,})([1-9]\d?)")
# Notes are numbered in order, so the one before or after is seldom more than a few pages away.
_NOTE_REACH = 1000


def _is_common(word: str) -> bool:
    return lexicon().value("level", word.lower()) <= 35 and (len(word) > 2 or word.lower() in tags.FUNCTION_WORDS)


def _had_space(before: str, following: str) -> bool:
    """`[1]is` and `(here)and` lost a space; `(un)related` had none."""
    if before.endswith(")") and following.lower() in tags.FUNCTION_WORDS:
        return len(following) > 1
    return bool(_AFTER_CITATION.fullmatch(before[-2:])) and _is_common(following)


def _at_marks(word: str) -> Sequence[Piece] | None:
    if is_link(word) or MASK in word or "://" in word or _EMOTICON.fullmatch(word):
        return None
    parts = [part for part in _MARK.split(word) if part]
    if len(parts) == 1 or (parts[1:] == ["."] and not _is_common(parts[0])):
        return None
    ends = itertools.accumulate(map(len, parts))
    return [
        piece(part, space=_had_space(word[:end], following))
        for part, end, following in zip(parts, ends, [*parts[1:], ""], strict=True)
    ]


@rule("glued-punctuation")
def glued_punctuation(draft: Draft) -> Iterator[Rewrite]:
    """A bracket or a stop inside a token is a token of its own: `1]is` is `1`, `]`, `is`."""
    chosen = draft.words.having(HAS_MARK, lacking=NUMERIC) & (draft.words.trait("length") > 1)
    return parted(draft, draft.words.results(_at_marks, draft.words.containing(_MAY_HAVE_MARK, chosen)))


def _at_note(word: str) -> Sequence[Piece] | None:
    found = _WORD_AND_NUMBER.fullmatch(word)
    is_noted = found and _is_common(found[1]) and found[1].lower() not in tags.LABELS
    return [piece(found[1], space=False), piece(found[2])] if found and is_noted else None


@rule("footnote-mark")
def footnote_mark(draft: Draft) -> Iterator[Rewrite]:
    """A note's number is no part of the word before it: `letters3` is `letters`, `3`. Names such as `co2` stay.

    The note before or after it must stand nearby, where it is plain: after a stop or a comma.
    """
    words = draft.words
    unlisted = words.having(HAS_LETTER | HAS_DIGIT, lacking=HAS_MARK) & (words.trait("entry") == 0)
    rewrites = list(parted(draft, words.results(_at_note, words.containing(r"^\D{4,}\d\d?$", unlisted))))
    numbers = draft.where(words.having(DIGITS) & (words.trait("length") <= 2) & bool(rewrites))
    numbers = numbers[draft.is_among(numbers - 1, ".,;") & draft.has(numbers - 2, ALPHA)]
    numbers = numbers[draft.settled.take(numbers - 1) & ~draft.space.take(numbers - 1)]
    notes: dict[tuple[int, int], list[int]] = defaultdict(list)
    for place, doc, number in zip(numbers.tolist(), draft.doc(numbers).tolist(), draft.spell(numbers), strict=True):
        notes[doc, int(number)].append(place)
    places = np.array([start for start, _, _ in rewrites], np.intp)
    for (place, end, pieces), doc, uses in zip(
        rewrites, draft.doc(places).tolist(), draft.own_uses(places), strict=True
    ):
        value = int(pieces[1].token)
        gaps = [step * (other - place) for step in (-1, 1) for other in notes[doc, value + step]]
        if uses == 1 and any(0 < gap < _NOTE_REACH for gap in gaps):
            yield place, end, pieces


def _at_stop(word: str) -> Sequence[Piece] | None:
    if (found := _BEFORE_HEADING.fullmatch(word)) and found[1].lower() not in tags.LABELS:
        return [piece(found[1], space=False), piece("."), piece(found[2])]
    found = _RUN_ON.fullmatch(word)
    if not found or is_link(word) or found[2].lower() in _ENDINGS:
        return None
    head, following = found[1][:-1], piece(found[2])
    if "." in head:
        return [Piece(found[1], found[1].lower(), tags.ADV), following]
    if not _is_common(found[2].partition("-")[0]) or (not head and not lexicon().value("opens", found[2].lower())):
        return None
    return [piece(head, space=False), piece("."), following] if head else [piece("."), following]


@rule("lost-space-after-stop")
def lost_space_after_stop(draft: Draft) -> Iterator[Proposal]:
    """The space after a full stop was lost: `gpus.it` is `gpus. it`. Names of sites, files and functions stay.

    The word before the stop must be one that the lexicon or the document knows, and the whole must occur only once.
    """
    words = draft.words
    chosen = words.containing(r"^[^/]*\.[^/]+$", words.having(HAS_STOP | HAS_LETTER))
    rewrites = list(parted(draft, words.results(_at_stop, chosen)))
    places = np.array([start for start, _, _ in rewrites], np.intp)
    heads = [pieces[0].token.lower() for _, _, pieces in rewrites]
    head_uses = draft.uses(draft.doc(places), words.find(heads))
    in_code = draft.is_among(places + 1, "(=/") & ~draft.space.take(places)
    in_code |= draft.is_among(places - 1, ("/", "at", "visit"))
    # Where the text has capitals, a sentence starts with one: `.social` is the name of a style.
    is_lower = np.array([new[-1].token[0].islower() and new[0].token[1:2] != "." for _, _, new in rewrites], np.bool_)
    in_code |= is_lower & draft.in_documents(places, draft.cased)
    # A number is a heading's only if a word follows: `trial.2.2 objectives`, but not `blast.2.2 (linux)`.
    is_number = np.array([new[-1].token[0].isdigit() for _, _, new in rewrites], np.bool_)
    in_code |= is_number & ~draft.has(places + 1 + draft.is_among(places + 1, "."), ALPHA)
    for rewrite, head, used, alone, code in zip(
        rewrites, heads, head_uses, draft.own_uses(places) == 1, in_code, strict=True
    ):
        if not code and (head.endswith(".") or (alone and (used or head in lexicon()))):
            yield Proposal(*rewrite, space_before=False if head == "." else KEEP)
