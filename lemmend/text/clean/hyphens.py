"""Hyphens that took a word apart."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import joined, ranges, run_starts
from lemmend.text.changes import Replacements, Rewrite
from lemmend.text.clean.pieces import piece, respelt
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon, remembered
from lemmend.text.morphology import lemma_of
from lemmend.text.rules import rule
from lemmend.text.tags import PREFIXES, tag_set
from lemmend.text.words import ALPHA, ENDS_ALNUM, HAS_LETTER, HAS_MARK, NUMERIC, OPENS_ALNUM, UNUSUAL

HYPHENS = "-‐‑⁃\xad"
SUSPENDERS = ("and", "or", "to")
_ODD_HYPHEN = re.compile(r"([^\W_]+)[‐‑⁃](?=([^\W_]+))")
_AFFIXES = PREFIXES | tags.word_set("able ally fore fully hood less like ness ship some ward wards wise")
_MOST_HYPHENS = 5
_NOMINAL = tag_set(tags.NOUN, tags.PROPN)
_MODIFIERS = tag_set(tags.ADJ, tags.NUM, tags.ADV, tags.ADP, tags.DET)


def keeps_hyphen(left: str, right: str) -> bool:
    """Whether the hyphen between these parts of a word, at the end of a line, is the word's own."""
    book = lexicon()
    first, second = re.split(r"\W", left)[-1], re.split(r"\W", right)[0]
    if not (first.isalpha() and second.isalpha()) or (second != second.lower() and not (first + second).isupper()):
        return True
    if len(first) == 1 or (first[1:] != first[1:].lower() and second.islower()):
        return True
    first, second = first.lower(), second.lower()
    # Writers differ on rare compounds of whole words, and this one had a hyphen.
    is_loose = all(
        len(part) > 2 and book.is_word(part, 60 if len(part) > 3 else 20) and part not in _AFFIXES
        for part in (first, second)
    )
    if is_loose and not book.value("articles", first + second) and not book.is_word(first + second, 35):
        return True
    closed = book.value("articles", first + second) + 2 * book.is_word(first + second, 60)
    hyphenated = book.value("articles", f"{first}-{second}")
    if closed or hyphenated:
        return hyphenated > closed
    if book.is_word(first + second, 80) and not (book.is_word(first, 35) and book.is_word(second, 35)):
        return False
    if len(first) > 3 and len(second) > 5 and first not in PREFIXES and book.is_word(second, 35):
        return True
    return book.value("hyphen_right", second) > 2 * book.value("closed_right", second) or (
        len(first) > 2
        and len(second) > 3
        and first not in PREFIXES
        and book.is_word(first, 50)
        and book.is_word(second, 50)
    )


def is_suspended(left: str, right: str) -> bool:
    """Whether a hyphen between these waits for a later word, as in `pre- and post-test`."""
    return right in (*SUSPENDERS, "but") and not lexicon().is_word((left + right).lower().rpartition("-")[2], 50)


def _ends_in_hyphen(word: str) -> bool:
    return word[-1] in HYPHENS and word[-2].isalpha()


@rule("line-end-hyphen")
def line_end_hyphen(draft: Draft) -> Iterator[Rewrite]:
    """A word was broken at the end of a line: `agricul‐ ture` is `agriculture`, and `thigh- bone` is `thigh-bone`."""
    words = draft.words
    places = draft.where(words.matching(_ends_in_hyphen, words.having(OPENS_ALNUM | HAS_MARK, ENDS_ALNUM)))
    places = places[draft.has(places + 1, OPENS_ALNUM) & draft.has(places + 1, HAS_LETTER)]
    firsts = np.flatnonzero(run_starts(places - np.arange(len(places))))
    for place, count in zip(places.take(firsts).tolist(), np.diff(firsts, append=len(places)).tolist(), strict=True):
        if count > 1:
            # One word does not reach the end of two lines, so the hyphens of `son- in- law` are its own.
            parts = list(map(draft.text, range(place, place + count + 1)))
            first, last = parts[0][:-1].lower(), parts[-1].lower()
            if count <= _MOST_HYPHENS and last not in tags.FUNCTION_WORDS and not last.startswith(first):
                word = "-".join(part.rstrip(HYPHENS) for part in parts)
                yield place, place + count + 1, [piece(word, draft.tag.item(place + count))]
            continue
        left, right = draft.text(place)[:-1], draft.text(place + 1)
        keeps = draft.text(place)[-1] != "\xad" and keeps_hyphen(left, right)
        # `pre- and post-test`, and a speaker's `th- the`, are as they should be.
        if (
            not is_suspended(left, right)
            and not right.lower().startswith(left.lower())
            and (not keeps or right.lower() not in tags.FUNCTION_WORDS)
        ):
            yield place, place + 2, [piece(left + "-" * keeps + right, draft.tag.item(place + 1))]


@remembered
def _with_plain_hyphens(word: str) -> str:
    def mended(found: re.Match[str]) -> str:
        left, right = found[1].lower(), found[2].lower()
        book = lexicon()
        is_syllable = not book.is_word(right, 50) or len(right) <= 3
        is_whole = book.is_word(left + right, 60) or (left + right) in book.rows
        return found[1] + "-" * (
            not (is_syllable and right.isalpha() and is_whole and not keeps_hyphen(found[1], found[2]))
        )

    return _ODD_HYPHEN.sub(mended, word).replace("\xad", "") or word


@rule("odd-hyphen")
def odd_hyphen(draft: Draft) -> Replacements:
    """Another kind of hyphen inside a word becomes `-`, or goes where it only marked a syllable: `train⁃ing`."""
    return respelt(draft, _with_plain_hyphens, draft.words.having(UNUSUAL | HAS_MARK))


@rule("hyphenated-word")
def hyphenated_word(draft: Draft) -> Replacements:
    """A hyphenated word is one token: `pre - trained` is `pre-trained`. A range of two numbers stays apart."""
    words = draft.words
    hyphens = draft.where(words.among("-‐‑"))
    tight = ~draft.space.take(hyphens) & ~draft.space.take(hyphens - 1)
    hyphens = hyphens[tight & draft.has(hyphens - 1, ENDS_ALNUM) & draft.has(hyphens + 1, OPENS_ALNUM)]
    firsts = np.flatnonzero(run_starts(hyphens - 2 * np.arange(len(hyphens))))
    starts, lengths = hyphens.take(firsts) - 1, 2 * np.diff(firsts, append=len(hyphens)) + 1
    is_range = (lengths == 3) & draft.has(starts, NUMERIC) & draft.has(starts + 2, NUMERIC)
    starts, lengths = starts[~is_range], lengths[~is_range]
    lasts = starts + lengths - 1

    first_tag, tag = draft.tag.take(starts), draft.tag.take(lasts)
    prefixed = draft.is_among(starts, PREFIXES)
    modifies = _NOMINAL.take(draft.tag.take(lasts + 1))
    lettered = draft.has(starts, HAS_LETTER) | draft.has(lasts, HAS_LETTER)
    name_like = ~draft.has(lasts, ALPHA) | (words.trait("length").take(draft.token.take(lasts)) == 1)
    tag = np.select(
        [
            ~lettered | ((first_tag == tags.NUM) & (tag == tags.NUM)),
            name_like,
            (tag == tags.VERB) & prefixed,
            (tag == tags.VERB) & draft.has(lasts, ALPHA),
            (tag == tags.NOUN) & modifies & (_MODIFIERS.take(first_tag) | (lengths > 3)) & ~prefixed,
            _NOMINAL.take(tag) | (tag == tags.ADJ) | (tag == tags.ADV),
            _NOMINAL.take(first_tag) | (first_tag == tags.VERB),
        ],
        [
            tags.NUM,
            np.where(first_tag == tags.NOUN, tags.NOUN, tags.PROPN),
            tags.VERB,
            tags.ADJ,
            tags.ADJ,
            tag,
            tags.NOUN,
        ],
        tags.ADJ,
    ).astype(np.int8)
    token = words.read(joined(words.array(draft.token.take(ranges(starts, lengths))), lengths, ""))
    lemma = words.codes(list(map(lemma_of, words.spell(words.trait("lower").take(token)), tag.tolist())))
    return Replacements.single(starts, lasts + 1, token, lemma, tag)
