"""Fit a network of lemmend/text/sentences/annotation/network.py, and store its weights as integers."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from lemmend.text.arrays import Bools, Ints
from lemmend.text.lexicon import DATA
from lemmend.text.sentences.annotation.network import MATRIX_UNIT, ROW_UNIT, Evidence, Network

Singles = NDArray[np.float32]

BATCH = 512
_LARGEST_WEIGHT = 127 / ROW_UNIT


@dataclass
class Drills:
    """A network's examples. Each may have several right classes."""

    network: Network
    slots: list[NDArray[np.uint16]] = field(default_factory=list)
    right: list[Bools] = field(default_factory=list)

    def add(self, evidence: Evidence, right: Bools, times: Ints | Bools) -> None:
        """`right` has a row for each token and a column for each class. Each token counts so many `times`."""
        rows = np.repeat(np.arange(len(right)), times * right.any(axis=1))
        own = {name: rows if source.shared is None else source.shared.take(rows) for name, source in evidence.items()}
        slots = [feature.slots(evidence).take(own[feature.source]) for feature in self.network.features]
        self.slots.append(np.stack(slots, axis=1).astype(np.uint16))
        self.right.append(right[rows])

    def fit(self, epochs: int, rate: float = 0.05, dropout: float = 0.1, caution: float = 0.02) -> None:
        """AdaGrad, slowing to a stop.

        Dropping features at random keeps the general ones useful for unseen words. With more `caution`, a row that
        few examples have moves less.
        """
        network, rng = self.network, np.random.default_rng(0)
        slots, right = np.concatenate(self.slots), np.concatenate(self.right)
        rows = np.zeros((network.first_rows[-1], network.width), np.float32)
        matrix = rng.normal(0, network.width**-0.5, (network.width, network.classes)).astype(np.float32)
        row_squares, matrix_squares = np.full(len(rows), caution, np.float32), np.ones_like(matrix)
        # A start above zero lets every unit learn. In the end it is added to the first feature's rows.
        bias = np.full(network.width, 0.1, np.float32)
        batches = [
            batch
            for _ in range(epochs)
            for batch in np.array_split(rng.permutation(len(slots)), max(len(slots) // BATCH, 1))
        ]
        place = np.zeros(len(rows), np.int32)
        for number, batch in enumerate(batches):
            taken = (slots[batch] + network.first_rows[:-1]).ravel()
            # The batch's distinct rows, without sorting: each row keeps the number of its last use.
            place[taken] = np.arange(len(taken))
            used = taken[place.take(taken) == np.arange(len(taken))]
            place[used] = np.arange(len(used))
            present = (rng.random(len(taken), np.float32) >= dropout) / np.float32(1 - dropout)
            bounds = np.arange(len(batch) + 1, dtype=np.int32) * slots.shape[1]
            chosen = sparse.csr_array((present, place.take(taken), bounds), (len(batch), len(used)))
            own = rows.take(used, axis=0)
            hidden = np.maximum(chosen @ own + bias, 0)
            errors = _errors(hidden @ matrix, right[batch])
            row_slopes, matrix_slopes = chosen.T @ (errors @ matrix.T * (hidden > 0)), hidden.T @ errors
            step = rate * min(1, 2 * (1 - number / len(batches)))
            row_squares[used] += np.einsum("ij,ij->i", row_slopes, row_slopes) / network.width
            own -= row_slopes * (step / np.sqrt(row_squares.take(used)))[:, None]
            rows[used] = own
            matrix_squares += matrix_slopes**2
            matrix -= step * matrix_slopes / np.sqrt(matrix_squares)
        rows[: network.first_rows[1]] += bias
        self._store(rows.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT), matrix)
        print(f"{network.name}: {len(slots):,} examples")

    def _store(self, rows: Singles, matrix: Singles) -> None:
        network = self.network
        stored = np.rint(rows * ROW_UNIT).astype(np.int8), np.rint(matrix * MATRIX_UNIT).astype(np.int16)
        np.savez_compressed(
            DATA / f"{network.name}.npz", rows=stored[0], matrix=stored[1], features=network.description
        )
        vars(network).pop("weights", None)


def _errors(scores: Singles, right: Bools) -> Singles:
    """The slope of the loss, which is minus the log of the probability of any right class."""
    odds = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    wanted = odds * right
    errors: Singles = odds / odds.sum(axis=1, keepdims=True) - wanted / wanted.sum(axis=1, keepdims=True)
    return errors
