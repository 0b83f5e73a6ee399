"""The rough grammar on either side of a gap, from the input's tags.

Each token gets a class, and a run of one class is a phrase. `climate in the north, winters are long` is noun,
preposition, noun, comma, noun, verb. Few sentences have that outline, so one is likely to start inside it, at `in`.
"""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, offsets, run_starts
from lemmend.text.draft import Draft
from lemmend.text.lexicon import word_hash
from lemmend.text.words import EDGE, ENDS_STOP, OPENS_ALNUM

STOP, VERB, NOUN, PARTICIPLE, PREPOSITION, CONJUNCTION, SUBORDINATOR, COMMA, COLON, PRONOUN, TO = range(11)
# The most phrases in an outline.
_DEPTH = 6
# Adverbs and brackets take no part in an outline.
_SKIPPED = 15
_BY_TAG = np.full(tags.NO_TAG + 1, NOUN, np.int8)
_BY_TAG[[tags.VERB, tags.AUX, tags.ADP, tags.CCONJ]] = VERB, VERB, PREPOSITION, CONJUNCTION
_BY_TAG[[tags.SCONJ, tags.PRON, tags.PART, tags.ADV]] = SUBORDINATOR, PRONOUN, _SKIPPED, _SKIPPED
_BY_TAG[[tags.PUNCT, tags.SYM]] = _SKIPPED
_BY_WORD = {
    COMMA: (",",),
    COLON: (":", ";", "–", "—", "-", "--"),
    TO: ("to",),
    SUBORDINATOR: ("that", "which", "who", "whose", "where"),
    NOUN: ("our", "their", "its", "his", "her", "my", "your"),
}


def _classify(draft: Draft) -> Ints:
    words = draft.words
    by_word = np.select([words.among(own) for own in _BY_WORD.values()], list(_BY_WORD), -1).astype(np.int8)
    by_word[words.having(ENDS_STOP, lacking=OPENS_ALNUM)] = by_word[EDGE] = STOP
    named = draft.each(by_word)
    classes = np.where(named < 0, _BY_TAG.take(draft.tag), named)
    verbs = np.flatnonzero(classes == VERB)
    ing = words.trait("suffix").take(draft.token.take(verbs)) == word_hash("ing")
    classes[verbs[ing | (classes.take(verbs - 1) == TO)]] = PARTICIPLE
    return classes


def classes(draft: Draft) -> Ints:
    """Each token's class. The padding around documents counts as a STOP."""
    return draft.derived("phrase classes", lambda: _classify(draft))


def verbs_in(draft: Draft, starts: Ints, ends: Ints) -> Ints:
    """How many finite verbs stand from each start up to its end."""
    counts = draft.derived("verb counts", lambda: offsets(classes(draft) == VERB))
    found: Ints = counts.take(ends) - counts.take(starts)
    return found


def around(marks: Bools, places: Ints) -> tuple[Ints, Ints]:
    """The last marked place before each place, and the first from it on. The padding must be marked."""
    marked, counts = np.flatnonzero(marks), offsets(marks).take(places)
    return marked.take(counts - 1), marked.take(counts)


def _outline_phrases(draft: Draft) -> Ints:
    """A column for each phrase, with its first place and the four outlines that `outlines` gives."""
    kept = np.flatnonzero(classes(draft) != _SKIPPED)
    own = classes(draft).take(kept)
    firsts = np.flatnonzero(run_starts(own) | (draft.tag.take(kept) == tags.DET) | (own == STOP))
    own = own.take(firsts).astype(np.int32)
    goes_on, ahead, behind = own > VERB, own.copy(), own.copy()
    # Four bits a phrase. An outline ends with its first verb or stop.
    for _ in range(_DEPTH - 1):
        ahead[:-1] = own[:-1] + (ahead[1:] << 4) * goes_on[:-1]
        behind[1:] = own[1:] + (behind[:-1] << 4) * goes_on[1:]
    # From one verb or stop to the next: how that stretch opens, and the two phrases that lead up to its end.
    edges = np.flatnonzero(~goes_on)
    opening = np.repeat(own.take(edges) + (own.take(edges + 1, mode="clip") << 4), np.diff(edges, append=len(own)))
    approach = np.repeat(own.take(edges) + ((behind.take(edges - 1) & 0xFF) << 4), np.diff(edges, prepend=-1))
    return np.stack([kept.take(firsts).astype(np.int32), behind, opening, ahead, approach * (ahead > 0xFFF)])


def outlines(draft: Draft, places: Ints) -> dict[str, Ints]:
    """The outlines on either side of each place, their near ends, and their far ends however far those are.

    The lowest bit of `right` says whether the place is inside a phrase, which then counts for both sides.
    """
    firsts, behind, opening, ahead, approach = draft.derived("phrase outlines", lambda: _outline_phrases(draft))
    opens = np.zeros(len(draft), np.bool_)
    opens[firsts] = True
    before = offsets(opens).take(places) - 1
    inside = ~opens.take(places) & (classes(draft).take(places) != _SKIPPED)
    after = before + ~inside
    left, right = behind.take(before), ahead.take(after) * 2 + inside
    near = {"near_left": left & 0xFF, "near_right": right & 0x1FFF}
    return {"left": left, "right": right, **near, "far_left": opening.take(before), "far_right": approach.take(after)}
