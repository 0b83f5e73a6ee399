"""Make up what stands between paragraphs: tables and figures with their captions and notes, formulas and lists."""

from __future__ import annotations

import re
from collections.abc import Iterator
from random import Random

from training.front_pages import Stock
from training.prose import Block, split_sentences

_FORMULAS = (
    "{a} = {b} + {c} × {n}",
    "{a}({b}) = ∑ {c}i {b}i / {n}",
    "{a} = ({b} − {c}) / {b} × 100",
    "{a} ≤ {n}{b} + λ{c}",
)
_NOTES = (
    "Values are means ± SD (n = {n}).",
    "Data are presented as n (%) or median (range).",
    "*p < 0.05, **p < 0.01 compared with {phrase}.",
    "Different letters in a column indicate significant differences (p < 0.05).",
    "a Adjusted for {phrase}.",
    "Note: Standard errors are given in parentheses.",
    "Source: {phrase}, 20{n}.",
    "Numbers in bold denote the best {phrase}.",
    "ND, not determined.",
)
_MARKS = ("{number}. ", "{number}. ", "({number}) ", "{number}) ", "{letter}. ", "({letter}) ", "• ", "• ", "– ", "")
_OWN_MARK = re.compile(r"^\W*(?:\w[.)] )?")


def notes(stock: Stock, rng: Random) -> Iterator[str]:
    """What a table's foot says: how to read its numbers, and its abbreviations."""
    for note in rng.sample(_NOTES, rng.choice([0, 0, 1, 1, 2])):
        yield note.format(n=rng.randint(10, 24), phrase=stock.phrase(rng).lower())
    if rng.random() < 0.3:
        terms, link = (
            [stock.phrase(rng).lower() for _ in range(rng.randint(2, 6))],
            rng.choice([", ", ": ", " ", " = "]),
        )
        short = ["".join(word[:1] for word in term.upper().split()).ljust(2, "S") for term in terms]
        yield rng.choice(["", "Abbreviations: "]) + "; ".join(map(link.join, zip(short, terms, strict=True))) + "."


def formula(rng: Random, number: int) -> str:
    a, b, c = rng.sample("xyzfhkmpqrw", 3)
    return rng.choice(_FORMULAS).format(a=a, b=b, c=c, n=rng.randint(2, 9)) + f" ({number})"


def listed(stock: Stock, rng: Random) -> Iterator[Block]:
    """A list of short items, which look much like headings."""
    mark, stop, first = rng.choice(_MARKS), rng.choice([".", ".", ""]), rng.randrange(len(stock.blocks["item"]))
    items = [split_sentences(text)[0] for text in stock.blocks["item"][first : first + 6] if len(text) < 140]
    if len(items) < 3 or rng.random() < 0.4:
        items = [stock.phrase(rng, 4).capitalize() for _ in range(rng.randint(3, 7))]
    yield "body", rng.choice(stock.lead_ins)
    for at, item in enumerate(items):
        yield "item", mark.format(number=at + 1, letter="abcdefgh"[at]) + _OWN_MARK.sub("", item).rstrip(".;,") + stop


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
    text = " ".join([first, *rest[:6]]) if label != "Table" and rng.random() < 0.6 else first
    yield "caption", f"{label} {number}{stop} {text.rstrip('.') if rng.random() < 0.4 else text}"
    if label == "Table":
        yield from table(stock, rng)
        yield from (("table", note) for note in notes(stock, rng))
