"""Parse the true text of some training documents, for teacher.py. Needs spaCy and en_core_web_md.

python -m training.parse GOLD.jsonl PARSES.jsonl EVERY

Every EVERY-th document gets a line, with a row for each word: its start in the units joined by line breaks, its form,
UPOS tag, Penn tag, relation, and how many words on its head stands.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

import spacy


def main(gold: Path, out: Path, every: int) -> None:
    pipeline = spacy.load("en_core_web_md", exclude=["ner", "lemmatizer"])
    # lemmend keeps a hyphenated word whole, so the teacher must tag it whole.
    infixes = [pattern for pattern in pipeline.Defaults.infixes if "-|–" not in pattern]
    pipeline.tokenizer.infix_finditer = spacy.util.compile_infix_regex([*infixes, "--|[–—]"]).finditer
    lines = list(filter(None, gold.read_text(encoding="utf-8").split("\n")))
    with out.open("w", encoding="utf-8") as parses:
        for document in map(json.loads, lines[::every]):
            rows, start = [], 0
            for unit in pipeline.pipe((unit["text"] for unit in document["units"]), batch_size=64):
                rows += [[start + w.idx, w.text, w.pos_, w.tag_, w.dep_, w.head.i - w.i] for w in unit]
                start += len(unit.text) + 1
            print(json.dumps({"id": document["id"], "words": rows}), file=parses)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
