"""Build the table of lemmend/text/senses.py from WordNet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from lemmend.text import senses
from lemmend.text.lexicon import DATA, word_hash

# The numbers of WordNet's lexicographer files.
LOCATION, OBJECT, PERSON, TIME = 15, 17, 18, 28


def _rows(path: Path) -> Iterator[list[str]]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return (line.partition("|")[0].split() for line in lines if not line.startswith(" "))


def _entries(row: list[str]) -> list[str]:
    return [entry.partition("(")[0] for entry in row[4 : 4 + 2 * int(row[3], 16) : 2]]


def _name_bit(row: list[str]) -> int:
    topic, is_instance = int(row[1]), "@i" in row
    if topic in (PERSON, TIME) and not is_instance:
        return senses.KIND
    return senses.PERSON if topic == PERSON else senses.PLACE if topic in (LOCATION, OBJECT) else senses.THING


def build(wordnet: Path) -> None:
    synsets = {row[0]: row for row in _rows(wordnet / "data.noun")}
    topics: dict[str, int] = {}
    names: Counter[str] = Counter()
    for word, _, count, *rest in _rows(wordnet / "index.noun"):
        # The index has a word's commonest sense first.
        for row in map(synsets.__getitem__, rest[-int(count) :] if word.isalpha() else ()):
            if word in _entries(row):
                topics.setdefault(word, int(row[1]))
            else:
                names[word] |= _name_bit(row)
    for row in _rows(wordnet / "data.adj"):
        for entry in filter(str.istitle, filter(str.isalpha, _entries(row))):
            names[entry.lower()] |= senses.ADJECTIVE
    # The empty word has the hash 0, and stands for every word that WordNet lacks.
    words = sorted({"", *topics, *names}, key=lambda word: (word_hash(word), word))
    np.savez_compressed(
        DATA / "senses.npz",
        hashes=np.array([word_hash(word) for word in words], np.uint32),
        topics=np.array([topics.get(word, 0) for word in words], np.uint8),
        names=np.array([names[word] for word in words], np.uint8),
    )
