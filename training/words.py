"""Train the models that mend words."""

from __future__ import annotations

import numpy as np

from lemmend.settings import RepairOptions
from lemmend.text import clean
from lemmend.text.clean import lost_hyphens, spacing
from lemmend.text.clean.language import survey
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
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


STEPS = {"spacing": train_spacing, "lost-hyphen": train_lost_hyphen}
