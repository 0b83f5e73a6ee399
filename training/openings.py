"""Train the network that finds titles and authors. It reads no tags, so its examples need no tagger."""

from __future__ import annotations

import itertools
import re
import string
from collections.abc import Iterator
from random import Random

import numpy as np
import pyarrow as pa

from lemmend.text import clean
from lemmend.text.arrays import ranges
from lemmend.text.draft import PARAGRAPH_BREAK, Draft
from lemmend.text.emails import MASK
from lemmend.text.sentences import opening
from lemmend.text.shard import Shard
from training import front_pages, pages
from training.batches import OPTIONS, Batch, each
from training.fitting import is_held_out
from training.front_pages import Stock
from training.parts import PARTS, Parts, zoned_units
from training.prose import Block, split_sentences
from training.sequences import UNKNOWN, Sequences

MADE_UP, VARIANTS_OF_A_PDF, STEPS_OF_DESCENT = 16_000, 15, 8000
_FIRST_PAGES = {"article": front_pages.front_page, "report": front_pages.cover, "web page": front_pages.web_page}
_TOKEN = re.compile(r"(\s*)(\[email\]|\S+/\S*\w|\b(?:[A-Z]|al)\.(?!\w)|\w+(?:[-.,](?<=\d.)\d+|-\w+)*|\S)")


def _margin(stock: Stock, rng: Random, title: str) -> Iterator[Block]:
    """Notes that are printed beside or below the title, but come first in a PDF's text."""
    cited = f"{rng.choice(stock.surnames)} A, {rng.choice(stock.surnames)} JM ({rng.randint(2005, 2025)}) {title}."
    citing, roles = (
        ["Citation:", "Cite this article:", "How to cite:"],
        ["Edited by:", "Reviewed by:", "Correspondence:"],
    )
    notes = [
        f"{rng.choice(citing)} {cited} {front_pages.imprint(stock, rng)[0]}",
        f"{rng.choice(roles)} {stock.name(rng)}, {rng.choice(stock.affiliations)}",
        f"{rng.choice(['Funding: ', ''])}{rng.choice(stock.blocks['acknowledgments'])[:250]}",
        " ".join(rng.sample(front_pages.LICENCES, 3)),
        *front_pages.imprint(stock, rng)[1:3],
    ]
    yield from (("front", note) for note in rng.sample(notes, rng.randint(1, len(notes))))


def _made_up(stock: Stock, rng: Random) -> Iterator[Block]:
    kind = rng.choices(["article", "report", "web page", "untitled"], [6, 1, 1, 2])[0]
    if kind != "untitled":
        blocks = list(_FIRST_PAGES[kind](stock, rng))
        if kind == "article" and rng.random() < 0.25:
            yield from _margin(stock, rng, dict(blocks)["title"])
        for zone, text in blocks:
            if zone == "title" and rng.random() < 0.08:
                yield (
                    "front",
                    rng.choice(["".join(rng.sample(string.ascii_uppercase, 4)), stock.phrase(rng, 1).upper()]),
                )
            # A third name, such as `Mei Ling Tan` has.
            yield (
                zone,
                f"{rng.choice(stock.names).split()[0]} {text}" if zone == "byline" and rng.random() < 0.2 else text,
            )
    label = rng.choice(["Abstract", "Abstract:", "", "Introduction", "1. Introduction", "Contents", "Chapter 1", ""])
    yield "heading", label if kind != "untitled" or rng.random() < 0.4 else ""
    source = stock.blocks["abstract" if kind == "article" else rng.choice(["body", "body", "item"])]
    yield "body", " ".join(split_sentences(rng.choice(source))[: rng.randint(1, 2)])


def _retitled(blocks: list[Block], stock: Stock, rng: Random) -> Iterator[Block]:
    """A real first page with another title and other authors."""
    made = {"title": front_pages.title(stock, rng), "byline": front_pages.byline(stock, rng)}
    return ((zone, made[zone] if zone in made and rng.random() < 0.8 else text) for zone, text in blocks)


def _draft(documents: list[list[Block]], rng: Random) -> Draft:
    """The documents' tokens, parted by a pattern much as the clean stage leaves them."""
    rows = []
    for number, blocks in enumerate(documents):
        text = re.sub(r"\S+@\S+", MASK, pages.page_text(blocks, rng))
        found = itertools.islice(_TOKEN.finditer(text), opening.LONGEST_WINDOW)
        rows += [(str(number), token[2], min(token[1].count("\n"), PARAGRAPH_BREAK)) for token in found]
    ids, tokens, layout = zip(*rows, strict=True)
    columns = dict.fromkeys(("sentence_id", "source_row", "source_sid", "source_tid"), np.ones(len(ids), np.int32))
    table = pa.table(
        {"doc_id": ids, "token": tokens, "lemma": tokens, "break_before": np.array(layout, np.int8), **columns}
        | {"pos": ["X"] * len(ids), "xpos": ["X"] * len(ids), "space_after": [True] * len(ids)}
    )
    return Draft(Shard(pa.table({"doc_id": list(map(str, range(len(documents))))}), table), OPTIONS)


def _add(sequences: Sequences, draft: Draft, parts: Parts, draws: float) -> None:
    """Each document counts twice: as it is, and as a token table alone gives it."""
    classes = np.zeros(len(PARTS) + 1, np.int8)
    classes[-4:] = opening.TITLE, opening.BYLINE, opening.AFFILIATION, opening.OTHER
    places = ranges(draft.extents[:, 0], np.minimum(draft.lengths, opening.LONGEST_WINDOW))
    known = draft.in_documents(places, parts.opens.take(draft.extents[:, 0]) != UNKNOWN)
    for cased, share in ((True, 0.3), (False, 0.7)):
        draft.cased = np.full(draft.document_count, cased)
        draft.layout *= cased
        draft.changed()
        labels = parts.opens.take(places), np.where(known, classes.take(parts.part.take(places)), UNKNOWN)
        sequences.add(opening.describe(draft, places), draft.doc(places), *labels, draws * share)


def train(stock: Stock, batches: list[Batch]) -> None:
    sequences, rng, chance = Sequences(opening.NETWORK), Random(0), np.random.default_rng(0)
    documents = [list(_made_up(stock, rng)) for _ in range(MADE_UP)]
    for batch in each(batches, ("pdf", "gum", "craft")):
        units = zoned_units(batch)
        draft = Draft(clean.clean(batch.with_source_text(), OPTIONS), OPTIONS)
        _add(sequences, draft, Parts.for_fitting(draft, batch, units), draws=4)
        for own, gold in zip(units, batch.gold, strict=True):
            blocks = [(unit["zone"], unit["text"]) for unit in own[:25]]
            if {"title", "byline"} <= {zone for zone, _ in blocks} and not is_held_out(gold["id"]):
                documents += [list(_retitled(blocks, stock, rng)) for _ in range(VARIANTS_OF_A_PDF)]
    # The lexicon in use has not seen a third of the names, as it will not have seen many of a user's.
    next(each(batches, ("fold",)))
    documents = [[block for block in blocks if block[1]] for blocks in documents]
    draft = _draft(documents, rng)
    parts = Parts.of(draft, [[{"text": text, "zone": zone} for zone, text in blocks] for blocks in documents])
    for start, end in draft.extents[chance.random(len(documents)) < 0.3].tolist():
        draft.layout[start:end] = 0
    _add(sequences, draft, parts, draws=1)
    sequences.fit(classes=4, steps=STEPS_OF_DESCENT, rate=0.03, dropout=0.25)
