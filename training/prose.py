"""The open-access articles that the lexicon and the models learn from."""

from __future__ import annotations

import gzip
import json
import re
from pathlib import Path

Block = tuple[str, str]

FOLDS = 3

_SENTENCE_END = re.compile(r"(?<=[.?!])[”’\")\]]?(?:(?<!\d\.)\d[\d,–-]*|\[[\d,–\- ]+\])? (?=[“\"(]?[A-Z]|[a-z]+[A-Z])")
_ABBREVIATED = re.compile(
    r"(?:\b(?:[A-Z]|e\.g|i\.e|cf|vs|Figs?|Eqs?|Refs?|Nos?|Dr|Prof|Mrs?|Ms|St|Sect?|Tab|Suppl|approx|ca|viz|Co|subsp"
    r"|var|cv)|^[\d.]+)\.$"
)
_LOOSE_MARKUP = re.compile(r"\w [,.;)\]](?: |$)|[(\[] \w")


def read_articles(path: Path) -> list[list[Block]]:
    """Each article as its blocks of (kind, text)."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [[(kind, " ".join(text.split())) for kind, text in json.loads(line)["blocks"]] for line in lines]


def fold_of(number: int) -> int:
    """Each fold of the articles trains the models against a lexicon made from the other folds."""
    return number % FOLDS


def is_well_spaced(text: str) -> bool:
    """Some publishers' XML leaves spaces around inline markup, which no printed page shows."""
    return not _LOOSE_MARKUP.search(text)


def split_sentences(text: str) -> list[str]:
    """Split cased, well-spaced prose, where capitals make the job easy."""
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        head = text[start : end.start()]
        in_brackets = head.count("(") > head.count(")") + end[0].count(")") and len(head) < 400
        cited = head.endswith(" al.") and text[end.end()] == "("
        unit = re.search(r"[°\d] ?[A-Z]\.$", head)
        if (unit or not _ABBREVIATED.search(head)) and not in_brackets and not cited:
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    return [*sentences, text[start:]]
