"""A shard's distinct strings, each with an integer code and its traits, worked out once a string."""

from __future__ import annotations

import re
import string
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from lemmend.text.arrays import Bools, Ints, distinct, encoded, numbers
from lemmend.text.lexicon import RESIDUE_SLOTS, case_class, lexicon, remembered, word_hash
from lemmend.text.memory import Memory, with_room

T = TypeVar("T")

# The code of the padding between documents: it has no traits, so no rule matches it or reaches across it.
EDGE = 0

ALPHA = 1
DIGITS = 2
OPENS_ALNUM = 4
ENDS_ALNUM = 8
HAS_LETTER = 16
HAS_DIGIT = 32
HAS_CAPITAL = 64
UNUSUAL = 128  # has a character outside printable ASCII
BLANK = 256
HAS_MARK = 512  # has a character that is no letter or digit
HAS_HYPHEN = 1024
HAS_STOP = 2048
ENDS_STOP = 4096  # ends in . ? ! or …
NUMERIC = 8192  # digits, perhaps with . or , between them
INFLECTED = 16384  # ends like a plural or a participle
HAS_AT = 32768

# Rules that look inside a word leave longer ones alone, which bounds their time and their caches' memory.
LONGEST_WORD = 120

# The traits of a string as it is written, and those that it shares with its lower-case form.
_WRITTEN = np.dtype([("flags", "<u2"), ("shape", "<u4"), ("case", "u1"), ("length", "u1")])
_SHARED = np.dtype(
    [(name, "<u4") for name in ("word", "suffix", "prefix", "entry", "residue", "scale")] + [("inflected", "?")]
)
_LETTERS, _DIGITS, _NUMERIC = re.compile(r"[^\W\d_]{2,}"), re.compile(r"\d{5,}"), re.compile(r"\d+(?:[.,]\d+)*")
_AS_PATTERN = bytes.maketrans(
    (string.ascii_lowercase + string.ascii_uppercase + string.digits).encode(), b"x" * 26 + b"X" * 26 + b"0" * 10
)


@remembered
def _form(pattern: bytes) -> tuple[int, int, int]:
    """The flags, the shape's hash and the case class of all words with this pattern, such as `Xxx-00`."""
    word, flags = pattern.decode(), 0
    if word.isalpha():
        flags, shape = ALPHA | OPENS_ALNUM | ENDS_ALNUM | HAS_LETTER, "x" * min(len(word), 4)
    elif word.strip():
        shape = _DIGITS.sub("00000", _LETTERS.sub("w", word.lower()[:40])).replace("w", "x")
        shape = shape if len(shape) <= 7 else f"{shape[:3]}~{shape[-3:]}"
        flags = (
            DIGITS * word.isdecimal()
            | OPENS_ALNUM * word[0].isalnum()
            | ENDS_ALNUM * word[-1].isalnum()
            | HAS_LETTER * any(map(str.isalpha, word))
            | HAS_DIGIT * any(map(str.isdecimal, word))
            | HAS_MARK * (not word.isalnum())
            | HAS_HYPHEN * ("-" in word)
            | HAS_STOP * ("." in word)
            | HAS_AT * ("@" in word)
            | ENDS_STOP * (word[-1] in ".?!…")
            | NUMERIC * bool(_NUMERIC.fullmatch(word))
        )
    else:
        flags, shape = BLANK, ""
    case = case_class(word)
    return (
        flags | UNUSUAL * (not (word.isascii() and word.isprintable())) | HAS_CAPITAL * bool(case),
        word_hash(shape),
        case,
    )


def _column(function: Callable[..., int], *arguments: Iterable[Any]) -> Ints:
    """Traits are made a column at a time, by built-in functions alone, as a shard brings thousands of new words."""
    return np.fromiter(map(function, *arguments), np.int64)


def _written_traits(words: list[str]) -> NDArray[Any]:
    traits = np.zeros(len(words), _WRITTEN)
    patterns = list(map(bytes.translate, map(str.encode, words), repeat(_AS_PATTERN)))
    rows = {pattern: row for row, pattern in enumerate(dict.fromkeys(patterns))}
    forms = np.array(list(map(_form, rows)), np.int64).reshape(-1, 3).take(_column(rows.__getitem__, patterns), axis=0)
    traits["flags"], traits["shape"], traits["case"] = forms.T
    traits["length"] = np.minimum(_column(len, words), 255)
    return traits


def _shared_traits(lower: list[str]) -> NDArray[Any]:
    spelt, traits = list(map(str.encode, lower)), np.zeros(len(lower), _SHARED)
    traits["word"] = _column(zlib.crc32, spelt)
    for name, part in {"suffix": slice(-3, None), "prefix": slice(2)}.items():
        traits[name] = _column(zlib.crc32, map(str.encode, map(itemgetter(part), lower)))
    traits["inflected"] = _column(str.endswith, lower, repeat(("s", "ed", "ing")))
    traits["entry"] = _column(lexicon().rows.get, lower, repeat(0))
    traits["residue"] = _column(RESIDUE_SLOTS.__rmod__, map(int.from_bytes, spelt))
    which, sizes = distinct(_column(len, spelt))
    traits["scale"] = _column(pow, repeat(256), sizes.tolist(), repeat(RESIDUE_SLOTS)).take(which)
    return traits


class Words:
    """Functions of a string that are passed in must be pure and must not be lambdas: their results are kept."""

    def __init__(self) -> None:
        self._memory = Memory.current()
        # From codes to the memory's ids, and back.
        self._ids: Ints = np.zeros(1, np.intp)
        self._codes: Ints = np.zeros(1, np.int32)
        self._traits = {name: np.zeros(1, kind[name]) for kind in (_WRITTEN, _SHARED) for name in kind.names or ()}
        self._traits["lower"] = np.zeros(1, np.int32)
        self._listed: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, code: int) -> str:
        return self._memory.strings[self._ids.item(code)]

    def code(self, word: str) -> int:
        return int(self.codes([word])[0])

    def codes(self, words: Sequence[str]) -> Ints:
        """The codes of these strings, adding those that are new."""
        ids = self._memory.learn(words)
        self._codes = with_room(self._codes, len(self._memory.strings))
        if len(new := ids[self._codes.take(ids) == EDGE]):
            # Each once, in an order that does not depend on what the memory holds.
            self._codes[new] = np.arange(len(new))
            new = new[self._codes.take(new) == np.arange(len(new))]
            self._codes[new] = np.arange(len(self), len(self) + len(new))
            self._ids = np.concatenate([self._ids, new])
        return self._codes.take(ids)

    def find(self, words: Iterable[str]) -> Ints:
        """The codes of these strings, with EDGE for those that the shard lacks."""
        self._codes = with_room(self._codes, len(self._memory.strings))
        return self._codes.take(np.fromiter(map(self._memory.ids.get, words, repeat(0)), np.intp))

    def read(self, column: pa.ChunkedArray) -> Ints:
        """An Arrow text column as codes; null is -1."""
        indices, strings = encoded(column)
        return np.append(self.codes(strings.to_pylist()), np.int32(-1)).take(indices)

    def spell(self, codes: Ints) -> list[str]:
        return self._memory.spell(self._ids.take(codes))

    def array(self, codes: Ints | None = None) -> pa.Array:
        """These strings for Arrow, or all of them."""
        return self._memory.array().take(self._ids if codes is None else self._ids.take(codes))

    def values(self, function: Callable[[str], Any], codes: Ints, kind: DTypeLike = np.int32) -> NDArray[Any]:
        """The number, or the record of numbers, that a function gives each of these strings."""
        return self._memory.values(function, self._ids.take(codes), np.dtype(kind))

    def trait(self, name: str) -> NDArray[Any]:
        """One trait of every string. `lower` is the code of its lower-case form, `entry` its row in the lexicon."""
        while (done := len(self._traits["lower"])) < len(self):
            lower = np.arange(done, len(self), dtype=np.int32)
            written = self._memory.table(_written_traits, self._ids.take(lower), _WRITTEN)
            capitals = np.flatnonzero(written["case"])
            lower[capitals] = self.codes(list(map(str.lower, self.spell(capitals + done))))
            shared = self._memory.table(_shared_traits, self._ids.take(lower), _SHARED)
            written["flags"] |= shared["inflected"] * np.uint16(INFLECTED)
            fresh = {key: table[key] for table in (written, shared) for key in table.dtype.names or ()}
            fresh["lower"] = lower
            self._traits = {key: np.concatenate([old, fresh[key]]) for key, old in self._traits.items()}
        return self._traits[name]

    def listed(self, column: str) -> NDArray[Any]:
        """One column of the lexicon, for every string."""
        entries, values = self.trait("entry"), lexicon().columns[column]
        if len(known := self._listed.get(column, values[:0])) < len(entries):
            self._listed[column] = np.concatenate([known, values.take(entries[len(known) :])])
        return self._listed[column]

    def joins(self, left: Ints, right: Ints) -> Bools:
        """Which pairs of strings might, run together, be a string of the lexicon or of the shard."""
        residues = self.trait("residue")
        present = lexicon().residues.copy()
        present[residues] = True
        together = residues.take(left).astype(np.int64) * self.trait("scale").take(right) + residues.take(right)
        possible: Bools = present.take(together % RESIDUE_SLOTS)
        return possible

    def having(self, flags: int, lacking: int = 0) -> Bools:
        """Which strings have all of `flags` and none of `lacking`."""
        found: Bools = self.trait("flags") & (flags | lacking) == flags
        return found

    def among(self, words: Iterable[str]) -> Bools:
        """Which strings are one of these lower-case words, in any case."""
        lower = self.trait("lower")
        chosen = self.mask(self.find(words))
        chosen[EDGE] = False
        return chosen.take(lower)

    def containing(self, pattern: str, chosen: Bools) -> Bools:
        """Which chosen strings have a match of an RE2 pattern. This is a quick sieve before `results`."""
        codes = np.flatnonzero(chosen)
        return self.mask(codes[numbers(pc.match_substring_regex(self.array(codes), pattern))])

    def mask(self, codes: Iterable[int]) -> Bools:
        chosen = np.zeros(len(self.trait("lower")), np.bool_)
        chosen[codes if isinstance(codes, np.ndarray) else list(codes)] = True
        return chosen

    def results(self, function: Callable[[str], T | None], chosen: Bools) -> dict[int, T]:
        """What a function makes of each chosen string, by code, where it makes anything."""
        codes, made = self._ask(function, chosen)
        return dict(zip(codes.tolist(), map(made.__getitem__, self._ids.take(codes).tolist()), strict=True))

    def matching(self, function: Callable[[str], object], chosen: Bools) -> Bools:
        return self.mask(self._ask(function, chosen)[0])

    def _ask(self, function: Callable[[str], T | None], chosen: Bools) -> tuple[Ints, dict[int, T]]:
        codes = np.flatnonzero(chosen & (self.trait("length")[: len(chosen)] <= LONGEST_WORD))
        answered, made = self._memory.results(function, self._ids.take(codes))
        return codes[answered], made
