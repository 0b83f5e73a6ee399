"""Train the two networks that restore case: the screen, and the one that weighs the words in doubt."""

from __future__ import annotations

import random
import string
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, encoded
from lemmend.text.draft import Draft
from lemmend.text.lexicon import LOWER, MIXED, TITLE, UPPER
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation import case_model, case_screen
from lemmend.text.sentences.annotation.cues import TITLE_STYLE, initials, styles, word_cues
from lemmend.text.sentences.annotation.spellings import PART, spelling
from lemmend.text.words import ALPHA
from training.lessons import Lesson
from training.networks import Drills

# How many times each example of a set counts.
REPEATS = {"gum": 4, "craft": 4, "pdf": 3, "abstracts": 2, "fields": 2}
# A textbook's other chapters have taught the lexicon its names, as nothing will have for a user's. So we hide
# this share of the pairs of words that fewer than six articles have.
HIDDEN_PAIRS, RARE_GRADE = 0.6, 4
# A word that one document uses a hundred times is still few examples of how to write it.
MOST_USES = 8
SCREEN_SAMPLE = 0.25
# The share of long words that we misspell, so that a word is not taken for a name just for being unknown.
DAMAGE = 0.003


def _misspelt(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 2)
    wrong_letter = word[:at] + rng.choice(string.ascii_lowercase) + word[at + 1 :]
    return rng.choice([wrong_letter, wrong_letter, word[:at] + word[at + 1 :], word[min(at, 3) :], word[:-2]])


def _drafts(lessons: list[Lesson]) -> Iterator[tuple[Lesson, Draft, Ints, Bools]]:
    """Each draft, slightly damaged, with the code of each token's right spelling, and where a capital is only style."""
    for number, lesson in enumerate(lessons):
        draft, rng = lesson.draft(), random.Random(number)
        words, (which, strings) = draft.words, encoded(lesson.spelling)
        right = words.codes(strings.to_pylist()).take(which)
        is_long = draft.each(words.having(ALPHA) & (words.trait("length") > 5))
        plain = np.flatnonzero(is_long & (right == draft.token)).tolist()
        for_style = lesson.opens | initials(draft) | _in_title_case(draft, right)
        places = np.array(rng.sample(plain, int(len(plain) * DAMAGE * (lesson.kind != "gum"))), np.intp)
        draft.token[places] = right[places] = words.codes([_misspelt(word, rng) for word in draft.spell(places)])
        # As spaCy tags words that it does not know.
        draft.tag[places] = [rng.choice([tags.PROPN, tags.NOUN, tag]) for tag in draft.tag[places]]
        draft.changed()
        if lesson.kind == "fields":
            pairs, hashes = case_screen.pairs(draft), draft.trait("word")
            pairs[((hashes ^ np.roll(hashes, -1) >> 8) % 100 < HIDDEN_PAIRS * 100) & (pairs >> 4 <= RARE_GRADE)] = 0
        yield lesson, draft, right, for_style


def _in_title_case(draft: Draft, right: Ints) -> Bools:
    """The headings, titles and first lines in which nearly every long word has a capital."""
    sentence = np.cumsum(draft.opens)
    is_long = draft.trait("length") > 3
    capitals = np.bincount(sentence, is_long & (draft.words.trait("case").take(right) != LOWER))
    is_raised = (capitals * 4 > np.bincount(sentence, is_long) * 3).take(sentence)
    is_first = np.isin(sentence, sentence.take(draft.extents[:, 0]))
    found: Bools = is_raised & (is_first | np.isin(styles(draft), (zones.HEADING, TITLE_STYLE)))
    return found


def _case_of(part: str, right: str, number: int) -> int:
    """The case class that spells this part of a token right, or -1."""
    found = PART.findall(right if right.replace("-", "").lower() != part else right.replace("-", ""))[number:][:1]
    return next((case for case in (LOWER, UPPER, TITLE, MIXED) if [spelling(part, case)] == found), -1)


def right_cases(draft: Draft, parts: case_model.Parts, right: Ints, for_style: Bools) -> Bools:
    """For each part, the classes that may be right. A capital that is only style says nothing of the word."""
    words, places = draft.words, parts.places
    which, keys = distinct(
        parts.codes.astype(np.int64) << 32 | right.take(places).astype(np.int64) << 3 | parts.numbers
    )
    spelt = words.spell(keys >> 32), words.spell(keys >> 3 & (1 << 29) - 1), (keys & 7).tolist()
    cases = np.array(list(map(_case_of, *spelt))).take(which)
    classes: Bools = cases[:, None] == np.arange(4)
    is_letter = words.trait("length").take(parts.codes) == 1
    classes[for_style.take(places) & ((cases == TITLE) | ((cases == UPPER) & is_letter)), LOWER] = True
    return classes


def _sampled(parts: case_model.Parts, rng: np.random.Generator) -> Bools:
    return rng.random(len(parts.codes)) * parts.uses.sizes.take(parts.uses.groups) < MOST_USES


def train_screen(lessons: list[Lesson]) -> None:
    drills, rng = Drills(case_screen.SCREEN), np.random.default_rng(0)
    for lesson, draft, right, for_style in _drafts(lessons):
        case = draft.words.trait("case").take(right)
        usable = case_screen.is_word(draft) & (draft.words.trait("length").take(right) > 0)
        usable &= ~(for_style & (case == TITLE))
        usable &= rng.random(len(draft)) < (SCREEN_SAMPLE if lesson.kind != "gum" else 1)
        evidence = case_screen.screen_evidence(draft, word_cues(draft.words))
        drills.add(evidence, np.stack([case == LOWER, case != LOWER], axis=1), usable)
    drills.fit(epochs=2)


def case_drills(lessons: list[Lesson]) -> Drills:
    drills, rng = Drills(case_model.CASE), np.random.default_rng(0)
    for lesson, draft, right, for_style in _drafts(lessons):
        parts = case_model.doubtful_parts(draft)
        times = _sampled(parts, rng) * REPEATS.get(lesson.kind, 1)
        drills.add(parts.evidence, right_cases(draft, parts, right, for_style), times)
    return drills


def train(lessons: list[Lesson]) -> None:
    train_screen(lessons)
    case_drills(lessons).fit(epochs=3, rate=0.07, dropout=0.4, caution=3)
