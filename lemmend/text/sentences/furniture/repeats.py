"""Find the phrases that recur a page apart, the same each time but for a rising page number."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Bools, Ints, run_starts, sorted_set
from lemmend.text.draft import Draft
from lemmend.text.sentences.furniture.evidence import LONGEST_PAGE, NUMBERED_WORDS, SHORTEST_PAGE
from lemmend.text.sentences.numerals import integers
from lemmend.text.tags import FUNCTION_WORDS
from lemmend.text.words import EDGE, HAS_LETTER

# In tokens: what must recur for a phrase to be found, and how far it may then reach to either side.
SEED, LONGEST = 3, 60
LEAST_PAGES = 3
# From one head to the next: left and right pages may differ, and a page may lack its head.
LONGEST_STEP = 4
# The shape that all whole numbers share.
_NUMBER = 1
# So many pages do not agree on a word by chance.
_MANY_PAGES = 5
# In characters: a stop after a longer word ends a sentence.
_ABBREVIATION = 3
_CAPTIONS = ("figure", "fig", "table")


class Repeat(NamedTuple):
    starts: list[int]
    ends: list[int]
    # The places of the page numbers, where the phrase has one.
    counters: list[int] | None


def _seeds(draft: Draft, anchors: Ints, shapes: Ints, values: Ints) -> list[list[int]]:
    """The starts of each run of SEED tokens, at an anchor, that recurs a page or two apart through a document."""
    starts = sorted_set(np.concatenate([anchors, anchors - SEED + 1]))
    inside = (draft.token.take(starts) != EDGE) & (draft.token.take(starts + SEED - 1) != EDGE)
    starts = starts[inside & np.any([draft.has(starts + step, HAS_LETTER) for step in range(SEED)], axis=0)]
    keys = draft.doc(starts).astype(np.uint64)
    for step in range(SEED):
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + shapes.take(starts + step).astype(np.uint64)
    order = np.argsort(keys, kind="stable")
    starts, opens = starts.take(order), run_starts(keys.take(order))
    if not len(starts):
        return []
    firsts = np.flatnonzero(opens)
    counts = np.diff(firsts, append=len(starts))
    rises = np.diff(sum(values.take(starts + step) for step in range(SEED)), prepend=0)
    in_step = ~opens & (np.diff(starts, prepend=0) >= SHORTEST_PAGE // 2) & (rises >= 0) & (rises <= LONGEST_STEP)
    spans = starts.take(firsts + counts - 1) - starts.take(firsts)
    paged = (counts >= LEAST_PAGES) & (3 * np.add.reduceat(in_step, firsts, dtype=np.intp) >= 2 * (counts - 1))
    paged &= spans < 2 * LONGEST_PAGE * (counts - 1)
    # A few pages must span most of the document; many that are numbered may be one part of it.
    lengths = draft.lengths.take(draft.doc(starts.take(firsts)))
    numbered = 2 * np.add.reduceat(in_step & (rises > 0), firsts, dtype=np.intp) > counts
    paged &= (spans * (counts + 2) > 0.7 * lengths * (counts - 1)) | (numbered & (counts > _MANY_PAGES))
    chosen = zip(firsts[paged].tolist(), counts[paged].tolist(), strict=True)
    return sorted((starts[first : first + count].tolist() for first, count in chosen), key=lambda s: (-len(s), s[0]))


class _Grower:
    """Grows seeds outwards, for as long as their surroundings agree."""

    def __init__(self, draft: Draft, shapes: Ints, values: Ints) -> None:
        words = draft.words
        self.shape, self.value, self.token = shapes.data, values.data, draft.token.data
        self.numbered, self.caption = words.among(NUMBERED_WORDS).data, words.among(_CAPTIONS).data
        self.common = (words.among(FUNCTION_WORDS) | ~words.having(HAS_LETTER)).data
        self.dot, self.length = words.among(".").data, words.trait("length").data
        # For each seed's start, the place of its page number.
        self.counter: dict[int, int] = {}

    def _in_step(self, members: list[int], offset: int) -> list[int]:
        """The members whose number at this offset is the usual one, or counts the pages."""
        values = [self.value[member + offset] for member in members]
        usual, count = Counter(values).most_common(1)[0]
        if 3 * count >= 2 * len(members):
            return [member for member, value in zip(members, values, strict=True) if value == usual]
        # A PDF may hold a head twice over.
        rises = [0 <= after - before <= LONGEST_STEP for before, after in itertools.pairwise(values)]
        before = members[0] + offset - 1
        label = self.token[before - self.dot[self.token[before]]]
        if 3 * sum(rises) < 2 * len(rises) or len(set(values)) < LEAST_PAGES or self.numbered[label]:
            return []
        kept = [member for at, member in enumerate(members) if any(rises[max(at - 1, 0) : at + 1])]
        for member in kept:
            self.counter.setdefault(member, member + offset)
        return kept

    def _reach(self, seeds: list[int], edge: int, step: int) -> dict[int, int]:
        """How far each seed goes on agreeing with most others, or with those of every second page."""
        most = max(LEAST_PAGES, 0.8 * len(seeds))
        order = {seed: number for number, seed in enumerate(seeds)}
        reach, groups = dict.fromkeys(seeds, 0), [(seeds, 0, 0)]
        while groups:
            members, depth, parted_at = groups.pop()
            branches, offset = defaultdict(list), edge + step * (depth + 1)
            for member in members if depth < LONGEST else ():
                branches[self.shape[member + offset]].append(member)
            for shape, alike in branches.items():
                if len(alike) < max(LEAST_PAGES, len(seeds) // 3) or self._ends(
                    alike[0] + offset, len(alike), len(seeds)
                ):
                    continue
                branch = self._in_step(alike, offset) if shape == _NUMBER else alike
                goes_on = len(branch) >= max(LEAST_PAGES, 0.8 * len(members))
                alternates = [order[after] - order[before] == 2 for before, after in itertools.pairwise(branch)]
                if not goes_on and (len(branch) < LEAST_PAGES or 2 * sum(alternates) <= len(alternates)):
                    continue
                parted = parted_at if goes_on else depth
                groups.append((branch, depth + 1, parted))
                # `the` or a comma may agree by chance, unless all of several pages have it.
                common = shape != _NUMBER and self.common[self.token[branch[0] + offset]]
                chance = common and len(branch) < max(len(members), LEAST_PAGES + 1)
                if not chance and (len(branch) >= most or depth + 1 - parted >= SEED):
                    reach.update(dict.fromkeys(branch, depth + 1))
        # One word of a longer phrase is more likely the text's own.
        usual = sorted(reach.values())[len(reach) // 2]
        return {seed: 0 if length < min(SEED, usual - 1) else length for seed, length in reach.items()}

    def _ends(self, place: int, agreeing: int, pages: int) -> bool:
        """Whether the phrase stops short of this token, though some pages agree on it. Notes end alike, and so do
        the sentences before a head; and captions often open a page."""
        token = self.token[place]
        if token == EDGE or self.caption[token]:
            return token == EDGE or agreeing < pages or pages < _MANY_PAGES
        return bool(self.dot[token] and agreeing < _MANY_PAGES and self.length[self.token[place - 1]] > _ABBREVIATION)

    def grown(self, seeds: list[int]) -> Repeat | None:
        self.counter = {}
        for offset in range(SEED):
            if len(seeds) >= LEAST_PAGES and self.shape[seeds[0] + offset] == _NUMBER:
                seeds = self._in_step(seeds, offset)
        if len(seeds) < LEAST_PAGES:
            return None
        left, right = self._reach(seeds, 0, -1), self._reach(seeds, SEED - 1, 1)
        spans = {seed: (seed - left[seed], seed + SEED + right[seed]) for seed in seeds}
        counted = [seed for seed in seeds if spans[seed][0] <= self.counter.get(seed, -1) < spans[seed][1]]
        counters = [self.counter[seed] for seed in counted] if len(counted) >= LEAST_PAGES else None
        kept = counted if counters else seeds
        return Repeat([spans[seed][0] for seed in kept], [spans[seed][1] for seed in kept], counters)


def repeats(draft: Draft, imprint: Bools) -> Iterator[Repeat]:
    """The phrases with a page number or one of the `imprint` strings, those on most pages first."""
    places, numbers = integers(draft)
    shapes, values = draft.trait("word").copy(), np.zeros(len(draft), np.int32)
    shapes[places], values[places] = _NUMBER, numbers
    imprints = draft.where(imprint)
    seeds = _seeds(draft, np.concatenate([places, imprints]), shapes, values)
    grower, seen = _Grower(draft, shapes, values), set[int]()
    for starts in seeds:
        # Every seed within a phrase leads to that phrase again.
        if sum(start not in seen or start + SEED - 1 not in seen for start in starts) < 2:
            continue
        if not (repeat := grower.grown(starts)):
            continue
        for start, end in zip(repeat.starts, repeat.ends, strict=True):
            seen.update(range(start, end))
        middle = len(repeat.starts) // 2
        if repeat.counters or imprint.take(draft.token[repeat.starts[middle] : repeat.ends[middle]]).any():
            yield repeat
