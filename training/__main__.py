"""Rebuild the lexicon and the models in lemmend/text/english. README.md here says what is needed."""

from __future__ import annotations

import argparse
import subprocess
from pathlib import Path

from lemmend.text.lexicon import DATA
from training import annotation, furniture, lexicon, structure, words
from training.batches import read_sets
from training.prose import FOLDS, fold_of, read_articles
from training.typeset import typeset

# Each model is trained on drafts that have passed the ones before it, as they will in use.
MODELS = words.STEPS | furniture.STEPS | structure.STEPS | annotation.STEPS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("train", type=Path, help="the folder with prose.jsonl.gz, craft/ and gum/")
    parser.add_argument("work", type=Path, help="a folder for typeset articles and their token tables")
    parser.add_argument("--spacy", default="python", help="a Python that has spaCy and en_core_web_md")
    parser.add_argument("--scowl", type=Path, default=Path("/usr/share/dict/scowl"))
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--only", nargs="+", choices=["tables", "lexicon", *MODELS], help="run just these steps")
    args = parser.parse_args()
    steps = args.only or ["tables", "lexicon", *MODELS]

    articles = read_articles(args.train / "prose.jsonl.gz") if {"tables", "lexicon"} & set(steps) else []
    if "lexicon" in steps:
        lexicon.build(articles, args.scowl, args.wordnet, DATA)
    for fold in range(FOLDS):
        folder = args.work / f"fold-{fold}"
        if "tables" in steps:
            typeset(articles, fold, folder)
            subprocess.run([args.spacy, "-m", "training.tag", folder / "extracted", folder / "pos"], check=True)
        if "lexicon" in steps:
            others = [blocks for number, blocks in enumerate(articles) if fold_of(number) != fold]
            lexicon.build(others, args.scowl, args.wordnet, folder / "lexicon")
    if chosen := [step for name, step in MODELS.items() if name in steps]:
        batches = read_sets(args.train, args.work)
        for step in chosen:
            step(batches)


if __name__ == "__main__":
    main()
