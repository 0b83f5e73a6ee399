"""Short papers made of abstracts. typeset.py passes abstracts over, and computing has its own names and acronyms."""

from __future__ import annotations

import json
import random
from pathlib import Path

from training.prose import Block, fold_of, split_sentences
from training.typeset import page_text

# The abstracts take the lexicon of this fold.
FOLD = 0
# Of the fold's abstracts we take one in so many, since tagging them is slow.
EVERY = 3
ABSTRACTS_A_PAPER = 4
_ZONES = {"title": "front", "authors": "front", "abstract": "body"}


def typeset_abstracts(articles: list[list[Block]], out: Path) -> None:
    """Each paper has the title and the authors of its first abstract."""
    own = [blocks for number, blocks in enumerate(articles) if fold_of(number) == FOLD]
    abstracts = [blocks for blocks in own if all(kind in _ZONES for kind, _ in blocks)][::EVERY]
    (out / "extracted").mkdir(parents=True, exist_ok=True)
    with (out / "gold.jsonl").open("w", encoding="utf-8") as gold:
        for start in range(0, len(abstracts), ABSTRACTS_A_PAPER):
            first, *rest = abstracts[start : start + ABSTRACTS_A_PAPER]
            blocks = first + [(kind, text) for later in rest for kind, text in later if kind == "abstract"]
            name = f"abstracts-{start:04}"
            page = page_text([text for _, text in blocks], random.Random(start))
            (out / "extracted" / f"{name}.txt").write_text(page, encoding="utf-8")
            units = [
                {"text": sentence, "zone": _ZONES[kind]}
                for kind, text in blocks
                for sentence in (split_sentences(text) if kind == "abstract" else [text])
            ]
            print(json.dumps({"id": name, "unit": "sentence", "units": units}), file=gold)
