"""A quick verdict on every word's case. It picks the words in doubt, and tells the case network about the others."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, magnitude
from lemmend.text.sentences.annotation.cues import Uses, initials, neighbours, tag_triples, token_cues
from lemmend.text.sentences.annotation.network import Evidence, Network, Source
from lemmend.text.words import HAS_LETTER, LONGEST_WORD

SCREEN = Network(
    "case-screen",
    classes=2,
    width=8,
    word="rank/14, odds support, dictionary name",
    before="common, odds/5",
    after="common, odds/5",
    token="tags/13, style build initial, left_pair/8, right_pair/8",
)
# The log-odds of a capital are kept within this, and a token that is no word has the lowest.
_SUREST = 7 * UNIT
_NOMINAL = tags.tag_set(tags.NOUN, tags.PROPN, tags.ADJ)
# No phrase is followed further than this.
_PHRASE_REACH = 4


def pairs(draft: Draft) -> Ints:
    """For every token, what the lexicon knows of it together with the next."""

    def find() -> Ints:
        hashes = draft.trait("word")
        return np.append(lexicon().pair_entries(hashes[:-1], hashes[1:]), np.zeros(1, np.uint16))

    return draft.derived("pairs", find)


def is_word(draft: Draft) -> Bools:
    """Which tokens could have capitals."""
    return draft.each(draft.words.having(HAS_LETTER) & (draft.words.trait("length") <= LONGEST_WORD))


def screen_evidence(draft: Draft, by_word: dict[str, Ints]) -> Evidence:
    cues = {"tags": tag_triples(draft), "left_pair": np.roll(pairs(draft), 1), "right_pair": pairs(draft)}
    return {**neighbours(draft, by_word), "token": Source(cues | token_cues(draft))}


def capital_odds(draft: Draft, by_word: dict[str, Ints]) -> Ints:
    """For every token, the log-odds that it had a capital of its own."""
    scores = SCREEN.score(screen_evidence(draft, by_word))
    odds: Ints = (np.clip(scores[:, 1] - scores[:, 0], -_SUREST, _SUREST) + _SUREST) * is_word(draft) - _SUREST
    return odds.astype(np.int16)


def step(odds: Ints) -> Ints:
    """Log-odds in whole steps, from 1 to 15."""
    steps: Ints = (odds + _SUREST) // UNIT + 1
    return steps


def _along_phrase(draft: Draft, places: Ints, odds: Ints, way: int) -> tuple[Ints, Ints]:
    """Where each token's run of nouns and adjectives ends on one side, and the best odds on the way there.

    From `high` in `the brighton high school is`, the run ends at `brighton` to the left and at `school` to the right.
    """
    ends, best = places.copy(), np.full(len(places), -_SUREST, np.int16)
    going = np.arange(len(places))
    for _ in range(_PHRASE_REACH):
        going = going.compress(_NOMINAL.take(draft.tag.take(ends.take(going) + way)))
        ends[going] += way
        best[going] = np.maximum(best.take(going), odds.take(ends.take(going)))
    return ends, best


def verdict_cues(draft: Draft, places: Ints, odds: Ints, by_word: dict[str, Ints]) -> dict[str, Ints]:
    """For these tokens, the screen's verdicts on the word's other uses and on the rest of its phrase."""
    uses, inside = Uses.of(draft), ~initials(draft)
    groups, own, likely = uses.groups.take(places), odds * inside, (odds > 0) & inside
    # The other uses that do not open a sentence, and the sum of their odds.
    others = (uses.sizes - uses.count(~inside)).take(groups) - inside.take(places)
    total = uses.total(own).take(groups) - own.take(places)
    (first, before), (last, after) = (_along_phrase(draft, places, odds, way) for way in (-1, 1))
    return {
        "others": step(total // np.maximum(others, 1)) * (others > 0),
        "others_likely": np.minimum(magnitude(uses.count(likely).take(groups) - likely.take(places)), 4),
        "all_uses": np.minimum(magnitude(uses.sizes), 6).take(groups),
        "phrase_before": step(before) * (first < places),
        "phrase_after": step(after) * (last > places),
        "opener": by_word["frequent"].take(draft.token.take(first - 1)),
        "closer": by_word["frequent"].take(draft.token.take(last + 1)),
        "head": by_word["common"].take(draft.token.take(last)),
    }
