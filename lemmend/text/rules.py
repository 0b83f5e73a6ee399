"""The register of rules. A rule's name is stable, and the first paragraph of its docstring is its reason."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING

from lemmend.errors import UsageError

if TYPE_CHECKING:
    from lemmend.text.changes import Change
    from lemmend.text.draft import Draft

    Detector = Callable[[Draft], Change]

STAGES = ("clean", "sentences")
_PACKAGE = "lemmend.text."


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
    secret: bool = False

    @property
    def is_users(self) -> bool:
        """Whether it does what the user said, in the settings or in a plug-in."""
        return self.name.startswith("user-") or not self.module.startswith(_PACKAGE)


# lemmend's own rules. A plug-in's are found through its module, so that they bear on no other run.
RULES: dict[str, Rule] = {}
_PLUGGED_IN: dict[Detector, Rule] = {}


def rule(
    name: str, *, stage: str = "", any_language: bool = False, overrides_protection: bool = False, secret: bool = False
) -> Callable[[Detector], Detector]:
    """Register a rule. The rules of a module run in the order in which they stand there. A plug-in names its stage."""

    def register(detect: Detector) -> Detector:
        reason = " ".join((inspect.getdoc(detect) or "").partition("\n\n")[0].split())
        module = detect.__module__
        is_ours = module.startswith(_PACKAGE)
        its_stage = stage or (module.split(".")[2] if is_ours else "")
        if its_stage not in STAGES:
            raise UsageError(f'The rule {name} in {module} needs stage="clean" or stage="sentences"')
        made = Rule(name, its_stage, reason, module, detect, any_language, overrides_protection, secret)
        if is_ours:
            RULES[name] = made
        else:
            _PLUGGED_IN[detect] = made
        return detect

    return register


def rules_of(module: ModuleType) -> list[Rule]:
    """The rules of one of our modules, or of a plug-in, in order."""
    if module.__name__.startswith(_PACKAGE):
        return [rule for rule in RULES.values() if rule.module == module.__name__]
    functions = dict.fromkeys(filter(inspect.isfunction, vars(module).values()))
    rules = [_PLUGGED_IN[function] for function in functions if function in _PLUGGED_IN]
    if taken := [rule.name for rule in rules if rule.name in RULES]:
        raise UsageError(f"lemmend has a rule called {taken[0]}. Give the one in {module.__name__} another name.")
    return rules
