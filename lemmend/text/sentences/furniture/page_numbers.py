"""Bare page numbers. A sequence of pages only proposes them: a lost real number is a wrong result."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.changes import Proposal, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT, Context, Model, magnitude, probability
from lemmend.text.rules import rule
from lemmend.text.sentences.furniture import evidence
from lemmend.text.sentences.furniture.broken_words import inside_words
from lemmend.text.sentences.furniture.evidence import DOUBTFUL, LONGEST_PAGE, SHORTEST_PAGE, Series, graded
from lemmend.text.sentences.numerals import by_document, integers
from lemmend.text.tags import NOUN
from lemmend.text.words import DIGITS, INFLECTED, NUMERIC

# The odds that a number between these neighbours was dropped there by the layout, against its being meant.
STRAY = Model(
    "stray-number",
    """left, right, left right, left_shape right_shape, left_tag right_tag, far_left left, right far_right,
    left right_shape, left_shape right, right far_right_shape, far_left_shape left, left right_tag,
    left_tag right, pair, pair left_shape right_shape, far_left_shape left_shape right_shape far_right_shape,
    left_tag right_tag right_suffix, far_left_shape left right_tag, right_tag far_right_tag far_right_suffix,
    left right_tag far_right_tag""",
    bits=18,
)
# The odds that one member of a sequence is a page number. The cues are those of `Series` and `context`.
MODEL = Model(
    "page-number",
    """size, page, even, even size, roughly_even, skips, margin, margin size, best_step, worst_step, skipped,
    outermost worst_step, outermost stray, left right, same_left left, same_right right, inside, after_stop,
    after_stop size, after_mark, before_mark, among_numbers, hanging, cuts, cut_share, same_lefts, same_rights,
    stray, usual_stray, clear, chain, rivals, value, value size, counts_left left, counts_right right""",
    bits=14,
)
# 20 to 1. On held-out documents full of decoys, under 1 in 100 such removals is wrong.
SURE = 3 * UNIT
# A number with a lower `STRAY` score reads well where it is, and stays whatever the sequence says.
READS_WELL = -3 * UNIT // 2
# The score of a number that the source text sets on a line of its own between words, or that has broken a word.
_SET_APART = 3 * UNIT
# In log-odds: the most that one link adds to a chain, and what a page without a number or of odd length costs.
_MOST_GAIN, _SKIP_COST, _MOST_UNEVEN = 3.5, 1.5, 4.0
# A chain with lower odds is not worth weighing.
_LEAST_CHAIN = 3.0


class Link(NamedTuple):
    odds: float
    row: int
    place: int
    page_length: float
    previous: Link | None


class Candidates(NamedTuple):
    found: Series
    stray: Ints
    chain: Ints
    # The mended word, by place, for a number that stands inside one.
    mended: dict[int, Rewrite]


def between(draft: Draft, left: Ints, right: Ints) -> Context:
    cues = {}
    for name, places in {"far_left": left - 1, "left": left, "right": right, "far_right": right + 1}.items():
        tokens = draft.token.take(places)
        cues[name], cues[f"{name}_shape"] = (draft.words.trait(trait).take(tokens) for trait in ("word", "shape"))
        cues[f"{name}_tag"] = draft.tag.take(places)
        cues[f"{name}_suffix"] = draft.words.trait("suffix").take(tokens)
    cues["pair"] = evidence.familiarity(draft, left, right)
    return Context(draft, left, by_place=cues)


def _links(rows: list[int], places: list[int], values: list[int], odds: list[float], length: int) -> list[Link]:
    """For each number, the likeliest chain of pages that ends in it."""
    rivals, ends = Counter(values), defaultdict[int, list[Link]](list)
    for row, place, value, own in zip(rows, places, values, odds, strict=True):
        most, length_then, previous = own, 0.0, None
        for step in (1, 2, 3):
            for earlier in ends.get(value - step, ())[-8:]:
                reached = earlier.odds + own - _SKIP_COST * (step - 1)
                page = (place - earlier.place) / step
                if reached + _MOST_GAIN > most and SHORTEST_PAGE <= page <= LONGEST_PAGE:
                    uneven = 5 * abs(math.log(page / earlier.page_length)) if earlier.page_length else 0
                    # The rarer the value in this document, the less likely that it stands a page further on by chance.
                    gain = min(math.log(2 * length / rivals[value] / page), _MOST_GAIN) - min(uneven, _MOST_UNEVEN)
                    if reached + gain > most:
                        most, length_then, previous = reached + gain, page, earlier
        ends[value].append(Link(most, row, place, length_then, previous))
    return [link for links in ends.values() for link in links if link.previous and link.odds >= _LEAST_CHAIN]


def _chains(links: list[Link]) -> Iterator[list[Link]]:
    """The best chain, and then the best of those beside it: an annex may count its pages anew."""
    taken: list[tuple[int, int]] = []
    for last in sorted(links, key=lambda link: (-link.odds, link.place)):
        chain = [last]
        while not (overlaps := any(a <= last.place and chain[-1].place <= b for a, b in taken)) and chain[-1].previous:
            chain.append(chain[-1].previous)
        if not overlaps:
            taken.append((chain[-1].place, last.place))
            yield chain[::-1]


def _strays(draft: Draft) -> tuple[Ints, Ints, Ints]:
    """The numbers that are no clear part of their sentence or their line: places, values and `STRAY` scores."""
    places, values = integers(draft)
    lined = draft.in_documents(places, evidence.has_lines(draft))
    alone = evidence.starts_line(draft, places) & evidence.starts_line(draft, places + 1)
    bound = draft.is_among(places - 1, "-–/([$£€<>=≤≥±×~≈") | draft.is_among(places + 1, "-–/%)]±×")
    named = draft.is_among(places - 1 - draft.is_among(places - 1, "."), evidence.NUMBERED_WORDS)
    # In a table, nothing tells a page number from a cell.
    in_table = np.sum([draft.has(places + offset, NUMERIC) for offset in (-2, -1, 1, 2)], axis=0) >= 2
    # Small counts are so common that one will stand where a page number is due: `as 2 screening rounds`.
    plurals = [draft.has(at, INFLECTED) & (draft.tag.take(at) == NOUN) for at in (places + 1, places + 2)]
    counts = (values < 10) & (evidence.kind(draft, places + 1) == evidence.WORD) & (plurals[0] | plurals[1])
    free = np.where(lined, alone, ~(bound | named | in_table | counts))
    places, values, lined = places[free], values[free], lined[free]
    scores = STRAY.score(between(draft, places - 1, places + 1))
    scores += lined * np.int16(_SET_APART)
    kept = scores >= READS_WELL
    return places[kept], values[kept], scores[kept]


def candidates(draft: Draft) -> Candidates:
    inside = inside_words(draft)
    within = np.array([(place, value, _SET_APART) for place, (value, _) in inside.items()], np.intp).reshape(-1, 3)
    columns = np.concatenate([np.stack(_strays(draft)), within.T], axis=1)
    places, values, stray = columns[:, np.argsort(columns[0])]
    odds, rows = np.minimum(stray / UNIT, 4), np.arange(len(places))
    chains = [
        chain
        for doc, (own_places, own_rows, *own) in by_document(draft, places, rows, values, odds, least=2)
        for chain in _chains(_links(own_rows, own_places, own[0], own[1], draft.lengths.item(doc)))
    ]
    members = [(number, link.row, int(chain[-1].odds)) for number, chain in enumerate(chains) for link in chain]
    series, rows, chain = np.array(members, np.intp).reshape(-1, 3).T
    found = Series(draft, series, places[rows], places[rows] + 1, values[rows])
    return Candidates(found, stray[rows], chain, {place: rewrite for place, (_, rewrite) in inside.items()})


def _others_like(draft: Draft, places: Ints, offset: int) -> Ints:
    """How many other numbers of the document have the same token at this offset. At 0, that is the number itself."""

    def keys(at: Ints) -> Ints:
        words: Ints = draft.words.trait("lower").take(draft.token.take(at + offset))
        return draft.doc(at).astype(np.int64) << 32 | words

    known, asked = np.sort(keys(integers(draft)[0])), keys(places)
    others: Ints = np.searchsorted(known, asked, "right") - np.searchsorted(known, asked) - draft.has(places, DIGITS)
    return others


def context(chosen: Candidates) -> Context:
    found, stray, draft = chosen.found, chosen.stray / UNIT, chosen.found.draft
    pages = np.maximum(found.size, draft.lengths.take(draft.doc(found.starts)) // 600)
    cues = {
        "stray": graded(stray, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4),
        "usual_stray": graded(found.total(chosen.stray) / UNIT / found.size, 0, 0.5, 1, 1.5, 2, 3),
        "clear": found.count(stray >= 2),
        "chain": graded(chosen.chain, 5, 7, 9, 12, 16, 22, 30, 50),
        "rivals": magnitude(8 * _others_like(draft, found.starts, 0) // pages),
        "value": graded(found.pages, 2, 4, 10, 30, 100, 1500, 2100),
        # A word that the document often has beside a number probably goes with this one too.
        "counts_left": np.minimum(magnitude(_others_like(draft, found.starts, -1)), 4),
        "counts_right": np.minimum(magnitude(_others_like(draft, found.starts, 1)), 4),
    }
    return Context(draft, found.starts, by_place=found.rhythm() | found.flanks() | cues)


@rule("page-number")
def page_number(draft: Draft) -> Iterator[Proposal]:
    """The number is one of a sequence, a page apart, and the text reads better without it: `comes 19 heavily from`."""
    chosen = candidates(draft)
    if not len(places := chosen.found.starts):
        return
    scores = MODEL.score(context(chosen))
    # A number must be believed, and so must its sequence.
    scores = np.minimum(scores, chosen.found.median(scores))
    for place, score, chance in zip(places.tolist(), scores.tolist(), probability(scores).tolist(), strict=True):
        if score >= DOUBTFUL:
            start, end, pieces = chosen.mended.get(place, (place, place + 1, []))
            yield Proposal(start, end, pieces, chance, doubtful=score < SURE)
