"""Train the models, each on drafts that have passed the steps before it, as they will in use."""

from __future__ import annotations

import numpy as np

from lemmend.tasks import clean, sentences
from lemmend.tasks.arrays import Ints
from lemmend.tasks.clean import lost_hyphens, spacing
from lemmend.tasks.clean.language import survey
from lemmend.tasks.sentences import boundaries, boundary_model, case_model, page_numbers, references
from lemmend.tasks.sentences.numerals import integers
from lemmend.tasks.sentences.spellings import PART, spelling
from lemmend.tasks.shard import Shard
from lemmend.tasks.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.tasks.text.ledger import Ledger
from lemmend.tasks.text.lexicon import LOWER, MIXED, TITLE, UPPER
from lemmend.tasks.text.models import Context
from lemmend.tasks.text.options import RepairOptions
from lemmend.tasks.text.words import EDGE
from training.batches import OPTIONS, Batch, Truth, each
from training.fitting import Examples


def train_spacing(batches: list[Batch]) -> None:
    examples = Examples(spacing.MODEL)
    for batch in each(batches):
        draft = Draft(batch.shard, OPTIONS)
        survey(draft)
        Ledger(draft).run(*clean.BEFORE_SPACING)
        gaps, truth = spacing.open_gaps(draft), Truth.of(draft, batch)
        examples.add(gaps, truth.space[gaps.places], truth.space_told[gaps.places], batch.repeats)
    examples.fit()


def train_lost_hyphen(batches: list[Batch]) -> None:
    examples = Examples(lost_hyphens.MODEL)
    for batch in each(batches):
        draft = Draft(clean.clean(batch.shard, RepairOptions(off=frozenset(["lost-hyphen"]))), OPTIONS)
        found, truth = lost_hyphens.candidates(draft), Truth.of(draft, batch)
        places = found.context.places
        right = [truth.spelling[place].lower() == word for place, word in zip(places, found.hyphenated, strict=True)]
        examples.add(found.context, np.array(right), truth.found[places])
    examples.fit(epochs=6)


def train_page_numbers(batches: list[Batch]) -> None:
    """Real numbers against as many gaps, drawn at random, where a page might have ended."""
    examples, rng = Examples(page_numbers.MODEL), np.random.default_rng(0)
    for batch in each(batches):
        draft = Draft(batch.cleaned, OPTIONS)
        real = integers(draft)[0]
        gaps = rng.choice(np.flatnonzero(draft.space & (draft.token != EDGE)), 4 * len(real))
        found = Truth.of(draft, batch).found
        examples.add(page_numbers.between(draft, real - 1, real + 1), np.zeros_like(real), found[real], 4)
        examples.add(page_numbers.between(draft, gaps, gaps + 1), np.ones_like(gaps), found[gaps])
    examples.fit(epochs=1, dropout=0.4)


def train_references(batches: list[Batch]) -> None:
    examples = Examples(references.MODEL)
    for batch in each(batches):
        draft = Draft(batch.cleaned, OPTIONS)
        truth, everywhere = Truth.of(draft, batch), Context(draft, np.flatnonzero(draft.token != EDGE))
        listed, found = truth.listed[everywhere.places], truth.found[everywhere.places]
        # Even odds for the two classes, so that a stretch's sum is evidence alone.
        examples.add(everywhere, listed, found & (listed | (everywhere.places % 9 == 0)))
    examples.fit(epochs=2, rate=0.15)


def without_furniture(shard: Shard) -> Draft:
    draft = sentences.draft_of(shard, OPTIONS)
    Ledger(draft).run(*sentences.FURNITURE)
    return draft


def add_boundaries(examples: Examples, draft: Draft, truth: Truth, repeats: int) -> None:
    places = boundary_model.candidates(draft)
    examples.add(boundary_model.surroundings(draft, places), truth.opens[places], truth.found[places], repeats)


def train_screen(batches: list[Batch]) -> None:
    examples = Examples(boundary_model.SCREEN)
    for batch in each(batches):
        draft = without_furniture(batch.cleaned)
        gaps, truth = boundary_model.screened(draft), Truth.of(draft, batch)
        examples.add(gaps, truth.opens[gaps.places], truth.found[gaps.places], batch.repeats)
    examples.fit(epochs=1, rate=0.2, dropout=0)


def train_boundaries(batches: list[Batch]) -> None:
    examples = Examples(boundary_model.MODEL)
    for batch in each(batches):
        draft = without_furniture(batch.cleaned)
        add_boundaries(examples, draft, Truth.of(draft, batch), batch.repeats)
    examples.fit(epochs=2, rate=0.05, dropout=0.25)


def train_cased_boundaries(batches: list[Batch]) -> None:
    """Half of the documents keep their layout, with a stray blank line here and there as at the end of a page."""
    examples, rng = Examples(boundary_model.CASED_MODEL), np.random.default_rng(0)
    for batch in each(batches):
        draft = without_furniture(clean.clean(batch.with_source_text(), OPTIONS))
        draft.layout[(draft.layout == LINE_BREAK) & (rng.random(len(draft)) < 0.02)] = PARAGRAPH_BREAK
        for start, end in draft.extents[::2].tolist():
            draft.layout[start:end] = 0
        add_boundaries(examples, draft, Truth.of(draft, batch), batch.repeats)
    examples.fit(epochs=2, rate=0.05, dropout=0.25)


def case_labels(draft: Draft, parts: case_model.Parts, truth: Truth) -> Ints:
    """The case class that spells each part right, or -1."""
    labels = np.full(len(parts.codes), -1)
    rows = zip(parts.context.places.tolist(), draft.words.spell(parts.codes), parts.numbers.tolist(), strict=True)
    for row, (place, part, number) in enumerate(rows):
        if truth.found[place]:
            right = PART.findall(truth.spelling[place])[number : number + 1]
            labels[row] = next((kind for kind in (LOWER, UPPER, TITLE, MIXED) if [spelling(part, kind)] == right), -1)
    return labels


def train_case(batches: list[Batch]) -> None:
    examples, rng = Examples(case_model.MODEL), np.random.default_rng(0)
    for batch in each(batches):
        draft = without_furniture(batch.cleaned)
        Ledger(draft).run(boundaries)
        parts, truth = case_model.doubtful_parts(draft), Truth.of(draft, batch)
        labels, places = case_labels(draft, parts, truth), parts.context.places
        # A capital that only marks a sentence's start, found or missed, says nothing of the word.
        positional = ((parts.context["initial"] > 0) | truth.opens[places]) & (parts.numbers == 0) & (labels == TITLE)
        labels[positional] = LOWER
        usable = (labels >= 0) & (~positional | (parts.context["initial"] > 0))
        # A word that one document uses a hundred times is still one example of how to write it.
        share = 4 / np.bincount(parts.groups)[parts.groups]
        for _ in range(batch.repeats):
            examples.add(parts.context, labels, usable & (rng.random(len(labels)) < share))
    examples.fit(classes=4, epochs=2, rate=0.05, dropout=0.25)


STEPS = {
    "spacing": train_spacing,
    "lost-hyphen": train_lost_hyphen,
    "page-number": train_page_numbers,
    "references": train_references,
    "boundary-screen": train_screen,
    "boundary": train_boundaries,
    "boundary-cased": train_cased_boundaries,
    "case": train_case,
}
