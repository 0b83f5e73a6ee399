"""Train the models that mend words."""

from __future__ import annotations

import dataclasses
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType

import numpy as np

from lemmend.settings import RepairOptions
from lemmend.text import clean
from lemmend.text.alignment import align
from lemmend.text.arrays import Bools, Ints, offsets
from lemmend.text.clean import hyphens, lost_hyphens, lost_spaces, quotes, scans, spacing, splits
from lemmend.text.clean.compounds import CLOSED, OPEN, Halves, hyphen_cases
from lemmend.text.clean.judge import Cases, Judge, in_document
from lemmend.text.clean.language import survey
from lemmend.text.clean.readings import Readings
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from training import damage, lemmas, trees
from training.batches import OPTIONS, Batch, Truth, each
from training.fitting import Examples, is_held_out

# Some cases in their draft; which of them are right; and of which that is known.
Lesson = tuple[Draft, Cases, Bools, Bools]

# The share of a word's own hyphens that fall at the end of a line.
LINE_END_SHARE = 1 / 11
# Users' documents are clean more often than the ones that we damage.
CLEAN_REPEATS = 3


def draft_before(module: ModuleType, batch: Batch) -> Draft:
    """The batch as the rules of this module find it, but for the few repairs of the models that are yet to train."""
    untrained = {*STEPS, "odd-hyphen", "hyphen-from-source"} - {"sound-lemmas", "quote", "spacing"}
    draft = Draft(batch.shard, RepairOptions(off=frozenset(untrained)))
    survey(draft)
    ledger = Ledger(draft)
    ledger.run(*clean.BEFORE_SPACING)
    if module in clean.AFTER_SPACING:
        spacing.restore_spacing(draft)
        ledger.run(*clean.AFTER_SPACING[: clean.AFTER_SPACING.index(module)])
    return draft


def with_damage(batches: list[Batch], kind: damage.Damage) -> Iterator[Batch]:
    for seed, batch in enumerate(each(batches)):
        yield dataclasses.replace(batch, shard=damage.damaged(batch.shard, kind, seed))


def right_texts(draft: Draft, batch: Batch, starts: Iterable[int], ends: Iterable[int]) -> list[str]:
    """What the right text has for each run of tokens: "" if that is unknown, and "?" if the run is part of a word."""
    texts, first, last = [], np.full(len(draft), -1), np.full(len(draft), -1)
    for (start, end), units in zip(draft.extents.tolist(), batch.units, strict=True):
        texts.append(" ".join(unit["text"] for unit in units).replace("‐", "-") + " ")
        found = align(draft.words.array(draft.token[start:end]), texts[-1])
        reached = 1 + sum(map(len, texts[:-1]))
        first[start:end] = np.where(found.found, found.starts + reached, -1)
        last[start:end] = np.where(found.found, found.ends + reached, -1)
    text = " " + "".join(texts)
    spans = ((first.item(start), last.item(end - 1)) for start, end in zip(starts, ends, strict=True))
    return ["" if min(a, b) < 0 else "?" if text[a - 1].isalpha() or text[b].isalpha() else text[a:b] for a, b in spans]


def spelt(draft: Draft, readings: Readings) -> list[str]:
    words = draft.words.spell(readings.codes)
    return [" ".join(words[start:end]) for start, end in itertools.pairwise(offsets(readings.counts).tolist())]


def verdicts(proposed: Iterable[str], right: list[str]) -> tuple[Bools, Bools]:
    same = [ours.lower() == " ".join(theirs.lower().split()) for ours, theirs in zip(proposed, right, strict=True)]
    return np.array(same, np.bool_), np.array(list(map(bool, right)), np.bool_)


def is_taught(draft: Draft, places: Ints) -> Bools:
    held_out = np.array(list(map(is_held_out, draft.documents["doc_id"].to_pylist())), np.bool_)
    return ~draft.in_documents(places, held_out)


def train_judge(judge: Judge, lessons: Iterable[Lesson], repeats: int = CLEAN_REPEATS) -> None:
    lessons = [(draft, cases, right, known & is_taught(draft, cases.places)) for draft, cases, right, known in lessons]
    trees.fit(judge.alone, [(cases.cues, right, known) for _, cases, right, known in lessons], 144, even=True)
    second = []
    for draft, cases, right, known in lessons:
        cues = in_document(draft, cases, judge.alone.score(cases.cues))
        is_clean = draft.in_documents(cases.places, draft.per_document(cases.places[right]) == 0)
        second += [(cues, right, known), *[(cues, right, known & is_clean)] * (repeats - 1)]
    trees.fit(judge.in_document, second, 36)


def spaces_lessons(batches: list[Batch], module: ModuleType, kind: damage.Damage) -> Iterator[Lesson]:
    for batch in with_damage(batches, kind):
        draft = draft_before(module, batch)
        readings, cases = module.candidates(draft)
        right = right_texts(draft, batch, readings.starts.tolist(), readings.ends.tolist())
        yield draft, cases, *verdicts(spelt(draft, readings), right)


def letters_lessons(
    batches: list[Batch],
    spoil: Callable[[list[str], random.Random], Iterable[str]],
    find: Callable[[Draft], tuple[Readings, Cases]],
) -> Iterator[Lesson]:
    for seed, batch in enumerate(each(batches)):
        draft, rng = Draft(batch.shard, OPTIONS), random.Random(seed)
        right = draft.token.copy()
        for start, end in draft.extents.tolist():
            draft.token[start:end] = draft.words.codes(list(spoil(draft.spell(np.arange(start, end)), rng)))
        draft.changed()
        readings, cases = find(draft)
        yield draft, cases, *verdicts(spelt(draft, readings), draft.words.spell(right.take(readings.starts)))


def misread_candidates(draft: Draft) -> tuple[Readings, Cases]:
    return scans.misread_candidates(draft, scans.odd_tokens(draft)[1])


def dropped_candidates(draft: Draft) -> tuple[Readings, Cases]:
    return scans.dropped_candidates(draft, scans.dropped_places(draft))


def line_end_lessons(batches: list[Batch]) -> Iterator[Lesson]:
    """Words with a hyphen of their own, and in some documents words that are broken at a syllable."""
    for seed, batch in enumerate(each(batches)):
        draft, rng = draft_before(lost_hyphens, batch), random.Random(seed)
        spelling, rows = Truth.of(draft, batch).spelling, []
        for start, end in draft.extents.tolist():
            cased, rate = rng.random() < 0.5, rng.choice([0, 0, 0.01, 0.03, 0.06])
            for place in range(start, end):
                word = spelling[place] if cased else spelling[place].lower()
                own = [at for at, letter in enumerate(word[1:-1], 1) if letter == "-"]
                if rng.random() < (LINE_END_SHARE if own else rate) and word.lower() == draft.text(place):
                    cut = rng.choice(own) if own else damage.syllable_cut(word, rng)
                    rows += [(place, (word[:cut], word[cut + bool(own) :]), not own)] * bool(cut)
        places, halves, broken = zip(*rows, strict=True)
        cases = hyphen_cases(draft, np.array(places), Halves.of(halves), np.where(broken, CLOSED, OPEN))
        yield draft, cases, np.array(broken), np.ones(len(rows), np.bool_)


def stray_lessons(batches: list[Batch]) -> Iterator[Lesson]:
    for batch in with_damage(batches, damage.hyphenate):
        draft = draft_before(lost_hyphens, batch)
        cases, halves = lost_hyphens.stray_candidates(draft)
        places = cases.places
        yield draft, cases, *verdicts(halves.joined(""), right_texts(draft, batch, places, places + 1))


def lost_hyphen_lessons(batches: list[Batch]) -> Iterator[Lesson]:
    """Typesetting loses more hyphens than real line ends do, so many typeset documents get theirs back."""
    for seed, batch in enumerate(each(batches)):
        # Words that ran together had no hyphen, though `of-the` is in the lexicon.
        shard = damage.damaged(batch.shard, damage.fuse, seed) if seed % 4 == 0 else batch.shard
        draft, rng = draft_before(lost_hyphens, dataclasses.replace(batch, shard=shard)), np.random.default_rng(seed)
        places = lost_hyphens.lost_candidates(draft)[0].places
        if batch.kind in ("fold", "fields"):
            shares = rng.choice([1, 0.6, 0, 0], draft.document_count).take(draft.doc(places))
            places = places[rng.random(len(places)) < shares]
            right = [text.lower() for text in right_texts(draft, batch, places, places + 1)]
            lost = np.array(["-" in text and " " not in text for text in right], np.bool_)
            draft.token[places[lost]] = draft.words.codes(list(itertools.compress(right, lost)))
            draft.changed()
        cases, halves = lost_hyphens.lost_candidates(draft)
        places = cases.places
        yield draft, cases, *verdicts(halves.joined("-"), right_texts(draft, batch, places, places + 1))


def train_quote(batches: list[Batch]) -> None:
    """A curly quote shows which it is; a straight one, by the side on which the right text has a space."""
    examples = Examples(quotes.MODEL)
    for batch in each(batches):
        draft = Draft(batch.shard, OPTIONS)
        places, truth = draft.where(draft.words.among("“”‘’\"'")), Truth.of(draft, batch)
        told = (
            truth.space_told[places - 1] & truth.space_told[places] & (truth.space[places - 1] != truth.space[places])
        )
        opens = np.where(draft.is_among(places, "\"'"), truth.space[places - 1], draft.is_among(places, "“‘"))
        known = (told | ~draft.is_among(places, "\"'")) & is_taught(draft, places)
        examples.add(quotes.around_quotes(draft, places), opens, known, min(batch.repeats, 3))
    examples.fit(epochs=6)


def train_spacing(batches: list[Batch]) -> None:
    examples = Examples(spacing.MODEL)
    for batch in each(batches):
        draft = draft_before(spacing, batch)
        gaps, truth = spacing.open_gaps(draft), Truth.of(draft, batch)
        known = truth.space_told[gaps.places] & is_taught(draft, gaps.places)
        if batch.kind == "fields":
            # The textbooks have one publisher, whose way with dashes would drown out all others.
            known &= ~draft.is_among(gaps.places, "—–") & ~draft.is_among(gaps.places + 1, "—–")
        examples.add(gaps, truth.space[gaps.places], known, batch.repeats)
    examples.fit()


STEPS: dict[str, Callable[[list[Batch]], None]] = {
    "sound-lemmas": lambda _: lemmas.build(),
    "quote": train_quote,
    "spacing": train_spacing,
    "lost-letter": lambda batches: train_judge(
        scans.DROPPED, letters_lessons(batches, damage.drop_letters, dropped_candidates)
    ),
    "misread-letter": lambda batches: train_judge(
        scans.MISREAD, letters_lessons(batches[::3], damage.misread, misread_candidates)
    ),
    "split-word": lambda batches: train_judge(splits.JUDGE, spaces_lessons(batches, splits, damage.split)),
    "line-end-hyphen": lambda batches: train_judge(hyphens.LINE_END, line_end_lessons(batches), repeats=1),
    "lost-space": lambda batches: train_judge(
        lost_spaces.JUDGE, spaces_lessons(batches, lost_spaces, damage.fuse), repeats=1
    ),
    "stray-hyphen": lambda batches: train_judge(lost_hyphens.STRAY, stray_lessons(batches)),
    "lost-hyphen": lambda batches: train_judge(lost_hyphens.LOST, lost_hyphen_lessons(batches), repeats=1),
}
