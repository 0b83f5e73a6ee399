"""How likely an edit is to be right."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Floats
from lemmend.text.rules import Rule

# The confidence of a rule whose precision has not been measured.
UNMEASURED = 0.9


def confidence_of(rule: Rule, claimed: Floats) -> Floats:
    """To three decimals, from what the rule claims for each edit, which is NaN where it claims nothing."""
    return np.where(np.isnan(claimed), 1.0 if rule.is_users else UNMEASURED, claimed).round(3)
