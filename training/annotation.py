"""Train the models that restore case."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.lexicon import LOWER, MIXED, TITLE, UPPER
from lemmend.text.sentences import boundaries
from lemmend.text.sentences.annotation import case_model
from lemmend.text.sentences.annotation.spellings import PART, spelling
from training.batches import Batch, Truth, each
from training.fitting import Examples
from training.structure import without_furniture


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


STEPS = {"case": train_case}
