"""Every rule's reason, for commands that explain the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType

from lemmend.text import clean, sentences
from lemmend.text.corrections import USER_REASON, USER_RULE
from lemmend.text.rules import rules_of

# The reason for a rule that a ledger names and this installation lacks.
UNKNOWN = "This rule comes from a plug-in, or from another version of lemmend."


def reasons(plugins: Sequence[ModuleType] = ()) -> dict[str, str]:
    """Each rule's reason by its name: lemmend's own in the order in which they run, then the user's."""
    modules = (*clean.RULE_MODULES, *sentences.RULE_MODULES, *plugins)
    return {rule.name: rule.reason for module in modules for rule in rules_of(module)} | {USER_RULE: USER_REASON}
