"""The register of rules. A rule's name is stable, and the first paragraph of its docstring is its reason."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lemmend.text.changes import Change
    from lemmend.text.draft import Draft

    Detector = Callable[[Draft], Change]


@dataclass(frozen=True)
class Rule:
    name: str
    stage: str
    reason: str
    module: str
    detect: Detector
    any_language: bool
    overrides_protection: bool
    # What the rule replaces is kept out of the ledger too.
    secret: bool


RULES: dict[str, Rule] = {}


def rule(
    name: str, *, any_language: bool = False, overrides_protection: bool = False, secret: bool = False
) -> Callable[[Detector], Detector]:
    """Register a rule. The rules of a module run in the order in which they stand there."""

    def register(detect: Detector) -> Detector:
        reason = " ".join((inspect.getdoc(detect) or "").partition("\n\n")[0].split())
        stage = detect.__module__.split(".")[2]
        RULES[name] = Rule(name, stage, reason, detect.__module__, detect, any_language, overrides_protection, secret)
        return detect

    return register
