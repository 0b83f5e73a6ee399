"""Train the models that find sentences and zones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lemmend.text import clean, sentences
from lemmend.text.draft import LINE_BREAK, PARAGRAPH_BREAK, Draft
from lemmend.text.ledger import Ledger
from lemmend.text.models import Context, Model
from lemmend.text.sentences import furniture, gaps, lines, references, segments
from lemmend.text.sentences.segment_cues import describe
from lemmend.text.sentences.sequence_model import SequenceModel
from lemmend.text.sentences.zones import HEADING
from lemmend.text.shard import ZONES, Shard
from lemmend.text.words import EDGE, HAS_LETTER
from training.batches import OPTIONS, Batch, Truth, each
from training.fitting import Examples
from training.parts import Parts, zoned_units
from training.sequences import UNKNOWN, Sequences

# How often a model meets a segment of each kind of document. Real and annotated ones count for more.
DRAWS = {"fold": 1, "fields": 1, "pages": 1, "pdf": 3, "craft": 5, "gum": 9}
STEPS_OF_DESCENT = 12_000


@dataclass
class Case:
    """A batch as the sentences stage sees it once the furniture is out."""

    batch: Batch
    draft: Draft
    parts: Parts


def train_references(batches: list[Batch]) -> None:
    """The model of what a reference list's tokens look like."""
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
        style = rng.choice(["none", "plain", "blank", "double", "unwrapped"], p=[0.25, 0.52, 0.08, 0.05, 0.1])
        if style == "plain":
            # As at the end of a page.
            layout[(layout == LINE_BREAK) & (rng.random(len(layout)) < 0.01)] = PARAGRAPH_BREAK
        elif style == "double":
            layout[layout > 0] = PARAGRAPH_BREAK
        else:
            layout *= style == "blank"
            layout[own] = PARAGRAPH_BREAK * (style != "none")
    draft.changed()


def wrap_headings(draft: Draft, parts: Parts, rng: np.random.Generator) -> None:
    """A heading's type is larger than the text's, so fewer of its letters fill a line."""
    columns, places = (
        np.cumsum(draft.trait("length").astype(np.int64) + draft.space),
        np.flatnonzero(parts.part == HEADING),
    )
    for heading in np.split(places, np.flatnonzero(parts.opens.take(places) != 0))[1:]:
        draft.layout[heading[1:]] = 0
        line = (columns.take(heading) - columns[heading[0] - 1]) // rng.integers(38, 80)
        wraps = heading[1:][np.diff(line) > 0]
        wraps = wraps[draft.space.take(wraps - 1) & draft.has(wraps, HAS_LETTER)]
        # The clean stage takes a short line's end for a paragraph's.
        draft.layout[wraps] = rng.choice([LINE_BREAK, PARAGRAPH_BREAK])
    draft.changed()


def with_other_lines(case: Case, rng: np.random.Generator) -> list[Case]:
    """The case with its layout varied. A real document is learnt from with its own lines too."""
    other = Case(case.batch, case.draft.only(np.ones(len(case.draft), np.bool_)), case.parts)
    if case.batch.kind in ("fold", "fields"):
        wrap_headings(other.draft, other.parts, rng)
    vary_layout(other.draft, other.parts, rng)
    return [other, case] if case.batch.kind in ("pdf", "gum", "craft") else [other]


def cases_of(batches: list[Batch], cased: bool) -> list[Case]:
    """With capitals the task is easier, so every third batch of the plain typeset texts is enough."""
    cases, rng = [], np.random.default_rng(0)
    for number, batch in enumerate(each(batches, DRAWS)):
        if not (cased and batch.kind in ("fold", "fields") and number % 3):
            draft = without_furniture(clean.clean(batch.with_source_text(), OPTIONS) if cased else batch.cleaned)
            case = Case(batch, draft, Parts.for_fitting(draft, batch, zoned_units(batch)))
            cases += with_other_lines(case, rng) if cased else [case]
    return cases


def in_turn(cases: list[Case]) -> Iterator[Case]:
    """Each case while its own lexicon is in use."""
    return (case for case, _ in zip(cases, each([case.batch for case in cases]), strict=True))


def fit_screen(cases: list[Case]) -> None:
    examples = Examples(gaps.SCREEN)
    for case in in_turn(cases):
        context = gaps.screened(case.draft)
        opens = case.parts.opens.take(context.places)
        examples.add(context, opens, opens != UNKNOWN, DRAWS[case.batch.kind])
    examples.fit(epochs=1, rate=0.15, dropout=0.1)


def fit_segments(cases: list[Case], gap_model: Model, network: SequenceModel, start: SequenceModel | None) -> None:
    examples, sequences = Examples(gap_model), Sequences(network)
    for case in in_turn(cases):
        draft, starts, draws = case.draft, gaps.likely_gaps(case.draft), DRAWS[case.batch.kind]
        # Documents that are held out have no labels.
        starts = starts[draft.in_documents(starts, case.parts.opens.take(draft.extents[:, 0]) != UNKNOWN)]
        ends, opens = segments.ends_of(draft, starts), case.parts.opens.take(starts)
        context = describe(draft, starts, ends)
        examples.add(context, opens, opens != UNKNOWN, draws)
        sequences.add(context, draft.doc(starts), opens, case.parts.zone.take((starts + ends) // 2), draws)
    examples.fit(epochs=2, rate=0.1, dropout=0.2)
    sequences.fit(len(ZONES), STEPS_OF_DESCENT // (2 if start else 1), rate=0.02, dropout=0.45, start=start)


def train_sentences(batches: list[Batch]) -> None:
    """The network for cased text goes on from the other, which has seen more words."""
    plain, cased = cases_of(batches, cased=False), cases_of(batches, cased=True)
    fit_screen(plain + cased)
    fit_segments(plain, segments.GAP_MODEL, segments.NETWORK, start=None)
    fit_segments(cased, segments.CASED_GAP_MODEL, segments.CASED_NETWORK, start=segments.NETWORK)


STEPS = {"references": train_references, "sentences": train_sentences}
