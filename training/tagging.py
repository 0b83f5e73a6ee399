"""Train the two networks that mend tags: the screen and the tagger."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmend.text.arrays import Ints, encoded
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation import case, tagging
from lemmend.text.sentences.annotation.cues import TITLE_STYLE, word_cues
from lemmend.text.sentences.annotation.network import Evidence, Source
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


def _contexts(lessons: list[Lesson]) -> Iterator[tuple[Lesson, Draft, int, Evidence, Ints]]:
    """For each lesson that has tags, and each source of capitals: the tagger's evidence, and its places."""
    for lesson in lessons:
        for source in TAUGHT_SHARE if (lesson.tag != UNKNOWN).any() else ():
            draft = with_capitals(lesson, source)
            places = np.flatnonzero(tagging.taggable(draft) & (lesson.tag != UNKNOWN))
            context = tagging.tagger_context(
                draft, word_cues(draft.words), np.full(draft.document_count, source), places
            )
            yield lesson, draft, source, {"token": Source(context)}, places


def tagger_drills(lessons: list[Lesson]) -> Drills:
    drills, rng = Drills(tagging.TAGGER), np.random.default_rng(0)
    for lesson, _, source, evidence, places in _contexts(lessons):
        # spaCy takes any word of a heading for a name.
        taught = ~np.isin(lesson.style.take(places), (zones.HEADING, TITLE_STYLE))
        taught &= rng.random(len(places)) < TAUGHT_SHARE[source]
        times = np.full(len(places), GUM_REPEATS[source]) if lesson.kind == "gum" else taught
        drills.add(evidence, lesson.tag.take(places)[:, None] == np.arange(len(UPOS)), times)
    return drills


def screen_drills(lessons: list[Lesson]) -> Drills:
    """The screen learns where the tagger would choose another tag, which is easier to tell than where one is wrong."""
    drills = Drills(tagging.SCREEN)
    for _, draft, source, evidence, places in _contexts(lessons):
        changed, usable = np.zeros((2, len(draft)), np.bool_)
        changed[places], usable[places] = tagging.TAGGER.score(evidence).argmax(axis=1) != draft.tag.take(places), True
        screened = tagging.screen_evidence(draft, word_cues(draft.words), np.full(draft.document_count, source))
        drills.add(screened, np.stack([~changed, changed], axis=1), usable)
    return drills


def train(lessons: list[Lesson]) -> None:
    tagger_drills(lessons).fit(epochs=5, rate=0.07, dropout=0.25)
    screen_drills(lessons).fit(epochs=2)
