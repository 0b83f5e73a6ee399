"""Train the models that find page furniture."""

from __future__ import annotations

import numpy as np

from lemmend.text.draft import Draft
from lemmend.text.sentences.furniture import page_numbers
from lemmend.text.sentences.numerals import integers
from lemmend.text.words import EDGE
from training.batches import OPTIONS, Batch, Truth, each
from training.fitting import Examples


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


STEPS = {"page-number": train_page_numbers}
