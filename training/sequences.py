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
from lemmend.text.sentences.sequence_model import CEILING, ONE, SequenceModel, neighbourhoods

WIDTH = 32
# A step learns from so many stretches of so many items.
STRETCHES, STRETCH = 12, 96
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

    def fit(self, classes: int, steps: int, rate: float, dropout: float, start: SequenceModel | None = None) -> None:
        """`dropout` is the share of features hidden at each step. `start` is a fitted network to go on from."""
        slots, owners, opens, labels, draws = map(np.concatenate, zip(*self.parts, strict=True))
        rng = np.random.default_rng(0)
        weights = _Weights(self.network, classes, dropout, rng)
        if start:
            weights.rows = (start.weights / ONE).astype(np.float32)
            weights.layers = {name: (layer / ONE).astype(np.float32) for name, layer in start.layers.items()}
        middles = rng.choice(len(owners), (steps, STRETCHES), p=draws / draws.sum())
        for step, own in enumerate(middles):
            starts = np.clip(own - STRETCH // 2, 0, len(owners) - STRETCH)
            items = ranges(starts, np.full(STRETCHES, STRETCH))
            apart = owners.take(items) * STRETCHES + np.arange(len(items)) // STRETCH
            pace = rate * min(1, 2 - 2 * step / steps)
            weights.learn(slots[items], apart, opens.take(items), labels.take(items), pace)
        weights.store()
        print(f"{self.network.name}: {len(owners):,} examples")


class _Weights:
    """AdaGrad for the features' rows, most of which are seldom met, and Adam for the layers."""

    def __init__(self, network: SequenceModel, classes: int, dropout: float, rng: np.random.Generator) -> None:
        self.network, self.dropout, self.rng, depth = network, dropout, rng, len(network.steps)
        self.rows = rng.normal(0, 0.002, (1 << network.bits, WIDTH)).astype(np.float32)
        self.row_squares = np.full(len(self.rows), 0.05, np.float32)
        self.layers = {
            "mixing": rng.normal(0, 0.22 / WIDTH**0.5, (depth, 3 * WIDTH, WIDTH)).astype(np.float32),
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
        present = (self.rng.random(slots.size, np.float32) >= self.dropout) / np.float32(1 - self.dropout)
        bounds = np.arange(count + 1) * slots.shape[1]
        inputs = sparse.csr_array((present, columns.take(slots.ravel()), bounds), shape=(count, len(used)))
        near = {step: neighbourhoods(owners, step, count) for step in set(steps)}

        def beside(values: Array, places: Ints) -> Array:
            """Three items' values side by side, with zeros for one that is not there."""
            return np.vstack([values, np.zeros_like(values[0])]).take(places, axis=0).reshape(count, -1)

        rows = self.rows.take(used, axis=0)
        states, seen = [np.clip(inputs @ rows, 0, top)], []
        for step, mixing, bias in zip(steps, self.layers["mixing"], self.layers["biases"], strict=True):
            seen.append(beside(states[-1], near[step]))
            states.append(np.clip(states[-1] + seen[-1] @ mixing + bias, 0, top))
        errors = _errors(states[-1] @ self.layers["output"], opens, labels)

        gradients = {name: np.empty_like(layer) for name, layer in self.layers.items()}
        gradients["output"], back = states[-1].T @ errors, errors @ self.layers["output"].T
        for layer in reversed(range(len(steps))):
            back *= states[layer + 1] > 0
            gradients["mixing"][layer], gradients["biases"][layer] = seen[layer].T @ back, np.einsum("ij->j", back)
            # An item stands before the one that stands after it, so the three parts go back in reverse.
            reverse = np.vstack([part.T for part in np.split(self.layers["mixing"][layer], 3)[::-1]])
            back += beside(back, near[steps[layer]]) @ reverse
        of_rows = inputs.T @ (back * (states[0] > 0))

        self.row_squares[used] += np.einsum("ij,ij->i", of_rows, of_rows) / WIDTH
        self.rows[used] = rows - of_rows * (pace / np.sqrt(self.row_squares[used]))[:, None]
        for name, gradient in gradients.items():
            self.means[name] += 0.1 * (gradient - self.means[name])
            self.squares[name] += 0.01 * (gradient**2 - self.squares[name])
            self.layers[name] -= pace / 10 * self.means[name] / np.sqrt(self.squares[name] + 1e-6)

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
