"""Fit boosted trees, and store them as integers."""

from __future__ import annotations

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier

from lemmend.text.arrays import Bools
from lemmend.text.clean.trees import DEPTH, Cues, Trees, as_columns
from lemmend.text.lexicon import DATA
from lemmend.text.models import UNIT

# A leaf of few, sure cases would otherwise outvote all the other trees.
LARGEST_LEAF = 2 * UNIT


def fit(model: Trees, lessons: list[tuple[Cues, Bools, Bools]], count: int, even: bool = False) -> None:
    """Each lesson has some cases' cues, which of them are right, and of which that is known.

    With `even`, the right cases together weigh no more than the wrong ones, however much damage training made.
    """
    rows = np.concatenate([as_columns(cues).T[known] for cues, _, known in lessons])
    labels = np.concatenate([right[known] for _, right, known in lessons])
    booster = GradientBoostingClassifier(
        n_estimators=count,
        learning_rate=0.2,
        max_depth=DEPTH,
        min_samples_leaf=15,
        subsample=0.5,
        max_features=0.35,
        init="zero",
        random_state=0,
    ).fit(rows, labels, np.where(labels, min((~labels).sum() / labels.sum(), 1) if even else 1, 1))
    asks, thresholds, leaves = np.zeros((3, count, 1 << DEPTH), np.int16)
    for number, (estimator,) in enumerate(booster.estimators_):
        tree, nodes = estimator.tree_, {1: 0}
        for place in range(1, 1 << DEPTH):
            node = nodes[place]
            # Below a leaf, both ways lead to that leaf.
            nodes[2 * place] = nodes[2 * place + 1] = node
            if tree.children_left[node] >= 0:
                nodes[2 * place], nodes[2 * place + 1] = tree.children_left[node], tree.children_right[node]
                asks[number, place], thresholds[number, place] = tree.feature[node], np.floor(tree.threshold[node])
        values = tree.value.ravel()[[nodes[place] for place in range(1 << DEPTH, 2 << DEPTH)]]
        leaves[number] = np.rint(values * booster.learning_rate * UNIT).clip(-LARGEST_LEAF, LARGEST_LEAF)
    features = np.array(" ".join(sorted(lessons[0][0])))
    model.stored = {"asks": asks, "thresholds": thresholds, "weights": leaves, "features": features}
    np.savez_compressed(DATA / f"{model.name}.npz", allow_pickle=False, **model.stored)
    print(f"{model.name}: {len(labels):,} examples, {labels.sum():,} of them repairs")
