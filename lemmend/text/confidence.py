"""How likely an edit is to be right, by what training/confidence.py measured for its rule."""

from __future__ import annotations

import functools
import json
from typing import Any

import numpy as np

from lemmend.text.arrays import Floats
from lemmend.text.lexicon import DATA
from lemmend.text.rules import Rule

FILE = DATA / "confidence.json"
# Only what the user has decided is certain.
HIGHEST = 0.999


@functools.cache
def _figures() -> dict[str, Any]:
    figures: dict[str, Any] = json.loads(FILE.read_bytes())
    return figures


def confidence_of(rule: Rule, claimed: Floats) -> Floats:
    """To three decimals, from what the rule claims for each edit, which is NaN where it claims nothing.

    A rule's `curve` has points of a claim and the share of such edits that were right; `precision` is that share for
    edits without a claim.
    """
    if rule.is_users:
        return np.nan_to_num(claimed, nan=1.0).clip(0, 1).astype(np.float64).round(3)
    figures = _figures()["rules"].get(rule.name, {})
    unmeasured = _figures()["unmeasured"]
    claims, shares = zip(*figures.get("curve", [(0, 0), (1, unmeasured)]), strict=True)
    confidence: Floats = np.where(
        np.isnan(claimed), figures.get("precision", unmeasured), np.interp(claimed, claims, shares)
    )
    return np.minimum(confidence, HIGHEST).round(3)
