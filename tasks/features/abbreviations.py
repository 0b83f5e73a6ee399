"""Abbreviations that a document defines, as "long form (SF)" or "SF (long form)"."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.features.text import Text
from lemmend.text.arrays import Bools, Ints, joined, numbers, ranges

_REACH = 12
_CLAUSE_MARK = re.compile(r" [()\[\];:.=\"“”] ")
_LOOSE_MARK = re.compile(r" (?=[,/]|['’]s?(?: |$))|(?<=/) ")
_FUNCTION_WORD = re.compile(r"(?i)an?|and|[ai]s|at|by|for|from|[io]n|of|or|the|to|with")


def find_abbreviations(text: Text) -> pa.Table:
    shorts, starts, ends = _candidates(text)
    nearby = joined(text.spellings.take(text.spelling.take(ranges(starts, ends - starts))), ends - starts)
    short_forms = text.spellings.take(text.spelling[shorts])
    defined: dict[tuple[int, str, str], tuple[int, str]] = {}
    candidates = zip(text.document[shorts].tolist(), short_forms.to_pylist(), nearby.to_pylist(), strict=True)
    for row, (document, short, words) in enumerate(candidates):
        long = long_form(short, words)
        # A long form in brackets must fill them.
        if long and (starts[row] < shorts[row] or long.count(" ") == words.count(" ")):
            defined.setdefault((document, short, long.lower()), (row, long))
    rows = np.array([row for row, _ in defined.values()], np.int64)
    return text.partial(
        text.document[shorts[rows]],
        sentence_id=text.sentence_id[text.sentence_of(shorts[rows])],
        short_form=short_forms.take(rows),
        long_form=pa.array([long for _, long in defined.values()], pa.string()),
        count=_uses(text, shorts[rows]),
    )


def long_form(short: str, words: str) -> str | None:
    """The shortest ending of `words` that has the short form's letters in order, the first at the start of a word.

    This is the method of Schwartz and Hearst (2003), but words whose initials spell the short form are tried first.
    """
    letters = [letter for letter in (short[:-1] if re.search(r"[A-Z]s$", short) else short).lower() if letter.isalnum()]
    clause = _CLAUSE_MARK.split(f" {words}")[-1].split()[-min(len(letters) + 5, 2 * len(letters)) :]
    start = len(clause) - len(letters)
    if start < 0 or [word[0].lower() for word in clause[start:]] != letters:
        lower = " ".join(clause).lower()
        place = len(lower)
        for letter in reversed(letters[1:]):
            if (place := lower.rfind(letter, 0, place)) < 0:
                return None
        while (place := lower.rfind(letters[0], 0, place)) >= 0:
            start = lower.count(" ", 0, place)
            if not lower[place - 1 : place].isalnum() and not _FUNCTION_WORD.fullmatch(clause[start]):
                break
        else:
            return None
    long = _LOOSE_MARK.sub("", " ".join(clause[start:]))
    return long if len(long) > len(short) + 2 and short not in clause[start:] and long[-1].isalnum() else None


def _candidates(text: Text) -> tuple[Ints, Ints, Ints]:
    """Each token that may be a short form, in order, and the range of tokens that may end in its long form."""
    spellings, short = text.spellings, text.facts["short_form"]

    def among(*marks: str) -> Bools:
        found: Bools = numbers(pc.is_in(spellings, value_set=pa.array(marks)))
        return found

    opening = np.flatnonzero(among("(").take(text.spelling) & ~text.opens_sentence)
    sentence = text.sentence_of(opening)
    kept = (opening + 2 < text.sentence_tokens.ends[sentence]) & ~text.in_zones("references", "formula")[sentence]
    opening, sentence = opening[kept], sentence[kept]

    inside = short[text.spelling[opening + 1]] & among(")", ",", ";")[text.spelling[opening + 2]]
    before = np.maximum(opening - _REACH, text.sentence_tokens.starts[sentence])
    following = np.minimum(opening[:, None] + np.arange(1, _REACH), text.sentence_tokens.ends[sentence, None] - 1)
    closing = opening + 1 + among(")", ";")[text.spelling[following]].argmax(axis=1)
    outside = ~inside & short[text.spelling[opening - 1]] & (closing > opening + 2)
    either = inside | outside
    return (
        np.where(inside, opening + 1, opening - 1)[either],
        np.where(inside, before, opening + 1)[either],
        np.where(inside, opening, closing)[either],
    )


def _uses(text: Text, shorts: Ints) -> Ints:
    """How many tokens of its document equal each of the tokens at `shorts`."""
    wanted = np.zeros(len(text.spellings), np.bool_)
    wanted[text.spelling[shorts]] = True
    places = np.flatnonzero(wanted.take(text.spelling))
    uses = np.sort(text.document[places] << 32 | text.spelling[places])
    keys = text.document[shorts] << 32 | text.spelling[shorts]
    return np.searchsorted(uses, keys, side="right") - np.searchsorted(uses, keys)
