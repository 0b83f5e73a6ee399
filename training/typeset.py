"""Lay articles out as a PDF's text, with the right sentences and zones beside them."""

from __future__ import annotations

import json
import random
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from training import citations
from training.prose import Block, fold_of, is_well_spaced, split_sentences

MOST_BODY_WORDS = 3500
MOST_REFERENCES = 16
# Line ends alone lose too few hyphens to learn from.
EXTRA_HYPHEN_LOSS = 0.07
ZONES = {"title": "front", "affiliation": "front", "acknowledgments": "back"}


def reference_list(records: list[str], rng: random.Random) -> Iterator[str]:
    style, with_doi, number = rng.choice(citations.STYLES), rng.random() < 0.5, 0
    for record in records[: MOST_REFERENCES * 2]:
        cited = citations.parse(record)
        if number < MOST_REFERENCES and (cited or citations.tidy(record).count(". ") > 2):
            number += 1
            label = {"ieee": f"[{number}] ", "acm": f"[{number}] ", "apa": "", "harvard": ""}.get(style, f"{number}. ")
            yield citations.render(cited, style, number, with_doi) if cited else label + citations.tidy(record)


def arrange(blocks: list[Block], rng: random.Random) -> Iterator[tuple[str, list[str]]]:
    """Paragraphs in print order, each as its zone and its sentences."""
    captions = [text for kind, text in blocks if kind == "caption" and is_well_spaced(text)]
    label, stop = rng.choice(["Figure", "Fig.", "Fig", "Table"]), rng.choice([".", ".", ":", ""])
    words, figure, previous = 0, 0, ""
    for kind, text in blocks:
        if kind in ("caption", "reference") or not text or not is_well_spaced(text):
            continue
        if kind in ("heading", "body") and words > MOST_BODY_WORDS:
            continue
        words += len(text.split())
        if kind != previous and kind in ("abstract", "acknowledgments"):
            yield "heading", [kind.capitalize()]
        yield ZONES.get(kind, kind), [text] if kind in ("title", "affiliation", "heading") else split_sentences(text)
        if kind == "body" and captions and rng.random() < 0.2:
            figure += 1
            first, *rest = split_sentences(captions.pop(0))
            yield "caption", [first if re.match(r"Fig|Table", first) else f"{label} {figure}{stop} {first}", *rest]
        previous = kind
    entries = list(reference_list([text for kind, text in blocks if kind == "reference"], rng))
    if entries:
        yield "heading", [rng.choice(["References"] * 6 + ["Bibliography", "Literature Cited"])]
    for entry in entries:
        yield "references", [entry]


def page_text(paragraphs: list[str], rng: random.Random) -> str:
    """Some PDFs put a space after nearly every hyphen, so that the Reader deletes them all."""
    width, loss = rng.randint(50, 110), 0.9 if rng.random() < 0.04 else EXTRA_HYPHEN_LOSS
    loosened = (re.sub(r"(?<=\w)-(?=\w)", lambda _: "- " if rng.random() < loss else "-", text) for text in paragraphs)
    return "\n".join(textwrap.fill(text, width, break_long_words=False) for text in loosened)


def typeset(articles: list[list[Block]], fold: int, out: Path) -> None:
    (out / "extracted").mkdir(parents=True, exist_ok=True)
    with (out / "gold.jsonl").open("w", encoding="utf-8") as gold:
        for number, blocks in enumerate(articles):
            bodies = [is_well_spaced(text) for kind, text in blocks if kind == "body"]
            if fold_of(number) != fold or sum(bodies) <= 0.6 * len(bodies):
                continue
            rng, name = random.Random(number), f"prose-{number:04}"
            paragraphs = list(arrange(blocks, rng))
            page = page_text([" ".join(sentences) for _, sentences in paragraphs], rng)
            (out / "extracted" / f"{name}.txt").write_text(page, encoding="utf-8")
            units = [{"text": sentence, "zone": zone} for zone, sentences in paragraphs for sentence in sentences]
            print(json.dumps({"id": name, "unit": "sentence", "units": units}), file=gold)
