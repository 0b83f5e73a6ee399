"""A quick verdict on every word's case. It picks the words in doubt, and tells the case network about the others."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, Context, Cue, magnitude
from lemmend.text.sentences.annotation.cues import Uses, initials, token_cues
from lemmend.text.sentences.annotation.network import Network
from lemmend.text.words import HAS_LETTER, LONGEST_WORD

SCREEN = Network(
    "case-screen",
    classes=2,
    width=16,
    features={
        14: "rank, tag-1 tag tag+1",
        12: """common-1, common+1, odds support tag, dictionary name, odds-1 initial-1, odds+1, style build,
        left_pair, right_pair""",
    },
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


def screen_context(draft: Draft, by_word: dict[str, Ints]) -> Context:
    """Every word of the documents that were lower-cased."""
    words = draft.words
    places = draft.where(words.having(HAS_LETTER) & (words.trait("length") <= LONGEST_WORD))
    places = places[draft.in_documents(places, draft.english & ~draft.cased)]
    by_place = {"left_pair": pairs(draft).take(places - 1), "right_pair": pairs(draft).take(places)}
    return Context(draft, places, by_word, token_cues(draft), by_place)


def capital_odds(draft: Draft, screened: Context) -> Ints:
    """For every token, the log-odds that it had a capital of its own."""
    scores, odds = SCREEN.score(screened), np.full(len(draft), -_SUREST, np.int16)
    odds[screened.places] = np.clip(scores[:, 1] - scores[:, 0], -_SUREST, _SUREST)
    return odds


def step(odds: Ints) -> Ints:
    """Log-odds in whole steps, from 1 to 15."""
    steps: Ints = (odds + _SUREST) // UNIT + 1
    return steps


def elsewhere(uses: Uses, odds: Ints, counted: Bools, rows: Ints | slice) -> Ints:
    """For these tokens, the mean odds of the other counted tokens of their groups as a step, or 0 if there are none."""
    own, groups = odds * counted, uses.groups[rows]
    count = uses.total(counted).take(groups) - counted[rows]
    return step((uses.total(own).take(groups) - own[rows]) // np.maximum(count, 1)) * (count > 0)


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


def verdict_cues(draft: Draft, screened: Context, odds: Ints, rows: Ints, by_word: dict[str, Ints]) -> dict[str, Cue]:
    """For these rows of the screen's context, its verdicts on the word's other uses and on the rest of its phrase."""
    everywhere, places = screened.places, screened.places.take(rows)
    uses, inside = Uses.of(draft, everywhere), ~initials(draft).take(everywhere)
    own, groups = odds.take(everywhere), uses.groups.take(rows)
    likely = (own > 0) & inside
    (first, before), (last, after) = (_along_phrase(draft, places, odds, way) for way in (-1, 1))
    # Each word's mean odds in its document, to be read at its neighbours.
    usually = np.zeros(len(draft), np.int8)
    usually[everywhere] = step(uses.total(own) // np.maximum(uses.sizes, 1)).take(uses.groups)
    return {
        "others": elsewhere(uses, own, inside, rows),
        "others_likely": np.minimum(magnitude(uses.total(likely).take(groups) - likely.take(rows)), 4),
        "all_uses": np.minimum(magnitude(uses.sizes), 6).take(groups),
        "usually_before": usually.take(places - 1),
        "usually_after": usually.take(places + 1),
        "phrase_before": step(before) * (first < places),
        "phrase_after": step(after) * (last > places),
        "opener": by_word["frequent"].take(draft.token.take(first - 1)),
        "closer": by_word["frequent"].take(draft.token.take(last + 1)),
        "head": by_word["common"].take(draft.token.take(last)),
    }
