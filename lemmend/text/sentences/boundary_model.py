"""The odds that a sentence starts at each token, by its neighbours. A quick model picks the gaps for a full one."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Ints, offsets, ranges
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import lexicon, word_hash
from lemmend.text.models import UNIT, Context, Cue, Model, magnitude
from lemmend.text.sentences.lines import FULL, is_double_spaced, line_ends
from lemmend.text.sentences.outline import FLOATS, is_counter, section_numbers
from lemmend.text.sentences.references import listing_around
from lemmend.text.words import (
    EDGE,
    ENDS_STOP,
    HAS_LETTER,
    OPENS_ALNUM,
    Words,
)

SCREEN = Model("boundary-screen", "word-1, word, tag-1 tag tag+1 shape, closer-1 verbless, verbless word-1", bits=17)
LEAST_SCREENED = -19 * UNIT // 4

_FEATURES = """word-2, word-1, word, word+1, word-2 word-1, word-1 word, word word+1, word-3 word-2 word-1,
    shape-2 word-1 shape, shape-3 shape-2 shape-1 shape, shape-1 shape shape+1, word-1 shape word+1,
    word-2 word-1 shape, shape-1 word shape+1 word+2, tag-2 tag-1 tag, tag-1 tag tag+1, tag tag+1 tag+2 stop,
    tag-3 tag-2 tag-1 stop, tag-1 word, word-1 tag, word tag+1 stop, tag-2 word-1 tag, suffix-1 tag, stop word,
    opens stop, opens word-1, opens word, opens tag-1 tag, opens-1 opens opens+1 word-1, opens word-2 stop,
    opener stop, opener tag-1, opener closer-1 stop, opener opener+1 stop, closer-1 since stop,
    closer-1 closer since, pair stop opener, pair tag-1 tag, pair pair_before pair_after stop,
    pair closer-1 opener, since verbs stop, since verbs tag-1 tag, verbs opener stop,
    verbs_ahead verbs stop opener, until verbs_ahead stop, first since, first verbs stop, first word-1,
    first_opener verbs since, first_opener verbs opener stop, first_tag verbs tag-1 tag, first_shape since word-1,
    echo verbs stop, echo pair since, numbered word-1, numbered opener, numbered tag-1 tag, numbered pair,
    numbered closer-1, bracket stop, bracket word-1, listed stop, listed word-1 shape,
    listed shape-2 shape-1 shape shape+1, listed tag tag+1 word+1 stop, listed word-2 word-1,
    listed shape shape+1 shape+2 shape+3, listed shape-3 shape-2 word-1, listed since stop, genre stop,
    genre word-1, genre word, genre opens stop, genre opens word-1, genre opener stop verbs,
    genre opens opener stop, genre tag-1 tag, genre tag-1 tag tag+1, genre since verbs stop, genre pair stop,
    genre shape-1 shape, genre word-1 shape shape+1 word+2, genre first_tag verbs stop, genre early stop verbs,
    genre word-1 opener, titular verbs since, titular opener stop, titular closer-1 stop,
    titular_word-1 titular_word stop, subject verbs stop tag, subject verbs opener tag-1,
    subject first_tag verbs stop, commas verbs stop tag-1, ending verbs stop opener,
    grade stop verbs, grade tag-1 tag, counter-2 word-1 counter-3 since, counter counter+1 word+1 stop,
    first word-1 since, closer-1 titular verbs tag, closer-1 grade verbs"""
_CASE_FEATURES = """case stop, case word-1, case word-2 word-1, case usual stop, case usual case-1 stop,
    case word, case usual case-1 case+1 verbs, case tag-1 tag, case+1 word stop, case case-2 shape-2 stop,
    case usual numbered, layout case stop, layout word-1, layout case usual tag-1, layout shape,
    layout listed stop case, line layout spaced stop, line stop case case-1, line word-1, line verbs stop usual case"""
MODEL = Model("boundary", _FEATURES, bits=19)
CASED_MODEL = Model("boundary-cased", f"{_FEATURES}, {_CASE_FEATURES}", bits=19)

LONGEST_HEADING = 16
NEVER = -99 * UNIT


def screened(draft: Draft) -> Context:
    """Every word that follows a space, unless a word that cannot end anything comes before it."""
    goes_on = tags.tag_set(tags.DET, tags.ADP, tags.CCONJ, tags.SCONJ, tags.NO_TAG).take(draft.tag)
    places = np.flatnonzero(draft.space[:-1] & ~goes_on[:-1] & (draft.token[1:] != EDGE)) + 1
    # A heading is a few words after a stop, with no verb among them.
    is_stop = (draft.trait("flags") & ENDS_STOP != 0) | (draft.token == EDGE)
    marks = np.flatnonzero(is_stop | (draft.tag == tags.VERB) | (draft.tag == tags.AUX))
    since = np.repeat(np.where(is_stop.take(marks), marks, -LONGEST_HEADING), np.diff(marks, append=len(draft)))
    verbless = np.where((distance := places - since.take(places - 1)) < LONGEST_HEADING, 1 + (distance > 5), 0)
    return Context(draft, places, {"closer": closing_odds(draft.words)}, by_place={"verbless": verbless})


def candidates(draft: Draft) -> Ints:
    screen = screened(draft)
    chosen = draft.opens | (draft.layout > 1) | (line_ends(draft) > FULL) | draft.each(draft.words.among(FLOATS))
    chosen[screen.places[SCREEN.score(screen) > LEAST_SCREENED]] = True
    chosen[1:] |= draft.trait("flags")[:-1] & ENDS_STOP != 0
    numbers = section_numbers(draft)
    chosen[ranges(numbers, np.minimum(draft.extents[draft.doc(numbers), 1] - numbers, LONGEST_HEADING))] = True
    chosen[draft.where((usual_case(draft.words) == 0) & (draft.words.trait("case") > 0))] = True
    places = np.flatnonzero(chosen[1:] & draft.space[:-1] & (draft.token[:-1] != EDGE)) + 1
    return places[draft.in_documents(places, draft.english)]


def usual_case(words: Words) -> Ints:
    lower, title = words.listed("lower"), words.listed("title") + words.listed("upper")
    return np.where(lower + title > 0, (title * 4 > lower) + (title > lower) * 1, 3 * (words.listed("level") > 50))


def opening_odds(words: Words) -> Ints:
    """How given each word is to opening a sentence."""
    odds = (words.listed("opens").astype(np.int64) * 1024 + 40) // (words.listed("uses") + 2)
    return magnitude(odds) + 16 * (words.listed("uses") < 5)


def closing_odds(words: Words) -> Ints:
    """How given each word is to ending a heading."""
    return magnitude(words.listed("closes").astype(np.int64) * 2048 // (words.listed("uses") + 20))


def heading_odds(words: Words) -> Ints:
    """How much more at home each word is in a heading than in prose."""
    return magnitude((words.listed("headings").astype(np.int64) * 256 + 256) // (words.listed("uses") + 40))


def echoes(draft: Draft, places: Ints) -> Ints:
    """How soon the word before each place comes again, as a heading's last word does in its first sentence."""
    lower = draft.trait("lower")
    word, echo = lower.take(places - 1), np.zeros(len(places), np.int8)
    within = np.ones(len(places), np.bool_)
    for step in range(9):
        ahead = lower.take(places + step, mode="clip")
        within &= ahead != EDGE
        echo[(ahead == word) & within] = 1 + (step < 4)
    return np.where(draft.has(places - 1, HAS_LETTER), echo, 0)


def surroundings(draft: Draft, places: Ints) -> Context:
    words, hashes = draft.words, draft.trait("word")
    is_stop = (draft.trait("flags") & (ENDS_STOP | OPENS_ALNUM) == ENDS_STOP) | (draft.token == EDGE)
    stops = np.flatnonzero(is_stop)
    first = stops.take(np.searchsorted(stops, places - 2, "right") - 1) + 1
    last = stops.take(np.searchsorted(stops, places))
    participle = words.trait("suffix") == word_hash("ing")
    is_finite = ((draft.tag == tags.VERB) & ~draft.each(participle)) | (draft.tag == tags.AUX)
    verbs, finite = offsets(is_finite), np.flatnonzero(is_finite | (draft.token == EDGE))
    commas, docs = offsets(draft.each(words.among(",;"))), draft.doc(places)
    titular = heading_odds(words)
    titular_sums = offsets(draft.each(titular))
    numbers = np.append(-LONGEST_HEADING * 2, section_numbers(draft))
    number = numbers.take(np.searchsorted(numbers, places, "right") - 1)
    in_heading = (
        (places - number < LONGEST_HEADING)
        & (first <= number + 2)
        & (draft.doc(np.maximum(number, 0)) == draft.doc(places))
    )
    brackets = np.concatenate([[0], draft.where(words.among("()[]")), [len(draft) - 1]])
    after = np.searchsorted(brackets, places)
    opened, closed = brackets.take(after - 1), brackets.take(after)
    bracketed = draft.is_among(opened, "([") & draft.is_among(closed, ")]") & (draft.doc(opened) == draft.doc(closed))
    opener, (listed_before, listed_after) = opening_odds(words), listing_around(draft, places)

    def pair(step: int) -> Ints:
        return lexicon().pairs(hashes.take(places + step - 1), hashes.take(places + step)) >> 4

    by_word: dict[str, Cue] = {"opener": opener, "titular_word": titular, "usual": lambda: usual_case(words)}
    by_word |= {"counter": is_counter(words), "closer": closing_odds(words)}
    by_place: dict[str, Cue] = {
        "stop": draft.has(places - 1, ENDS_STOP)
        + 2 * (draft.has(places - 2, ENDS_STOP) & ~draft.has(places - 1, HAS_LETTER)),
        "since": magnitude((places - first) ** 2),
        "until": magnitude(last - places),
        "verbs": np.minimum(verbs.take(places) - verbs.take(first), 2),
        "verbs_ahead": np.minimum(verbs.take(last) - verbs.take(places), 2),
        "first": hashes.take(first),
        "first_tag": draft.tag.take(first),
        "first_shape": words.trait("shape").take(draft.token.take(first)),
        "first_opener": opener.take(draft.token.take(first)),
        "numbered": in_heading * (1 + magnitude(places - number)),
        "bracket": bracketed * (1 + (closed - opened < 25)),
        "listed": (listed_before > 0) + 2 * (listed_after > 0),
        "grade": lexicon().pair_grades(hashes.take(places - 1), hashes.take(places)),
        "spaced": lambda: is_double_spaced(draft).take(docs),
        "genre": is_scientific(draft).take(docs),
        "early": np.minimum(magnitude(places - draft.extents[docs, 0]), 8),
        "titular": (titular_sums.take(places) - titular_sums.take(first)) * 2 // np.maximum(places - first, 1),
        "subject": np.minimum(finite.take(np.searchsorted(finite, places)) - places, 9),
        "commas": commas.take(places) > commas.take(first),
        "ending": hashes.take(last),
        "echo": echoes(draft, places),
        "pair": pair(0),
        "pair_before": pair(-1),
        "pair_after": pair(1),
    }
    return Context(draft, places, by_word, {"layout": draft.layout, "line": lambda: line_ends(draft)}, by_place)


def _score_gaps(draft: Draft) -> Ints:
    places = candidates(draft)
    cased = draft.in_documents(places, draft.cased)
    odds = np.full(len(draft), NEVER, np.int16)
    for model, own in ((MODEL, places[~cased]), (CASED_MODEL, places[cased])):
        if len(own):
            odds[own] = model.score(surroundings(draft, own))
    return odds


def odds_of_a_start(draft: Draft) -> Ints:
    return draft.derived("gap odds", lambda: _score_gaps(draft))
