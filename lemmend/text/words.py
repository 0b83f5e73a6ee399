"""A shard's distinct strings, each with an integer code and its traits, worked out once a string."""

from __future__ import annotations

import functools
import re
import string
import zlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from lemmend.text.arrays import Bools, Ints, encoded, numbers
from lemmend.text.keys import Keys, Spelt, as_strings, homes, keys_of, scales, with_room
from lemmend.text.lexicon import SIEVE_BITS, Hashes, case_class, lexicon, remembered, word_hash
from lemmend.text.memory import Memory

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

# The traits of a string as it is written, and those that it shares with its lower-case form.
_WRITTEN = np.dtype([("flags", "<u2"), ("shape", "<u4"), ("case", "u1"), ("length", "u1")])
_SHARED = np.dtype(
    [("key", "<u8"), ("scale", "<u8"), *((name, "<u4") for name in ("word", "suffix", "prefix", "entry", "ending"))]
)
_LETTERS, _DIGITS, _NUMERIC = re.compile(r"[^\W\d_]{2,}"), re.compile(r"\d{5,}"), re.compile(r"\d+(?:[.,]\d+)*")
_AS_PATTERN = bytes.maketrans(
    (string.ascii_lowercase + string.ascii_uppercase + string.digits).encode(), b"x" * 26 + b"X" * 26 + b"0" * 10
)


@remembered
def _form(word: str) -> tuple[int, int, int]:
    """The flags, the shape's hash and the case class of all words with this pattern, such as `Xxx-00`."""
    flags = 0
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


def _written_traits(words: pa.Array) -> NDArray[Any]:
    spelt, traits = Spelt(words), np.zeros(len(words), _WRITTEN)
    which, patterns = encoded(as_strings(np.frombuffer(_AS_PATTERN, np.uint8).take(spelt.text), spelt.bounds))
    forms = np.array(list(map(_form, patterns.to_pylist())), np.int64).take(which, axis=0)
    traits["flags"], traits["shape"], traits["case"] = forms.T
    traits["length"] = np.minimum(numbers(pc.utf8_length(words)), 255)
    return traits


def word_hashes(words: pa.Array) -> Hashes:
    """The `word_hash` of each string."""
    return np.fromiter(map(zlib.crc32, words.cast(pa.binary()).to_pylist()), np.uint32, len(words))


def ends_in(words: pa.Array, endings: Iterable[str]) -> Bools:
    """One row an ending, and one column a string."""
    return np.array([numbers(pc.ends_with(words, ending)) for ending in endings])


def _shared_traits(lower: pa.Array) -> NDArray[Any]:
    traits = np.zeros(len(lower), _SHARED)
    traits["word"], traits["key"] = word_hashes(lower), keys_of(lower)
    traits["scale"], traits["entry"] = scales(numbers(pc.binary_length(lower))), lexicon().find(traits["key"])
    which, prefixes = encoded(pc.utf8_slice_codeunits(lower, 0, 2))
    traits["prefix"] = word_hashes(prefixes).take(which)
    which, suffixes = encoded(pc.utf8_slice_codeunits(lower, -3))
    traits["suffix"] = word_hashes(suffixes).take(which)
    traits["ending"] = INFLECTED * ends_in(suffixes, ("s", "ed", "ing")).any(axis=0).take(which)
    return traits


@functools.cache
def _matcher(pattern: str) -> Callable[[pa.Array], Bools]:
    """One function for each pattern, so that its results are kept."""
    return lambda words: numbers(pc.match_substring_regex(words, pattern))


class Words:
    """What rules know of strings. A set of strings is a mask with one truth value a code, such as `having` gives.

    Functions that are passed in must be pure and must not be lambdas: their results are kept.
    """

    def __init__(self) -> None:
        self._memory = Memory.current()
        # From codes to the memory's ids, and back.
        self._ids: Ints = np.zeros(1, np.intp)
        self._codes: Ints = np.zeros(1, np.int32)
        self._traits = {name: np.zeros(1, kind[name]) for kind in (_WRITTEN, _SHARED) for name in kind.names or ()}
        self._traits["lower"] = np.zeros(1, np.int32)
        self._described, self._capitals = 1, np.zeros(0, np.intp)
        self._listed: dict[str, NDArray[Any]] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, code: int) -> str:
        return self._memory[self._ids.item(code)]

    def code(self, word: str) -> int:
        return int(self.codes([word])[0])

    def codes(self, words: Sequence[str]) -> Ints:
        """The codes of these strings, adding those that are new."""
        return self._admit(self._memory.learn(words)) if words else np.zeros(0, np.int32)

    def _known(self, ids: Ints) -> Ints:
        self._codes = with_room(self._codes, len(self._memory))
        return self._codes.take(ids)

    def _admit(self, ids: Ints) -> Ints:
        if len(new := ids[self._known(ids) == EDGE]):
            # Each once, in an order that does not depend on what the memory holds.
            self._codes[new] = np.arange(len(new))
            new = new[self._codes.take(new) == np.arange(len(new))]
            self._codes[new] = np.arange(len(self), len(self) + len(new))
            self._ids = np.concatenate([self._ids, new])
        return self._codes.take(ids)

    def find(self, words: Iterable[str]) -> Ints:
        """The codes of these strings, with EDGE for those that the shard lacks."""
        return self._known(self._memory.learn(list(words)))

    def find_keys(self, keys: Keys) -> Ints:
        """As `find`, by the strings' keys."""
        return self._known(self._memory.ids.find(keys))

    def read(self, column: pa.ChunkedArray | pa.Array) -> Ints:
        """An Arrow text column as codes; null is -1."""
        indices, strings = encoded(column)
        return np.append(self._admit(self._memory.read(strings)), np.int32(-1)).take(indices)

    def spell(self, codes: Ints) -> list[str]:
        return self._memory.spell(self._ids.take(codes))

    def array(self, codes: Ints | None = None) -> pa.Array:
        """These strings for Arrow, or all of them."""
        return self._memory.strings.take(self._ids if codes is None else self._ids.take(codes))

    def values(self, function: Callable[[str], Any], codes: Ints, kind: DTypeLike = np.int32) -> NDArray[Any]:
        """The number, or the record of numbers, that a function gives each of these strings."""
        return self._memory.values(function, self._ids.take(codes), np.dtype(kind))

    def table(self, function: Callable[[pa.Array], NDArray[Any]], codes: Ints, kind: DTypeLike) -> NDArray[Any]:
        """As `values`, for a function of many strings at once."""
        return self._memory.table(function, self._ids.take(codes), np.dtype(kind))

    def trait(self, name: str) -> NDArray[Any]:
        """One trait of every string.

        `lower` is the code of its lower-case form, `entry` that form's row in the lexicon, and `key` its key.
        """
        while (done := self._described) < len(self):
            lower = np.arange(done, len(self), dtype=np.int32)
            written = self.table(_written_traits, lower, _WRITTEN)
            capitals = np.flatnonzero(written["case"])
            lower[capitals] = self.codes(list(map(str.lower, self.spell(capitals + done))))
            self._capitals = np.append(self._capitals, capitals + done)
            shared = self.table(_shared_traits, lower, _SHARED)
            written["flags"] |= shared["ending"]
            fresh = {key: table[key] for table in (written, shared) for key in table.dtype.names or ()}
            self._described += len(lower)
            for key, values in (fresh | {"lower": lower}).items():
                self._traits[key] = with_room(self._traits[key], self._described)
                self._traits[key][done : self._described] = values
        return self._traits[name][:done]

    def listed(self, column: str) -> NDArray[Any]:
        """One column of the lexicon, for every string."""
        entries, values = self.trait("entry"), lexicon().columns[column]
        if len(known := self._listed.get(column, values[:0])) < len(entries):
            self._listed[column] = np.concatenate([known, values.take(entries[len(known) :])])
        return self._listed[column]

    def knows(self, keys: Keys) -> Bools:
        """Which keys are those of a string of the lexicon or of the shard."""
        known: Bools = (lexicon().find(keys) > 0) | (self.find_keys(keys) != EDGE)
        return known

    def sieve(self) -> Bools:
        """A quick look before `knows`, for very many keys: whether any known key has each of their `homes`."""
        sieve = lexicon().sieve.copy()
        sieve[homes(self.trait("key"), SIEVE_BITS)] = True
        return sieve

    def joins(self, left: Ints, right: Ints) -> Bools:
        """Which pairs of strings, run together in lower case, are such a string."""
        keys = self.trait("key")
        return self.knows(keys.take(left) + self.trait("scale").take(left) * keys.take(right))

    def having(self, flags: int, lacking: int = 0) -> Bools:
        """Which strings have all of `flags` and none of `lacking`."""
        found: Bools = self.trait("flags") & (flags | lacking) == flags
        return found

    def among(self, words: Iterable[str]) -> Bools:
        """Which strings are one of these lower-case words, in any case."""
        lower = self.trait("lower")
        chosen = self.mask(self.find(words))
        chosen[EDGE] = False
        chosen[self._capitals] = chosen.take(lower.take(self._capitals))
        return chosen

    def containing(self, pattern: str, chosen: Bools) -> Bools:
        """Which chosen strings have a match of an RE2 pattern. This is a quick sieve before `results`."""
        codes = np.flatnonzero(chosen)
        return self.mask(codes[self.table(_matcher(pattern), codes, np.bool_)])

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
