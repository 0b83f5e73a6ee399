"""Hyphens that took a word apart."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, joined, ranges, run_starts
from lemmend.text.changes import Piece, Proposal, Replacements, Rewrite
from lemmend.text.clean.compounds import APART, LETTERS, UNUSED, Halves, hyphen_cases
from lemmend.text.clean.gaps import in_table, is_parted
from lemmend.text.clean.judge import LEAST_ODDS, PLAIN, Judge
from lemmend.text.clean.pieces import lemmas_by, piece
from lemmend.text.clean.trees import Cues
from lemmend.text.draft import Draft
from lemmend.text.lexicon import TITLE, UNLISTED, lexicon
from lemmend.text.models import probability
from lemmend.text.morphology import lemma_of
from lemmend.text.rules import rule
from lemmend.text.tags import PREFIXES, tag_set
from lemmend.text.words import (
    ALPHA,
    ENDS_ALNUM,
    HAS_LETTER,
    HAS_MARK,
    LONGEST_WORD,
    NUMERIC,
    OPENS_ALNUM,
    UNUSUAL,
)

LINE_END = Judge("line-end-hyphen")

HYPHENS = "-‐‑⁃\xad"
SUSPENDERS = ("and", "or", "to")
_ODD_HYPHEN = re.compile(r"(?<=[^\W_])[‐‑⁃](?=[^\W_])")
_MOST_HYPHENS = 5
_EVERYDAY_LEVEL = 35
_TELLING_LENGTH = 500
_NOMINAL = tag_set(tags.NOUN, tags.PROPN)
_MODIFIERS = tag_set(tags.ADJ, tags.NUM, tags.ADV, tags.ADP, tags.DET)


def syllable_odds(draft: Draft, places: Ints, halves: Sequence[tuple[str, str]], standing: int) -> Ints:
    """The odds that a hyphen at the end of a line, between these halves, only marks a syllable of one word."""
    if not halves:
        return np.zeros(0, np.int32)
    cases = hyphen_cases(draft, places, Halves.of(halves), standing)
    verdicts = LINE_END.weigh(draft, cases)
    # A few lines show too little of whether the typesetter breaks words.
    odds = np.where(draft.in_documents(places, draft.lengths < _TELLING_LENGTH), verdicts.alone, verdicts.odds)
    return np.where(_form_shows_hyphen(cases.cues), np.minimum(odds, -PLAIN), odds)


def _form_shows_hyphen(cues: Cues) -> Bools:
    """No typesetter breaks a word at a digit or before a capital; and whole words make a new compound with one."""
    has_other_signs = (cues["left_shape"] != LETTERS) | (cues["right_shape"] != LETTERS)
    is_rare_word = (cues["right_level"] < UNLISTED) & (cues["right_length"] > 5) & (cues["level"] == UNLISTED)
    are_words = (cues["left_level"] <= _EVERYDAY_LEVEL) & ((cues["right_level"] <= _EVERYDAY_LEVEL) | is_rare_word)
    are_words &= np.minimum(cues["left_length"], cues["right_length"]) > 2
    is_new = (cues["closed"] == UNUSED) & (cues["closed_uses"] == 0) & (cues["level"] > _EVERYDAY_LEVEL)
    shown: Bools = has_other_signs | (cues["right_case"] == TITLE) | (are_words & is_new)
    return shown


def is_suspended(left: str, right: str) -> bool:
    """Whether a hyphen between these waits for a later word, as in `pre- and post-test`."""
    return right in (*SUSPENDERS, "but") and not lexicon().is_word((left + right).lower().rpartition("-")[2], 50)


def _ends_in_hyphen(word: str) -> bool:
    return word[-1] in HYPHENS and word[-2].isalpha()


@rule("line-end-hyphen")
def line_end_hyphen(draft: Draft) -> Iterator[Proposal]:
    """A word was broken at the end of a line: `agricul‐ ture` is `agriculture`, and `thigh- bone` is `thigh-bone`."""
    words = draft.words
    places = draft.where(words.matching(_ends_in_hyphen, words.having(OPENS_ALNUM | HAS_MARK, ENDS_ALNUM)))
    places = places[draft.has(places + 1, OPENS_ALNUM) & draft.has(places + 1, HAS_LETTER)]
    firsts = np.flatnonzero(run_starts(places - np.arange(len(places))))
    starts, counts = places.take(firsts), np.diff(firsts, append=len(places))
    for place, count in zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True):
        # One word does not reach the end of two lines, so the hyphens of `son- in- law` are its own.
        parts = list(map(draft.text, range(place, place + min(count, _MOST_HYPHENS) + 1)))
        first, last = parts[0][:-1].lower(), parts[-1].lower()
        is_word = count <= _MOST_HYPHENS and last not in tags.FUNCTION_WORDS and not last.startswith(first)
        if is_word and not is_parted(draft, place, place + count + 1, in_table):
            word = "-".join(part.rstrip(HYPHENS) for part in parts)
            yield Proposal(place, place + count + 1, [piece(word, draft.tag.item(place + count))])

    places = starts[counts == 1]
    halves = [(left[:-1], right) for left, right in zip(draft.spell(places), draft.spell(places + 1), strict=True)]
    # The hyphen is there, so in doubt it stays.
    odds = syllable_odds(draft, places, halves, APART)
    for place, (left, right), own, chance in zip(
        places.tolist(), halves, odds <= LEAST_ODDS, probability(np.where(odds > LEAST_ODDS, odds, -odds)), strict=True
    ):
        keeps = bool(own) and draft.text(place)[-1] != "\xad"
        # `pre- and post-test`, and a speaker's `th- the`, are as they should be.
        if is_suspended(left, right) or right.lower().startswith(left.lower()):
            continue
        if not (keeps and (right.lower() in tags.FUNCTION_WORDS or is_parted(draft, place, place + 2, in_table))):
            yield Proposal(place, place + 2, [piece(left + "-" * keeps + right, draft.tag.item(place + 1))], chance)


def _at_odd_hyphens(word: str) -> list[str] | None:
    parts = _ODD_HYPHEN.split(word.replace("\xad", "") or word)
    return parts if parts != [word] else None


@rule("odd-hyphen")
def odd_hyphen(draft: Draft) -> Iterator[Rewrite]:
    """Another kind of hyphen inside a word becomes `-`, or goes where it only marked a syllable: `train⁃ing`."""
    words = draft.words
    found = words.results(_at_odd_hyphens, words.containing(f"[{HYPHENS[1:]}]", words.having(UNUSUAL | HAS_MARK)))
    places = draft.where(words.mask(found))
    parted = [found[code] for code in draft.token.take(places).tolist()]
    halves = [pair for parts in parted for pair in itertools.pairwise(parts)]
    owners = np.repeat(places, np.array([len(parts) - 1 for parts in parted], np.intp))
    # Inside a line a hyphen is the writer's, unless it leaves a mere syllable of a known word.
    book = lexicon()
    is_broken = [(left + right).lower() in book and book.value("level", right.lower()) > 50 for left, right in halves]
    goes = iter(((syllable_odds(draft, owners, halves, APART) >= LEAST_ODDS) & np.array(is_broken, np.bool_)).tolist())
    for place, parts in zip(places.tolist(), parted, strict=True):
        word = parts[0] + "".join("-" * (not next(goes)) + part for part in parts[1:])
        tag = draft.tag.item(place)
        yield place, place + 1, [Piece(word, lemma_of(word.lower(), tag), tag)]


def _compound_tags(draft: Draft, starts: Ints, lasts: Ints) -> Ints:
    """The tag of each hyphenated word, from those of its first and last parts. The first case that fits decides."""
    first, last = draft.tag.take(starts), draft.tag.take(lasts)
    is_prefixed, has_several = draft.is_among(starts, PREFIXES), lasts - starts > 2
    has_letter = draft.has(starts, HAS_LETTER) | draft.has(lasts, HAS_LETTER)
    is_code = ~draft.has(lasts, ALPHA) | (draft.words.trait("length").take(draft.token.take(lasts)) == 1)
    describes = _NOMINAL.take(draft.tag.take(lasts + 1)) & (_MODIFIERS.take(first) | has_several) & ~is_prefixed
    cases: list[tuple[Bools, Ints | int]] = [
        (~has_letter | ((first == tags.NUM) & (last == tags.NUM)), tags.NUM),  # twenty-one
        (is_code, np.where(first == tags.NOUN, tags.NOUN, tags.PROPN)),  # covid-19
        (last == tags.VERB, np.where(is_prefixed, tags.VERB, tags.ADJ)),  # pre-trained, rule-based
        ((last == tags.NOUN) & describes, tags.ADJ),  # long-term plan
        (_NOMINAL.take(last) | (last == tags.ADJ) | (last == tags.ADV), last),
        (_NOMINAL.take(first) | (first == tags.VERB), tags.NOUN),  # follow-up
    ]
    return np.select([fits for fits, _ in cases], [tag for _, tag in cases], tags.ADJ).astype(np.int8)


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
    # So long a chain is a sequence or a rule drawn across the page, and no word.
    kept = ~is_range & (lengths <= LONGEST_WORD)
    starts, lengths = starts[kept], lengths[kept]
    tag = _compound_tags(draft, starts, starts + lengths - 1)
    token = words.read(joined(words.array(draft.token.take(ranges(starts, lengths))), lengths, ""))
    lemma, inflects = words.trait("lower").take(token), (tag == tags.NOUN) | (tag == tags.VERB)
    lemma[inflects] = lemmas_by(lemma_of, words, lemma[inflects], tag[inflects])
    return Replacements.single(starts, starts + lengths, token, lemma, tag)
