"""Find the phrases that recur a page apart, the same each time but for a rising page number."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Bools, Ints, run_starts, sorted_set
from lemmend.text.draft import Draft
from lemmend.text.lexicon import word_hash
from lemmend.text.sentences.furniture.evidence import LONGEST_PAGE, NUMBERED_WORDS, SHORTEST_PAGE
from lemmend.text.sentences.numerals import integers
from lemmend.text.tags import FUNCTION_WORDS
from lemmend.text.words import EDGE, HAS_DIGIT, HAS_LETTER, HAS_MARK

# In tokens: what must recur for a phrase to be found, and how far it may then reach to either side.
SEED, LONGEST = 3, 60
LEAST_PAGES = 3
# From one head to the next: left and right pages may differ, and a page may lack its head.
LONGEST_STEP = 4
# The shape that all whole numbers share.
_NUMBER = 1
# A page number of a supplement, `s277`, or one that ran into the head, `2scientific`.
_GLUED = re.compile(r"(s?)([1-9]\d{0,3})((?:[^\W\d_]{4,})?)")
# The share of the pages that must agree on a word; on the others it may have run into the text.
_MOST = 0.8
# So many pages do not agree on a word by chance.
_MANY_PAGES = 5
# In characters: a stop after a longer word ends a sentence.
_ABBREVIATION = 3
_CAPTIONS = ("figure", "fig", "table")


class Repeat(NamedTuple):
    starts: Sequence[int]
    ends: Sequence[int]
    # The places and the values of the page numbers; empty if the phrase has none.
    counters: list[int]
    pages: list[int]


def _seeds(draft: Draft, anchors: Ints, shapes: Ints, values: Ints) -> list[tuple[list[int], bool]]:
    """The runs of SEED tokens, at an anchor, that recur a page or two apart: their starts, and whether they count."""
    starts = sorted_set(np.concatenate([anchors - step for step in range(SEED)]))
    inside = (draft.token.take(starts) != EDGE) & (draft.token.take(starts + SEED - 1) != EDGE)
    starts = starts[inside & np.any([draft.has(starts + step, HAS_LETTER) for step in range(SEED)], axis=0)]
    starts = starts[~np.any([draft.is_among(starts + step, _CAPTIONS) for step in range(SEED)], axis=0)]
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
    numbered = 2 * np.add.reduceat(in_step & (rises > 0), firsts, dtype=np.intp) >= counts
    paged &= (spans * (counts + 2) > 0.7 * lengths * (counts - 1)) | (numbered & (counts > _MANY_PAGES))
    order = np.flatnonzero(paged)[np.lexsort((starts.take(firsts)[paged], -counts[paged]))]
    return [(starts[firsts[at] : firsts[at] + counts[at]].tolist(), numbered.item(at)) for at in order.tolist()]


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

    def _agreeing(self, members: list[int], offset: int) -> Iterator[list[int]]:
        """The members in sets that agree at this offset: on a word, on a number, or on counting the pages."""
        by_shape = defaultdict(list)
        for member in members:
            by_shape[self.shape[member + offset]].append(member)
        for alike in by_shape.values():
            if len(alike) < LEAST_PAGES:
                continue
            if not self.value[alike[0] + offset]:
                yield alike
            elif counting := self._counting(alike, offset):
                yield counting
            else:
                by_value = defaultdict(list)
                for member in alike:
                    by_value[self.value[member + offset]].append(member)
                yield from (same for same in by_value.values() if len(same) >= LEAST_PAGES)
                # Where left pages have a fixed number, right pages may have their own.
                rest = [member for member in alike if len(by_value[self.value[member + offset]]) < LEAST_PAGES]
                if len(rest) < len(alike) and (counting := self._counting(rest, offset)):
                    yield counting

    def _counting(self, members: list[int], offset: int) -> list[int]:
        """The members that keep step, if their number at this offset rises as a page number does."""
        values = [self.value[member + offset] for member in members]
        # A PDF may hold a head twice over, but no more often.
        if len(set(values)) < LEAST_PAGES or max(Counter(values).values()) > 2 + len(values) // 10:
            return []
        rises = [0 <= after - before <= LONGEST_STEP for before, after in itertools.pairwise(values)]
        before = members[0] + offset - 1
        if 3 * sum(rises) < 2 * len(rises) or self.numbered[self.token[before - self.dot[self.token[before]]]]:
            return []
        kept = [member for at, member in enumerate(members) if any(rises[max(at - 1, 0) : at + 1])]
        for member in kept:
            self.counter.setdefault(member, member + offset)
        return kept

    def _reach(self, seeds: list[int], edge: int, step: int) -> dict[int, int]:
        """How far each seed goes on agreeing with most others, or with those of every second page."""
        most = max(LEAST_PAGES, _MOST * len(seeds))
        order = {seed: number for number, seed in enumerate(seeds)}
        reach, groups = dict.fromkeys(seeds, 0), [(seeds, 0, 0)]
        while groups:
            members, depth, parted_at = groups.pop()
            offset = edge + step * (depth + 1)
            for branch in self._agreeing(members, offset) if depth < LONGEST else ():
                place, goes_on = branch[0] + offset, len(branch) >= _MOST * len(members)
                alternates = (order[after] - order[before] == 2 for before, after in itertools.pairwise(branch))
                if self._ends(place, len(branch)) or not (goes_on or 2 * sum(alternates) >= len(branch)):
                    continue
                parted = parted_at if goes_on else depth
                groups.append((branch, depth + 1, parted))
                # `the` or a comma may agree by chance, unless all of several pages have it.
                common = not self.value[place] and self.common[self.token[place]]
                chance = common and len(branch) < max(len(members), LEAST_PAGES + 1)
                counts = self.counter.get(branch[0]) == place
                if not chance and (len(branch) >= most or depth + 1 - parted >= SEED or counts):
                    reach.update(dict.fromkeys(branch, depth + 1))
        # One word of a longer phrase is more likely the text's own.
        usual = sorted(reach.values())[len(reach) // 2]
        return {seed: 0 if length < min(SEED, usual - 1) else length for seed, length in reach.items()}

    def _ends(self, place: int, agreeing: int) -> bool:
        """Whether the phrase stops short of this token, though some pages agree on it. Notes end alike, and so do
        the sentences before a head; and a long table has its caption on every page."""
        token = self.token[place]
        if token == EDGE or self.caption[token]:
            return True
        return bool(self.dot[token] and agreeing < _MANY_PAGES and self.length[self.token[place - 1]] > _ABBREVIATION)

    def grown(self, seeds: list[int]) -> Repeat | None:
        self.counter = {}
        for offset in range(SEED):
            seeds = max(self._agreeing(seeds, offset), key=len, default=[])
        if len(seeds) < LEAST_PAGES:
            return None
        left, right = self._reach(seeds, 0, -1), self._reach(seeds, SEED - 1, 1)
        spans = {seed: (seed - left[seed], seed + SEED + right[seed]) for seed in seeds}
        counted = [seed for seed in seeds if spans[seed][0] <= self.counter.get(seed, -1) < spans[seed][1]]
        counters = [self.counter[seed] for seed in counted] if len(counted) >= LEAST_PAGES else []
        starts, ends = zip(*map(spans.__getitem__, counted if counters else seeds), strict=True)
        return Repeat(starts, ends, counters, [self.value[place] for place in counters])


def _glued(word: str) -> tuple[int, int] | None:
    """The shape and the value of a word that may hold a page number."""
    found = _GLUED.fullmatch(word.lower())
    return (word_hash(f"{found[1]}#{found[3]}"), int(found[2])) if found and (found[1] or found[3]) else None


def repeats(draft: Draft, imprint: Bools) -> Iterator[Repeat]:
    """The phrases with a page number or one of the `imprint` strings, those on most pages first."""
    words = draft.words
    places, numbers = integers(draft)
    word_shapes, word_values = words.trait("word").copy(), np.zeros(len(words), np.int32)
    for code, glued in words.results(_glued, words.having(HAS_DIGIT | HAS_LETTER, lacking=HAS_MARK)).items():
        word_shapes[code], word_values[code] = glued
    word_shapes[draft.token.take(places)], word_values[draft.token.take(places)] = _NUMBER, numbers
    shapes, values = draft.each(word_shapes), draft.each(word_values)
    grower, seen, counted = _Grower(draft, shapes, values), set[int](), set[int]()
    for starts, numbered in _seeds(draft, np.concatenate([places, draft.where(imprint)]), shapes, values):
        # Every seed within a phrase leads to that phrase again, unless it has the page number that the phrase lacks.
        done = counted if numbered else seen
        if sum(start not in done or start + SEED - 1 not in done for start in starts) < 2:
            continue
        if not (repeat := grower.grown(starts)):
            continue
        covered = [place for span in zip(repeat.starts, repeat.ends, strict=True) for place in range(*span)]
        seen.update(covered)
        counted.update(covered if repeat.counters else ())
        middle = len(repeat.starts) // 2
        if repeat.counters or imprint.take(draft.token[repeat.starts[middle] : repeat.ends[middle]]).any():
            yield repeat
