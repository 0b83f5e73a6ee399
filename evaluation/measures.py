"""The measures. Each judges one document, and gives a verdict for every item that it counts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from evaluation.matching import Match, letters, plain

MEASURES = (
    "word", "case", "lost", "furniture", "boundary", "sentence", "lemma", "tag", "name",
    "zone", "prose", "display", "heading", "title",
)  # fmt: skip
# Not lemmend's own pattern, which would hide its faults.
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_NUMBERING = re.compile(r"(?:\d[\d. ]*|[ivx]+\.|[a-h]\.)\s", re.IGNORECASE)

Row = dict[str, Any]


class Verdict(NamedTuple):
    measure: str
    right: bool
    detail: str


@dataclass
class Repaired:
    """What lemmend made of one document."""

    document: Row
    sentences: list[Row]
    tokens: list[Row]

    def words(self) -> list[tuple[str, Row]]:
        return [(word, sentence) for sentence in self.sentences for word in plain(sentence["text"]).split()]


def _wanted(text: str) -> str:
    return _ADDRESS.sub("[email]", plain(text)) if "@" in text else plain(text)


def _words_of(units: list[Row]) -> list[tuple[str, Row, bool]]:
    """Each word, its unit, and whether it is scored."""
    return [
        (word, unit, unit.get("scored", "")[number : number + 1] != "0")
        for unit in units
        for number, word in enumerate(_wanted(unit["text"]).split())
    ]


def _words(gold: Row, repaired: Repaired) -> Iterator[Verdict]:
    wanted, found = _words_of(gold["units"]), repaired.words()
    match = Match((word for word, _, _ in wanted), (word for word, _ in found))
    for number, (word, unit, scored) in enumerate(wanted):
        if not scored or not letters(word):
            continue
        listed = unit.get("zone") == "references"
        if "zone" in unit:
            zone = "no zone" if (holder := match.holder(number)) is None else found[holder][1]["zone"]
            yield Verdict("zone", holder is not None and (zone == "references") == listed, f"{word}: {zone}")
        if not listed:
            got = "" if (twin := match.twin(number)) is None else found[twin][0]
            yield Verdict("word", got.lower() == word.lower(), f"{word}: {got or 'other edges'}")
            if got.lower() == word.lower():
                yield Verdict("case", got == word, f"{word}: {got}")
        if "furniture" in gold:
            yield Verdict("lost", not match.is_lost(number), word)
    if "furniture" in gold:
        extra = [letters(word) for (word, _), known in zip(found, match.known(), strict=True) if not known]
        for word in filter(None, map(letters, " ".join(gold["furniture"]).split())):
            yield Verdict("furniture", word not in extra, word)
            if word in extra:
                extra.remove(word)


def _sentences(gold: Row, repaired: Repaired) -> Iterator[Verdict]:
    wanted, found = [_wanted(unit["text"]) for unit in gold["units"]], [plain(s["text"]) for s in repaired.sentences]
    match, met = Match(wanted, found), set()
    for number, text in enumerate(wanted):
        if letters(text):
            met.add(opened := match.opened(number))
            got = "" if opened is None else found[opened]
            yield Verdict("boundary", opened is not None, f"missed: {text[:80]}")
            yield Verdict("sentence", got.lower() == text.lower(), f"{text}\n    {got}")
    # With the found starts counted too, the share of wrong verdicts is 1 - F1.
    for number, known in enumerate(match.known()):
        if known:
            yield Verdict("boundary", number in met, f"false: {found[number][:80]}")


def _tokens(gold: Row, repaired: Repaired) -> Iterator[Verdict]:
    wanted = [word for unit in gold["units"] for word in unit.get("words", ())]
    match = Match((_wanted(form) for form, _, _ in wanted), (token["token"] for token in repaired.tokens))
    for number, (form, lemmas, tag) in enumerate(wanted):
        token = None if (twin := match.twin(number)) is None else repaired.tokens[twin]
        if lemmas and letters(form):
            lemma = token["lemma"].lower() if token else "other edges"
            yield Verdict("lemma", lemma in lemmas, f"{form}: {lemma}, not {lemmas[0]}")
        if token:
            right, detail = token["pos"] == tag, f"{form}: {token['pos']}, not {tag}"
            yield Verdict("tag", right, detail)
            yield from [Verdict("name", right, detail)] * [tag, token["pos"]].count("PROPN")


def _prose(measure: str, units: list[Row], repaired: Repaired) -> Iterator[Verdict]:
    wanted = _words_of(units)
    match = Match((word for word, _, _ in wanted), (sentence["text"] for sentence in repaired.sentences))
    for number, (word, _, scored) in enumerate(wanted):
        if scored and (holder := match.holder(number)) is not None:
            sentence = repaired.sentences[holder]
            detail = f"{word} in {sentence['zone']}: {sentence['text'][:70]}"
            yield Verdict(measure, sentence["prose"] == (measure == "prose"), detail)


def _name_of(heading: str) -> str:
    numbering = _NUMBERING.match(heading)
    return letters(heading[numbering.end() :] if numbering else heading)


def _layout(gold: Row, repaired: Repaired) -> Iterator[Verdict]:
    yield from _prose("prose", [unit for unit in gold["units"] if unit.get("zone") == "prose"], repaired)
    yield from _prose("display", gold.get("displays", []), repaired)
    found = [sentence["text"] for sentence in repaired.sentences if sentence["zone"] == "heading"]
    names, found_names = set(map(_name_of, gold["headings"])), set(map(_name_of, found))
    optional = set(map(_name_of, gold.get("other_headings", ()))) - names
    for heading in gold["headings"]:
        yield Verdict("heading", _name_of(heading) in found_names, f"missed: {heading}")
    for heading in found:
        if _name_of(heading) not in optional:
            yield Verdict("heading", _name_of(heading) in names, f"false: {heading}")
    if gold.get("title"):
        title = repaired.document.get("title") or ""
        yield Verdict("title", letters(title) == letters(gold["title"]), f"{gold['title']}: {title}")


def judge(gold: Row, repaired: Repaired) -> Iterator[Verdict]:
    """The verdicts of every measure that this line of gold.jsonl has the answers for."""
    yield from _words(gold, repaired)
    if gold["unit"] == "sentence":
        yield from _sentences(gold, repaired)
    if any("words" in unit for unit in gold["units"]):
        yield from _tokens(gold, repaired)
    if "headings" in gold:
        yield from _layout(gold, repaired)
