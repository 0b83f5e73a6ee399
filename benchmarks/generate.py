"""A corpus of any size, from the sample's sentences with their nouns drawn afresh, so that its vocabulary grows."""

from __future__ import annotations

import itertools
from pathlib import Path

import numpy as np

import lemmend
from lemmend.text.lexicon import lexicon

SAMPLE = Path(lemmend.__file__).parent / "sample" / "pos"


def sample_sentences() -> list[list[list[str]]]:
    rows = [line.split("\t") for path in sorted(SAMPLE.iterdir()) for line in path.read_text("utf-8").splitlines()[1:]]
    return [[row[3:] for row in sentence] for _, sentence in itertools.groupby(rows, lambda row: row[:2])]


def generate(folder: Path, tokens: int, document_tokens: int) -> None:
    book, rng, sentences = lexicon(), np.random.default_rng(0), sample_sentences()
    nouns = sorted(filter(str.isalpha, book.words.to_pylist()), key=lambda word: -book.value("uses", word))[200:]
    folder.mkdir(parents=True)
    for number in range(max(tokens // document_tokens, 1)):
        name, lines = f"article-{number:06}", ["id\tsid\ttid\ttoken\tlemma\tpos\n"]
        # Log-uniform ranks follow Zipf's law; each document keeps to a few hundred of them.
        ranks = (len(nouns) ** rng.random(document_tokens // 20 + 1)).astype(int) - 1
        own = iter(rng.choice(ranks, document_tokens + 200).tolist())
        for sid in itertools.count(1):
            for tid, (token, lemma, tag) in enumerate(sentences[rng.integers(len(sentences))], 1):
                if tag == "NOUN" and token == lemma:
                    token = lemma = nouns[next(own)]
                lines.append(f"{name}\t{sid}\t{tid}\t{token}\t{lemma}\t{tag}\n")
            if len(lines) > document_tokens:
                break
        (folder / f"{name}.pos").write_text("".join(lines), "utf-8")
