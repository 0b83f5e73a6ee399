"""Train the models that find sentences and zones."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lemmend.text import clean, sentences
from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.text.ledger import Ledger
from lemmend.text.lexicon import Hashes
from lemmend.text.models import Context, Model
from lemmend.text.sentences import boundary_model, furniture, lines, references, segments
from lemmend.text.sentences.sequence_model import SequenceModel
from lemmend.text.shard import ZONES, Shard
from lemmend.text.words import EDGE
from training.batches import OPTIONS, Batch, Truth, each
from training.fitting import Examples
from training.parts import Parts, zoned_units
from training.sequences import UNKNOWN, Sequences

# How often a network meets a segment of each kind of document. Real and annotated ones count for more.
DRAWS = {"fold": 1, "fields": 1, "pages": 2, "pdf": 4, "craft": 4, "gum": 6}
STEPS_OF_DESCENT = 6000


@dataclass
class Case:
    """A batch as the sentences stage sees it once the furniture is out."""

    batch: Batch
    draft: Draft
    parts: Parts


def train_references(batches: list[Batch]) -> None:
    examples = Examples(references.MODEL)
    for batch in each(batches, ("fold", "craft", "gum")):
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


def vary_layout(draft: Draft, parts: Parts, rng: np.random.Generator) -> None:
    """Lines come in many ways: not at all, with blank lines between paragraphs or between all, or never wrapped."""
    paragraph = (lines.line_ends(draft) > lines.FULL) & (parts.opens != 0)
    paragraph |= (parts.opens == 1) & (draft.layout > 0) & (parts.part != np.roll(parts.part, 1))
    for start, end in draft.extents.tolist():
        layout, own = draft.layout[start:end], paragraph[start:end]
        style = rng.choice(["none", "plain", "blank", "double", "unwrapped"], p=[0.27, 0.5, 0.08, 0.05, 0.1])
        if style == "plain":
            # As at the end of a page.
            layout[(layout == LINE_BREAK) & (rng.random(len(layout)) < 0.01)] = PARAGRAPH_BREAK
        elif style == "double":
            layout[layout > 0] = PARAGRAPH_BREAK
        else:
            layout *= style == "blank"
            layout[own] = PARAGRAPH_BREAK * (style != "none")
    draft.changed()


def cases_of(batches: list[Batch], cased: bool) -> list[Case]:
    """With capitals the task is easier, so every third batch of the plain typeset texts is enough."""
    cases, rng = [], np.random.default_rng(0)
    for number, batch in enumerate(each(batches, DRAWS)):
        if not (cased and batch.kind in ("fold", "fields") and number % 3):
            draft = without_furniture(clean.clean(batch.with_source_text(), OPTIONS) if cased else batch.cleaned)
            cases.append(Case(batch, draft, Parts.for_fitting(draft, batch, zoned_units(batch))))
            if cased:
                vary_layout(draft, cases[-1].parts, rng)
    return cases


def fit_screen(cases: list[Case]) -> None:
    examples = Examples(boundary_model.SCREEN)
    for case, batch in zip(cases, each([case.batch for case in cases]), strict=True):
        gaps = boundary_model.screened(case.draft)
        opens = case.parts.opens.take(gaps.places)
        examples.add(gaps, opens, opens != UNKNOWN, batch.repeats)
    examples.fit(epochs=1, rate=0.2, dropout=0)


def fit_gaps(model: Model, cases: list[Case]) -> list[Ints]:
    """Fit the model of single gaps, and give each case's odds as a model that never saw its document has them.

    The network would otherwise learn to trust those odds more than they deserve.
    """
    found: list[tuple[Ints, Hashes, Ints, Bools, int]] = []
    for case, batch in zip(cases, each([case.batch for case in cases]), strict=True):
        places = boundary_model.candidates(case.draft)
        slots = np.stack(list(model.slots(boundary_model.surroundings(case.draft, places))), axis=1)
        found.append((places, slots, case.parts.opens.take(places), case.draft.doc(places) % 2 == 0, batch.repeats))
    odds: list[Ints] = [np.full(len(case.draft), boundary_model.NEVER, np.int16) for case in cases]
    for held_out in (False, True, None):
        examples = Examples(model)
        for _, slots, opens, half, repeats in found:
            usable = (opens != UNKNOWN) & (half != held_out)
            examples.slots += [slots[usable]] * (repeats // 2 or 1)
            examples.labels += [opens[usable]] * (repeats // 2 or 1)
        examples.fit(epochs=2 if held_out is None else 1, rate=0.05, dropout=0.25)
        for own, (places, slots, _, half, _) in zip(odds, found, strict=True):
            own[places[half == held_out]] = model.weights.take(slots[half == held_out]).sum(axis=1)
    return odds


def sequences_of(network: SequenceModel, cases: list[Case], odds: list[Ints]) -> Sequences:
    sequences = Sequences(network)
    for case, own, batch in zip(cases, odds, each([case.batch for case in cases]), strict=True):
        draft = case.draft
        starts = segments.cuts(draft, own)
        zones = case.parts.zone.take((starts + segments.ends_of(draft, starts)) // 2)
        context = segments.describe(draft, starts, own)
        sequences.add(context, draft.doc(starts), case.parts.opens.take(starts), zones, DRAWS[batch.kind])
    return sequences


def train_sentences(batches: list[Batch]) -> None:
    cases = cases_of(batches, cased=False)
    fit_screen(cases)
    sequences_of(segments.NETWORK, cases, fit_gaps(boundary_model.MODEL, cases)).fit(len(ZONES), STEPS_OF_DESCENT)


def train_cased_sentences(batches: list[Batch]) -> None:
    cases = cases_of(batches, cased=True)
    odds = fit_gaps(boundary_model.CASED_MODEL, cases)
    sequences_of(segments.CASED_NETWORK, cases, odds).fit(len(ZONES), STEPS_OF_DESCENT)


STEPS = {"references": train_references, "sentences": train_sentences, "sentences-cased": train_cased_sentences}
