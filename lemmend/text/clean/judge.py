"""Weigh a possible repair in two steps: on its own, and then by how much plain damage of its kind its document has.

`w hen` or `ina` is damage in a document with many such, and a symbol or a name in one with none.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Bools, Ints, distinct
from lemmend.text.clean.trees import Cues, Trees
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT

# A wrong repair is worse than a missed one, so a repair needs odds of e to 1. From 1 to e it is only suggested.
LEAST_ODDS, LEAST_SUGGESTED = UNIT, -UNIT
# Odds of 20 to 1 on its own make a case plain, and evidence for the others.
PLAIN = 3 * UNIT
# Damage comes in bursts: a word, a line, a page. These are their reaches in tokens.
_REACHES = {"beside": 4, "line": 24, "page": 300}
# Rates are worked out as if each document had this many more tokens, since a short one shows little.
_SHORT = 200


@dataclass
class Cases:
    """Possible repairs, in the order of their places."""

    places: Ints
    cues: Cues
    # Cases with one key are the same repair, and no evidence for each other.
    keys: Ints
    # Finer kinds, such as which letter was misread.
    kinds: Ints


class Verdicts(NamedTuple):
    odds: Ints
    alone: Ints
    # How many other repairs of this kind the case's document plainly needs.
    others: Ints


def _plain_others(groups: Ints, keys: Ints, plain: Bools) -> Ints:
    """For each case, how many other keys of its group have a plain case."""
    which, pairs = distinct(groups.astype(np.int64) << 32 | distinct(keys)[0])
    has_plain = np.bincount(which[plain], minlength=len(pairs)) > 0
    counts: Ints = np.bincount(pairs[has_plain] >> 32, minlength=groups.max(initial=0) + 1).take(groups)
    return counts - has_plain.take(which)


def in_document(draft: Draft, cases: Cases, alone: Ints) -> Cues:
    """What each case's document shows of such damage, beside the case's own odds."""
    places, plain = cases.places, alone >= PLAIN
    docs, others = draft.doc(places).astype(np.int64), _plain_others(draft.doc(places), cases.keys, plain)
    lengths = draft.lengths.take(docs) + _SHORT
    alike = _plain_others(distinct(docs << 32 | cases.kinds)[0], cases.keys, plain)
    cues = {"alone": alone, "others": others, "alike": alike, "rate": (others << 14) // lengths}
    cues |= {"length": lengths, "repeats": cases.cues["repeats"]}
    spots = docs << 32 | places
    for name, reach in _REACHES.items():
        near = np.searchsorted(spots[plain], spots + reach, "right") - np.searchsorted(spots[plain], spots - reach)
        cues[name] = near - plain
    return cues


class Judge:
    """The two models of one kind of damage."""

    def __init__(self, name: str) -> None:
        self.alone, self.in_document = Trees(name), Trees(f"{name}-in-document")

    def weigh(self, draft: Draft, cases: Cases) -> Verdicts:
        alone = self.alone.score(cases.cues)
        cues = in_document(draft, cases, alone)
        return Verdicts(self.in_document.score(cues), alone, cues["others"])
