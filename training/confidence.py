"""Measure how often each rule is right, and write the figures from which edits get their confidence.

    python -m training.confidence SET...

shows how well the shipped figures hold on any sets with pos/ and gold.jsonl.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.isotonic import isotonic_regression

from evaluation.sets import ReferenceSet
from lemmend.settings import Settings
from lemmend.store.parquet import plain_table
from lemmend.text import clean, confidence, ledger, sentences
from lemmend.text.arrays import Floats, codes_in, numbers
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.shard import SUGGESTIONS, Shard
from training.batches import OPTIONS, Batch, each
from training.fitting import is_held_out
from training.verdicts import RightText, right_texts

# What an edit of each set counts for. `craft` has made-up damage, in a genre for which `pdf` has the real thing.
WEIGHTS = {"pdf": 1.0, "gum": 1.0, "craft": 0.25}
# These rules guess nothing, and the training sets cannot judge them: they follow the input's own markup or a table.
BY_DEFINITION = (
    "case-from-source",
    "contraction",
    "drop-whitespace",
    "invisible-token",
    "ligature",
    "pronoun-lemma",
    "unreadable-character",
)
# A rule starts as if it had made this many edits with the usual precision, so that three right ones are no certainty.
PRIOR_EDITS = 5
# A rule counts towards the usual precision from this many judged edits.
LEAST_EDITS = 20
# Each point of a curve rests on at least so many edits.
EDITS_A_POINT, MOST_POINTS = 50, 12


def _repaired(shard: Shard) -> Shard:
    return sentences.rebuild(clean.clean(shard, OPTIONS), OPTIONS)


def _judged(repairs: pa.Table, tokens: pa.Table, texts: dict[str, RightText]) -> pd.DataFrame:
    """The edits or suggestions that can be judged, each with its confidence and `right`."""
    columns = plain_table(repairs.select(SUGGESTIONS.names)).to_pydict()
    # The token that an edit found is in `replaced` or else still stands at its row.
    places = plain_table(tokens.select(["doc_id", "source_row", "token"])).to_pydict()
    standing = {(doc_id, row): token for doc_id, row, token in zip(*places.values(), strict=True)}
    columns["replaced"] = repairs["replaced"].to_pylist() if "replaced" in repairs.column_names else [[]] * len(repairs)
    columns["token"] = [
        replaced[0]["token"] if replaced else standing.get((doc_id, row))
        for doc_id, row, replaced in zip(columns["doc_id"], columns["source_row"], columns["replaced"], strict=True)
    ]
    rows = (dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True))
    right = np.array([texts[row["doc_id"]].judge(row) for row in rows], np.float64)
    frame: pd.DataFrame = pd.DataFrame(columns).assign(right=right).dropna(subset="right")
    return frame


def verdicts(folder: Path) -> pd.DataFrame:
    """The judged edits of a set."""
    reference = ReferenceSet(folder)
    gold = {document["id"]: document for document in reference.gold}
    frames = []
    for shard in reference.shards(Settings(), source_text=False):
        texts = right_texts(shard, [gold[doc_id] for doc_id in shard.documents["doc_id"].to_pylist()])
        repaired = _repaired(shard)
        frames.append(_judged(repaired.edits, repaired.tokens, texts))
    return pd.concat(frames)


def _claims(batches: list[Batch]) -> pd.DataFrame:
    """With and without source text, and with each rule's own claim as the confidence."""
    frames = []
    with mock.patch.object(ledger, "confidence_of", lambda rule, claimed, scientific: claimed.astype(np.float64)):
        for batch in each(batches, WEIGHTS):
            texts = right_texts(batch.shard, batch.gold)
            scientific = is_scientific(Draft(batch.shard, OPTIONS)).tolist()
            genres = {doc_id: confidence.GENRES[kind] for doc_id, kind in zip(texts, scientific, strict=True)}
            unseen = pa.array(filter(is_held_out, texts), pa.string())
            for repaired in map(_repaired, (batch.shard, batch.with_source_text())):
                for repairs in (repaired.edits, repaired.suggestions):
                    # A model is too sure of the documents that it was fitted on. A plain rule was fitted on none.
                    usable = np.isnan(numbers(repairs["confidence"])) | (codes_in(repairs["doc_id"], unseen) >= 0)
                    usable &= codes_in(repairs["rule"], pa.array(BY_DEFINITION)) < 0
                    frame = _judged(repairs.filter(usable), repaired.tokens, texts)
                    frames.append(frame.assign(weight=WEIGHTS[batch.kind] / 2, genre=frame.doc_id.map(genres)))
    return pd.concat([frame for frame in frames if len(frame)], ignore_index=True)


def _share(edits: pd.DataFrame, prior: float) -> float:
    return float(((edits.right * edits.weight).sum() + prior * PRIOR_EDITS) / (edits.weight.sum() + PRIOR_EDITS))


def _curve(edits: pd.DataFrame, usual: float) -> list[list[float]]:
    """Groups of edits with like claims give a point each, and the points are made to rise."""
    count = int(np.clip(edits.weight.sum() // EDITS_A_POINT, 1, MOST_POINTS))
    # Equal claims get the same rank, and so stay together.
    steps = (edits.confidence.rank(pct=True) * count).clip(upper=count - 0.5).astype(int)
    groups = [group for _, group in edits.groupby(steps.to_numpy())]
    claims = [float(np.average(group.confidence, weights=group.weight)) for group in groups]
    shares = [_share(group, claim * usual) for group, claim in zip(groups, claims, strict=True)]
    rising = isotonic_regression(shares, sample_weight=[group.weight.sum() for group in groups])
    # Beyond the last point, claims keep their order, with half of its errors left at the very top.
    top = [(1.0, (1 + rising[-1]) / 2)] * (claims[-1] < 0.99)
    points = [(0.0, 0.0), *zip(claims, rising, strict=True), *top]
    return [[round(claim, 6), round(float(share), 4)] for claim, share in points]


def _figures(edits: pd.DataFrame, prior: float, usual: float, least: int) -> dict[str, Any]:
    """A precision for the edits without a claim and a curve for the others, if they weigh more than `least`."""
    figures: dict[str, Any] = {"judged": round(edits.weight.sum())}
    plain, claiming = edits[edits.confidence.isna()], edits[edits.confidence.notna()]
    if plain.weight.sum() > least:
        figures["precision"] = round(_share(plain, prior), 4)
    if claiming.weight.sum() > least:
        figures["curve"] = _curve(claiming, usual)
    return figures


def fit(claims: pd.DataFrame) -> dict[str, Any]:
    plain = [
        edits for _, edits in claims[claims.confidence.isna()].groupby("rule") if edits.weight.sum() >= LEAST_EDITS
    ]
    # A rule that has shown little is not trusted as much as most.
    usual = float(np.quantile([np.average(edits.right, weights=edits.weight) for edits in plain], 0.25))
    rules: dict[Any, dict[str, Any]] = {name: {"precision": confidence.HIGHEST} for name in BY_DEFINITION}
    for name, edits in claims.groupby("rule"):
        rules[name] = overall = _figures(edits, usual, usual, 0)
        for genre, own in edits.groupby("genre"):
            if EDITS_A_POINT < own.weight.sum() < edits.weight.sum():
                overall[str(genre)] = _figures(own, overall.get("precision", usual), usual, EDITS_A_POINT)
    return {"unmeasured": round(usual, 3), "rules": dict(sorted(rules.items()))}


def write(figures: dict[str, Any]) -> None:
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(own)}" for name, own in figures["rules"].items())
    confidence.FILE.write_text(
        f'{{"unmeasured": {figures["unmeasured"]}, "rules": {{\n{lines}\n}}}}\n', encoding="utf-8"
    )


def train_confidence(batches: list[Batch]) -> None:
    claims = _claims(batches)
    write(fit(claims))
    print(f"confidence: {len(claims):,} verdicts")


def tenths(edits: pd.DataFrame) -> tuple[Floats, Floats, float]:
    """The mean confidence and the share that is right in each tenth, and the lowest fifth's share of the errors."""
    ordered = edits.sample(frac=1, random_state=0).sort_values("confidence", kind="stable")
    claimed, right = (
        np.array([part.mean() for part in np.array_split(ordered[name].to_numpy(), 10)])
        for name in ("confidence", "right")
    )
    return claimed, right, float((1 - right[:2]).sum() / (1 - right).sum())


def main() -> None:
    for folder in map(Path, sys.argv[1:]):
        edits = verdicts(folder)
        claimed, right, in_fifth = tenths(edits)
        print(f"{folder}: {len(edits):,} edits judged, {1 - edits.right.mean():.1%} wrong")
        print(f"  the least confident fifth holds {in_fifth:.1%} of the wrong ones")
        for name, shares in (("claimed", claimed), ("right", right)):
            print(f"  {name:8}", *(f"{100 * share:5.1f}" for share in shares))


STEPS = {"confidence": train_confidence}

if __name__ == "__main__":
    main()
