"""Find each token of a document in a text that it may have come from."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Bools, Ints, joined, numbers, offsets

ANCHOR = 16
HYPHEN = ord("-")


@functools.cache
def _tables() -> tuple[Ints, Bools]:
    """For each character of the basic plane, its lower case and whether it is white space."""
    characters = list(map(chr, range(0x10000)))
    lower = np.array([ord(character.lower()[0]) for character in characters], np.uint16)
    lower[ord("ς")] = ord("σ")
    lower[0xD800:0xE000] = 0xFFFD
    return lower, np.array(list(map(str.isspace, characters)))


class Characters:
    """A text as arrays. Alignment compares `letters`: lower case, without the spaces and hyphens that get lost."""

    def __init__(self, text: str) -> None:
        lower, blank = _tables()
        self.points = np.frombuffer(f"{text}\n".encode("utf-32-le"), np.uint32)
        basic = np.minimum(self.points, 0xFFFF).astype(np.intp)
        self.blank: Bools = blank.take(basic)
        self.lower: Ints = lower.take(basic)
        self.compared: Bools = ~self.blank & (basic != HYPHEN)
        self.letters: Ints = self.lower[self.compared]


@dataclass
class Alignment:
    """Where each token starts and ends in `source`; it means something only where `found`."""

    source: Characters
    starts: Ints
    ends: Ints
    found: Bools
    # The share of the tokens' letters that the source has.
    coverage: float


def _common_length(ours: Ints, theirs: Ints) -> int:
    done, step, limit = 0, 1024, min(len(ours), len(theirs))
    while done < limit:
        end = min(done + step, limit)
        differs = ours[done:end] != theirs[done:end]
        if differs.any():
            return done + int(differs.argmax())
        done, step = end, step * 4
    return limit


def _matching_blocks(ours: Ints, theirs: Ints) -> list[tuple[int, int, int]]:
    """(our start, their start, length) of the stretches that agree, in order."""
    if np.array_equal(ours, theirs):
        return [(0, 0, len(ours))]
    our_text, their_text = (letters.tobytes().decode("utf-16-le") for letters in (ours, theirs))
    blocks, i, j, misses = [], 0, 0, 0
    while i < len(ours):
        anchor = our_text[i : i + ANCHOR]
        # Look far ahead only now and then, so that a text that does not match costs linear time.
        reach = 300 if misses < 16 or misses & (misses - 1) else 2000 * misses
        at = their_text.find(anchor, j, j + reach)
        if at < 0:
            misses += 1
            i += 1 + misses // 16
            continue
        length = _common_length(ours[i:], theirs[at:])
        blocks.append((i, at, length))
        i, j, misses = i + length, at + length, 0
    return blocks


def align(tokens: pa.Array, text: str) -> Alignment:
    ours, source = Characters(joined(tokens, np.array([len(tokens)]), "")[0].as_py()), Characters(text)
    bounds = offsets(ours.compared).take(offsets(numbers(pc.utf8_length(tokens))))
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    blocks = np.array([(-1, 0, 0), *_matching_blocks(ours.letters, source.letters)])
    our_start, their_start, length = blocks[np.searchsorted(blocks[:, 0], firsts, "right") - 1].T
    found = (lasts >= firsts) & (lasts < our_start + length)
    places = np.append(np.flatnonzero(source.compared), 0)
    starts, ends = (places.take((at - our_start + their_start) * found) for at in (firsts, lasts))
    return Alignment(source, starts, ends + 1, found, blocks[:, 2].sum() / max(len(ours.letters), 1))


def spaces(alignment: Alignment, hyphenated: Bools) -> tuple[Bools, Bools]:
    """Whether the source has a space after each token, and for which tokens that can be told.

    `hyphenated` marks the tokens that end in a hyphen, whose ends alignment does not see.
    """
    blank, found = alignment.source.blank, alignment.found
    by_own_end = found & ~hyphenated
    before_next = np.append(blank.take(alignment.starts[1:] - 1), True)
    return np.where(by_own_end, blank.take(alignment.ends), before_next), by_own_end | np.append(found[1:], False)
