"""Words that ran together when a PDF's tight spacing, or the end of a line, lost the space between them."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.compounds import hyphen_density
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases, Judge
from lemmend.text.clean.pieces import in_use, piece
from lemmend.text.clean.readings import Option, Readings, likeliest, proposals
from lemmend.text.clean.surprise import COMMON_BITS, familiar_words
from lemmend.text.draft import Draft
from lemmend.text.lexicon import PAIR_GRADES, TITLE, lexicon, remembered
from lemmend.text.rules import rule
from lemmend.text.words import ENDS_ALNUM, HAS_DIGIT, HAS_LETTER, HAS_STOP, OPENS_ALNUM

JUDGE = Judge("lost-space")

ALL_KNOWN, ONE_UNKNOWN, WITH_NUMBER, IN_COMPOUND = range(4)
_LONGEST_PART = 20
# A string that this many articles write in lower case is a word, though the dictionary lacks it.
_ESTABLISHED = 12
# Beside a word this common, the rest may be a name or a term that we lack: `ofbergamo`.
_VERY_COMMON_BITS = 12
# A line has this many words, which are this many bits likelier than the string. `and` and `the` are small words.
_WORDS_IN_A_LINE, _SURE_GAIN, _SMALL_BITS = 5, 20, 10
# It takes this many other plain cases in its document to part what looks like a name.
_LEAST_AGAINST_A_NAME = 8
_SMALL_WORDS = "|".join(sorted(word for word in tags.FUNCTION_WORDS if len(word) > 1))
_GLUED = rf"(?i)^({_SMALL_WORDS})|({_SMALL_WORDS})$|^\d+[a-z]{{3,}}$|^[a-z]{{4,}}\d+$"
_NUMBER_AND_WORD = re.compile(r"(\d+)([a-z]{2,})|([a-z]{2,})(\d+)")


@remembered
def _common_parts() -> dict[str, int]:
    """The words that may stand in a run, each with its surprise."""
    common = dict(familiar_words(COMMON_BITS))
    for scrap in [word for word in common if len(word) <= 2 and word not in tags.FUNCTION_WORDS]:
        del common[scrap]
    return common


def _likeliest_run(word: str) -> tuple[str, ...]:
    """The least surprising way to read the string as common words, if there is one."""
    common = _common_parts()
    best: dict[int, tuple[int, tuple[str, ...]]] = {0: (0, ())}
    for start in range(len(word)):
        if start in best:
            bits, run = best[start]
            for end in range(start + 1, min(start + _LONGEST_PART, len(word)) + 1):
                if (part := word[start:end]) in common and (end not in best or bits + common[part] < best[end][0]):
                    best[end] = bits + common[part], (*run, part)
    return best.get(len(word), (0, ()))[1]


def _runs(word: str) -> Iterator[tuple[tuple[str, ...], int]]:
    common, rows = _common_parts(), lexicon().rows
    has_head = has_tail = False
    for cut in range(1, len(word)):
        left, right = word[:cut], word[cut:]
        if left in common:
            has_head = True
        elif right not in common:
            continue
        has_tail |= right in common
        for known, rest in ((left, right), (right, left)):
            if known not in common:
                continue
            if rest in common or (len(rest) > 2 and rest in rows):
                yield (left, right), ALL_KNOWN
                break
            if common[known] <= _VERY_COMMON_BITS and len(known) > 1 and len(rest) > 1:
                yield (left, right), ONE_UNKNOWN
                break
    if has_head and has_tail and word not in rows and len(run := _likeliest_run(word)) > 2:
        yield run, ALL_KNOWN


def _options(token: str) -> list[Option]:
    word = token.lower()
    if len(word) != len(token):
        return []
    if found := _NUMBER_AND_WORD.fullmatch(word):
        known = found[2] or found[3]
        if known in _common_parts():
            return [(tuple(filter(None, found.groups())), WITH_NUMBER, 0)]
    if word.isalnum():
        return [(run, kind, 0) for run, kind in _runs(word)]
    parts = tuple(word.split("-"))
    options: list[Option] = []
    for at, part in enumerate(parts):
        if part.isalnum() and len(part) > 4 and part not in lexicon().rows:
            head, tail = (
                "".join(f"{before}-" for before in parts[:at]),
                "".join(f"-{after}" for after in parts[at + 1 :]),
            )
            options += [((head + run[0], *run[1:-1], run[-1] + tail), IN_COMPOUND, 0) for run, _ in _runs(part)]
    return options


def candidates(draft: Draft) -> tuple[Readings, Cases]:
    words = draft.words
    chosen = words.having(HAS_LETTER | OPENS_ALNUM | ENDS_ALNUM, lacking=HAS_STOP) & (words.trait("length") > 2)
    chosen &= (words.listed("level") > 80) & (words.listed("lower") < _ESTABLISHED) & in_use(draft)
    # A name, a term of several articles or a code such as `cd4` is in doubt only if a small word is glued to it.
    is_known = (words.listed("name_level") <= 80) | (words.listed("articles") > 1) | words.having(HAS_DIGIT)
    options = words.results(_options, (chosen & ~is_known) | words.containing(_GLUED, chosen & is_known))
    readings, cases = likeliest(draft, Readings.of_words(draft, draft.where(words.mask(options)), options))
    return readings, dataclasses.replace(cases, cues={**cases.cues, "density": hyphen_density(draft, cases.places)})


def _parts(draft: Draft, place: int, _: int, new: list[str]) -> list[Piece]:
    bounds = [0, *itertools.accumulate(map(len, new))]
    return [piece(draft.text(place)[start:end]) for start, end in itertools.pairwise(bounds)]


def _is_no_word(cases: Cases) -> Bools:
    """Some strings cannot be right in any document: a whole line of common words, and a year with a small word."""
    cues = cases.cues
    is_line = (
        (cues["new_count"] >= _WORDS_IN_A_LINE) & (cues["new_rarest_bits"] < COMMON_BITS) & (cues["gain"] > _SURE_GAIN)
    )
    is_dated = (cases.kinds == WITH_NUMBER) & (cues["new_first_length"] == 4) & (cues["new_last_bits"] < _SMALL_BITS)
    sure: Bools = (is_line | (is_dated & (cues["new_last_length"] > 2))) & (cues["repeats"] == 1)
    return sure


@rule("lost-space")
def lost_space(draft: Draft) -> Iterator[Proposal]:
    """Words ran together: `thegreater` is `the greater`. Compounds such as `dataset` stay."""
    readings, cases = candidates(draft)
    odds, _, others = JUDGE.weigh(draft, cases)
    # `genomewide` has lost its hyphen, however many spaces its document has lost.
    as_phrase = np.array((0, *PAIR_GRADES)).take(cases.cues["new_inner"]) + cases.cues["phrase_uses"]
    is_compound = (cases.cues["compound_articles"] + cases.cues["compound_uses"] > as_phrase) & (readings.counts == 2)
    is_compound &= cases.cues["new_last_bits"] >= _SMALL_BITS
    odds[is_compound] = np.minimum(odds[is_compound], LEAST_SUGGESTED - 1)
    odds = np.where(_is_no_word(cases), np.maximum(odds, LEAST_ODDS), odds)
    # A capital marks a name, such as `Ithome` or `ExpiresDefault`, unless it only opens the sentence.
    case = draft.words.trait("case").take(draft.token.take(cases.places))
    has_initial = np.array([word[0].isupper() for word in draft.spell(cases.places)], np.bool_)
    is_name = has_initial & ~(draft.opens.take(cases.places) & (case == TITLE))
    return proposals(draft, readings, odds, _parts, ~is_name | (others >= _LEAST_AGAINST_A_NAME))
