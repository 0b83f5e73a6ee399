"""Right tags for text that no one has annotated.

spaCy parses the true text (parse.py), which it tags far better than the damaged one. A linear model, fitted on the GUM
corpus, then turns its tags and relations into the tags of Universal Dependencies: `by` before a clause is SCONJ.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.feature_extraction import FeatureHasher
from sklearn.svm import LinearSVC

from lemmend.text.lexicon import case_class
from lemmend.text.senses import name_bits
from lemmend.text.shard import UPOS

# Of each set, every so-manyth document is parsed: about 700,000 tokens in all.
EVERY = {"gum": 1, "fields": 3, "abstracts": 5, "fold": 16}

Span = tuple[int, int]


class Parsed(NamedTuple):
    start: int
    form: str
    upos: str
    penn: str
    relation: str
    head: int

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.form)


class Taught(NamedTuple):
    """The tags of one document's words, by their spans in the units joined by line breaks."""

    right: dict[Span, int]
    # What spaCy gives the true text, and so what a carrel with capitals would have.
    given: dict[Span, int]


def _read(path: Path) -> dict[str, list[Parsed]]:
    documents = map(json.loads, filter(None, path.read_text(encoding="utf-8").split("\n")))
    return {document["id"]: [Parsed(*row) for row in document["words"] if row[2] in UPOS] for document in documents}


def _features(words: list[Parsed]) -> Iterator[list[str]]:
    edge = Parsed(0, "", "", "", "", 0)
    padded = [edge, *words, edge]
    children: list[list[str]] = [[] for _ in padded]
    heads = [min(max(at + word.head, 0), len(words)) for at, word in enumerate(words, 1)]
    for word, head in zip(words, heads, strict=True):
        children[head].append(word.relation)
    for at, (before, word, after, head) in enumerate(zip(padded, words, padded[2:], heads, strict=False), 1):
        lower, penn, case = word.form.lower(), word.penn, case_class(word.form)
        if before.penn in ("", ".", "``") and case:
            case = -case
        yield [
            f"word {lower}",
            f"word {lower} {penn} {case}",
            f"word {lower} {word.relation}",
            f"word {lower} before {after.penn}",
            f"tags {penn} {word.upos}",
            f"case {penn} {case} {name_bits(lower) if case else 0}",
            f"relation {penn} {word.relation}",
            f"head {penn} {word.relation} {padded[head].penn}",
            f"ending {penn} {lower[-3:]} {case}",
            f"before {penn} {case} {before.penn} {case_class(before.form)}",
            f"after {penn} {case} {after.penn} {case_class(after.form)}",
            *(f"child {word.upos} {relation}" for relation in children[at]),
        ]


def annotated(units: list[dict[str, Any]]) -> dict[Span, int]:
    """The tags that the annotators gave."""
    spans, start = {}, 0
    for unit in units:
        at = 0
        for form, _, tag in unit["words"]:
            if (found := unit["text"].find(form, at)) >= 0:
                at = found + len(form)
                spans[start + found, start + at] = UPOS.index(tag)
        start += len(unit["text"]) + 1
    return spans


def teach(parses: Path, gum: list[dict[str, Any]]) -> dict[tuple[str, str], Taught]:
    """The tags of every parsed document, by its set and its name. GUM's own keep their annotators' tags."""
    hasher = FeatureHasher(1 << 18, input_type="string", alternate_sign=False)
    gold = {document["id"]: annotated(document["units"]) for document in gum}
    sets = {kind: _read(parses / f"{kind}.jsonl") for kind in EVERY}
    known = [
        (features, gold[name][word.span])
        for name, words in sets["gum"].items()
        for word, features in zip(words, _features(words), strict=True)
        if word.span in gold[name]
    ]
    model = LinearSVC(C=0.1, random_state=0).fit(hasher.transform(row for row, _ in known), [tag for _, tag in known])
    model.coef_ = model.coef_.copy(order="F")
    taught = {}
    for kind, documents in sets.items():
        for name, words in documents.items():
            given = {word.span: UPOS.index(word.upos) for word in words}
            guessed = dict(zip(given, model.predict(hasher.transform(_features(words))).tolist(), strict=True))
            taught[kind, name] = Taught(gold[name] if kind == "gum" else guessed, given)
    return taught
