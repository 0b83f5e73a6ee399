"""Section numbers in sequence, and the words that articles use as headings."""

from __future__ import annotations

import re

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.sentences.numerals import by_document
from lemmend.text.sentences.references import looks_listed
from lemmend.text.tags import FUNCTION_WORDS, LABELS, word_set
from lemmend.text.words import ENDS_ALNUM, ENDS_STOP, HAS_DIGIT, HAS_LETTER, HAS_STOP, NUMERIC, Words

SECTION_WORDS = word_set(
    "introduction background methods method methodology materials results discussion conclusion conclusions related "
    "experiments experiment experimental evaluation summary literature limitations findings approach preliminaries"
)
ROMAN = word_set("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx")
FLOATS = word_set("figure fig table scheme chart plate listing")
_SHOWS = word_set("shows presents lists gives summarizes summarises illustrates depicts displays reports provides")
_FEWEST_LEADER_DOTS = 5
_NUMBER = re.compile(r"[1-9]\d?(?:\.[1-9]\d?){0,3}")

Number = tuple[int, ...]


def _levels(word: str) -> Number | None:
    return tuple(map(int, word.split("."))) if _NUMBER.fullmatch(word) else None


def _sequence(places: list[int], numbers: list[Number], merits: list[int]) -> list[int]:
    """The most convincing run of numbers in which each may follow the one before: 2, 2.1, 2.2, 3."""
    # The best run that ends at exactly this number, and at this number or one under it: (merit, last place).
    at: dict[Number, tuple[int, int]] = {}
    under: dict[Number, tuple[int, int]] = {}
    previous = {}
    for place, number, merit in zip(places, numbers, merits, strict=True):
        options, sought, cost = [(-3 * (number[0] > 1) - 3 * (number[-1] > 1), 0)], number, 0
        while sought:
            *parent, last = sought
            for found, skip in ((under.get((*parent, last - 1)), 0), (under.get((*parent, last - 2)), 3)):
                options += [(found[0] - cost - skip, found[1])] if found else []
            if last > 1:
                break
            if found := at.get(sought := tuple(parent)):
                options.append((found[0] - cost, found[1]))
            cost += 2
        total, previous[place] = max(options)
        reached = (total + merit, place)
        at[number] = max(at.get(number, reached), reached)
        for depth in range(len(number) + 1):
            under[number[:depth]] = max(under.get(number[:depth], reached), reached)
    total, place = under[()]
    sequence = []
    while place:
        sequence.append(place)
        place = previous[place]
    return sequence[::-1] if len(sequence) >= 3 and total >= 10 else []


def _find(draft: Draft) -> Ints:
    words = draft.words
    numbers = words.results(_levels, words.having(NUMERIC) & (words.trait("length") < 12))
    places = draft.where(words.mask(numbers))
    dotted = draft.is_among(places + 1, ".")
    title = places + 1 + dotted
    named = draft.is_among(title, SECTION_WORDS)
    after_stop = (draft.has(places - 1, ENDS_STOP) & ~draft.is_among(places - 2, LABELS)) | (
        draft.layout.take(places) > 0
    )
    nested = words.mask(code for code, number in numbers.items() if len(number) > 1).take(draft.token.take(places))
    is_word = (words.trait("length").take(draft.token.take(title)) > 2) & ~draft.is_among(title, FUNCTION_WORDS)
    merits = 2 * after_stop + dotted + (dotted & nested) + 3 * named + is_word + nested - 2
    free = after_stop | draft.has(places - 1, ENDS_ALNUM) | draft.is_among(places - 1, ")]:")
    free = (free & ~draft.is_among(places - 1, LABELS | FUNCTION_WORDS.keys())) | (named & dotted)
    kept = free & (merits > 0 - dotted) & draft.has(title, HAS_LETTER) & ~looks_listed(draft, places)
    found: list[int] = []
    for _, (own, codes, own_merits) in by_document(
        draft, places[kept], draft.token.take(places[kept]), merits[kept], least=3
    ):
        found += _sequence(own, [numbers[code] for code in codes], own_merits)
    return np.array(found, np.intp)


def section_numbers(draft: Draft) -> Ints:
    """The places of the numbers that open numbered headings."""
    return draft.derived("section numbers", lambda: _find(draft))


def is_counter(words: Words) -> Bools:
    """Which strings may number a heading or an item: `3`, `2.1`, `iv`, `ii.`, `b.`"""
    dotted = [f"{counter}." for counter in (*ROMAN, *"abcdefgh")]
    counters: Bools = (words.having(NUMERIC) & (words.trait("length") < 9)) | words.among([*ROMAN, *dotted])
    return counters


def outline_numbers(draft: Draft) -> Ints:
    """The section numbers that are more than a numbered list's: some are nested, or head a usual section."""
    numbers = section_numbers(draft)
    titles = numbers + 1 + draft.is_among(numbers + 1, ".")
    telling = numbers[draft.is_among(titles, SECTION_WORDS) | draft.has(numbers, HAS_STOP)]
    return numbers[draft.in_documents(numbers, draft.per_document(telling) > 0)]


def caption_labels(draft: Draft) -> Ints:
    """The places of `Table 2` and `Fig. 3`, unless a sentence plainly holds them: `(see Table 2)`, `Table 2 lists`."""

    def find() -> Ints:
        labels = draft.where(draft.words.among(FLOATS))
        numbers = labels + 1 + draft.is_among(labels + 1, ".")
        held = draft.is_among(labels - 1, ["(", "in", "and", "see"]) | draft.is_among(numbers + 1, [*"),;", "and"])
        held |= draft.is_among(numbers + 1, _SHOWS) | (draft.tag.take(numbers + 1) == tags.AUX)
        return labels[draft.has(numbers, NUMERIC) & ~held]

    return draft.derived("caption labels", find)


def _is_dots(word: str) -> bool:
    return not word.strip(".…")


def rows_of_dots(draft: Draft) -> tuple[Ints, Ints, Ints]:
    """The start and the end of each run of three dots or more, and how many it has."""
    words = draft.words
    dots = draft.where(words.matching(_is_dots, words.having(ENDS_STOP, lacking=HAS_LETTER | HAS_DIGIT)))
    first = np.flatnonzero(np.diff(dots, prepend=-2) > 1)
    counts = np.add.reduceat(words.trait("length").take(draft.token.take(dots)), first, dtype=np.intp)
    starts = dots.take(first)
    return starts[counts >= 3], (starts + np.diff(first, append=len(dots)))[counts >= 3], counts[counts >= 3]


def contents_pages(draft: Draft) -> Ints:
    """The places of the numbers that a row of dots leads to, as in a contents list."""
    _, ends, counts = rows_of_dots(draft)
    return ends[(counts >= _FEWEST_LEADER_DOTS) & is_counter(draft.words).take(draft.token.take(ends))]
