"""How likely an edit is to be right, by what training/confidence.py measured for its rule."""

from __future__ import annotations

import functools
import json
from typing import Any

import numpy as np

from lemmend.text.arrays import Bools, Floats
from lemmend.text.lexicon import DATA
from lemmend.text.rules import Rule

FILE = DATA / "confidence.json"
# Only what the user has decided is certain.
HIGHEST = 0.999
GENRES = ("other", "science")


@functools.cache
def _figures() -> dict[str, Any]:
    figures: dict[str, Any] = json.loads(FILE.read_bytes())
    return figures


def confidence_of(rule: Rule, claimed: Floats, scientific: Bools) -> Floats:
    """To three decimals, from what the rule claims for each edit, which is NaN where it claims nothing.

    A rule's `curve` has points of a claim and the share of such edits that were right; `precision` is that share for
    edits without a claim. Rules fare differently in science and in other prose, so each has its own figures where
    there were edits enough.
    """
    if rule.is_users:
        return np.nan_to_num(claimed, nan=1.0).clip(0, 1).astype(np.float64).round(3)
    unmeasured, measured = _figures()["unmeasured"], _figures()["rules"].get(rule.name, {})
    confidence, is_plain = np.zeros(len(claimed)), np.isnan(claimed)
    for genre, chosen in zip(GENRES, (~scientific, scientific), strict=True):
        figures = {"precision": unmeasured, "curve": [(0, 0), (1, unmeasured)]} | measured | measured.get(genre, {})
        claiming = np.flatnonzero(chosen & ~is_plain)
        confidence[chosen] = figures["precision"]
        confidence[claiming] = np.interp(claimed.take(claiming), *np.transpose(figures["curve"]))
    return confidence.clip(0, HIGHEST).round(3)
