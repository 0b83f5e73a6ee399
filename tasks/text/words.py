"""A shard's distinct strings, each with an integer code and its traits, worked out once a string."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.tasks.arrays import Bools, Ints, encoded
from lemmend.tasks.text.lexicon import RESIDUE_SLOTS, case_class, lexicon, remembered, residue, word_hash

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

# Rules that look inside a word leave longer ones alone, which bounds their time and their caches' memory.
LONGEST_WORD = 120

_TRAITS = np.dtype(
    [(name, "<u4") for name in ("word", "shape", "suffix", "prefix", "entry", "residue", "scale")]
    + [("flags", "<u2"), ("length", "u1"), ("case", "u1")]
)
_PACK = struct.Struct("<7IHBB").pack
_LETTERS, _DIGITS, _NUMERIC = re.compile(r"[^\W\d_]{2,}"), re.compile(r"\d{5,}"), re.compile(r"\d+(?:[.,]\d+)*")
_SHAPES = str.maketrans("abcdefghijklmnopqrstuvwxyz123456789", "x" * 26 + "0" * 9)


@remembered
def _traits(word: str) -> bytes:
    lower, flags = word.lower(), 0
    if word.isalpha():
        flags, shape = ALPHA | OPENS_ALNUM | ENDS_ALNUM | HAS_LETTER, "x" * min(len(word), 4)
    elif word.strip():
        shape = _DIGITS.sub("00000", _LETTERS.sub("w", lower[:40])).translate(_SHAPES)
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
            | ENDS_STOP * (word[-1] in ".?!…")
            | NUMERIC * bool(_NUMERIC.fullmatch(word))
        )
    else:
        flags, shape = BLANK, ""
    flags |= UNUSUAL * (not (word.isascii() and word.isprintable())) | INFLECTED * lower.endswith(("s", "ed", "ing"))
    case = 0 if lower == word else case_class(word)
    hashes = word_hash(lower), word_hash(shape), word_hash(lower[-3:]), word_hash(lower[:2])
    joining = residue(lower), pow(256, len(lower.encode()), RESIDUE_SLOTS)
    flags |= HAS_CAPITAL * bool(case)
    return _PACK(*hashes, lexicon().rows.get(lower, 0), *joining, flags, min(len(word), 255), case)


class Words:
    def __init__(self) -> None:
        self.strings = [""]
        self._codes: dict[str, int] = {}
        self._traits = {name: np.zeros(1, _TRAITS[name]) for name in _TRAITS.names or ()}
        self._traits["lower"] = np.zeros(1, np.int32)

    def __len__(self) -> int:
        return len(self.strings)

    def code(self, word: str) -> int:
        code = self._codes.setdefault(word, len(self.strings))
        if code == len(self.strings):
            self.strings.append(word)
        return code

    def codes(self, words: Sequence[str]) -> Ints:
        """The codes of these strings, adding those that are new."""
        new = [word for word in dict.fromkeys(words) if word not in self._codes]
        self._codes.update(zip(new, range(len(self.strings), len(self.strings) + len(new)), strict=True))
        self.strings += new
        return np.fromiter(map(self._codes.__getitem__, words), np.int32, len(words))

    def find(self, words: Sequence[str]) -> Ints:
        """The codes of these strings, with EDGE for those that the shard lacks."""
        return np.fromiter((self._codes.get(word, EDGE) for word in words), np.int32, len(words))

    def read(self, column: pa.ChunkedArray) -> Ints:
        """An Arrow text column as codes; null is -1."""
        indices, strings = encoded(column)
        return np.append(self.codes(strings.to_pylist()), np.int32(-1)).take(indices)

    def spell(self, codes: Ints) -> list[str]:
        return list(map(self.strings.__getitem__, codes.tolist()))

    def trait(self, name: str) -> NDArray[Any]:
        """One trait of every string. `lower` is the code of its lower-case form, `entry` its row in the lexicon."""
        while (done := len(self._traits["lower"])) < len(self.strings):
            fresh = np.frombuffer(b"".join(map(_traits, self.strings[done:])), _TRAITS)
            lower = np.arange(done, len(self.strings), dtype=np.int32)
            capitals = np.flatnonzero(fresh["case"])
            lower[capitals] = self.codes([word.lower() for word in self.spell(capitals + done)])
            self._traits = {
                key: np.concatenate([old, lower if key == "lower" else fresh[key]]) for key, old in self._traits.items()
            }
        return self._traits[name]

    def listed(self, column: str) -> NDArray[Any]:
        """One column of the lexicon, for every string."""
        return lexicon().columns[column].take(self.trait("entry"))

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
        chosen = np.zeros(len(lower), np.bool_)
        chosen[[self._codes[word] for word in words if word in self._codes]] = True
        return chosen.take(lower)

    def results(self, function: Callable[[str], T | None], chosen: Bools) -> dict[int, T]:
        """What a function makes of each chosen string, by code, where it makes anything."""
        codes = np.flatnonzero(chosen & (self.trait("length")[: len(chosen)] <= LONGEST_WORD))
        made = map(function, self.spell(codes))
        return {code: result for code, result in zip(codes.tolist(), made, strict=True) if result}

    def mask(self, codes: Iterable[int]) -> Bools:
        chosen = np.zeros(len(self.trait("lower")), np.bool_)
        chosen[codes if isinstance(codes, np.ndarray) else list(codes)] = True
        return chosen

    def matching(self, function: Callable[[str], object], chosen: Bools) -> Bools:
        return self.mask(self.results(function, chosen))
