"""Fit the score that says whether two sentences are the halves of one, on the real PDFs."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from lemmend.text import clean, sentences
from lemmend.text.ledger import Ledger
from lemmend.text.models import UNIT
from lemmend.text.sentences import boundaries, furniture, interruptions
from training.batches import OPTIONS, Batch, each
from training.fitting import is_held_out
from training.verdicts import right_texts

FOLDS = 5
# Tokens enough on each side of a join to find it in the right text.
_AROUND = 15


def _pairs(batches: list[Batch]) -> Iterator[pd.DataFrame]:
    """With and without source text: each pair's cues, its document, and whether the right text joins it."""
    for batch in each(batches, ["pdf"]):
        texts = list(right_texts(batch.shard, batch.gold).items())
        for shard in (batch.cleaned, clean.clean(batch.with_source_text(), OPTIONS)):
            draft = sentences.draft_of(shard, OPTIONS)
            Ledger(draft).run(*furniture.RULE_MODULES, boundaries)
            halves = interruptions.Halves(draft)
            docs = [texts[doc] for doc in draft.doc(halves.resume).tolist()]
            ending = [" ".join(draft.spell(np.arange(max(cut - _AROUND, 0), cut))) for cut in halves.cut]
            going_on = [" ".join(draft.spell(np.arange(at, min(at + _AROUND, len(draft))))) for at in halves.resume]
            right = [text.joins(*sides) for (_, text), *sides in zip(docs, ending, going_on, strict=True)]
            yield pd.DataFrame(halves.cues()).astype(int).assign(doc_id=[name for name, _ in docs], right=right)


def _fitted(pairs: pd.DataFrame) -> pd.Series[int]:
    cues = pairs.drop(columns=["doc_id", "right", "always"])
    model = LogisticRegression(C=3, solver="newton-cholesky").fit(cues, pairs.right)
    weights = pd.Series([*model.intercept_, *model.coef_[0]], ["always", *cues.columns])
    return (weights * UNIT).round().astype(int)


def train_interruptions(batches: list[Batch]) -> None:
    pairs = pd.concat(_pairs(batches), ignore_index=True)
    folds, odds = pairs.doc_id.map(lambda name: zlib.crc32(name.encode()) % FOLDS), pd.Series(0, pairs.index)
    for fold in range(FOLDS):
        weights = _fitted(pairs[folds != fold])
        odds[folds == fold] = pairs[folds == fold][weights.index] @ weights
    joined = pairs.right[odds >= interruptions.LEAST_ODDS]
    print(
        f"interruptions: {pairs.right.sum()} true pairs; on unseen folds, {joined.sum()} right of {len(joined)} joined"
    )
    weights = _fitted(pairs[~pairs.doc_id.map(is_held_out)])
    interruptions.FILE.write_text(json.dumps(weights.to_dict(), indent=2) + "\n", encoding="utf-8")
    interruptions.weights.cache_clear()


STEPS = {"interruptions": train_interruptions}
