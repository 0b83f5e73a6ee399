"""A 64-bit key for any string or part of one, and a table that finds many keys at once.

A key is the sum of each byte times a power of BASE. So running sums give the key of any slice, and the key of two
strings run together follows from theirs: words can be cut, joined and looked up without being spelt.
"""

from __future__ import annotations

import functools
from operator import mul
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, offsets, ranges

Keys = NDArray[np.uint64]

_BITS = 64
BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(BASE, -1, 1 << _BITS)
# Bytes count inverted: UTF-8 has no 255, so none counts as nothing.
_INVERTED = bytes(range(255, -1, -1))
# So many strings' running sums stay in the processor's cache.
_STRINGS_AT_ONCE = 8192
_SLOTS_A_KEY = 3


def _powers(base: int, count: int) -> Keys:
    powers = np.full(count, base, np.uint64)
    powers[:1] = 1
    return np.multiply.accumulate(powers, out=powers)


_POWERS = _powers(BASE, 256)
_WEIGHTS = _POWERS[1:].tolist()


def key_of(word: str) -> int:
    """For one string, of up to 255 bytes."""
    total: int = sum(map(mul, word.encode().translate(_INVERTED), _WEIGHTS))
    return total & 0xFFFF_FFFF_FFFF_FFFF


def keys_of(strings: pa.Array) -> Keys:
    parts = (Spelt(strings[at : at + _STRINGS_AT_ONCE]) for at in range(0, len(strings) or 1, _STRINGS_AT_ONCE))
    return np.concatenate([part.keys(part.starts, part.ends) for part in parts])


def scales(sizes: Ints) -> Keys:
    """What a key is multiplied by when so many bytes come before it: `ab` has `key(a) + scales(1) * key(b)`."""
    return _POWERS.take(sizes, mode="clip")


def hyphenated(left: Keys, scale: Keys, right: Keys) -> Keys:
    """The key of two strings with a hyphen between them. `scale` is that of the left one's size."""
    return left + scale * (np.uint64(key_of("-")) + np.uint64(BASE) * right)


def homes(keys: Keys, bits: int) -> Ints:
    """Each key's place in a table with 2**bits slots."""
    return (keys >> np.uint64(_BITS - bits)).view(np.int64)


def with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    """The array, followed by zeros if it has fewer rows than that."""
    if len(array) >= length:
        return array
    grown = np.zeros((length + length // 4, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown


def as_strings(text: NDArray[np.uint8], bounds: Ints) -> pa.Array:
    """The strings between these bounds of some UTF-8. Nothing is copied."""
    return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(text))


class Spelt:
    """Strings as bytes, end to end. `ab`, `cde` have the text `abcde`, the starts 0, 2 and the ends 2, 5."""

    def __init__(self, strings: pa.Array) -> None:
        # An empty array need have no bounds at all.
        strings = strings if len(strings) else pa.array([], pa.string())
        strings = strings if strings.type == pa.string() else strings.cast(pa.string())
        _, bounds, text = strings.buffers()
        bounds = np.frombuffer(bounds, np.int32, len(strings) + 1, 4 * strings.offset)
        self.text = np.frombuffer(text or b"", np.uint8)[bounds[0] : bounds[-1]]
        self.bounds: Ints = bounds - bounds[0]
        self.starts, self.ends = self.bounds[:-1], self.bounds[1:]

    @functools.cached_property
    def _sums(self) -> tuple[Keys, Keys]:
        """For each place, the key of all the text before it (plus 1), and what undoes the scale of that text."""
        terms = _powers(BASE, len(self.text) + 1)
        terms[1:] *= ~self.text
        return np.cumsum(terms, out=terms), _powers(_INVERSE, len(terms))

    def keys(self, starts: Ints, ends: Ints) -> Keys:
        sums, unscaled = self._sums
        return (sums.take(ends) - sums.take(starts)) * unscaled.take(starts)

    def slices(self, starts: Ints, ends: Ints) -> pa.Array:
        return as_strings(self.text.take(ranges(starts, ends - starts)), offsets(ends - starts))

    def parts(self) -> tuple[Ints, Ints, Ints]:
        """The stretches between hyphens: whose each is, its start and its end. `a-b`, `c` have the owners 0, 0, 1."""
        hyphens = np.flatnonzero(self.text == ord("-"))
        starts, ends = np.sort(np.append(self.starts, hyphens + 1)), np.sort(np.append(self.ends, hyphens))
        counts = np.diff(np.searchsorted(hyphens, self.bounds)) + 1
        return np.repeat(np.arange(len(counts)), counts), starts, ends

    def cuts(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        """Every place between two characters of these stretches: whose it is, and where."""
        counts = np.maximum(ends - starts - 1, 0)
        owners, cuts = np.repeat(np.arange(len(starts)), counts), ranges(starts + 1, counts)
        whole = self.opens_character(cuts)
        return (owners, cuts) if whole.all() else (owners[whole], cuts[whole])

    def opens_character(self, places: Ints | slice) -> Bools:
        opens: Bools = self.text[places] & 0xC0 != 0x80
        return opens

    @functools.cached_property
    def digits(self) -> Bools:
        return self.text - np.uint8(ord("0")) < 10

    def count(self, marked: Bools, starts: Ints, ends: Ints) -> Ints:
        """How many marked bytes each stretch has."""
        before = offsets(marked)
        return before.take(ends) - before.take(starts)

    def lengths(self, starts: Ints, ends: Ints) -> Ints:
        """In characters."""
        if not len(rest := np.flatnonzero(~self.opens_character(slice(None)))):
            return ends - starts
        return ends - starts - (np.searchsorted(rest, ends) - np.searchsorted(rest, starts))


class KeyTable:
    """Distinct keys, numbered from 1 as they are added. Any other key has the number 0.

    A key's top bits name its slot. If another key has that, it takes the next free one. Each round of a search looks
    one slot further, for the few keys that are still open.
    """

    def __init__(self, keys: Keys | None = None) -> None:
        self._keys, self.count = np.zeros(1, np.uint64), 0
        self._resize(0)
        if keys is not None:
            self.add(keys)

    def _resize(self, count: int) -> None:
        self._bits = max(count * _SLOTS_A_KEY, 1 << 12).bit_length()
        self._slots = np.zeros(1 << self._bits, np.int32)

    def add(self, keys: Keys) -> None:
        first, self.count = self.count + 1, self.count + len(keys)
        self._keys = with_room(self._keys, self.count + 1)
        self._keys[first : self.count + 1] = keys
        if self.count * _SLOTS_A_KEY > len(self._slots):
            first = 1
            self._resize(self.count)
        numbers, slots = (
            np.arange(first, self.count + 1, dtype=np.int32),
            homes(self._keys[first : self.count + 1], self._bits),
        )
        while len(numbers):
            taken = self._slots.take(slots)
            self._slots[slots] = np.where(taken, taken, numbers)
            lost = np.flatnonzero(self._slots.take(slots) != numbers)
            numbers, slots = numbers.take(lost), (slots.take(lost) + 1) % len(self._slots)

    def find(self, keys: Keys) -> Ints:
        slots = homes(keys, self._bits)
        found = self._slots.take(slots)
        rows = np.flatnonzero(found > 0)
        while len(rows := rows[self._keys.take(found.take(rows)) != keys.take(rows)]):
            slots[rows] += 1
            found[rows] = numbers = self._slots.take(slots.take(rows), mode="wrap")
            rows = rows[numbers > 0]
        return found

    def number(self, key: int) -> int:
        """As `find`, for one key."""
        slot = key >> _BITS - self._bits
        while (number := self._slots.item(slot)) and self._keys.item(number) != key:
            slot = (slot + 1) % len(self._slots)
        return int(number)
