"""Words that ran together when a PDF's tight spacing lost the space between them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.changes import Rewrite
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon, remembered
from lemmend.text.morphology import likely_tag
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, HAS_LETTER

# Words that hardly ever begin a longer word, and those that are also prefixes or endings.
_SURE_GLUE = tags.word_set("the of and with that from were was this which have")
_GLUE = _SURE_GLUE | tags.word_set("in to for is are by on as at we be has")
_GLUE_ENDS = tuple(_GLUE)
_LONGEST_PART = 20
# A document with a plain case in this many tokens was set tightly, and gets the benefit of the doubt.
_TIGHT = 2500


def _is_common(word: str) -> bool:
    book = lexicon()
    return len(word) >= 4 and book.value("level", word) <= 35 and book.value("articles", word) >= 10


def _could_be_phrase(left: str, right: str) -> bool:
    book = lexicon()
    other = right if left in _GLUE else left
    if other in _GLUE:
        return book.is_phrase(left, right)
    if left in _SURE_GLUE:
        return len(other) >= 4 and (book.value("articles", other) >= 3 or book.value("level", other) <= 35)
    # `in` also negates adjectives, and proteins end in it.
    if right in ("in", "on", "is", "as", "at", "to", "be") and (len(left) < 6 or right == "in"):
        return False
    if left in ("in", "be", "on") and likely_tag(right, tags.NOUN) in (tags.ADJ, tags.ADV):
        return False
    return _is_common(other) and (book.is_phrase(left, right) or other.endswith("ing"))


def _plain_cut(word: str) -> int:
    """Where a small word plainly meets another, or 0."""
    lower = word.lower()
    if not (lower.startswith(_GLUE_ENDS) or lower.endswith(_GLUE_ENDS)):
        return 0
    for cut in itertools.chain(range(2, 6), range(len(word) - 5, len(word) - 1)):
        left, right = lower[:cut], lower[cut:]
        if cut > 1 and (left in _GLUE or right in _GLUE) and _could_be_phrase(left, right):
            return cut
    return 0


def _small_head(word: str) -> int:
    return 3 * word.startswith(("the", "and")) or 2 * word.startswith("of")


def _could_be_neighbours(left: str, right: str) -> bool:
    """Two long words are likelier a new compound, unless they are a known phrase that is seldom hyphenated."""
    book = lexicon()
    if left in tags.FUNCTION_WORDS or right in tags.FUNCTION_WORDS:
        return right not in ("in", "on", "a", "i") or book.is_phrase(left, right)
    return book.is_phrase(left, right) and book.value("articles", f"{left}-{right}") < 3


@remembered
def _likeliest_cuts(word: str) -> tuple[int, ...]:
    """The likeliest way to read the string as a run of known words."""
    book, lower = lexicon(), word.lower()
    best: dict[int, tuple[int, tuple[int, ...]]] = {0: (0, ())}
    for end in range(1, len(lower) + 1):
        readings = []
        for start in range(max(end - _LONGEST_PART, 0), end):
            part = lower[start:end]
            if start in best and (part in tags.FUNCTION_WORDS or (len(part) > 3 and book.value("articles", part) >= 5)):
                readings.append((best[start][0] + book.value("uses", part).bit_length() - 26, (*best[start][1], start)))
        if readings:
            best[end] = max(readings)
    cuts = best.get(len(lower), (0, ()))[1][1:]
    parts = _parts(lower, cuts)
    doubts = sum(not _could_be_neighbours(*pair) for pair in itertools.pairwise(parts))
    is_derived = parts[0] in tags.PREFIXES or "i" in parts or len(lower) < 3 * len(parts)
    return () if is_derived or (doubts and len(parts) < 4) else cuts


def _parts(word: str, cuts: tuple[int, ...]) -> list[str]:
    return [word[start:end] for start, end in zip((0, *cuts), (*cuts, len(word)), strict=True)]


@rule("lost-space")
def lost_space(draft: Draft) -> Iterator[Rewrite]:
    """Words ran together: `thegreater` is `the greater`. Compounds such as `dataset` stay.

    Only a string that the lexicon lacks is parted, and without a small word in it only where the document has many.
    """
    words = draft.words
    places = draft.where(
        words.having(ALPHA) & (words.trait("entry") == 0) & (words.trait("length") > 3) & (words.trait("length") < 80)
    )
    # A surname, such as Fortier, has initials beside it.
    initial = (words.trait("length") <= 2) & words.having(HAS_LETTER) & ~words.among(tags.FUNCTION_WORDS)
    beside = places + 1 + draft.is_among(places + 1, ",")
    places = places[~initial.take(draft.token.take(beside)) & ~initial.take(draft.token.take(places - 1))]
    uses, docs = draft.own_uses(places), draft.doc(places)
    cuts = words.values(_plain_cut, draft.token.take(places))
    cuts[uses > 2] = 0
    # A small word may also have met a term that only this document knows.
    heads = words.values(_small_head, draft.token.take(places))
    terms = np.flatnonzero(
        (heads > 0) & (cuts == 0) & (uses == 1) & (words.trait("length").take(draft.token.take(places)) > 5)
    )
    rests = [draft.text(places.item(at))[heads[at] :] for at in terms.tolist()]
    used = draft.uses(docs.take(terms), words.find(rests)) > 0
    cuts[terms[used]] = heads.take(terms[used])
    plain = np.bincount(docs[cuts > 0], minlength=draft.document_count)
    tight = ((plain >= 3) & (plain * _TIGHT > draft.lengths)).take(docs)
    for at in np.flatnonzero(((cuts > 0) & (uses == 1)) | (tight & (uses <= 2))).tolist():
        place = places.item(at)
        if found := (cuts.item(at),) if cuts[at] else _likeliest_cuts(draft.text(place)):
            yield place, place + 1, list(map(piece, _parts(draft.text(place), found)))
