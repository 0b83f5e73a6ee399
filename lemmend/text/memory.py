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
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, distinct, numbers, sorted_set
from lemmend.text.keys import Keys, KeyTable, Spelt, as_strings, keys_of, with_room
from lemmend.text.lexicon import lexicon

T = TypeVar("T")

# Past either, the next shard starts with an empty memory.
MOST_STRINGS, MOST_BYTES = 400_000, 20_000_000
# Up to so many strings, Python is faster than a call to Arrow.
_FEW_TO_LEARN, _FEW_TO_SPELL = 300, 30

_thread = threading.local()


class Memory:
    """Id 0 stands for no string."""

    def __init__(self) -> None:
        self.lexicon = lexicon()
        self.ids = KeyTable()
        self._text, self._bounds = np.zeros(0, np.uint8), np.zeros(2, np.int32)
        self._append(pa.array([], pa.string()))
        self._named: dict[str, int] = {}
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
        return len(self) > MOST_STRINGS or self._bounds.item(len(self)) > MOST_BYTES

    def __len__(self) -> int:
        return self.ids.count + 1

    def __getitem__(self, number: int) -> str:
        return str(self._bytes[self._starts[number] : self._starts[number + 1]], "utf-8")

    def spell(self, ids: Ints) -> list[str]:
        if len(ids) <= _FEW_TO_SPELL:
            return list(map(self.__getitem__, ids.tolist()))
        words: list[str] = self.strings.take(ids).to_pylist()
        return words

    def learn(self, words: Sequence[str]) -> Ints:
        """The ids of these strings. Rules ask for the same few again and again."""
        if len(words) > _FEW_TO_LEARN:
            return self.read(pa.array(words, pa.string()))
        if new := [word for word in words if word not in self._named]:
            self._named.update(zip(new, self.read(pa.array(new, pa.string())).tolist(), strict=True))
        return np.fromiter(map(self._named.__getitem__, words), np.int32, len(words))

    def read(self, strings: pa.Array, keys: Keys | None = None) -> Ints:
        """As `learn`, for Arrow."""
        keys = keys_of(strings) if keys is None else keys
        ids = self.ids.find(keys)
        if len(new := np.flatnonzero(ids == 0)):
            which, fresh = distinct(keys.take(new))
            # One row for each new key.
            examples = np.empty(len(fresh), np.intp)
            examples[which], ids[new] = new, len(self) + which
            self.ids.add(keys.take(examples))
            self._append(strings.take(examples))
        # Two strings can be made to share a key. The second then goes by Python's own hash.
        if len(twins := np.flatnonzero(numbers(pc.not_equal(self.strings.take(ids), strings)))):
            hashes = np.array([hash((strings[at].as_py(), keys.item(at))) for at in twins.tolist()])
            ids[twins] = self.read(strings.take(twins), hashes.view(np.uint64))
        return ids

    def _append(self, strings: pa.Array) -> None:
        """Keep the spelling of the latest ids."""
        spelt, first = Spelt(strings), len(self) - len(strings)
        start = self._bounds.item(first)
        self._text, self._bounds = (
            with_room(self._text, start + len(spelt.text)),
            with_room(self._bounds, len(self) + 1),
        )
        self._text[start : start + len(spelt.text)] = spelt.text
        self._bounds[first : len(self) + 1] = start + spelt.bounds
        self.strings = as_strings(self._text, self._bounds[: len(self) + 1])
        self._bytes, self._starts = self._text.data, self._bounds.data

    def values(self, function: Callable[[str], Any], ids: Ints, kind: np.dtype[Any]) -> NDArray[Any]:
        """The number, or the record of numbers, that the function gives each string."""
        return self._kept(function, kind, ids, lambda new: np.fromiter(map(function, self.spell(new)), kind, len(new)))

    def table(self, function: Callable[[pa.Array], NDArray[Any]], ids: Ints, kind: np.dtype[Any]) -> NDArray[Any]:
        """As `values`, for a function of many strings at once."""
        return self._kept(function, kind, ids, lambda new: function(self.strings.take(new)))

    def results(self, function: Callable[[str], T | None], ids: Ints) -> tuple[Bools, dict[int, T]]:
        """Of which strings the function makes anything, and what it makes, by id."""
        made = self._results.setdefault(function, {})

        def answer(new: Ints) -> Bools:
            found = list(map(function, self.spell(new)))
            made.update(zip(compress(new.tolist(), found), filter(None, found), strict=True))
            return np.fromiter(map(bool, found), np.bool_, len(found))

        return self._kept(function, np.dtype(np.bool_), ids, answer), made

    def _kept(
        self, function: object, kind: np.dtype[Any], ids: Ints, work: Callable[[Ints], NDArray[Any]]
    ) -> NDArray[Any]:
        """A function's values for these ids. `work` makes those that have not been asked for yet."""
        if function not in self._asked:
            self._asked[function], self._values[function] = np.ones(1, np.bool_), np.zeros(1, kind)
        asked = self._asked[function] = with_room(self._asked[function], len(self))
        values = self._values[function] = with_room(self._values[function], len(self))
        if len(new := ids[~asked.take(ids)]):
            new = sorted_set(new)
            values[new], asked[new] = work(new), True
        return values.take(ids, axis=0)
