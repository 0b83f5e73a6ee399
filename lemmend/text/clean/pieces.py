"""New tokens, each with a fitting lemma and tag."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.changes import Piece, Replacements, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.morphology import lemma_of, likely_tag


def piece(token: str, hint: int = tags.NOUN, space: bool = True) -> Piece:
    lower = token.lower()
    tag = likely_tag(lower, hint)
    return Piece(token, lemma_of(lower, tag), tag, space)


def respelt(draft: Draft, spelling: Callable[[str], str | None], chosen: Bools, retag: bool = False) -> Replacements:
    """Respell the chosen strings, and their lemmas likewise; with `retag`, work lemma and tag out afresh."""
    words = draft.words
    spellings = {code: new for code, new in words.results(spelling, chosen).items() if new != words[code]}
    places = draft.where(words.mask(spellings))
    tokens = [spellings[code] for code in draft.token.take(places).tolist()]
    tag = draft.tag.take(places)
    if retag:
        pieces = list(map(piece, tokens, tag.tolist()))
        lemmas, tag = [new.lemma for new in pieces], np.array([new.tag for new in pieces], np.int8)
    else:
        lemmas = [spelling(lemma) or lemma for lemma in words.spell(draft.lemma.take(places))]
    return Replacements.single(places, places + 1, words.codes(tokens), words.codes(lemmas), tag)


def parted(draft: Draft, parts: dict[int, Sequence[Piece]]) -> Iterator[Rewrite]:
    """Every token whose string is in `parts` gives way to its pieces."""
    places = draft.where(draft.words.mask(parts))
    for place, code in zip(places.tolist(), draft.token.take(places).tolist(), strict=True):
        yield place, place + 1, parts[code]
