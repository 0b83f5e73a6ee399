"""Words that stray spaces took apart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Ints, distinct
from lemmend.text.changes import Rewrite
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.models import magnitude
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, HAS_CAPITAL, HAS_DIGIT, HAS_LETTER, HAS_MARK

_LIGATURES = ("ff", "fi", "fl", "ffi", "ffl")
# Uses in 2**23 tokens that a dictionary grade stands for, where the articles do not show the word.
_GRADES, _USES_BY_GRADE = (10, 20, 35, 50, 70, 80), np.array([200, 40, 5, 1, 0, 0, 0])
_CORPUS_BITS = 23
# Odds are in bits. A document with no plain case of a split word has about one in 2**14 words.
_CLEAN_RATE_BITS, _PLAIN, _LEAST = -14, 4, 1


@rule("user-join", any_language=True, overrides_protection=True)
def user_join(draft: Draft) -> Iterator[Rewrite]:
    """The settings give this run of tokens as one."""
    for run, token in draft.options.joins.items():
        parts = run.split()
        places = draft.where(draft.words.among(parts[:1]))
        for step, part in enumerate(parts[1:], 1):
            places = places[draft.is_among(places + step, [part])]
        for place in places.tolist():
            written = "".join(map(draft.text, range(place, place + len(parts))))
            spelt = written if written.lower() == token else token
            yield place, place + len(parts), [piece(spelt, draft.tag.item(place + len(parts) - 1))]


def _frequency(draft: Draft, places: Ints, codes: Ints, own: Ints) -> Ints:
    """How likely each word is in its place's document, in bits; `own` of its uses there are those in question."""
    words = draft.words
    length = words.trait("length").take(codes).astype(np.int64)
    uses, articles, senses, level, name_level = (
        words.listed(column).take(codes).astype(np.int64)
        for column in ("uses", "articles", "senses", "level", "name_level")
    )
    general = (
        uses
        + articles
        + 8 * senses
        + (_USES_BY_GRADE.take(np.searchsorted(_GRADES, level)) + (name_level <= 50)) * (length > 2)
    )
    unseen = np.where((level <= 80) | (name_level <= 80), -2, np.clip(7 - 3 * length, -9, 0))
    # Letters and scraps are symbols, which only some documents use.
    is_symbol = (length <= 2) & ~words.among(tags.FUNCTION_WORDS).take(codes)
    bits = np.where(general > 0, magnitude(general) - 3 * is_symbol, unseen) - _CORPUS_BITS
    docs = draft.doc(places)
    others = draft.uses(docs, codes) - own
    local = magnitude(others) - magnitude(draft.lengths.take(docs) + 3000) - 1
    return np.where(others > 0, np.maximum(bits, local), bits)


def _odds(draft: Draft, starts: Ints, wholes: Ints) -> Ints:
    """The odds that each pair of tokens is the whole word, but for how often the document splits words."""
    words, book = draft.words, lexicon()
    left, right = (words.trait("lower").take(draft.token.take(starts + step)) for step in (0, 1))
    repeats = _repeats(draft, starts)
    places, own = np.tile(starts, 3), np.concatenate([0 * repeats, repeats, repeats])
    whole_bits, left_bits, right_bits = np.split(
        _frequency(draft, places, np.concatenate([wholes, left, right]), own), 3
    )

    def familiarity(first: Ints, second: Ints) -> Ints:
        return (book.pairs(words.trait("word").take(first), words.trait("word").take(second)) >> 4).astype(np.int64)

    before, after = draft.token.take(starts - 1), draft.token.take(starts + 2)
    fit = (
        familiarity(before, wholes) + familiarity(wholes, after) - familiarity(before, left) - familiarity(right, after)
    )
    length, level = words.trait("length"), words.listed("level")
    # Writers differ on `rail road`, `multi scale` and `xiao ming`, so those need not be damage.
    is_word = ((level <= 35) | (words.listed("lower") >= 20)) & (length > 2)
    open_compound = is_word.take(left) & is_word.take(right) & (length.take(right) > 3)
    prefixed = words.among(tags.PREFIXES).take(left) & is_word.take(right) & (level.take(wholes) > 35)
    is_name = (level > 70) & (words.listed("name_level") > 50) & (words.listed("lower") + words.listed("mixed") == 0)
    is_term = ((level <= 80) | (words.listed("articles") >= 3)) & (length > 4)
    is_initial = (length.take(right) == 1) & (level.take(wholes) > 50)
    doubt = (
        12 * (is_term.take(left) & is_term.take(right) & (level.take(wholes) > 35))
        + 12 * is_initial
        + 3 * open_compound
        + 9 * prefixed
        + 6 * is_name.take(wholes)
        + 2 * (length.take(wholes) < 4)
    )
    # A stray space seldom falls twice in one spot, unless the word is copied about, as in references.
    doubt += (
        6
        * (repeats > 1)
        * np.where((words.listed("cited_capital").take(wholes) >= 10) & (level.take(wholes) > 80), -1, 1)
    )
    odds: Ints = whole_bits - 2 - left_bits - right_bits + fit - doubt - 4 * familiarity(left, right)
    return odds


def _pairs(draft: Draft, starts: Ints) -> Ints:
    """One number for each token with the next."""
    return draft.index.take(starts) << 32 | draft.index.take(starts + 1)


def _repeats(draft: Draft, starts: Ints) -> Ints:
    """How often each pair stands in its document."""
    pairs, _ = distinct(_pairs(draft, starts))
    groups, _ = distinct(pairs << 32 | draft.doc(starts))
    return np.bincount(groups).take(groups)


@rule("split-at-ligature")
def split_at_ligature(draft: Draft) -> Iterator[Rewrite]:
    """A ligature set from another font broke its word apart: `o ffi ce` is `office`."""
    for place in draft.where(draft.words.among(_LIGATURES)).tolist():
        for start, end in ((place - 1, place + 2), (place, place + 2), (place - 1, place + 1)):
            parts = list(map(draft.text, range(start, end)))
            if all(map(str.isalpha, parts)) and len(word := "".join(parts)) > 3 and lexicon().is_word(word.lower(), 50):
                yield start, end, [piece(word)]
                break


@rule("split-word")
def split_word(draft: Draft) -> Iterator[Rewrite]:
    """A space fell inside a word: `compu ter` is `computer`. Phrases of real words, such as `may be`, stay.

    The whole must be likelier than its parts in a row, given how often this document plainly splits words.
    """
    words, book, flags = draft.words, lexicon(), draft.trait("flags")
    starts = np.flatnonzero((flags[:-1] & ALPHA != 0) & (flags[1:] & (ALPHA | HAS_CAPITAL) == ALPHA) & draft.space[:-1])
    starts = starts[words.joins(draft.index.take(starts), draft.index.take(starts + 1))]
    hashes = words.trait("word")
    starts = starts[book.pairs(hashes.take(draft.token.take(starts)), hashes.take(draft.token.take(starts + 1))) < 32]
    which, pairs = distinct(_pairs(draft, starts))
    texts = list(map(str.__add__, words.spell(pairs >> 32), words.spell(pairs & 0xFFFFFFFF)))
    lower = list(map(str.lower, texts))
    listed = np.fromiter(map(book.rows.__contains__, lower), np.bool_, len(lower))
    real = listed.take(which) | (draft.uses(draft.doc(starts), words.find(lower).take(which)) > 0)
    starts, which = starts[real], which[real].tolist()
    odds = _odds(draft, starts, words.codes([lower[at] for at in which]))
    docs = draft.doc(starts)
    plain = np.bincount(docs[odds + _CLEAN_RATE_BITS >= _PLAIN], minlength=draft.document_count)
    rate = np.where(plain > 0, magnitude(plain) - magnitude(draft.lengths) + 1, _CLEAN_RATE_BITS)
    odds = odds + np.clip(rate, _CLEAN_RATE_BITS, -7).take(docs)
    # Of two readings that share a token, the likelier one wins.
    yields = np.zeros(len(starts), np.bool_)
    yields[:-1] = (np.diff(starts) == 1) & (np.diff(odds) > 0)
    for at in np.flatnonzero((odds >= _LEAST) & ~yields).tolist():
        yield starts.item(at), starts.item(at) + 2, [piece(texts[which[at]], draft.tag.item(starts.item(at) + 1))]


@rule("split-name")
def split_name(draft: Draft) -> Iterator[Rewrite]:
    """The tokeniser took part of a name for a unit or a contraction: `a2288 t` is `a2288t`, and `i d` is `id`."""
    units = draft.where(draft.words.among("mgt"))
    units = units[draft.has(units - 1, HAS_LETTER) & draft.has(units - 1, HAS_DIGIT) & ~draft.has(units - 1, HAS_MARK)]
    ends = draft.where(draft.words.among("d"))
    ends = ends[draft.is_among(ends - 1, ("i", "we")) & ~draft.space.take(ends - 1)]
    for place in (*units[~(draft.settled.take(units - 1) & draft.space.take(units - 1))].tolist(), *ends.tolist()):
        left, right = draft.text(place - 1), draft.text(place)
        is_term = draft.text(place + 1).lower().startswith(("cell", "test", "-"))
        if right in "dD" or (left[0].isalpha() and left[-1].isdigit() and len(left) > 2 and not is_term):
            yield place - 1, place + 1, [piece(left + right)]
