"""Write the token tables that the Distant Reader would make of some texts. Needs spaCy and en_core_web_md.

python -m training.tag TEXT_DIR POS_DIR
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

import spacy


def as_the_reader_sees(text: str) -> str:
    """Lower case, one line, and no hyphen that a space or a line end follows."""
    text = re.sub(r"-\s", "", text.lower())
    return re.sub(r"^\W+", "", " ".join(text.split()))


def main(texts: Path, tables: Path) -> None:
    pipeline = spacy.load("en_core_web_md", exclude=["ner"])
    tables.mkdir(parents=True, exist_ok=True)
    paths = sorted(texts.glob("*.txt"))
    seen = (as_the_reader_sees(path.read_text(encoding="utf-8")) for path in paths)
    for path, parsed in zip(paths, pipeline.pipe(seen, batch_size=4), strict=True):
        with (tables / f"{path.stem}.pos").open("w", encoding="utf-8") as table:
            print("id", "sid", "tid", "token", "lemma", "pos", sep="\t", file=table)
            for sid, sentence in enumerate(parsed.sents, 1):
                for tid, word in enumerate(sentence, 1):
                    print(path.stem, sid, tid, word.text, word.lemma_.lower(), word.pos_, sep="\t", file=table)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
