"""What users can set about the repairs."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class RepairOptions:
    # Names of rules that must not run.
    off: frozenset[str] = frozenset()
    # Words, in lower case, that no rule may join, part, respell, recase or give another lemma.
    protect: frozenset[str] = frozenset()
    # The lemma for a word in lower case.
    lemmas: dict[str, str] = field(default_factory=dict)
    # The token for a run of tokens, written in lower case with single spaces: {"data set": "dataset"}.
    joins: dict[str, str] = field(default_factory=dict)
    mask_emails: bool = True
