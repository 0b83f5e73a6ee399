"""What the carrel's source text still knows: case, spacing, hyphens and paragraphs."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from lemmend.text.alignment import HYPHEN, Alignment, align, spaces
from lemmend.text.arrays import Bools, Ints, distinct, numbers, offsets
from lemmend.text.changes import Piece, Proposal, Replacements
from lemmend.text.clean.compounds import CLOSED
from lemmend.text.clean.hyphens import is_suspended, syllable_odds
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.text.models import probability
from lemmend.text.morphology import lemma_of
from lemmend.text.rules import rule
from lemmend.text.words import HAS_HYPHEN

LEAST_COVERAGE = 0.9
_LOST_HYPHEN = re.compile(r"-\s+")


def _layout(alignment: Alignment) -> Ints:
    """The break before each token. The end of a short line counts as the end of a paragraph."""
    newlines = np.flatnonzero(alignment.source.points == ord("\n"))
    widths = np.diff(newlines, prepend=-1)
    full_width = np.percentile(widths[widths > 20], 75) if (widths > 20).any() else 0
    # A token that is not found stays on the line of the one before it.
    line = np.maximum.accumulate(np.searchsorted(newlines, alignment.starts) * alignment.found)
    crossed = np.diff(line, prepend=line[:1]) * alignment.found
    ends_paragraph = (crossed > 1) | (widths.take(line - 1) < 0.7 * full_width) | (full_width > 200)
    return np.where(crossed > 0, np.where(ends_paragraph, PARAGRAPH_BREAK, LINE_BREAK), 0).astype(np.int8)


def _read(draft: Draft, number: int, text: str, has_hyphen: Bools) -> bool:
    start, end = draft.extents[number].tolist()
    places = np.arange(start, end)
    tokens = draft.words.array(draft.token[start:end])
    alignment = align(tokens, text)
    if alignment.coverage < LEAST_COVERAGE:
        return False
    hyphenated = numbers(pc.ends_with(tokens, "-"))
    space, told = spaces(alignment, hyphenated)
    source, starts, ends = alignment.source, alignment.starts, alignment.ends
    # `a- (b)` reached the table as `a(b)`: what follows a lost hyphen is not told by the character after the token.
    told &= (source.points.take(ends) != HYPHEN) | np.append(has_hyphen[start + 1 : end], False) | hyphenated
    told &= ~draft.settled[start:end]
    draft.space[places[told]], draft.settled[places[told]] = space[told], True
    draft.layout[start:end] = np.maximum(draft.layout[start:end], _layout(alignment))
    draft.aligned[draft.origin[start:end]] = alignment.found
    if not draft.cased[number]:
        marked = offsets((source.lower != source.points) | source.blank)
        differs = np.flatnonzero(alignment.found & (marked.take(ends) > marked.take(starts)))
        spans = zip(starts.take(differs).tolist(), ends.take(differs).tolist(), strict=True)
        draft.printed[draft.origin.take(differs + start)] = draft.words.codes([text[a:b] for a, b in spans])
    return True


def read_source_texts(draft: Draft, texts: list[str | None]) -> list[str]:
    """Align each document with its text, and say for each whether there was none, it was used, or it did not match."""
    if not any(text is not None for text in texts):
        return ["none"] * len(texts)
    has_hyphen = draft.trait("flags") & HAS_HYPHEN != 0
    return [
        "none" if text is None else "used" if _read(draft, number, text, has_hyphen) else "mismatch"
        for number, text in enumerate(texts)
    ]


def _printed(draft: Draft) -> tuple[Ints, Ints, list[str], list[str]]:
    """The places of the tokens that the source prints otherwise, and for each its row among the distinct pairs of a
    token and its printed text."""
    codes = draft.printed.take(draft.origin) if draft.printed.any() else np.zeros(0, np.int32)
    places = np.flatnonzero(codes)
    which, pairs = distinct(draft.index.take(places) << 32 | codes.take(places))
    return places, which, draft.words.spell(pairs >> 32), draft.words.spell(pairs & 0xFFFFFFFF)


def _with_case(token: str, printed: str) -> str:
    if printed.lower() == token and len(printed) == len(token):
        return printed
    letters = re.sub(r"[-\s]", "", printed)
    if letters.lower() != token.replace("-", ""):
        return token
    remaining = iter(letters)
    return "".join(letter if letter == "-" else next(remaining, "") for letter in token)


@rule("case-from-source", any_language=True)
def case_from_source(draft: Draft) -> Replacements:
    """The source text has this word's capitals."""
    places, which, tokens, printed = _printed(draft)
    cased = draft.words.codes(list(map(_with_case, tokens, printed))).take(which)
    differs = cased != draft.token.take(places)
    places = places[differs]
    return Replacements.single(places, places + 1, cased[differs], draft.lemma.take(places), draft.tag.take(places))


def _at_lost_hyphens(token: str, printed: str) -> list[str]:
    """The token's parts, between which the source has a hyphen and white space."""
    parts = _LOST_HYPHEN.split(printed if token != token.lower() else printed.lower())
    return parts if "".join(parts) == token else [token]


@rule("hyphen-from-source")
def hyphen_from_source(draft: Draft) -> Iterator[Proposal]:
    """The source text has a hyphen here, before a space or the end of a line, and it belongs to the word."""
    places, which, tokens, printed = _printed(draft)
    broken = {at: _at_lost_hyphens(tokens[at], text) for at, text in enumerate(printed) if "-" in text}
    chosen = np.isin(which, [at for at, parts in broken.items() if len(parts) > 1])
    places, parted = places[chosen], [broken[at] for at in which[chosen].tolist()]
    halves = [pair for parts in parted for pair in itertools.pairwise(parts)]
    owners = np.repeat(places, np.array([len(parts) - 1 for parts in parted], np.intp))
    chances = iter(probability(-syllable_odds(draft, owners, halves, CLOSED)).tolist())
    for place, parts in zip(places.tolist(), parted, strict=True):
        words, confidence = parts[:1], 1.0
        for part, chance in zip(parts[1:], chances, strict=False):
            # `+/- 5` and `low- and high-income` had their spaces too.
            if not words[-1][-1:].isalnum() or is_suspended(words[-1], part):
                words[-1:] = [f"{words[-1]}-", part]
            elif chance >= 0.5:
                words[-1], confidence = f"{words[-1]}-{part}", min(confidence, chance)
            else:
                words[-1] += part
        words, tag = [word for word in words if word], draft.tag.item(place)
        if words != [draft.text(place)]:
            one = [Piece(words[0], lemma_of(words[0].lower(), tag), tag)]
            yield Proposal(place, place + 1, one if len(words) == 1 else list(map(piece, words)), confidence)
