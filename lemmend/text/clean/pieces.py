"""New tokens, each with a fitting lemma and tag."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, ranges
from lemmend.text.changes import Piece, Replacements, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.keys import hyphenated
from lemmend.text.lexicon import lexicon, remembered
from lemmend.text.morphology import lemma_of, likely_tag, verb_base
from lemmend.text.words import EDGE, Words


@remembered
def piece(token: str, hint: int = tags.NOUN, space: bool = True) -> Piece:
    lower = token.lower()
    tag = likely_tag(lower, hint)
    return Piece(token, lemma_of(lower, tag), tag, space)


def lemmas_by(lemmatise: Callable[[str, int], str], words: Words, codes: Ints, given: Ints) -> Ints:
    """The lemmas of these lower-case strings with these tags, worked out once for each distinct pair."""
    which, pairs = distinct(codes.astype(np.int64) << 5 | given)
    return words.codes(list(map(lemmatise, words.spell(pairs >> 5), (pairs & 31).tolist()))).take(which)


@functools.cache
def _if_changed(spelling: Callable[[str], str | None]) -> Callable[[str], str | None]:
    """One function for each spelling, so that its results are kept."""
    return lambda word: new if (new := spelling(word)) != word else None


def respelt(draft: Draft, spelling: Callable[[str], str | None], chosen: Bools, retag: bool = False) -> Replacements:
    """Respell the chosen strings, and their lemmas likewise; with `retag`, work lemma and tag out afresh."""
    words = draft.words
    spellings = words.results(_if_changed(spelling), chosen)
    places = draft.where(words.mask(spellings))
    tokens = [spellings[code] for code in draft.token.take(places).tolist()]
    tag = draft.tag.take(places)
    if retag:
        # The tagger could not read the word, so an auxiliary before it says more than its own tag does.
        is_verb = np.array([bool(verb_base(token.lower())) for token in tokens], np.bool_)
        hints = np.where(is_verb & (draft.tag.take(places - 1) == tags.AUX), tags.VERB, tag)
        pieces = list(map(piece, tokens, hints.tolist()))
        lemmas, tag = [new.lemma for new in pieces], np.array([new.tag for new in pieces], np.int8)
    else:
        lemmas = [spelling(lemma) or lemma for lemma in words.spell(draft.lemma.take(places))]
    return Replacements.single(places, places + 1, words.codes(tokens), words.codes(lemmas), tag)


def parted(draft: Draft, parts: dict[int, Sequence[Piece]]) -> Iterator[Rewrite]:
    """Every token whose string is in `parts` gives way to its pieces."""
    places = draft.where(draft.words.mask(parts))
    for place, code in zip(places.tolist(), draft.token.take(places).tolist(), strict=True):
        yield place, place + 1, parts[code]


def in_use(draft: Draft) -> Bools:
    """Which strings are tokens, and not only lemmas or pieces that a rule has joined since."""
    used = draft.derived("strings in use", lambda: draft.words.mask(draft.index))
    return np.append(used, np.zeros(len(draft.words.trait("lower")) - len(used), np.bool_))


def pairings(wanted: Ints, offered: Ints) -> tuple[Ints, Ints]:
    """Every pair of rows with equal values. `offered` must rise. For 7, 5 and 5, 5, 7 they are 0, 1, 1 and 2, 0, 1."""
    firsts = np.searchsorted(offered, wanted)
    counts = np.searchsorted(offered, wanted, "right") - firsts
    return np.repeat(np.arange(len(wanted)), counts), ranges(firsts, counts)


def with_hyphen(words: Words, lefts: Ints, rights: Ints) -> tuple[Ints, Ints]:
    """Each pair of strings as one hyphenated word in lower case: its code, or EDGE, and its row in the lexicon."""
    own = words.trait("key")
    keys = hyphenated(own.take(lefts), words.trait("scale").take(lefts), own.take(rights))
    return words.find_keys(keys), lexicon().find(keys)


def pair_uses(draft: Draft, docs: Ints, lefts: Ints, rights: Ints, apart: int) -> Ints:
    """How often each document has these two lower-case strings in a row or, if 2 `apart`, with a hyphen between."""
    words, lower = draft.words, draft.words.trait("lower")
    is_left, is_right = (words.mask(codes[(lefts != EDGE) & (rights != EDGE)]).take(lower) for codes in (lefts, rights))
    places: Ints
    if apart == 1:
        # One pass over the tokens: a bit for each side.
        sides = draft.each(is_left.view(np.uint8) + 2 * is_right.view(np.uint8))
        places = np.flatnonzero((sides[:-1] & sides[1:] >> 1).view(np.bool_))
    else:
        places = draft.where(words.among("-‐‑")) - 1
        places = places[is_right.take(draft.token.take(places + apart))]
    firsts, seconds = (lower.take(draft.token.take(places + step)).astype(np.int64) for step in (0, apart))
    pairs, _ = distinct(np.append(firsts, lefts) << 32 | np.append(seconds, rights))
    groups, _ = distinct(pairs << 32 | np.append(draft.doc(places), docs))
    uses: Ints = np.bincount(groups[: len(places)], minlength=len(groups)).take(groups[len(places) :])
    return np.where((lefts != EDGE) & (rights != EDGE), uses, 0)
