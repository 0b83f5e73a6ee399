"""The most errors that the tests allow on the gold set. Run this module to set them anew from today's results."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from evaluation.sets import GOLD, ReferenceSet, Tables, repaired
from lemmend.settings import Settings

PATH = Path(__file__).with_name("ceilings.json")
# Whether lemmend gets the source text.
MODES = {"tables": False, "with source text": True}
# Retraining moves an error or two, and the ceilings leave room for that; but not for a word that is newly spoilt, nor
# where a document had no error.
SLACK, SHARE_OF_SLACK, STRICT = 1, 0.1, ("word", "lost", "title")

Counts = dict[str, dict[str, int]]


def errors(reference: ReferenceSet, parts: Iterable[Tables]) -> Counts:
    """The count of errors by document and measure. In a sum over documents, a rule's few errors would go unseen."""
    counts: dict[str, Counter[str]] = {gold["id"]: Counter() for gold in reference.gold}
    for doc_id, verdict in reference.verdicts(parts):
        counts[doc_id][verdict.measure] += not verdict.right
    return {doc_id: dict(sorted(wrong.items())) for doc_id, wrong in counts.items()}


def excesses(counts: Counts, mode: str) -> list[str]:
    ceilings = json.loads(PATH.read_text(encoding="utf-8"))[mode]
    return [
        f"{doc_id}, {measure}: {count} errors, above {most}"
        for doc_id, wrong in counts.items()
        for measure, count in wrong.items()
        if count > (most := ceilings[doc_id].get(measure, SLACK))
    ]


def ceiling(measure: str, count: int) -> int:
    return count if measure in STRICT or not count else count + max(SLACK, int(SHARE_OF_SLACK * count))


def main() -> None:
    reference, modes = ReferenceSet(GOLD), []
    for mode, source_text in MODES.items():
        counts = errors(reference, repaired(reference.shards(Settings(), source_text), Settings()))
        # A line for each document, so that a diff shows what moved.
        lines = (
            f'    "{doc_id}": {json.dumps({measure: ceiling(measure, count) for measure, count in wrong.items()})}'
            for doc_id, wrong in counts.items()
        )
        modes.append(f'  "{mode}": {{\n' + ",\n".join(lines) + "\n  }")
    PATH.write_text("{\n" + ",\n".join(modes) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
