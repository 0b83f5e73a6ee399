"""Train the networks that restore case and mend tags."""

from __future__ import annotations

import subprocess
from collections import Counter
from pathlib import Path

import numpy as np

from lemmend.text.arrays import sorted_set
from lemmend.text.lexicon import DATA
from lemmend.text.sentences.annotation.cues import in_document
from lemmend.text.words import EDGE
from training import case, tagging, teacher
from training.abstracts import FOLD, typeset_abstracts
from training.batches import Batch, each, read_set
from training.lessons import Lesson, lessons
from training.prose import read_articles

COMMON_WORDS = (1 << 14) - 1
# Users' texts are from any field, so biomedicine must not choose the words.
_VOICE = {"fields": 3, "gum": 6}


def choose_common_words(lessons: list[Lesson]) -> None:
    """The words that the most documents use."""
    documents: Counter[int] = Counter()
    for lesson in lessons:
        draft = lesson.draft()
        places = np.flatnonzero(draft.token != EDGE)
        used = sorted_set(in_document(draft.doc(places), draft.trait("word").take(places))) & 0xFFFFFFFF
        documents.update(used.tolist() * _VOICE.get(lesson.kind, 1))
    np.save(
        DATA / "common-words.npy", np.array([0, *(word for word, _ in documents.most_common(COMMON_WORDS))], np.uint32)
    )


def prepare(train: Path, work: Path, spacy: str) -> None:
    """Make the texts that only these networks learn from. `spacy` is a Python that has it."""
    abstracts = work / "abstracts"
    typeset_abstracts(read_articles(train / "fields.jsonl.gz"), abstracts)
    subprocess.run([spacy, "-m", "training.tag", abstracts / "extracted", abstracts / "pos"], check=True)
    (work / "parses").mkdir(exist_ok=True)
    folders = {"gum": train / "gum", "fields": work / "fields-0", "abstracts": abstracts, "fold": work / "fold-0"}
    for kind, folder in folders.items():
        files = folder / "gold.jsonl", work / "parses" / f"{kind}.jsonl"
        subprocess.run([spacy, "-m", "training.parse", *files, str(teacher.EVERY[kind])], check=True)


def train(batches: list[Batch], work: Path) -> None:
    folder = work / "abstracts"
    batches = [*read_set("abstracts", folder, folder / "pos", work / f"fold-{FOLD}" / "lexicon"), *batches]
    gum = [document for batch in batches if batch.kind == "gum" for document in batch.gold]
    taught = teacher.teach(work / "parses", gum)
    ready = list(lessons(each(batches, {batch.kind for batch in batches}), taught))
    choose_common_words(ready)
    case.train(ready)
    tagging.train(ready)
