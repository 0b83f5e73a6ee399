"""Running heads and feet: the same words, again and again, a page apart."""

from __future__ import annotations

import itertools
import statistics
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from lemmend.text.arrays import Ints, run_starts, sorted_set
from lemmend.text.changes import Rewrite
from lemmend.text.clean.links import is_link
from lemmend.text.draft import Draft
from lemmend.text.rules import rule
from lemmend.text.sentences.furniture.page_numbers import LONGEST_PAGE, SHORTEST_PAGE
from lemmend.text.sentences.numerals import integers
from lemmend.text.tags import FUNCTION_WORDS, LABELS
from lemmend.text.words import DIGITS, EDGE, ENDS_STOP, HAS_LETTER, HAS_STOP

_IMPRINT = ("©", "issn", "copyright", "downloaded")
_SEED, _LONGEST = 4, 80
# The shape that all numbers share.
_NUMBER = 1
# A head at the very start is the article's citation, which the front matter keeps.
_FRONT = 40


def _repeats(draft: Draft, anchors: Ints, shapes: Ints) -> Iterator[list[int]]:
    """The starts of each run of _SEED tokens, at an anchor, that recurs a page or two apart through a document."""
    starts = sorted_set(np.concatenate([anchors, anchors - _SEED + 1]))
    docs = draft.doc(starts)
    keys = docs.astype(np.uint64)
    for step in range(_SEED):
        keys = keys * np.uint64(0x9E3779B97F4A7C15) + shapes.take(draft.token.take(starts + step))
    inside = (draft.token.take(starts) != EDGE) & (draft.token.take(starts + _SEED - 1) != EDGE)
    order = np.flatnonzero(inside)[np.argsort(keys[inside], kind="stable")]
    starts, firsts = starts.take(order), np.flatnonzero(run_starts(keys.take(order)))
    if not len(starts):
        return
    counts = np.diff(firsts, append=len(starts))
    crowded = np.add.reduceat(np.diff(starts, prepend=0) < SHORTEST_PAGE, firsts, dtype=np.intp) - (
        np.diff(starts, prepend=0).take(firsts) < SHORTEST_PAGE
    )
    spans = starts.take(firsts + counts - 1) - starts.take(firsts)
    lengths = np.diff(draft.extents[draft.doc(starts.take(firsts))]).ravel()
    paged = (counts >= 3) & (crowded * 5 < counts) & (spans < 2 * LONGEST_PAGE * (counts - 1))
    paged &= (spans * (counts + 2) > 0.8 * lengths * (counts - 1)) | (counts >= 12)
    for first, count in zip(firsts[paged].tolist(), counts[paged].tolist(), strict=True):
        yield starts[first : first + count].tolist()


def _is_regular(starts: list[int]) -> bool:
    gaps = [after - before for before, after in itertools.pairwise(starts)]
    usual = statistics.median(gaps)
    return sum(0.5 < gap / usual < 2.2 for gap in gaps) / len(gaps) >= 0.65


def _reach(shape: memoryview, edges: list[int], step: int) -> dict[int, int]:
    """How far the repeats go on agreeing from each edge. Left and right pages may agree only among themselves."""
    least = max(3, len(edges) // 3)
    reach = dict.fromkeys(edges, 0)
    groups = [(edges, 0, 0)]
    while groups:
        members, depth, parted_at = groups.pop()
        if depth - parted_at >= 3 or len(members) >= max(0.8 * len(edges), 3):
            reach.update(dict.fromkeys(members, depth))
        branches, offset = defaultdict(list), step * (depth + 1)
        for edge in members if depth < _LONGEST else ():
            branches[shape[edge + offset]].append(edge)
        for key, branch in branches.items():
            if key and len(branch) >= least:
                groups.append((branch, depth + 1, parted_at if len(branch) >= 0.8 * len(members) else depth))
    return reach


def _counts_pages(draft: Draft, starts: list[int], offset: int) -> bool:
    texts = [draft.text(start + offset) for start in starts]
    if not all(text.isdecimal() and len(text) < 6 for text in texts):
        return False
    steps = [after - before for before, after in itertools.pairwise(map(int, texts))]
    label = [draft.text(starts[0] + offset - back).lower() for back in (1, 2)]
    is_label = (label[0] in LABELS or (label[0] == "." and label[1] in LABELS)) and "p" not in label
    return sum(step in (1, 2) for step in steps) >= 0.7 * len(steps) and not is_label and label[0] not in "(["


def _trimmed(draft: Draft, start: int, end: int) -> tuple[int, int]:
    """Common words and citations at the edges may agree by chance."""
    if draft.text(start) == "[" and draft.text(start + 2) == "]":
        start += 3
    while start < end and (draft.text(start).lower() in FUNCTION_WORDS or draft.text(start) in ".,;)]”"):
        start += 1
    while start < end and (
        draft.text(end - 1).lower() in FUNCTION_WORDS
        or draft.text(end - 1).lower() in ("(", "[", "figure", "fig", "table")
    ):
        end -= 1
    return start, end


@rule("running-head", any_language=True)
def running_head(draft: Draft) -> Iterator[Rewrite]:
    """These words recur a page apart through the document, with a rising page number or a publisher's imprint."""
    words = draft.words
    imprint = words.among(_IMPRINT) | words.matching(is_link, words.having(HAS_STOP))
    shapes = np.where(words.having(DIGITS), _NUMBER, words.trait("word")).astype(np.uint32)
    shape, lettered = draft.each(shapes).data, words.having(HAS_LETTER)
    taken = np.zeros(len(draft) + 1, np.bool_)
    repeats = _repeats(draft, np.concatenate([integers(draft)[0], draft.where(imprint)]), shapes)
    for starts in sorted(repeats, key=lambda starts: (-len(starts), starts[0])):
        if 2 * np.count_nonzero(taken[starts]) > len(starts) or not _is_regular(starts):
            continue
        left, right = _reach(shape, starts, -1), _reach(shape, [start + _SEED - 1 for start in starts], 1)
        shared = range(-min(left.values()), _SEED + min(right.values()))
        tokens = draft.token[starts[0] + shared.start : starts[0] + shared.stop]
        numbered = any(_counts_pages(draft, starts, at) for at in shared if shape[starts[0] + at] == _NUMBER)
        printed = len(starts) >= 4 and bool(imprint.take(tokens).any())
        if not (numbered or printed):
            continue
        spans = [_trimmed(draft, start - left[start], start + _SEED + right[start + _SEED - 1]) for start in starts]
        printed = printed and draft.text(spans[0][0] - 1) not in "(["
        # Numbered paragraphs and refrains start where a sentence ends; a page does not wait for that.
        interrupts = (~draft.has(np.array([start - 1 for start, _ in spans]), ENDS_STOP)).mean() > 0.3
        if interrupts and lettered.take(tokens).sum() >= 2 - printed and (numbered or printed):
            first = draft.extents[draft.doc(np.array(starts[:1]))[0], 0]
            for start, end in spans:
                fresh = np.flatnonzero(np.diff(~taken[start:end], prepend=False, append=False)) + start
                taken[start:end] = True
                if start - first > _FRONT:
                    yield from ((a, b, []) for a, b in fresh.reshape(-1, 2).tolist())
