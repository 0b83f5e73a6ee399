"""Typeset short articles, reports, laws and excerpts, with the parts that the plain articles of typeset.py lack."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from random import Random

from training.displays import display, formula, listed
from training.front_pages import Stock, cover, front_page, styled
from training.prose import Block, is_well_spaced, split_sentences
from training.typeset import reference_list

DOCUMENTS = 1400
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_NUMBERED = re.compile(r"^(?:\d+(?:\.\d+)*\.?|[IVX]+\.|[A-H]\.)\s+")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: (?:of |and |the )*[A-Z][a-z]+)*|(?<=\bthe )[a-z]+ of [a-z]{5,}")
_THANKS = ("Acknowledgments", "Acknowledgements", "Funding", "Declaration of competing interest", "Disclosure")


def sections(blocks: list[Block], rng: Random, count: int) -> list[tuple[str, list[str]]]:
    """Some headings in their order, each with the first sentences under it."""
    found: list[tuple[str, list[str]]] = []
    for kind, text in blocks:
        if kind == "heading" and text:
            found.append((_NUMBERED.sub("", text).rstrip(".:"), []))
        elif kind == "body" and found and text.endswith(".") and is_well_spaced(text) and len(found[-1][1]) < 2:
            found[-1][1].append(" ".join(split_sentences(text)[: rng.randint(1, 2)]))
    found = [section for section in found if not re.match(r"References|Further Read|Bibliog", section[0])]
    first = rng.choice([0, rng.randint(0, max(len(found) - count, 0))])
    return found[first : first + count]


def made_up_section(stock: Stock, rng: Random) -> tuple[str, list[str]]:
    """Any paragraph of a textbook under a name that it mentions, as in an encyclopedia, or under any short heading."""
    paragraphs = [text for kind, text in rng.choice(stock.chapters) if kind == "body" and text.endswith(".")]
    text = " ".join(split_sentences(rng.choice(paragraphs or stock.lead_ins))[: rng.randint(1, 2)])
    names = _NAME.findall(text)
    return rng.choice(names) if names and rng.random() < 0.5 else rng.choice(stock.short_headings), [text]


def numbering(style: str, major: int, minor: int) -> str:
    roman, letter = ROMAN[(major - 1) % len(ROMAN)], "ABCDEFGH"[(minor - 1) % 8]
    forms = {
        "none": ("", ""),
        "dotted": (f"{major}. ", f"{major}.{minor}. "),
        "bare": (f"{major} ", f"{major}.{minor} "),
        "deep": (f"{major}. ", f"{major}.{(minor + 1) // 2}.{2 - minor % 2}. "),
        "mixed": (f"{major}. ", f"{major}.{minor} "),
        "roman": (f"{roman}. ", f"{letter}. "),
        "chapter": (f"Chapter {major} ", ""),
        "book": (f"CHAPTER {roman}. ", ""),
        "annex": (f"Annex {major}: ", f"{letter}. "),
        "law": (f"Article {major} ", f"Section {major}.0{minor}. "),
    }
    return forms[style][minor > 0]


def interrupted(text: str, blocks: list[Block], rng: Random) -> list[Block]:
    """A table or a figure stands where the page has room for it, which may be inside a sentence."""
    words = text.split()
    cut = rng.randrange(len(words)) if rng.random() < 0.5 else 0
    return [("body", " ".join(words[:cut])), *blocks, ("body", " ".join(words[cut:]))]


def body(stock: Stock, rng: Random, parts: list[tuple[str, list[str]]], style: str, counted: str) -> Iterator[Block]:
    """`counted` is the form of the paragraphs' numbers, if they have any."""
    major, minor, paragraph, floats, under = 0, 0, 0, 0, False
    case, runs_in = rng.choice(["plain", "plain", "title", "upper"]), rng.random() < 0.2
    for heading, texts in parts:
        under = major > 0 and (under or rng.random() < 0.4) and bool(texts)
        major, minor = (major, minor + 1) if under else (major + 1, 0)
        text = numbering(style, major, minor) + styled(heading, "title" if under and case == "upper" else case)
        yield ("run-in", f"{text}.") if under and runs_in else ("heading", text)
        under, chance = not texts, rng.random()
        for text in texts[: rng.randint(1, 2)]:
            paragraph += 1
            yield "body", counted.format(paragraph, "abcdefgh"[paragraph % 8]) + text
        if texts and chance < 0.16:
            floats += 1
            yield from interrupted(texts[-1], list(display(stock, rng, floats)), rng)
        elif texts and chance < 0.2:
            yield "formula", formula(rng, paragraph)
        elif texts and chance < 0.27:
            yield from listed(stock, rng)


def article(stock: Stock, rng: Random) -> Iterator[Block]:
    blocks = rng.choice(stock.articles)
    yield from front_page(stock, rng)
    label = rng.choice(["Abstract", "ABSTRACT", "Abstract", "Summary", "Abstract: ", "Abstract—", "Abstract. ", ""])
    yield from [("heading", label)] * label.isalpha()
    text = " ".join(split_sentences(rng.choice(stock.blocks["abstract"]))[: rng.randint(3, 7)])
    yield "abstract", label * (not label.isalpha()) + text
    if rng.random() < 0.7:
        words = rng.choice(["; ", ", ", " · "]).join(stock.phrase(rng) for _ in range(rng.randint(3, 5)))
        yield (
            "front",
            rng.choice(["Keywords: ", "Key words: ", "Keywords ", "Index Terms—"]) + words + rng.choice(["", "."]),
        )
    style = rng.choice(["none", "none", "none", "dotted", "dotted", "bare", "mixed", "deep", "roman"])
    yield from body(stock, rng, sections(blocks, rng, rng.randint(8, 16)), style, "")
    if rng.random() < 0.5:
        yield "heading", rng.choice(_THANKS)
        yield "back", rng.choice(stock.blocks["acknowledgments"])[:400]
    if entries := list(reference_list([text for kind, text in blocks if kind == "reference"], rng)):
        yield "heading", rng.choice(["References", "References", "REFERENCES", "Bibliography", "Works Cited"])
        yield from (("references", entry) for entry in entries[: rng.randint(2, 6)])
        if rng.random() < 0.15:
            yield "heading", rng.choice(["Appendix", "Appendix A"])
            yield "body", " ".join(split_sentences(rng.choice(stock.blocks["body"]))[:3])


def report(stock: Stock, rng: Random) -> Iterator[Block]:
    parts = sections(rng.choice(stock.chapters), rng, 4) + [made_up_section(stock, rng) for _ in range(8)]
    style = rng.choice([*["none"] * 7, "dotted", "mixed", "roman", "roman", "chapter", "book", "annex", "law"])
    counted = rng.choice(["", "", "", "{0}. ", "({1}) "] if style in ("roman", "law", "annex", "none") else [""])
    text = list(body(stock, rng, parts, style, counted))
    if rng.random() < 0.8:
        yield from cover(stock, rng)
    if rng.random() < 0.3:
        yield "heading", rng.choice(["Contents", "Table of Contents", "CONTENTS"])
        page, leader = 1, rng.choice([" ", " ", " ........ ", "." * 30])
        for heading in (line for zone, line in text if zone == "heading"):
            page += rng.randint(0, 6)
            yield "table", f"{heading}{leader}{page}"
    yield from text


def excerpt(stock: Stock, rng: Random) -> Iterator[Block]:
    """A few sentences with nothing around them."""
    text = rng.choice(stock.blocks[rng.choice(["body", "body", "item"])])
    yield "body", " ".join(split_sentences(text)[: rng.randint(1, 5)])


def sentences_of(zone: str, text: str) -> list[str]:
    return split_sentences(text) if zone in ("body", "abstract", "caption", "back") else [text]


def page_text(blocks: list[Block], rng: Random) -> str:
    """Wrapped as in a PDF, with or without blank lines, or a paragraph a line as from a web page."""
    width, gap = rng.choice([*range(50, 110, 10), 9999]), rng.choice(["\n", "\n", "\n\n"])
    paragraphs: list[Block] = []
    for zone, text in blocks:
        if paragraphs and paragraphs[-1][0] == "run-in":
            paragraphs[-1] = zone, f"{paragraphs[-1][1]} {text}"
        else:
            paragraphs.append((zone, text))
    # Titles and headings have larger type, and a caption may span two columns.
    scales = {"title": 0.67, "heading": rng.uniform(0.7, 1), "caption": rng.choice([1, 1.15, 1.15, 2])}
    return gap.join(
        textwrap.fill(text, int(width * scales.get(zone, 1)), break_long_words=False) for zone, text in paragraphs
    )


def typeset_pages(stock: Stock, out: Path) -> None:
    (out / "extracted").mkdir(parents=True, exist_ok=True)
    with (out / "gold.jsonl").open("w", encoding="utf-8") as gold:
        for number in range(DOCUMENTS):
            rng, name = Random(number), f"pages-{number:04}"
            blocks = list(rng.choices([article, report, excerpt], [8, 8, 4])[0](stock, rng))
            blocks = [(zone, text) for zone, text in blocks if text.strip()] or list(excerpt(stock, rng))
            (out / "extracted" / f"{name}.txt").write_text(page_text(blocks, rng), encoding="utf-8")
            units = [
                {"text": text, "zone": {"run-in": "heading", "item": "body"}.get(zone, zone)}
                for zone, block in blocks
                for text in sentences_of(zone, block)
            ]
            print(json.dumps({"id": name, "unit": "sentence", "units": units}), file=gold)
