"""Words that ran together when a PDF's tight spacing, or the end of a line, lost the space between them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from lemmend.text import tags
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.judge import Judge
from lemmend.text.clean.pieces import in_use, piece
from lemmend.text.clean.readings import Option, Readings, likeliest, proposals
from lemmend.text.clean.surprise import COMMON_BITS, familiar_words
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon, remembered
from lemmend.text.rules import rule
from lemmend.text.words import ENDS_ALNUM, HAS_LETTER, HAS_STOP, OPENS_ALNUM

JUDGE = Judge("lost-space")

ALL_KNOWN, ONE_UNKNOWN, WITH_NUMBER, IN_COMPOUND = range(4)
_LONGEST_PART = 20
# A string that this many articles write in lower case is a word, though the dictionary lacks it.
_ESTABLISHED = 12
# Beside a word this common, the rest may be a name or a term that we lack: `ofbergamo`.
_VERY_COMMON_BITS = 12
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
    common, rows, cuts = _common_parts(), lexicon().rows, range(1, len(word))
    heads, tails = [cut for cut in cuts if word[:cut] in common], [cut for cut in cuts if word[cut:] in common]
    for cut in sorted({*heads, *tails}):
        left, right = word[:cut], word[cut:]
        for known, rest in ((left, right), (right, left)):
            if known in common and (rest in common or (len(rest) > 2 and rest in rows)):
                yield (left, right), ALL_KNOWN
                break
            if common.get(known, COMMON_BITS) <= _VERY_COMMON_BITS and min(len(known), len(rest)) > 1:
                yield (left, right), ONE_UNKNOWN
                break
    if heads and tails and word not in rows and len(run := _likeliest_run(word)) > 2:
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


def candidates(draft: Draft) -> Readings:
    words = draft.words
    chosen = words.having(HAS_LETTER | OPENS_ALNUM | ENDS_ALNUM, lacking=HAS_STOP) & (words.trait("length") > 2)
    chosen &= (words.listed("level") > 80) & (words.listed("lower") < _ESTABLISHED)
    options = words.results(_options, chosen & in_use(draft))
    return Readings.of_words(draft, draft.where(words.mask(options)), options)


def _parts(draft: Draft, place: int, _: int, new: list[str]) -> list[Piece]:
    bounds = [0, *itertools.accumulate(map(len, new))]
    return [piece(draft.text(place)[start:end]) for start, end in itertools.pairwise(bounds)]


@rule("lost-space")
def lost_space(draft: Draft) -> Iterator[Proposal]:
    """Words ran together: `thegreater` is `the greater`. Compounds such as `dataset` stay."""
    readings, cases = likeliest(draft, candidates(draft))
    return proposals(draft, readings, JUDGE.weigh(draft, cases).odds, _parts)
