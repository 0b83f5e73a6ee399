"""Train the models, each on drafts that have passed the steps before it, as they will in use."""

from __future__ import annotations

import dataclasses
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from lemmend.tasks import clean, sentences
from lemmend.tasks.arrays import Bools, Ints
from lemmend.tasks.clean import fusions, spacing
from lemmend.tasks.clean.language import survey
from lemmend.tasks.sentences import boundaries, case, page_numbers, references
from lemmend.tasks.sentences.numerals import integers
from lemmend.tasks.sentences.spellings import PART, spellings
from lemmend.tasks.shard import Shard
from lemmend.tasks.text.alignment import align, spaces
from lemmend.tasks.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.tasks.text.ledger import Ledger
from lemmend.tasks.text.lexicon import LOWER, MIXED, TITLE, UPPER
from lemmend.tasks.text.models import Context
from lemmend.tasks.text.options import RepairOptions
from lemmend.tasks.text.words import EDGE
from lemmend.tasks.validate import ReadOptions, discover, read_shard
from training.fitting import Examples

OPTIONS = RepairOptions()
DOCUMENTS_A_BATCH = 80


@dataclass
class Batch:
    """Damaged documents with their right sentences, and the text that the Reader was given."""

    shard: Shard
    units: list[list[dict[str, str]]]
    extracted: list[str]
    # Hand-made sentences of other genres count for more than our own typeset articles.
    repeats: int

    def with_source_text(self) -> Shard:
        documents = self.shard.documents
        texts = pa.array(self.extracted, pa.large_string())
        documents = documents.set_column(documents.column_names.index("source_text"), "source_text", texts)
        return dataclasses.replace(self.shard, documents=documents)


@dataclass
class Truth:
    """What the right text says of each place of a draft."""

    found: Bools
    space: Bools
    space_told: Bools
    opens: Bools
    listed: Bools
    spelling: list[str]

    @classmethod
    def of(cls, draft: Draft, batch: Batch) -> Truth:
        truth = cls(*np.zeros((5, len(draft)), np.bool_), [""] * len(draft))
        for (start, end), units in zip(draft.extents.tolist(), batch.units, strict=True):
            text = "\n".join(unit["text"] for unit in units)
            tokens = draft.spell(np.arange(start, end))
            found = align(tokens, text)
            unit_starts = np.cumsum([0, *(len(unit["text"]) + 1 for unit in units)])
            unit = np.searchsorted(unit_starts, found.starts, "right") - 1
            hyphenated = np.array([token.endswith("-") for token in tokens])
            truth.found[start:end] = found.found
            truth.space[start:end], truth.space_told[start:end] = spaces(found, hyphenated)
            truth.opens[start:end] = found.starts == unit_starts[unit]
            truth.listed[start:end] = np.array([own.get("zone") == "references" for own in units])[unit]
            truth.spelling[start:end] = [
                text[a:b] for a, b in zip(found.starts.tolist(), found.ends.tolist(), strict=True)
            ]
        return truth


def read_set(folder: Path, repeats: int) -> Iterator[Batch]:
    lines = (folder / "gold.jsonl").read_text(encoding="utf-8").split("\n")
    units = {document["id"]: document["units"] for document in map(json.loads, filter(None, lines))}
    with tempfile.TemporaryDirectory() as scratch:
        sources = discover([folder / "pos"], ReadOptions(), Path(scratch)).sources
        for start in range(0, len(sources), DOCUMENTS_A_BATCH):
            shard, _ = read_shard(sources[start : start + DOCUMENTS_A_BATCH], ReadOptions())
            names = shard.documents["doc_id"].to_pylist()
            texts = [(folder / "extracted" / f"{name}.txt").read_text(encoding="utf-8") for name in names]
            yield Batch(shard, [units[name] for name in names], texts, repeats)


def train_spacing(batches: list[Batch]) -> None:
    examples = Examples(spacing.MODEL)
    for batch in batches:
        draft = Draft(batch.shard, OPTIONS)
        survey(draft)
        Ledger(draft).run(*clean.BEFORE_SPACING)
        gaps, truth = spacing.open_gaps(draft), Truth.of(draft, batch)
        examples.add(gaps, truth.space[gaps.places], truth.space_told[gaps.places], batch.repeats)
    examples.fit()


def train_lost_hyphen(batches: list[Batch]) -> None:
    examples = Examples(fusions.MODEL)
    for batch in batches:
        draft = Draft(clean.clean(batch.shard, RepairOptions(off=frozenset(["lost-hyphen"]))), OPTIONS)
        found, truth = fusions.candidates(draft), Truth.of(draft, batch)
        places = found.context.places
        right = [truth.spelling[place].lower() == word for place, word in zip(places, found.hyphenated, strict=True)]
        examples.add(found.context, np.array(right), truth.found[places])
    examples.fit(epochs=6)


def train_page_numbers(batches: list[Batch], cleaned: list[Shard]) -> None:
    """Real numbers against as many gaps, drawn at random, where a page might have ended."""
    examples, rng = Examples(page_numbers.MODEL), np.random.default_rng(0)
    for batch, shard in zip(batches, cleaned, strict=True):
        draft = Draft(shard, OPTIONS)
        real = integers(draft)[0]
        gaps = rng.choice(np.flatnonzero(draft.space & (draft.token != EDGE)), 4 * len(real))
        found = Truth.of(draft, batch).found
        examples.add(page_numbers.between(draft, real - 1, real + 1), np.zeros_like(real), found[real], 4)
        examples.add(page_numbers.between(draft, gaps, gaps + 1), np.ones_like(gaps), found[gaps])
    examples.fit(epochs=1, dropout=0.4)


def train_references(batches: list[Batch], cleaned: list[Shard]) -> None:
    examples = Examples(references.MODEL)
    for batch, shard in zip(batches, cleaned, strict=True):
        draft = Draft(shard, OPTIONS)
        truth, everywhere = Truth.of(draft, batch), Context(draft, np.flatnonzero(draft.token != EDGE))
        listed, found = truth.listed[everywhere.places], truth.found[everywhere.places]
        # Even odds for the two classes, so that a stretch's sum is evidence alone.
        examples.add(everywhere, listed, found & (listed | (everywhere.places % 4 == 0)))
    examples.fit(epochs=2, rate=0.15)


def without_furniture(shard: Shard) -> Draft:
    draft = sentences.draft_of(shard, OPTIONS)
    Ledger(draft).run(*sentences.FURNITURE)
    return draft


def add_boundaries(examples: Examples, draft: Draft, truth: Truth, repeats: int) -> None:
    places = boundaries.candidates(draft)
    examples.add(boundaries.surroundings(draft, places), truth.opens[places], truth.found[places], repeats)


def train_boundaries(batches: list[Batch], cleaned: list[Shard]) -> None:
    drafts = list(map(without_furniture, cleaned))
    truths = list(map(Truth.of, drafts, batches))
    screen, full = Examples(boundaries.SCREEN), Examples(boundaries.MODEL)
    for draft, truth, batch in zip(drafts, truths, batches, strict=True):
        gaps = boundaries.screened(draft)
        screen.add(gaps, truth.opens[gaps.places], truth.found[gaps.places], batch.repeats)
    screen.fit(epochs=1, rate=0.2, dropout=0)
    for draft, truth, batch in zip(drafts, truths, batches, strict=True):
        add_boundaries(full, draft, truth, batch.repeats)
    full.fit(rate=0.05, dropout=0.25)


def train_cased_boundaries(batches: list[Batch]) -> None:
    """Half of the documents keep their layout, with a stray blank line here and there as at the end of a page."""
    examples, rng = Examples(boundaries.CASED_MODEL), np.random.default_rng(0)
    for batch in batches:
        draft = without_furniture(clean.clean(batch.with_source_text(), OPTIONS))
        draft.layout[(draft.layout == LINE_BREAK) & (rng.random(len(draft)) < 0.02)] = PARAGRAPH_BREAK
        for start, end in draft.extents[::2].tolist():
            draft.layout[start:end] = 0
        add_boundaries(examples, draft, Truth.of(draft, batch), batch.repeats)
    examples.fit(rate=0.05, dropout=0.25)


def case_labels(draft: Draft, parts: case.Parts, truth: Truth) -> Ints:
    """The case class that spells each part right, or -1."""
    labels = np.full(len(parts.codes), -1)
    rows = zip(parts.context.places.tolist(), draft.words.spell(parts.codes), parts.numbers.tolist(), strict=True)
    for row, (place, part, number) in enumerate(rows):
        if truth.found[place]:
            right = PART.findall(truth.spelling[place])[number : number + 1]
            labels[row] = next((kind for kind in (LOWER, UPPER, TITLE, MIXED) if [spellings(part)[kind]] == right), -1)
    return labels


def train_case(batches: list[Batch], cleaned: list[Shard]) -> None:
    examples = Examples(case.MODEL)
    for batch, shard in zip(batches, cleaned, strict=True):
        draft = without_furniture(shard)
        Ledger(draft).run(boundaries)
        parts, truth = case.doubtful_parts(draft), Truth.of(draft, batch)
        labels, places = case_labels(draft, parts, truth), parts.context.places
        # A capital that only marks a sentence's start, found or missed, says nothing of the word.
        positional = ((parts.context["initial"] > 0) | truth.opens[places]) & (parts.numbers == 0) & (labels == TITLE)
        labels[positional] = LOWER
        examples.add(
            parts.context, labels, (labels >= 0) & (~positional | (parts.context["initial"] > 0)), batch.repeats
        )
    examples.fit(classes=4, epochs=2, rate=0.05, dropout=0.25)


def train_all(batches: list[Batch]) -> None:
    train_spacing(batches)
    train_lost_hyphen(batches)
    cleaned = [clean.clean(batch.shard, OPTIONS) for batch in batches]
    train_page_numbers(batches, cleaned)
    train_references(batches, cleaned)
    train_boundaries(batches, cleaned)
    train_cased_boundaries(batches)
    train_case(batches, cleaned)
