"""The strings that a thread has met, and what pure functions made of them, kept from shard to shard.

Most of a shard's words stood in earlier shards too. With an id for each, one look-up a word replaces one a rule.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, sorted_set
from lemmend.text.lexicon import lexicon

T = TypeVar("T")

# Past either, the next shard starts with an empty memory.
MOST_STRINGS, MOST_BYTES = 400_000, 20_000_000

_thread = threading.local()


class _Ids(dict[str, int]):
    def __init__(self, strings: list[str]) -> None:
        self._strings = strings

    def __missing__(self, word: str) -> int:
        self[word] = number = len(self._strings)
        self._strings.append(word)
        return number


def with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, followed by zeros if it has fewer rows than that."""
    if len(array) >= length:
        return array
    grown = np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


class Memory:
    """Id 0 stands for no string."""

    def __init__(self) -> None:
        self.lexicon = lexicon()
        self.strings = [""]
        self.ids = _Ids(self.strings)
        self._array = pa.array([], pa.string())
        self._asked: dict[object, Bools] = {}
        self._values: dict[object, NDArray[Any]] = {}
        self._results: dict[object, dict[int, Any]] = {}

    @classmethod
    def current(cls) -> Memory:
        memory: Memory | None = getattr(_thread, "memory", None)
        if not memory or memory.lexicon is not lexicon() or memory._is_full():
            memory = _thread.memory = cls()
        return memory

    def _is_full(self) -> bool:
        return len(self.strings) > MOST_STRINGS or self.array().nbytes > MOST_BYTES

    def learn(self, words: Sequence[str]) -> Ints:
        return np.fromiter(map(self.ids.__getitem__, words), np.intp, len(words))

    def spell(self, ids: Ints) -> list[str]:
        strings = self.strings
        return [strings[at] for at in ids.tolist()]

    def array(self) -> pa.Array:
        """`strings`, for Arrow."""
        if fresh := self.strings[len(self._array) :]:
            self._array = pa.concat_arrays([self._array, pa.array(fresh, pa.string())])
        return self._array

    def values(self, function: Callable[[str], Any], ids: Ints, kind: np.dtype[Any]) -> NDArray[Any]:
        """The number, or the record of numbers, that the function gives each string."""
        new = self._unasked(function, kind, ids)
        self._values[function][new] = np.fromiter(map(function, self.spell(new)), kind, len(new))
        self._asked[function][new] = True
        return self._values[function].take(ids, axis=0)

    def table(self, function: Callable[[list[str]], NDArray[Any]], ids: Ints, kind: np.dtype[Any]) -> NDArray[Any]:
        """As `values`, for a function of many strings at once."""
        new = self._unasked(function, kind, ids)
        self._values[function][new] = function(self.spell(new))
        self._asked[function][new] = True
        return self._values[function].take(ids, axis=0)

    def results(self, function: Callable[[str], T | None], ids: Ints) -> tuple[Bools, dict[int, T]]:
        """Of which strings the function makes anything, and what it makes, by id."""
        new, made = self._unasked(function, np.dtype(np.bool_), ids), self._results.setdefault(function, {})
        found = list(map(function, self.spell(new)))
        fresh: dict[int, Any] = dict(zip(compress(new.tolist(), found), filter(None, found), strict=True))
        made |= fresh
        self._values[function][list(fresh)] = self._asked[function][new] = True
        return self._values[function].take(ids), made

    def _unasked(self, function: object, kind: np.dtype[Any], ids: Ints) -> Ints:
        for store, own in ((self._asked, np.dtype(np.bool_)), (self._values, kind)):
            store[function] = with_room(store.get(function, np.zeros(1, own)), len(self.strings))
        self._asked[function][0] = True
        return sorted_set(ids[~self._asked[function].take(ids)])
