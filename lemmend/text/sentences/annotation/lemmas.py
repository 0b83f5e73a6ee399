"""Lemmas that follow a word's new tag and its capitals."""

from __future__ import annotations

import re

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct
from lemmend.text.changes import Lemmas
from lemmend.text.clean.lemmas import judged
from lemmend.text.draft import Draft
from lemmend.text.lexicon import LOWER, MIXED, UNLISTED, UPPER, lexicon, remembered
from lemmend.text.morphology import fresh_lemma
from lemmend.text.rules import rule
from lemmend.text.sentences.annotation.tagging import given_tags
from lemmend.text.words import ALPHA, HAS_CAPITAL, HAS_LETTER, INFLECTED, LONGEST_WORD, UNUSUAL

# Within one of these families a word keeps its lemma: `is` has `be`, as a verb and as an auxiliary.
_FAMILIES = ((tags.VERB, tags.AUX), (tags.ADJ, tags.ADV))
_CLOSED = (tags.ADP, tags.CCONJ, tags.DET, tags.PART, tags.PRON, tags.SCONJ)
_NOMINAL = tags.tag_set(tags.NOUN, tags.ADJ, tags.NUM, tags.SYM, tags.X)
_PLURAL_ACRONYM = re.compile(r"[A-Z][A-Z0-9]s$")
# A longer word of the dictionary in capitals is only loud.
_LONGEST_ACRONYM = 6


def _is_acronym(word: str) -> bool:
    """Whether a word in capitals stands for something, as `AIDS` does, or is only loud, as `RESULTS` is."""
    book = lexicon()
    return not book.is_word(word) or book.value("upper", word) * 4 > book.value("lower", word) + 4


@remembered
def _lemma_for(token: str, lemma: str, old: int, tag: int) -> str:
    word = token.lower()
    if tag in (tags.NOUN, tags.PROPN) and _PLURAL_ACRONYM.search(token):
        return word[:-1]
    if token.isupper() and word.endswith("s") and tag in (tags.NOUN, tags.PROPN) and _is_acronym(word):
        return word
    if old == tag or any(old in family and tag in family for family in (*_FAMILIES, _CLOSED)):
        return lemma
    return judged(word, fresh_lemma(word, tag), tag)


def _is_users(draft: Draft, places: Ints) -> Bools:
    return draft.is_among(places, draft.options.lemmas)


@rule("lemma-for-tag")
def lemma_for_tag(draft: Draft) -> Lemmas:
    """The lemma follows the word's new tag, or its capitals: `Fielding` is not `field`, nor `AIDS` `aid`."""
    words, given = draft.words, given_tags(draft)
    shaped = words.having(INFLECTED) & np.isin(words.trait("case"), (UPPER, MIXED))
    places = np.flatnonzero((given != draft.tag) | draft.each(shaped))
    places = places[draft.has(places, HAS_LETTER) & ~_is_users(draft, places)]
    places = places[words.trait("length").take(draft.token.take(places)) <= LONGEST_WORD]
    token, lemma = draft.index.take(places), draft.lemma.take(places).astype(np.int64)
    old, tag = given.take(places).astype(np.int64), draft.tag.take(places)
    # Most have no ending, and have become names or are in no dictionary. Those are their own lemmas.
    lower = words.trait("lower")
    fresh = lower.take(token)
    is_coined = (words.listed("level").take(token) == UNLISTED) & (fresh == lower.take(lemma)) & _NOMINAL.take(tag)
    rest = np.flatnonzero(draft.has(places, INFLECTED) | ~(is_coined | (tag == tags.PROPN)))
    which, keys = distinct((token << 36 | lemma << 10 | old << 5 | tag).take(rest))
    spelt = words.spell(keys >> 36), words.spell(keys >> 10 & (1 << 26) - 1)
    fresh[rest] = words.codes(list(map(_lemma_for, *spelt, (keys >> 5 & 31).tolist(), (keys & 31).tolist())))[which]
    differs = words.trait("lower").take(fresh) != lower.take(lemma)
    return Lemmas(places[differs], fresh[differs])


@remembered
def _with_capitals(token: str, lemma: str, is_loud: bool) -> str:
    """A name's lemma, spelt as its token is as far as the two agree: `Muslims` gives `Muslim`."""
    book, word = lexicon(), token.lower()
    if is_loud and book.form(word) and not book.form(word).isupper():
        token = book.form(word)
    elif is_loud and not _is_acronym(word):
        token = token.capitalize()
    shared = 0
    while shared < min(len(token), len(lemma)) and token[shared].lower() == lemma[shared].lower():
        shared += 1
    return token[:shared] + lemma[shared:]


@rule("lemma-case", overrides_protection=True)
def lemma_case(draft: Draft) -> Lemmas:
    """A name's lemma has the name's capitals, and any other lemma has none."""
    words, options = draft.words, draft.options
    is_name = draft.tag == tags.PROPN
    others = np.flatnonzero(words.having(HAS_CAPITAL).take(draft.lemma) & ~is_name)
    names = np.flatnonzero(is_name & (draft.trait("case") != LOWER))
    names = names[words.trait("length").take(draft.token.take(names)) <= LONGEST_WORD]
    # In a line of capitals, such as `THE OLD VIC`, the token does not show how the name is spelt.
    capitals = words.having(ALPHA) & (words.trait("case") == UPPER) & (words.trait("length") > 1)
    loud_words, token = capitals & (words.listed("level") <= 35), draft.token.take(names)
    is_loud = loud_words.take(draft.token.take(names - 1)) | loud_words.take(draft.token.take(names + 1))
    is_loud = capitals.take(token) & (is_loud | (words.trait("length").take(token) > _LONGEST_ACRONYM))
    is_loud &= ~draft.is_among(names, options.protected)
    # Most names are their own lemma.
    lower, lemma, capitalised = words.trait("lower"), draft.lemma.take(names), token.copy()
    rest = np.flatnonzero(is_loud | (lower.take(token) != lower.take(lemma)) | draft.has(names, UNUSUAL))
    which, keys = distinct((token.astype(np.int64) << 32 | lemma.astype(np.int64) << 1 | is_loud).take(rest))
    spelt = words.spell(keys >> 32), words.spell(keys >> 1 & (1 << 31) - 1), (keys & 1).astype(np.bool_).tolist()
    capitalised[rest] = words.codes(list(map(_with_capitals, *spelt))).take(which)
    places = np.concatenate([names, others])
    lemma = np.concatenate([capitalised, words.trait("lower").take(draft.lemma.take(others))])
    # Only a protected word that the user spelt with capitals takes them into its lemma.
    kept = ~_is_users(draft, places) & ~draft.is_among(places, options.protect)
    order = np.argsort(places[kept])
    return Lemmas(places[kept][order], lemma[kept][order])
