"""Fit a SequenceModel by gradient descent, and store its weights as integers."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lemmend.text.arrays import Ints, ranges
from lemmend.text.lexicon import DATA
from lemmend.text.models import Context
from lemmend.text.sentences.sequence_model import CEILING, ONE, SequenceModel, neighbours

WIDTH = 32
# A step learns from so many stretches of so many items.
STRETCHES, STRETCH = 12, 96
DROPOUT = 0.3
UNKNOWN = -1

Array = NDArray[Any]


@dataclass
class Sequences:
    """Items with their labels: whether each opens something, and its class. Either may be UNKNOWN."""

    network: SequenceModel
    parts: list[tuple[Array, ...]] = field(default_factory=list)

    def add(self, context: Context, owners: Ints, opens: Ints, classes: Ints, draws: Array | float) -> None:
        """`draws` says how often an item is learnt from, beside the others."""
        slots = np.stack(self.network.columns(context), axis=1).astype(np.uint16)
        owners = owners.astype(np.int64) + (len(self.parts) << 20)
        self.parts.append((slots, owners, opens, classes, np.broadcast_to(draws, len(owners))))

    def fit(self, classes: int, steps: int) -> None:
        slots, owners, opens, labels, draws = map(np.concatenate, zip(*self.parts, strict=True))
        rng = np.random.default_rng(0)
        weights = _Weights(self.network, classes, rng)
        middles = rng.choice(len(owners), (steps, STRETCHES), p=draws / draws.sum())
        for step, own in enumerate(middles):
            starts = np.clip(own - STRETCH // 2, 0, len(owners) - STRETCH)
            items = ranges(starts, np.full(STRETCHES, STRETCH))
            apart = owners.take(items) * STRETCHES + np.arange(len(items)) // STRETCH
            weights.learn(slots[items], apart, opens.take(items), labels.take(items), min(1, 2 - 2 * step / steps))
        weights.store()
        print(f"{self.network.name}: {len(owners):,} examples")


class _Weights:
    """AdaGrad for the features' rows, most of which are seldom met, and Adam for the layers."""

    def __init__(self, network: SequenceModel, classes: int, rng: np.random.Generator) -> None:
        self.network, self.rng, depth = network, rng, len(network.steps)
        self.rows = rng.normal(0, 0.002, (1 << network.bits, WIDTH)).astype(np.float32)
        self.row_squares = np.full(len(self.rows), 0.05, np.float32)
        self.layers = {
            "mixing": rng.normal(0, 0.04, (depth, 3 * WIDTH, WIDTH)).astype(np.float32),
            "biases": np.full((depth, WIDTH), 0.05, np.float32),
            "output": rng.normal(0, 0.2, (WIDTH, 1 + classes)).astype(np.float32),
        }
        self.means = {name: np.zeros_like(layer) for name, layer in self.layers.items()}
        self.squares = {name: np.ones_like(layer) for name, layer in self.layers.items()}

    def learn(self, slots: Array, owners: Ints, opens: Ints, labels: Ints, pace: float) -> None:
        count, steps, top = len(slots), self.network.steps, CEILING / ONE
        used = np.flatnonzero(np.bincount(slots.ravel()))
        columns = np.zeros(len(self.rows), np.int32)
        columns[used] = np.arange(len(used))
        present = (self.rng.random(slots.size, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
        bounds = np.arange(count + 1) * slots.shape[1]
        inputs = sparse.csr_array((present, columns.take(slots.ravel()), bounds), shape=(count, len(used)))
        sides = [(neighbours(owners, -step), neighbours(owners, step)) for step in steps]

        def beside(values: Array, places: Ints) -> Array:
            found: Array = values.take(places, axis=0) * (places >= 0)[:, None]
            return found

        states, seen = [np.clip(inputs @ self.rows[used], 0, top)], []
        for (before, after), mixing, bias in zip(sides, self.layers["mixing"], self.layers["biases"], strict=True):
            seen.append(np.hstack([beside(states[-1], before), states[-1], beside(states[-1], after)]))
            states.append(np.clip(states[-1] + seen[-1] @ mixing + bias, 0, top))
        errors = _errors(states[-1] @ self.layers["output"], opens, labels)

        gradients = {name: np.empty_like(layer) for name, layer in self.layers.items()}
        gradients["output"], back = states[-1].T @ errors, errors @ self.layers["output"].T
        for layer in reversed(range(len(steps))):
            back *= states[layer + 1] > 0
            gradients["mixing"][layer], gradients["biases"][layer] = seen[layer].T @ back, back.sum(axis=0)
            to_before, own, to_after = (back @ part.T for part in np.split(self.layers["mixing"][layer], 3))
            back = back + own + beside(to_before, sides[layer][1]) + beside(to_after, sides[layer][0])
        of_rows = inputs.T @ (back * (states[0] > 0))

        self.row_squares[used] += (of_rows**2).mean(axis=1)
        self.rows[used] -= of_rows * (0.04 * pace / np.sqrt(self.row_squares[used]))[:, None]
        for name, gradient in gradients.items():
            self.means[name] += 0.1 * (gradient - self.means[name])
            self.squares[name] += 0.01 * (gradient**2 - self.squares[name])
            self.layers[name] -= 0.003 * pace * self.means[name] / np.sqrt(self.squares[name] + 1e-6)

    def store(self) -> None:
        def whole(values: Array) -> Array:
            rounded: Array = np.clip(np.rint(values * ONE), -127, 127).astype(np.int16)
            return rounded

        network = self.network
        network.weights, network.layers = whole(self.rows), {name: whole(own) for name, own in self.layers.items()}
        stored: dict[str, Any] = {"weights": network.weights, "features": network.description, **network.layers}
        np.savez_compressed(DATA / f"{network.name}.npz", **stored)


def _errors(scores: Array, opens: Ints, labels: Ints) -> Array:
    """The gradient of the log loss: the first score is the odds of opening, and the others compete as classes."""
    errors = np.empty_like(scores)
    errors[:, 0] = (0.5 + 0.5 * np.tanh(scores[:, 0] / 2) - opens) * (opens != UNKNOWN)
    chances = np.exp(scores[:, 1:] - scores[:, 1:].max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    chances[np.arange(len(labels)), labels] -= 1
    errors[:, 1:] = chances * (labels != UNKNOWN)[:, None] * 0.5
    return errors
