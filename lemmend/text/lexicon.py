"""The shipped lexicon: what is known of each English word and pair of words. training/ builds it."""

from __future__ import annotations

import functools
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, numbers, whole
from lemmend.text.keys import Keys, KeyTable, Spelt, homes, key_of, keys_of

DATA = Path(__file__).parent / "english"

# SCOWL grades words from 10 (the commonest) to 80 (the rarest that we keep).
UNLISTED = 100
NOUN, VERB, ADJECTIVE, ADVERB = 1, 2, 4, 8
LOWER, TITLE, UPPER, MIXED = range(4)
PAIR_BITS = SIEVE_BITS = 22
# A pair of words has grade 1 if one article has it, 2 if two do, 4 if four or five do, and so on; 0 if it is unknown.
PAIR_GRADES = (1, 2, 3, 4, 6, 12, 24, 48, 96, 192, 384, 768, 1536)
_FAMILIARITY = (np.searchsorted((1, 3, 6), np.arange(256) // 16, "right") * 16 + np.arange(256) % 16).astype(np.uint16)

Hashes = NDArray[np.uint32]
P = ParamSpec("P")
T = TypeVar("T")

_folder = DATA
_forgetters: list[Callable[[], None]] = []


def word_list(name: str) -> frozenset[str]:
    """The words of english/NAME.txt. A line that starts with `# ` is a comment."""
    return frozenset(word for line in list_lines(name) for word in line.split())


def list_lines(name: str) -> list[str]:
    lines = (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("# ")]


def word_hash(word: str) -> int:
    return zlib.crc32(word.encode())


def case_class(word: str) -> int:
    if word == word.lower():
        return LOWER
    if word == word.capitalize() and (len(word) > 1 or not word.isalpha()) and word[1:] != word[1:].upper():
        return TITLE
    return UPPER if word == word.upper() else MIXED


def pair_slots(left: Hashes, right: Hashes) -> tuple[Hashes, Hashes]:
    """Where a pair of words stands in the table of pairs, and the check byte that it must find there."""
    mixed = (left * np.uint32(0x9E3779B1) + right) * np.uint32(0x85EBCA6B)
    return mixed >> np.uint32(32 - PAIR_BITS), mixed & np.uint32(0xFF)


def _read_pairs(folder: Path) -> NDArray[np.uint16]:
    """For each slot, its check byte * 256 + its entry."""
    with np.load(folder / "pairs.npz") as stored:
        pairs: NDArray[np.uint16] = stored["values"].astype(np.uint16)
        pairs[np.flatnonzero(pairs > 0)] |= stored["checks"].astype(np.uint16) << np.uint16(8)
    return pairs


def _indexed(words: pa.Array) -> tuple[KeyTable, Bools]:
    """The words' keys, and the sieve that `Words.sieve` starts from."""
    keys, sieve = keys_of(words), np.zeros(1 << SIEVE_BITS, np.bool_)
    sieve[homes(keys, SIEVE_BITS)] = True
    return KeyTable(keys), sieve


class Lexicon:
    """One row a lower-case word; row 0 stands for every unknown word. training/lexicon.py describes the columns."""

    def __init__(self, folder: Path) -> None:
        # What needs much room to load comes first, so that the columns can use that room again.
        self._pairs = _read_pairs(folder)
        file = pq.ParquetFile(folder / "lexicon.parquet")
        self.words = whole(file.read(["word"], use_threads=False)["word"])
        self._keys, self.sieve = _indexed(self.words[1:])
        table = file.read([name for name in file.schema_arrow.names if name != "word"], use_threads=False)
        # Python asks about the same word several times in a row.
        self.row = functools.lru_cache(maxsize=1 << 15)(self._row)
        self.columns = {name: numbers(table[name]) for name in table.column_names if name != "form"}
        self.irregular: dict[str, dict[str, list[str]]] = json.loads((folder / "irregular.json").read_bytes())
        self.forms = whole(table["form"])
        forms = Spelt(self.forms)
        self._forms, self._form_bounds = forms.text.data, forms.bounds.data
        # Indexing a memoryview gives plain integers, several times faster than NumPy does.
        self._views: dict[str, Any] = {name: column.data for name, column in self.columns.items()}

    def _row(self, word: str) -> int:
        return self._keys.number(key_of(word))

    def __contains__(self, word: str) -> bool:
        return self.row(word) > 0

    def find(self, keys: Keys) -> Ints:
        """The rows of the strings with these keys."""
        return self._keys.find(keys)

    def value(self, column: str, word: str) -> int:
        found: int = self._views[column][self.row(word)]
        return found

    def is_word(self, word: str, level: int = 70) -> bool:
        """Whether the dictionary has it in lower case, or several articles use it so."""
        row = self.row(word)
        return bool(self._views["level"][row] <= level or self._views["lower"][row] >= 4)

    def form(self, word: str) -> str:
        """The word's commonest spelling with capitals, or "" if it has none."""
        row = self.row(word)
        return str(self._forms[self._form_bounds[row] : self._form_bounds[row + 1]], "utf-8")

    def pairs(self, left: Hashes, right: Hashes) -> NDArray[np.uint16]:
        """For neighbouring words, 0 if unfamiliar; else familiarity (1 to 3) * 16 + their two case classes."""
        return _FAMILIARITY.take(self.pair_entries(left, right))

    def pair_grades(self, left: Hashes, right: Hashes) -> NDArray[np.uint16]:
        """How common each pair of neighbouring words is, more finely: see PAIR_GRADES."""
        return self.pair_entries(left, right) >> np.uint16(4)

    def pair_entries(self, left: Hashes, right: Hashes) -> NDArray[np.uint16]:
        """For neighbouring words, the pair's grade * 16 + their two case classes."""
        slots, checks = pair_slots(left, right)
        found = self._pairs.take(slots)
        values: NDArray[np.uint16] = (found & np.uint16(0xFF)) * ((found >> np.uint16(8)) == checks)
        return values

    def is_phrase(self, left: str, right: str) -> bool:
        return bool(self.pairs(np.array([word_hash(left)], np.uint32), np.array([word_hash(right)], np.uint32))[0])


@functools.cache
def lexicon() -> Lexicon:
    return Lexicon(_folder)


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Keep a function's results for words from shard to shard."""
    cached = functools.lru_cache(maxsize=1 << 15)(function)
    _forgetters.append(cached.cache_clear)
    return cast("Callable[P, T]", cached)


def use_lexicon(folder: Path) -> None:
    """For training, which needs a lexicon that has not seen the training articles."""
    global _folder
    if folder != _folder:
        _folder = folder
        for forget in (lexicon.cache_clear, *_forgetters):
            forget()
