"""Lay a reference text beside a repaired one, letter by letter, so that any tokenisation can be scored."""

from __future__ import annotations

import difflib
import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

# So many letters in a row are the same passage, not chance. After a difference, the passage is looked for nearby first.
ANCHOR, NEARBY = 20, 400
_PLAIN = str.maketrans(dict.fromkeys("‘’", "'") | dict.fromkeys("“”", '"') | dict.fromkeys("‐‑⁃–—−", "-"))
_NO_LETTER = re.compile(r"[\W_]+")

Span = tuple[int, int]


def plain(text: str) -> str:
    """The text without its typography: the style of quotes and dashes, ligatures, and runs of white space."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())


@functools.lru_cache(maxsize=1 << 16)
def letters(text: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFKC", text).lower())


def _laid_out(pieces: Iterable[str]) -> tuple[str, list[Span]]:
    parts = list(map(letters, pieces))
    return "".join(parts), list(itertools.pairwise([0, *itertools.accumulate(map(len, parts))]))


def _passages(reference: str, found: str) -> list[tuple[int, int, int]]:
    """The start in each text and the length of the passages that they share, which `found` may have in any order."""
    passages, at, cursor = [], 0, 0
    while at < len(reference):
        anchor = reference[at : at + ANCHOR]
        hit = found.find(anchor, cursor, cursor + NEARBY)
        if hit < 0 and len(anchor) == ANCHOR:
            hits = [hit for hit in (found.find(anchor, cursor), found.rfind(anchor, 0, cursor + ANCHOR)) if hit >= 0]
            hit = min(hits, key=lambda hit: abs(hit - cursor), default=-1)
        if hit < 0:
            at += 1
            continue
        start, cursor = at, hit
        for step in (NEARBY, ANCHOR, 1):
            while at + step <= len(reference) and found.startswith(reference[at : at + step], cursor):
                at, cursor = at + step, cursor + step
        passages.append((start, hit, at - start))
    return passages


@functools.lru_cache(maxsize=64)
def _places(reference: str, found: str) -> list[int]:
    """For each letter of the reference, its place in `found`, or -1."""
    places, done, cursor = np.full(len(reference), -1), 0, 0
    for at, hit, length in [*_passages(reference, found), (len(reference), len(found), 0)]:
        places[at : at + length] = range(hit, hit + length)
        if done < at < done + NEARBY:
            # What is left between two passages is short, and is compared closely.
            end = hit if cursor <= hit < cursor + NEARBY else cursor + at - done
            close = difflib.SequenceMatcher(None, reference[done:at], found[cursor:end], autojunk=False)
            for ours, theirs, size in close.get_matching_blocks():
                places[done + ours : done + ours + size] = range(cursor + theirs, cursor + theirs + size)
        done, cursor = at + length, hit + length
    listed: list[int] = places.tolist()
    return listed


class Match:
    """Two lists of pieces of text, such as words or sentences. Pieces are named by their index."""

    def __init__(self, reference: Iterable[str], found: Iterable[str]) -> None:
        (ours, self._ours), (theirs, self._theirs) = _laid_out(reference), _laid_out(found)
        self._places = _places(ours, theirs)
        self._owners = [number for number, (start, end) in enumerate(self._theirs) for _ in range(start, end)]

    def holder(self, piece: int) -> int | None:
        """The found piece in which a reference piece starts."""
        start, end = self._ours[piece]
        return self._owners[self._places[start]] if start < end and self._places[start] >= 0 else None

    def opened(self, piece: int) -> int | None:
        """The found piece that starts just where a reference piece does."""
        holder = self.holder(piece)
        return holder if holder is not None and self._theirs[holder][0] == self._places[self._ours[piece][0]] else None

    def twin(self, piece: int) -> int | None:
        """The found piece that starts and ends just where a reference piece does."""
        if (opened := self.opened(piece)) is None:
            return None
        return opened if self._theirs[opened][1] == self._places[self._ours[piece][1] - 1] + 1 else None

    def is_lost(self, piece: int) -> bool:
        """Whether a reference piece has letters, and none of them was found."""
        start, end = self._ours[piece]
        return start < end and max(self._places[start:end]) < 0

    def known(self) -> list[bool]:
        """For each found piece, whether the reference has its first letter."""
        matched = set(self._places)
        return [start < end and start in matched for start, end in self._theirs]
