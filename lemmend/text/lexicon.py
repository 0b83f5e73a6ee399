"""The shipped lexicon: what is known of each English word and pair of words. training/ builds it."""

from __future__ import annotations

import functools
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lemmend.text.arrays import numbers, offsets, whole

DATA = Path(__file__).parent / "english"

# SCOWL grades words from 10 (the commonest) to 80 (the rarest that we keep).
UNLISTED = 100
NOUN, VERB, ADJECTIVE, ADVERB = 1, 2, 4, 8
LOWER, TITLE, UPPER, MIXED = range(4)
PAIR_BITS = 22
# A pair of words has grade 1 if one article has it, 2 if two do, 4 if four or five do, and so on; 0 if it is unknown.
PAIR_GRADES = (1, 2, 3, 4, 6, 12, 24, 48, 96, 192, 384, 768, 1536)
_FAMILIARITY = (np.searchsorted((1, 3, 6), np.arange(256) // 16, "right") * 16 + np.arange(256) % 16).astype(np.uint16)
RESIDUE_SLOTS = 4194301  # a prime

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


def residue(word: str) -> int:
    """A hash from which that of two words run together can be worked out without spelling them: see `Words.joins`."""
    return int.from_bytes(word.encode()) % RESIDUE_SLOTS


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


class Lexicon:
    """One row a lower-case word; row 0 stands for every unknown word. training/lexicon.py describes the columns."""

    def __init__(self, folder: Path) -> None:
        table = pq.ParquetFile(folder / "lexicon.parquet").read(use_threads=False)
        self.words = whole(table["word"])
        self.rows: dict[str, int] = dict(zip(self.words.to_pylist(), range(len(table)), strict=True))
        self.columns = {name: numbers(table[name]) for name in table.column_names if name not in ("word", "form")}
        self.irregular: dict[str, dict[str, list[str]]] = json.loads((folder / "irregular.json").read_bytes())
        self.residues = np.zeros(RESIDUE_SLOTS, np.bool_)
        self.residues[self.columns.pop("residue")] = True
        # The forms end to end: a slice of bytes is several times faster than a row of an Arrow array.
        forms = whole(table["form"])
        self._forms: bytes = forms.buffers()[2].to_pybytes()
        self._form_bounds = offsets(numbers(pc.binary_length(forms))).data
        with np.load(folder / "pairs.npz") as stored:
            self._pairs: NDArray[np.uint16] = stored["values"].astype(np.uint16)
            self._pairs[np.flatnonzero(self._pairs > 0)] |= stored["checks"].astype(np.uint16) << np.uint16(8)
        # Indexing a memoryview gives plain integers, several times faster than NumPy does.
        self._views: dict[str, Any] = {name: column.data for name, column in self.columns.items()}

    def value(self, column: str, word: str) -> int:
        found: int = self._views[column][self.rows.get(word, 0)]
        return found

    def is_word(self, word: str, level: int = 70) -> bool:
        """Whether the dictionary has it in lower case, or several articles use it so."""
        row = self.rows.get(word, 0)
        return bool(self._views["level"][row] <= level or self._views["lower"][row] >= 4)

    def form(self, word: str) -> str:
        """The word's commonest spelling with capitals, or "" if it has none."""
        row = self.rows.get(word, 0)
        return self._forms[self._form_bounds[row] : self._form_bounds[row + 1]].decode() if row else ""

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
    cached = functools.lru_cache(maxsize=1 << 17)(function)
    _forgetters.append(cached.cache_clear)
    return cast("Callable[P, T]", cached)


def use_lexicon(folder: Path) -> None:
    """For training, which needs a lexicon that has not seen the training articles."""
    global _folder
    if folder != _folder:
        _folder = folder
        for forget in (lexicon.cache_clear, *_forgetters):
            forget()
