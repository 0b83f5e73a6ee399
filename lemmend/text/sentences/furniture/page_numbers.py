"""Bare page numbers. A lost real number is a wrong result, so only a whole sequence of pages is believed."""

from __future__ import annotations

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Ints
from lemmend.text.changes import Rewrite
from lemmend.text.clean.hyphens import keeps_hyphen
from lemmend.text.clean.pieces import piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, Context, Model
from lemmend.text.rules import rule
from lemmend.text.sentences.numerals import by_document, integers
from lemmend.text.tags import LABELS
from lemmend.text.words import ALPHA, ENDS_STOP, HAS_DIGIT, HAS_LETTER, HAS_STOP

# The odds that a number between these neighbours was dropped there by the layout, against its being meant.
MODEL = Model(
    "page-number",
    """left, right, left right, left_shape right_shape, left_tag right_tag, far_left left, right far_right,
    left right_shape, left_shape right, right far_right_shape, far_left_shape left, left right_tag,
    left_tag right, pair, pair left_shape right_shape, far_left_shape left_shape right_shape far_right_shape""",
    bits=17,
)
_INSIDE_WORD = re.compile(r"([\w-]*[^\W\d_]{2})-?([1-9]\d{0,3})([^\W\d_]*)")
# In tokens.
SHORTEST_PAGE, LONGEST_PAGE = 120, 2200
_MOST_GAIN = 3.5


class Link(NamedTuple):
    odds: float
    place: int
    value: int
    page_length: float
    previous: Link | None


def between(draft: Draft, left: Ints, right: Ints) -> Context:
    cues = {}
    for name, places in {"far_left": left - 1, "left": left, "right": right, "far_right": right + 1}.items():
        tokens = draft.token.take(places)
        cues[name], cues[f"{name}_shape"] = (draft.words.trait(trait).take(tokens) for trait in ("word", "shape"))
        cues[f"{name}_tag"] = draft.tag.take(places)
    cues["pair"] = lexicon().pairs(cues["left"], cues["right"]) >> 4
    return Context(draft, left, by_place=cues)


def _likeliest_sequence(places: list[int], values: list[int], odds: list[float], length: int) -> list[Link]:
    rivals, ends = Counter(values), defaultdict[int, list[Link]](list)
    best = None
    for place, value, own in zip(places, values, odds, strict=True):
        most, length_then, previous = own, 0.0, None
        for step in (1, 2, 3):
            for earlier in ends.get(value - step, ())[-8:]:
                # Most cannot win even with the greatest gain.
                if earlier.odds + own + _MOST_GAIN - 2 * (step - 1) <= most:
                    continue
                page = (place - earlier.place) / step
                if SHORTEST_PAGE <= page <= LONGEST_PAGE:
                    uneven = 5 * abs(math.log(page / earlier.page_length)) if earlier.page_length else 0
                    # The rarer the value in this document, the less likely that it stands a page further on by chance.
                    gain = own + min(math.log(2 * length / rivals[value] / page), _MOST_GAIN)
                    total = earlier.odds + gain - min(uneven, 4) - 2 * (step - 1)
                    if total > most:
                        most, length_then, previous = total, page, earlier
        ends[value].append(link := Link(most, place, value, length_then, previous))
        best = link if previous and (best is None or most > best.odds) else best
    sequence = []
    while best:
        sequence.append(best)
        best = best.previous
    return sequence[::-1]


def _is_pagination(draft: Draft, sequence: list[Link], start: int, end: int) -> bool:
    """Pages are of like length, run through the whole document, and, unlike footnotes, end mostly in mid-sentence."""
    lengths = [link.page_length for link in sequence[1:]]
    page = statistics.median(lengths)
    even = sum(0.55 < length / page < 1.7 for length in lengths) >= 0.65 * len(lengths)
    margins = (sequence[0].place - start) / page, (end - sequence[-1].place) / page
    throughout = max(margins) < 1.6 or (len(sequence) >= 4 and max(margins) < 2.7) or len(sequence) >= 10
    places = np.array([link.place for link in sequence])
    interrupts = (~draft.has(places - 1, ENDS_STOP) & ~draft.is_among(places - 1, ',;”"')).mean() > 0.3
    return (
        even
        and throughout
        and bool(interrupts)
        and sequence[-1].odds > (8 if len(sequence) > 2 else 6 + 3 * (sequence[0].value < 10))
    )


def _around_number(word: str) -> tuple[str, int, str] | None:
    found = _INSIDE_WORD.fullmatch(word)
    return (found[1], int(found[2]), found[3]) if found and word.lower() not in lexicon().rows else None


def _inside_words(draft: Draft) -> dict[int, tuple[int, Rewrite]]:
    """Where a page ends in a hyphen, the Reader joins its number to the broken word: `infor19 mation`.

    Gives the value and the mended word for each place where that may have happened.
    """
    words, book = draft.words, lexicon()
    found: dict[int, tuple[int, Rewrite]] = {}
    broken = words.results(_around_number, words.having(HAS_DIGIT | HAS_LETTER, lacking=HAS_STOP))
    places = draft.where(words.mask(broken))
    for place in places[draft.own_uses(places) == 1].tolist():
        head, value, inner = broken[draft.token.item(place)]
        rest = inner or draft.text(place + 1)
        parts = head.rpartition("-")[2].lower(), rest.partition("-")[0].lower()
        if (
            len(rest) > 1
            and rest[0].isalpha()
            and (book.is_word("".join(parts)) or book.value("articles", "-".join(parts)) > 1)
        ):
            word = head + "-" * keeps_hyphen(head, rest) + rest
            found[place] = value, (place, place + 1 + (not inner), [piece(word, draft.tag.item(place + (not inner)))])
    return found


@rule("page-number")
def page_number(draft: Draft) -> Iterator[Rewrite]:
    """The number is one of a sequence that runs through the document, a page apart: `comes 19 heavily from`."""
    places, values = integers(draft)
    bracketed = draft.is_among(places - 1, "([") & draft.is_among(places + 1, ")]")
    in_range = draft.is_among(places - 1, "-–/") | draft.is_among(places + 1, "-–/%")
    labelled = draft.is_among(places - 1, LABELS) & draft.has(places - 1, ALPHA) & (values < 30)
    odds = np.minimum(MODEL.score(between(draft, places - 1, places + 1)) / UNIT, 4)
    kept = ~bracketed & ~in_range & ~labelled & (odds > -4)
    inside = _inside_words(draft)
    places = np.concatenate([places[kept], np.array(list(inside), np.intp)])
    values = np.concatenate([values[kept], np.array([value for value, _ in inside.values()], np.intp)])
    odds, order = np.concatenate([odds[kept], np.full(len(inside), 4)]), np.argsort(places)
    for doc, (own_places, own_values, own_odds) in by_document(
        draft, places[order], values[order], odds[order], least=2
    ):
        start, end = draft.extents[doc].tolist()
        sequence = _likeliest_sequence(own_places, own_values, own_odds, end - start)
        if sequence and _is_pagination(draft, sequence, start, end):
            yield from (
                inside[link.place][1] if link.place in inside else (link.place, link.place + 1, []) for link in sequence
            )
