"""Typeset short articles, reports, laws and excerpts, with the parts that the plain articles of typeset.py lack."""

from __future__ import annotations

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from random import Random

from training.front_pages import Stock, cover, front_page, styled
from training.prose import Block, is_well_spaced, split_sentences
from training.typeset import reference_list

DOCUMENTS = 900
ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")
_NUMBERED = re.compile(r"^(?:\d+(?:\.\d+)*\.?|[IVX]+\.|[A-H]\.)\s+")
_THANKS = ("Acknowledgments", "Acknowledgements", "Funding", "Declaration of competing interest", "Disclosure")
_FORMULAS = (
    "{a} = {b} + {c} × {n}",
    "{a}({b}) = ∑ {c}i {b}i / {n}",
    "{a} = ({b} − {c}) / {b} × 100",
    "{a} ≤ {n}{b} + λ{c}",
)


def table(stock: Stock, rng: Random) -> Iterator[Block]:
    if rng.random() < 0.4:
        first = rng.randrange(len(stock.blocks["row"]))
        yield from (("table", row) for row in stock.blocks["row"][first : first + rng.randint(3, 7)])
        return
    forms = [
        "{n}",
        "{x:.2f}",
        "{n} ({x:.1f})",
        "{x:.1f}%",
        "{x:.1f} ± 0.{n}",
        "{word}",
        "{n},{n}0",
        "0.{n}",
        "{answer}",
    ]
    columns = rng.choices(forms, k=rng.randint(1, 5))
    yield "table", " ".join(stock.phrase(rng, 2).capitalize() for _ in range(len(columns) + 1))
    for _ in range(rng.randint(3, 7)):
        cells = (
            form.format(
                n=rng.randint(10, 99),
                x=rng.random() * 99,
                word=stock.phrase(rng).capitalize(),
                answer=rng.choice(["Yes", "No", "None", "N/A", "High", "Low"]),
            )
            for form in columns
        )
        yield "table", " ".join([stock.phrase(rng).capitalize(), *cells])


def display(stock: Stock, rng: Random, number: int) -> Iterator[Block]:
    """A table or a figure, with its caption."""
    label, stop = rng.choice(["Table", "Table", "Figure", "Fig."]), rng.choice([".", ".", ":", ""])
    first, *rest = split_sentences(re.sub(r"^(?:Fig\w*\.?|Table) ?\d+\W*", "", rng.choice(stock.blocks["caption"])))
    if label != "Table" and rng.random() < 0.3:
        yield from (("table", rng.choice([stock.phrase(rng, 2), "0 10 20 30"])) for _ in range(rng.randint(2, 7)))
    text = " ".join([first, *rest[:2]]) if label != "Table" and rng.random() < 0.5 else first
    yield "caption", f"{label} {number}{stop} {text.rstrip('.') if rng.random() < 0.4 else text}"
    if label == "Table":
        yield from table(stock, rng)


def sections(blocks: list[Block], rng: Random, count: int) -> list[tuple[str, list[str]]]:
    """Some headings in their order, each with the first sentences under it."""
    found: list[tuple[str, list[str]]] = []
    for kind, text in blocks:
        if kind == "heading" and text:
            found.append((_NUMBERED.sub("", text).rstrip(".:"), []))
        elif kind == "body" and found and text.endswith(".") and is_well_spaced(text) and len(found[-1][1]) < 2:
            found[-1][1].append(" ".join(split_sentences(text)[: rng.randint(1, 2)]))
    found = [section for section in found if not re.match(r"References|Further Read|Bibliog", section[0])]
    return found[:count]


def numbering(style: str, major: int, minor: int) -> str:
    roman, letter = ROMAN[(major - 1) % len(ROMAN)], "ABCDEFGH"[(minor - 1) % 8]
    forms = {
        "none": ("", ""),
        "dotted": (f"{major}. ", f"{major}.{minor}. "),
        "bare": (f"{major} ", f"{major}.{minor} "),
        "mixed": (f"{major}. ", f"{major}.{minor} "),
        "roman": (f"{roman}. ", f"{letter}. "),
        "chapter": (f"Chapter {major} ", ""),
        "book": (f"CHAPTER {roman}. ", ""),
        "annex": (f"Annex {major}: ", f"{letter}. "),
        "law": (f"Article {major} ", f"Section {major}.0{minor}. "),
    }
    return forms[style][minor > 0]


def body(stock: Stock, rng: Random, parts: list[tuple[str, list[str]]], style: str, counted: str) -> Iterator[Block]:
    """`counted` is the form of the paragraphs' numbers, if they have any."""
    major, minor, paragraph, floats, under = 0, 0, 0, 0, False
    case = rng.choice(["plain", "plain", "title", "upper"])
    for heading, texts in parts:
        under = major > 0 and (under or rng.random() < 0.4) and bool(texts)
        major, minor = (major, minor + 1) if under else (major + 1, 0)
        yield (
            "heading",
            numbering(style, major, minor) + styled(heading, "title" if under and case == "upper" else case),
        )
        under = not texts
        for text in texts[: rng.randint(1, 2)]:
            paragraph += 1
            yield "body", counted.format(paragraph, "abcdefgh"[paragraph % 8]) + text
        if texts and rng.random() < 0.16:
            floats += 1
            yield from display(stock, rng, floats)
            yield from (("body", text) for text in texts[1:] if rng.random() < 0.5)
        elif texts and rng.random() < 0.05:
            a, b, c = rng.sample("xyzfhkmpqrw", 3)
            yield "formula", rng.choice(_FORMULAS).format(a=a, b=b, c=c, n=rng.randint(2, 9)) + f" ({paragraph})"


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
    style = rng.choice(["none", "none", "dotted", "dotted", "bare", "mixed", "roman"])
    yield from body(stock, rng, sections(blocks, rng, rng.randint(5, 10)), style, "")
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
    parts = sections(rng.choice(stock.chapters), rng, 6) + sections(rng.choice(stock.chapters), rng, 4)
    style = rng.choice(["none", "dotted", "mixed", "roman", "roman", "chapter", "book", "annex", "law"])
    counted = rng.choice(["", "{0}. ", "({1}) "] if style in ("roman", "law", "annex", "none") else [""])
    text = list(body(stock, rng, parts, style, counted))
    if rng.random() < 0.8:
        yield from cover(stock, rng)
    if rng.random() < 0.5:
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
    return gap.join(
        textwrap.fill(text, width * 2 // 3 if zone == "title" else width, break_long_words=False)
        for zone, text in blocks
    )


def typeset_pages(stock: Stock, out: Path) -> None:
    (out / "extracted").mkdir(parents=True, exist_ok=True)
    with (out / "gold.jsonl").open("w", encoding="utf-8") as gold:
        for number in range(DOCUMENTS):
            rng, name = Random(number), f"pages-{number:04}"
            blocks = list(rng.choices([article, report, excerpt], [9, 5, 6])[0](stock, rng))
            blocks = [(zone, text) for zone, text in blocks if text.strip()] or list(excerpt(stock, rng))
            (out / "extracted" / f"{name}.txt").write_text(page_text(blocks, rng), encoding="utf-8")
            units = [{"text": text, "zone": zone} for zone, block in blocks for text in sentences_of(zone, block)]
            print(json.dumps({"id": name, "unit": "sentence", "units": units}), file=gold)
