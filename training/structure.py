"""Train the models that find sentences and zones."""

from __future__ import annotations

import numpy as np

from lemmend.text import clean, sentences
from lemmend.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.text.ledger import Ledger
from lemmend.text.models import Context
from lemmend.text.sentences import boundary_model, furniture, references
from lemmend.text.shard import Shard
from lemmend.text.words import EDGE
from training.batches import OPTIONS, Batch, Truth, each
from training.fitting import Examples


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
    Ledger(draft).run(*furniture.RULE_MODULES)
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


STEPS = {
    "references": train_references,
    "boundary-screen": train_screen,
    "boundary": train_boundaries,
    "boundary-cased": train_cased_boundaries,
}
