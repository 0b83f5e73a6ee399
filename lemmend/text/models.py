"""Small linear models over hashed features of a token's surroundings.

Weights are integers, so a score is exact: the same on every machine and in every shard.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.errors import LemmendError
from lemmend.text.arrays import Floats, Ints
from lemmend.text.draft import Draft
from lemmend.text.lexicon import DATA, Hashes, word_hash

# A score of UNIT is a log-odds of 1.
UNIT = 32

Cue = NDArray[Any] | Callable[[], NDArray[Any]]


def probability(score: NDArray[Any]) -> Floats:
    """The probability for each score in UNITs. It is rounded, so that it is the same on every machine."""
    chance: Floats = (0.5 + 0.5 * np.tanh(np.asarray(score, np.float64) / (2 * UNIT))).round(6)
    return chance


def magnitude(counts: NDArray[Any]) -> Ints:
    """0, 1, 2 for 2 to 3, 3 for 4 to 7, and so on."""
    exponents: Ints = np.frexp(counts.astype(np.float32))[1]
    return exponents


def share(part: NDArray[Any], total: NDArray[Any]) -> Ints:
    """A proportion in sixths, with none and all kept apart from the rest."""
    part, total = part.astype(np.int32), total.astype(np.int32)
    steps: Ints = (part > 0) + part * 6 // np.maximum(total, 1)
    return steps


class Context:
    """The values that features are made of, at some places of a draft.

    `word-1` is a trait of the token before each place, `tag+2` of the second after. `by_word` and `by_token` add
    traits; `by_place` has values for just these places, which take no offset.
    """

    def __init__(
        self,
        draft: Draft,
        places: Ints,
        by_word: Mapping[str, Cue] | None = None,
        by_token: Mapping[str, Cue] | None = None,
        by_place: Mapping[str, Cue] | None = None,
        tokens: Ints | None = None,
    ) -> None:
        self.places, self._draft = places, draft
        self._tokens = draft.index if tokens is None else tokens
        self._by_word, self.by_place = dict(by_word or {}), dict(by_place or {})
        self._by_token = {"tag": draft.tag, "opens": draft.opens, "space": draft.space, **(by_token or {})}
        self._values: dict[str, Hashes] = {}
        self._codes: dict[int, Ints] = {}

    def __getitem__(self, term: str) -> Hashes:
        if term not in self._values:
            self._values[term] = self._look_up(term).astype(np.uint32, copy=False)
        return self._values[term]

    def _look_up(self, term: str) -> NDArray[Any]:
        if term in self.by_place:
            return self._made(self.by_place, term)
        name, offset = (term[:-2], int(term[-2:])) if term[-2] in "+-" else (term, 0)
        if name in self._by_token:
            return self._made(self._by_token, name).take(self.places + offset)
        if offset not in self._codes:
            self._codes[offset] = self._tokens.take(self.places + offset)
        by_word = self._made(self._by_word, name) if name in self._by_word else self._draft.words.trait(name)
        return by_word.take(self._codes[offset])

    @staticmethod
    def _made(cues: dict[str, Any], name: str) -> NDArray[Any]:
        if callable(cues[name]):
            cues[name] = cues[name]()
        made: NDArray[Any] = cues[name]
        return made


class Model:
    """`features` is a comma-separated list; each is one or more terms of a Context, taken together."""

    def __init__(self, name: str, features: str, bits: int = 18) -> None:
        self.name, self.bits = name, bits
        self.features = [feature.split() for feature in features.split(",")]

    @functools.cached_property
    def weights(self) -> NDArray[np.int16]:
        with np.load(DATA / f"{self.name}.npz") as stored:
            if stored["features"] != self.description:
                raise LemmendError(f"The {self.name} model was trained on other features. Train it again.")
            weights: NDArray[np.int16] = stored["weights"]
        return weights

    @property
    def description(self) -> str:
        """What a model's file must have been trained with."""
        return f"{self.bits} bits: " + ", ".join(" ".join(terms) for terms in self.features)

    def slots(self, context: Context) -> Iterator[Hashes]:
        """For each feature, the place of its weight at each of the context's places."""
        for terms in self.features:
            slot = context[terms[0]] + np.uint32(word_hash(" ".join(terms)))
            slot *= np.uint32(0x9E3779B1)
            for term in terms[1:]:
                slot ^= context[term]
                slot *= np.uint32(0x85EBCA6B)
            slot >>= np.uint32(32 - self.bits)
            yield slot

    def score(self, context: Context) -> Ints:
        """The log-odds at each place, in UNITs."""
        total = np.zeros(len(context.places), np.int16)
        for slot in self.slots(context):
            total += self.weights.take(slot, mode="clip")
        return total
