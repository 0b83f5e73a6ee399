"""What users can set about the features."""

from __future__ import annotations

from dataclasses import dataclass

from lemmend.errors import UsageError
from lemmend.tasks.shard import ZONES


@dataclass(frozen=True)
class FeatureOptions:
    # The zones whose sentences count as prose.
    prose_zones: frozenset[str] = frozenset({"abstract", "body"})
    # Words added to the built-in stop list.
    stop_words: frozenset[str] = frozenset()
    # How many keywords a document keeps by each of the two scores.
    keywords: int = 20
    # How often a noun phrase must occur in the corpus to be listed.
    min_term_count: int = 2
    # The share of five-word runs that two documents must have in common to be near duplicates.
    near_duplicate: float = 0.8

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.prose_zones) - set(ZONES)):
            raise UsageError(f"prose_zones names {unknown[0]!r}, which is no zone. The zones are {', '.join(ZONES)}.")
        if not self.prose_zones:
            raise UsageError("prose_zones must name at least one zone.")
        if self.keywords < 1 or self.min_term_count < 1:
            raise UsageError("keywords and min_term_count must be at least 1.")
        if not 0.5 <= self.near_duplicate <= 1:
            raise UsageError("near_duplicate must lie between 0.5 and 1.")
