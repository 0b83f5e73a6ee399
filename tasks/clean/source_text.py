"""What the carrel's source text still knows: case, spacing, hyphens and paragraphs."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from lemmend.tasks.arrays import Ints, offsets
from lemmend.tasks.clean.hyphens import is_suspended, keeps_hyphen
from lemmend.tasks.clean.pieces import piece
from lemmend.tasks.text.alignment import HYPHEN, Alignment, align, spaces
from lemmend.tasks.text.changes import Piece, Replacements, Rewrite
from lemmend.tasks.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.tasks.text.lexicon import remembered
from lemmend.tasks.text.morphology import lemma_of
from lemmend.tasks.text.rules import rule
from lemmend.tasks.text.words import HAS_HYPHEN

LEAST_COVERAGE = 0.9
_LOST_HYPHEN = re.compile(r"-\s+")


def _layout(alignment: Alignment) -> Ints:
    """The break before each token. The end of a short line counts as the end of a paragraph."""
    newlines = np.flatnonzero(alignment.source.points == ord("\n"))
    widths = np.diff(newlines, prepend=-1)
    full_width = np.percentile(widths[widths > 20], 75) if (widths > 20).any() else 0
    line = np.searchsorted(newlines, alignment.starts)
    crossed = np.diff(line, prepend=0) * alignment.found * np.append(False, alignment.found[:-1])
    ends_paragraph = (crossed > 1) | (widths.take(line - 1) < 0.7 * full_width) | (full_width > 200)
    layout: Ints = (crossed > 0) * np.where(ends_paragraph, PARAGRAPH_BREAK, LINE_BREAK).astype(np.int8)
    return layout


def _read(draft: Draft, number: int, text: str) -> bool:
    start, end = draft.extents[number].tolist()
    places = np.arange(start, end)
    tokens = draft.spell(places)
    alignment = align(tokens, text)
    if alignment.coverage < LEAST_COVERAGE:
        return False
    hyphenated = draft.has(places, HAS_HYPHEN)
    hyphenated[hyphenated] = [tokens[at].endswith("-") for at in np.flatnonzero(hyphenated).tolist()]
    space, told = spaces(alignment, hyphenated)
    source, starts, ends = alignment.source, alignment.starts, alignment.ends
    # `a- (b)` reached the table as `a(b)`: what follows a lost hyphen is not told by the character after the token.
    told &= (source.points.take(ends) != HYPHEN) | np.append(draft.has(places[1:], HAS_HYPHEN), False) | hyphenated
    told &= ~draft.settled[start:end]
    draft.space[places[told]], draft.settled[places[told]] = space[told], True
    draft.layout[start:end] = _layout(alignment)
    draft.aligned[draft.origin[start:end]] = alignment.found
    if not draft.cased[number]:
        marked = offsets((source.lower != source.points) | source.blank)
        differs = np.flatnonzero(alignment.found & (marked.take(ends) > marked.take(starts)))
        spans = zip(starts.take(differs).tolist(), ends.take(differs).tolist(), strict=True)
        draft.printed[draft.origin.take(differs + start)] = draft.words.codes([text[a:b] for a, b in spans])
    return True


def read_source_texts(draft: Draft, texts: list[str | None]) -> list[str]:
    """Align each document with its text, and say for each whether there was none, it was used, or it did not match."""
    return [
        "none" if text is None else "used" if _read(draft, number, text) else "mismatch"
        for number, text in enumerate(texts)
    ]


def _printed(draft: Draft) -> tuple[Ints, list[str], list[str]]:
    """The tokens that the source prints otherwise: their places, their text and their printed text."""
    codes = draft.printed.take(draft.origin) if draft.printed.any() else np.zeros(0, np.int32)
    places = np.flatnonzero(codes)
    return places, draft.spell(places), draft.words.spell(codes.take(places))


@remembered
def _with_case(token: str, printed: str) -> str:
    letters = re.sub(r"[-\s]", "", printed)
    if letters.lower() != token.replace("-", ""):
        return token
    remaining = iter(letters)
    return "".join(letter if letter == "-" else next(remaining, "") for letter in token)


@rule("case-from-source", any_language=True)
def case_from_source(draft: Draft) -> Replacements:
    """The source text has this word's capitals."""
    places, tokens, printed = _printed(draft)
    cased = draft.words.codes(list(map(_with_case, tokens, printed)))
    differs = cased != draft.token.take(places)
    places = places[differs]
    return Replacements.single(places, places + 1, cased[differs], draft.lemma.take(places), draft.tag.take(places))


def _with_hyphens(token: str, printed: str) -> list[str]:
    """The words that the token was, if the source has a hyphen and white space inside it."""
    parts = _LOST_HYPHEN.split(printed if token != token.lower() else printed.lower())
    if "".join(parts) != token:
        return [token]
    words = parts[:1]
    for part, shown in zip(parts[1:], _LOST_HYPHEN.split(printed)[1:], strict=True):
        # `+/- 5` and `low- and high-income` had their spaces too.
        if not words[-1][-1:].isalnum() or is_suspended(words[-1], part):
            words[-1:] = [f"{words[-1]}-", part]
        else:
            words[-1] += "-" * keeps_hyphen(words[-1], shown) + part
    return [word for word in words if word]


@rule("hyphen-from-source")
def hyphen_from_source(draft: Draft) -> Iterator[Rewrite]:
    """The source text has a hyphen here, before a space or the end of a line, and it belongs to the word."""
    places, tokens, printed = _printed(draft)
    for at in [at for at, text in enumerate(printed) if "-" in text]:
        place, words = places.item(at), _with_hyphens(tokens[at], printed[at])
        if words != [tokens[at]]:
            tag = draft.tag.item(place)
            yield (
                place,
                place + 1,
                [Piece(word, lemma_of(word.lower(), tag), tag) if len(words) == 1 else piece(word) for word in words],
            )
