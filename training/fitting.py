"""Fit a hashed linear model by logistic regression, and store its weights as integers."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints
from lemmend.text.lexicon import DATA
from lemmend.text.models import UNIT, Context, Model

BATCH = 256


def is_held_out(doc_id: str) -> bool:
    """A fifth of the real documents, on which no model is fitted, so that confidence can be calibrated on them."""
    return zlib.crc32(doc_id.encode()) % 5 == 0


@dataclass
class Examples:
    model: Model
    slots: list[NDArray[np.uint32]] = field(default_factory=list)
    labels: list[Ints] = field(default_factory=list)

    def add(self, context: Context, labels: Ints | Bools, usable: Bools, repeats: int = 1) -> None:
        self.slots += [np.stack([slot[usable] for slot in self.model.slots(context)], axis=1)] * repeats
        self.labels += [labels[usable].astype(np.intp)] * repeats

    def fit(self, epochs: int = 3, rate: float = 0.08, dropout: float = 0.15) -> None:
        """AdaGrad. Dropping features at random keeps the general ones useful for words that training never saw."""
        slots, labels = np.concatenate(self.slots), np.concatenate(self.labels)
        weights = np.zeros(1 << self.model.bits, np.float32)
        squares = np.full_like(weights, 0.1)
        rng = np.random.default_rng(0)
        for _ in range(epochs):
            for batch in np.array_split(rng.permutation(len(labels)), max(len(labels) // BATCH, 1)):
                places = slots[batch].astype(np.intp)
                present = (rng.random(places.shape, np.float32) >= dropout).astype(np.float32)
                scores = np.clip((weights.take(places) * present).sum(axis=1), -30, 30)
                errors = 1 / (1 + np.exp(-scores)) - labels[batch].astype(np.float32)
                places, gradients = places.ravel(), (errors[:, None] * present).ravel()
                np.add.at(squares, places, gradients**2)
                np.subtract.at(weights, places, rate * gradients / np.sqrt(squares.take(places)))
        self.model.weights = np.rint(weights * UNIT * (1 - dropout)).astype(np.int16)
        np.savez_compressed(
            DATA / f"{self.model.name}.npz", weights=self.model.weights, features=self.model.description
        )
        print(f"{self.model.name}: {len(labels):,} examples")
