"""Train the two networks that mend tags: the screen and the tagger."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmend.text.arrays import Ints, encoded
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.models import Context
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation import case, tagging
from lemmend.text.sentences.annotation.cues import TITLE_STYLE, word_cues
from lemmend.text.shard import UPOS
from training.lessons import UNKNOWN, Lesson
from training.networks import Drills

# The share of the teacher's tokens that are used for each source of capitals, and how often the annotators' are.
TAUGHT_SHARE = {tagging.GUESSED: 1.0, tagging.PRINTED: 0.3, tagging.SEEN: 0.4}
GUM_REPEATS = {tagging.GUESSED: 4, tagging.PRINTED: 2, tagging.SEEN: 2}


def with_capitals(lesson: Lesson, source: int) -> Draft:
    """The lesson's draft as the tagger would meet it, with capitals from this source."""
    draft = lesson.draft()
    if source == tagging.GUESSED:
        Ledger(draft).run(case)
        return draft
    which, strings = encoded(lesson.spelling)
    right = draft.words.codes(strings.to_pylist()).take(which)
    draft.token = np.where(draft.words.trait("lower").take(right) == draft.token, right, draft.token)
    if source == tagging.SEEN:
        draft.tag = np.where(lesson.cased_tag == UNKNOWN, draft.tag, lesson.cased_tag)
    draft.changed()
    return draft


def _contexts(lessons: list[Lesson]) -> Iterator[tuple[Draft, dict[str, Ints], Context, Ints, Ints]]:
    """For each lesson and source: the draft, its word cues, the screen's context, the right tags and their weights."""
    rng = np.random.default_rng(0)
    for lesson in lessons:
        for source in TAUGHT_SHARE if (lesson.tag != UNKNOWN).any() else ():
            draft = with_capitals(lesson, source)
            by_word = word_cues(draft.words)
            context = tagging.screen_context(draft, by_word, np.full(draft.document_count, source))
            right = lesson.tag.take(context.places)
            if lesson.kind == "gum":
                times = np.full(len(right), GUM_REPEATS[source])
            else:
                # spaCy takes any word of a heading for a name.
                times = ~np.isin(context["style"], (zones.HEADING, TITLE_STYLE)) * 1
                times *= rng.random(len(right)) < TAUGHT_SHARE[source]
            yield draft, by_word, context, right, times * (right != UNKNOWN)


def train_screen(lessons: list[Lesson]) -> None:
    drills = Drills(tagging.SCREEN)
    for _, _, context, right, times in _contexts(lessons):
        is_right = context["tag"] == right
        drills.add(context, np.stack([is_right, ~is_right], axis=1), np.minimum(times, 2))
    drills.fit(epochs=2)


def train_tagger(lessons: list[Lesson]) -> None:
    drills = Drills(tagging.TAGGER)
    for draft, by_word, screened, right, times in _contexts(lessons):
        passed = tagging.passes(screened)
        context = tagging.tagger_context(draft, by_word, screened, passed)
        drills.add(context, right[passed, None] == np.arange(len(UPOS)), times[passed])
    drills.fit(epochs=5, rate=0.07, dropout=0.3)


def train(lessons: list[Lesson]) -> None:
    train_screen(lessons)
    train_tagger(lessons)
