"""Every rule's reason, for commands that explain the ledger."""

from __future__ import annotations

from lemmend.text import clean, sentences
from lemmend.text.rules import RULES


def reasons() -> dict[str, str]:
    """Each rule's reason by its name, in the order in which rules run."""
    modules = [module.__name__ for module in (*clean.RULE_MODULES, *sentences.RULE_MODULES)]
    return {rule.name: rule.reason for rule in sorted(RULES.values(), key=lambda rule: modules.index(rule.module))}
