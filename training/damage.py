"""Damage token tables as PDF extraction and scanning do, each document at a rate and in stretches of its own."""

from __future__ import annotations

import dataclasses
import itertools
import random
import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa

from lemmend.text.arrays import codes_in
from lemmend.text.clean.scans import CONFUSIONS
from lemmend.text.lexicon import lexicon
from lemmend.text.shard import Shard

# Given the tokens, a place and a document's own dice: how many tokens are damaged from there, and what they become.
Damage = Callable[[list[str], int, random.Random], tuple[int, list[str]]]

CLEAN_SHARE = 0.45
# A damaged document has from 1 in 2**10 to 1 in 2**3.5 of its tokens hit.
RATE_BITS = (3.5, 10)
# Some words break alike wherever they stand, since their kerning or the place that they were copied from does it.
COPIED_SHARE = 0.15
_SYLLABLE = re.compile(
    r"(?<=\w[aeiouy])(?=[^aeiouy][aeiouy]\w*\w)|(?<=[aeiouy][^aeiouy])(?=[^aeiouy]+[aeiouy])|(?=ing)"
)
_ONE_SOUND = {"st", "th", "ch", "sh", "ph"}


def chances(length: int, rng: random.Random, clean_share: float = CLEAN_SHARE) -> list[float]:
    """Each token's chance of damage: none, the same throughout, or high in a few stretches."""
    if rng.random() < clean_share:
        return [0.0] * length
    rate = max(2 ** -rng.uniform(*RATE_BITS), 1 / length)
    if rng.random() < 0.6:
        return [rate] * length
    found, inside = [rate / 4] * length, rng.choice([0.15, 0.4, 0.95])
    for _ in range(max(1, round(rate * length / inside / 25))):
        start = rng.randrange(length)
        end = min(length, start + rng.choice([2, 5, 12, 30, 80]))
        found[start:end] = [inside] * (end - start)
    return found


def split(tokens: list[str], at: int, rng: random.Random) -> tuple[int, list[str]]:
    word = tokens[at]
    if not word.isalpha() or len(word) < 2:
        return 1, [word]
    gaps, share = range(1, len(word)), rng.choice([0, 0, 0, 0.3, 0.6, 1])
    cuts = [gap for gap in gaps if rng.random() < share] or [rng.choice([1, *gaps])]
    return 1, [word[start:end] for start, end in itertools.pairwise([0, *cuts, len(word)])]


def fuse(tokens: list[str], at: int, rng: random.Random) -> tuple[int, list[str]]:
    run = list(itertools.takewhile(str.isalnum, tokens[at : at + rng.choice([2] * 16 + [3, 3, 4, 9])]))
    return max(len(run), 1), ["".join(run) or tokens[at]]


def syllable_cut(word: str, rng: random.Random) -> int:
    """Where a typesetter might break the word, or 0. The seam of a compound is likelier than other places."""
    if not word.isalpha():
        return 0
    lower, book, inner = word.lower(), lexicon(), range(2, len(word) - 1)
    cuts = [
        found.start()
        for found in _SYLLABLE.finditer(lower)
        if lower[found.start() - 1 : found.start() + 1] not in _ONE_SOUND
    ]
    cuts += [cut for cut in inner if book.value("closed_left", lower[:cut]) > 9 and book.is_word(lower[cut:], 35)]
    return rng.choice([cut for cut in cuts if cut in inner] or [0])


def hyphenate(tokens: list[str], at: int, rng: random.Random) -> tuple[int, list[str]]:
    word = tokens[at]
    cut = syllable_cut(word, rng)
    return 1, [f"{word[:cut]}-{word[cut:]}" if cut else word]


def damaged(shard: Shard, damage: Damage, seed: int) -> Shard:
    rng, table = random.Random(seed), shard.tokens
    tokens, rows = table["token"].to_pylist(), []
    new: list[str] = []
    lengths = np.bincount(codes_in(table["doc_id"], shard.documents["doc_id"])).tolist()
    for start, end in itertools.pairwise([0, *itertools.accumulate(lengths)]):
        own, reached = tokens[start:end], 0
        copied: dict[str, list[str]] = {}
        for at, chance in enumerate(chances(end - start, rng)):
            if at >= reached:
                count, pieces = damage(own, at, rng) if chance and rng.random() < chance else (1, own[at : at + 1])
                if count == 1 and len(pieces) > 1 and len(own[at]) > 4 and rng.random() < COPIED_SHARE:
                    copied[own[at]] = pieces
                pieces = copied.get(own[at], pieces) if count == 1 else pieces
                rows += [start + at] * len(pieces)
                new += pieces
                reached = at + count
    table = table.take(rows)
    column = pa.array(new).dictionary_encode()
    return dataclasses.replace(shard, tokens=table.set_column(table.column_names.index("token"), "token", column))


def misread(words: list[str], rng: random.Random) -> Iterator[str]:
    """A document's words as a scanner might read them. Each scanner has its habits, and old print has its long s."""
    habits = rng.sample(CONFUSIONS, rng.choice([8, 30, len(CONFUSIONS)]))
    long_s = rng.random() < 0.04
    for word, chance in zip(words, chances(len(words), rng), strict=True):
        seen = re.sub(r"s(?=[a-z])", "f", word) if long_s else word
        for _ in range(rng.choice([1, 1, 1, 2]) if chance and word.isalnum() and rng.random() < chance else 0):
            possible = [(printed, read) for printed, read in habits if printed in seen]
            if seen.isdigit():
                digit, letter = rng.choice([("1", "l"), ("1", "i"), ("0", "o")])
                seen = seen.replace(digit, letter, 1)
            elif possible and rng.random() < 0.8:
                printed, read = rng.choice(possible)
                at = rng.choice([found.start() for found in re.finditer(re.escape(printed), seen)])
                seen = seen[:at] + read + seen[at + len(printed) :]
            else:
                at = rng.randrange(len(seen))
                seen = seen[:at] + rng.choice("abcdefghijklmnopqrstuvwxyz") + seen[at + 1 :]
        yield seen


def drop_letters(words: list[str], rng: random.Random) -> Iterator[str]:
    """Some extractors take two like letters, a space apart, for one that was printed twice."""
    for before, word, chance in zip(["", *words], words, chances(len(words), rng), strict=False):
        doubled = before.isalpha() and word.isalpha() and len(word) > 1 and before[-1] == word[0]
        yield word[1:] if doubled and rng.random() < 20 * chance else word
