"""Numbers, units and operators that stray or lost spaces damaged."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.changes import Piece, Proposal, Rewrite
from lemmend.text.clean.gaps import is_parted
from lemmend.text.clean.pieces import parted, piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import word_list
from lemmend.text.morphology import lemma_of
from lemmend.text.rules import rule
from lemmend.text.words import (
    DIGITS,
    HAS_DIGIT,
    HAS_LETTER,
    HAS_MARK,
    NUMERIC,
)

_UNITS = word_list("units")
# Single letters are left out: `5m` may be a label, and `1990s` is a decade.
_MEASURE = re.compile(
    r"(\d+(?:[.,]\d+)*(?:[-–]\d+(?:\.\d+)?)?)"
    r"((?:[mμµnpk]g|[mμµd]l|[cmμµnk]m|ms|min|[mμµ]?mol|[kmg]?hz|rpm|kda|ppm|(?:second|minute|hour|day|week|month|year)s)(?:/\w+)*)",
    re.IGNORECASE,
)
_OPERATORS = "=±×<>≤≥"
# One lopsided operator is a slip, and this many are a habit of the PDF.
_LEAST_LOPSIDED = 3
_OPERAND = re.compile(r"[^\W_]*(?:[.,]\d+)*")


@rule("split-number", any_language=True)
def split_number(draft: Draft) -> Iterator[Rewrite]:
    """A space fell inside a number: `0 . 05` is `0.05`, and `12 , 000` is `12,000`."""
    numbers = draft.where(draft.words.having(DIGITS))
    numbers = numbers[
        draft.has(numbers + 2, DIGITS) & draft.is_among(numbers + 1, ".,") & ~draft.is_among(numbers - 1, "-–/:")
    ]
    for place in numbers[draft.is_among(numbers, "0") | draft.is_among(numbers + 2, ["000"])].tolist():
        text = "".join(map(draft.text, range(place, place + 3)))
        is_number = re.fullmatch(r"0\.(?:0\d+|\d\d+)|[1-9]\d{0,2},000", text) and draft.text(place + 3) != "."
        if is_number and not is_parted(draft, place, place + 3):
            yield place, place + 3, [Piece(text, text, tags.NUM)]


@rule("split-unit")
def split_unit(draft: Draft) -> Iterator[Rewrite]:
    """A unit is one token: `° c` is `°c`, and `mg / kg` is `mg/kg`."""
    words = draft.words
    signs = draft.where(words.among("°˚◦"))
    micros = draft.where(words.among("μµ"))
    micros = micros[draft.is_among(micros + 1, ("m", "l", "g", "s", "mol")) & draft.has(micros - 1, NUMERIC)]
    slashes = draft.where(words.among("/"))
    slashes = slashes[draft.is_among(slashes - 1, _UNITS) & draft.is_among(slashes + 1, _UNITS)]
    spans = [(place, place + 2) for place in (*signs[draft.is_among(signs + 1, "cf")].tolist(), *micros.tolist())]
    spans += [(place, place + 1) for place in draft.where(words.among(("˚c", "◦c"))).tolist()]
    for start, end in spans + [(place - 1, place + 2) for place in slashes.tolist()]:
        text = re.sub("[˚◦]", "°", "".join(map(draft.text, range(start, end))))
        if not is_parted(draft, start, end):
            yield start, end, [Piece(text, text.lower(), tags.NOUN)]


def _measure(word: str) -> Sequence[Piece] | None:
    found = _MEASURE.fullmatch(word)
    return [piece(found[1]), Piece(found[2], lemma_of(found[2].lower(), tags.NOUN), tags.NOUN)] if found else None


@rule("glued-unit")
def glued_unit(draft: Draft) -> Iterator[Rewrite]:
    """A number and its unit are two tokens: `200mg/kg` is `200 mg/kg`. PDFs often lose the thin space between them."""
    words = draft.words
    return parted(draft, words.results(_measure, words.containing(r"^\d", words.having(HAS_DIGIT | HAS_LETTER))))


def _operands(word: str) -> Sequence[Piece] | None:
    parts = [part for part in re.split(f"([{_OPERATORS}])", word) if part]
    operands = [part for part in parts if part not in _OPERATORS]
    is_sum = len(parts) in (2, 3) and len(operands) == len(parts) - 1 and all(map(_OPERAND.fullmatch, operands))
    return list(map(piece, parts)) if is_sum and (len(parts) == 2 or parts[2][-1] in "0123456789") else None


@rule("glued-operator")
def glued_operator(draft: Draft) -> Iterator[Proposal]:
    """An operator lost the space on one side: `25± 2` is `25 ± 2`. Where a document has several such, it has lost
    its thin spaces, and `n=8` is `n = 8` too."""
    words = draft.words
    lopsided, closed = [], []
    signed = words.containing(f"[{_OPERATORS}]", words.having(HAS_MARK, NUMERIC) & (words.trait("length") > 1))
    for rewrite in parted(draft, words.results(_operands, signed)):
        start, end, pieces = rewrite
        if len(pieces) == 3:
            closed += [Proposal(*rewrite)] * (pieces[1].token in _OPERATORS)
        elif pieces[1].token in _OPERATORS and draft.text(end)[:1].isdigit():
            lopsided.append(Proposal(*rewrite, space_after=True))
        elif pieces[0].token in "±×" and draft.text(start - 1)[-1:].isdigit():
            lopsided.append(Proposal(*rewrite, space_before=True))
    has_lost_spaces = draft.per_document(np.array([one.start for one in lopsided], np.intp)) >= _LEAST_LOPSIDED
    yield from lopsided
    yield from itertools.compress(
        closed, draft.in_documents(np.array([one.start for one in closed], np.intp), has_lost_spaces)
    )
