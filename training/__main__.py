"""Rebuild the lexicon and the models in lemmend/text/english. README.md here says what is needed."""

from __future__ import annotations

import argparse
import subprocess
from collections.abc import Callable
from pathlib import Path

from training import annotation, confidence, furniture, interruptions, lexicon, openings, senses, structure, words
from training.batches import Batch, read_sets
from training.front_pages import Stock
from training.pages import typeset_pages
from training.prose import FOLDS, read_articles
from training.typeset import typeset


def make_tables(train: Path, work: Path, spacy: str) -> None:
    """Typeset the texts, and make token tables of them and of the real PDFs."""

    def tag(texts: Path, folder: Path) -> None:
        subprocess.run([spacy, "-m", "training.tag", texts / "extracted", folder / "pos"], check=True)

    for kind, file in (("fold", "prose.jsonl.gz"), ("fields", "fields.jsonl.gz")):
        articles = read_articles(train / file)
        for fold in range(FOLDS):
            typeset(articles, fold, folder := work / f"{kind}-{fold}")
            tag(folder, folder)
    typeset_pages(Stock(train), work / "pages")
    tag(work / "pages", work / "pages")
    tag(train / "pdf", work / "pdf")
    annotation.prepare(train, work, spacy)


def models(train: Path, work: Path) -> dict[str, Callable[[list[Batch]], None]]:
    """In order: each is trained on drafts that have passed the ones before it, as they will in use."""
    return {
        **words.STEPS,
        **furniture.STEPS,
        "opening": lambda batches: openings.train(Stock(train), batches),
        **structure.STEPS,
        **interruptions.STEPS,
        "annotation": lambda batches: annotation.train(batches, work),
        **confidence.STEPS,
    }


def main() -> None:
    every_step = ["tables", "lexicon", *models(Path(), Path())]
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("train", type=Path, help="the folder of training data")
    parser.add_argument("work", type=Path, help="a folder for typeset texts and their token tables")
    parser.add_argument("--spacy", default="python", help="a Python that has spaCy and en_core_web_md")
    parser.add_argument("--scowl", type=Path, default=Path("/usr/share/dict/scowl"))
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--only", nargs="+", choices=every_step, default=every_step, help="run just these steps")
    parser.add_argument("--folds", type=int, default=FOLDS, help="learn from only so many folds of the typeset texts")
    args = parser.parse_args()

    if "tables" in args.only:
        make_tables(args.train, args.work, args.spacy)
    if "lexicon" in args.only:
        lexicon.build(args.train, args.work, args.scowl, args.wordnet)
        senses.build(args.wordnet)
    for name, step in models(args.train, args.work).items():
        if name in args.only:
            # Read anew, since a batch remembers what the models of its time made of it.
            step(read_sets(args.train, args.work, folds=args.folds))


if __name__ == "__main__":
    main()
