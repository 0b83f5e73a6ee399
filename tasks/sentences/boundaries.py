"""Where sentences start. A quick model passes the few gaps worth a closer look to a full one."""

from __future__ import annotations

import numpy as np

from lemmend.tasks.arrays import Bools, Ints, offsets
from lemmend.tasks.clean.quotes import SPEECH
from lemmend.tasks.sentences.outline import LATEST_ABSTRACT, SECTION_WORDS, section_numbers
from lemmend.tasks.sentences.references import in_references, numbered_entries
from lemmend.tasks.text import tags
from lemmend.tasks.text.changes import Breaks
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.genre import is_scientific
from lemmend.tasks.text.lexicon import lexicon, word_hash
from lemmend.tasks.text.models import UNIT, Context, Cue, Model, magnitude
from lemmend.tasks.text.rules import rule
from lemmend.tasks.text.tags import LABELS
from lemmend.tasks.text.words import (
    ALPHA,
    DIGITS,
    EDGE,
    ENDS_STOP,
    HAS_CAPITAL,
    HAS_LETTER,
    HAS_STOP,
    OPENS_ALNUM,
    Words,
)

SCREEN = Model("boundary-screen", "word-1, word, tag-1 tag tag+1 shape", bits=17)
LEAST_SCREENED = -9 * UNIT // 2

_FEATURES = """word-2, word-1, word, word+1, word-2 word-1, word-1 word, word word+1, word-3 word-2 word-1,
    shape-2 word-1 shape, shape-3 shape-2 shape-1 shape, shape-1 shape shape+1, word-1 shape word+1, word-2 word-1 shape,
    shape-1 word shape+1 word+2, tag-2 tag-1 tag, tag-1 tag tag+1, tag tag+1 tag+2 stop, tag-3 tag-2 tag-1 stop,
    tag-1 word, word-1 tag, word tag+1 stop, tag-2 word-1 tag, suffix-1 tag, stop word,
    opens stop, opens word-1, opens word, opens tag-1 tag, opens-1 opens opens+1 word-1, opens word-2 stop,
    opener stop, opener tag-1, opener closer-1 stop, opener opener+1 stop, closer-1 since stop, closer-1 closer since,
    pair stop opener, pair tag-1 tag, pair pair_before pair_after stop, pair closer-1 opener,
    since verbs stop, since verbs tag-1 tag, verbs opener stop, verbs_ahead verbs stop opener, until verbs_ahead stop,
    first since, first verbs stop, first word-1, first_opener verbs since, first_opener verbs opener stop,
    first_tag verbs tag-1 tag, first_shape since word-1, echo verbs stop, echo pair since,
    numbered word-1, numbered opener, numbered tag-1 tag, numbered pair, numbered closer-1, bracket stop, bracket word-1,
    listed stop, listed word-1 shape, listed shape-2 shape-1 shape shape+1, listed tag tag+1 word+1 stop,
    listed word-2 word-1, listed shape shape+1 shape+2 shape+3, listed shape-3 shape-2 word-1, listed since stop,
    genre stop, genre word-1, genre word, genre opens stop, genre opens word-1, genre opener stop verbs, genre opens opener stop,
    genre tag-1 tag, genre tag-1 tag tag+1, genre since verbs stop, genre pair stop, genre shape-1 shape,
    genre word-1 shape shape+1 word+2, genre first_tag verbs stop, genre early stop verbs, genre word-1 opener,
    titular verbs since, titular opener stop, titular closer-1 stop, titular_word-1 titular_word stop, subject verbs stop tag,
    subject verbs opener tag-1, subject first_tag verbs stop, commas verbs stop tag-1, ending verbs stop opener"""
_CASE_FEATURES = """case stop, case word-1, case word-2 word-1, case usual stop, case usual case-1 stop, case word,
    case usual case-1 case+1 verbs, case tag-1 tag, case+1 word stop, case case-2 shape-2 stop, case usual numbered,
    layout case stop, layout word-1, layout case usual tag-1, layout shape, layout listed stop case"""
MODEL = Model("boundary", _FEATURES, bits=19)
CASED_MODEL = Model("boundary-cased", f"{_FEATURES}, {_CASE_FEATURES}", bits=19)

# Real documents have more unmarked starts than the training text has.
LEAST_ODDS = -3 * UNIT // 4
_LONGEST_HEADING = 16


def screened(draft: Draft) -> Context:
    """Every word that follows a space, unless a word that cannot end anything comes before it."""
    goes_on = tags.tag_set(tags.DET, tags.ADP, tags.CCONJ, tags.SCONJ, tags.NO_TAG).take(draft.tag)
    return Context(draft, np.flatnonzero(draft.space[:-1] & ~goes_on[:-1] & (draft.token[1:] != EDGE)) + 1)


def candidates(draft: Draft) -> Ints:
    screen = screened(draft)
    chosen = draft.opens | (draft.layout > 1)
    chosen[screen.places[SCREEN.score(screen) > LEAST_SCREENED]] = True
    chosen[1:] |= draft.trait("flags")[:-1] & ENDS_STOP != 0
    chosen[np.minimum(section_numbers(draft)[:, None] + np.arange(_LONGEST_HEADING), len(draft) - 1)] = True
    if draft.cased.any():
        chosen |= (draft.trait("case") > 0) & draft.each(_usual_case(draft.words) == 0)
    places = np.flatnonzero(chosen[1:] & draft.space[:-1]) + 1
    return places[draft.in_documents(places, draft.english) & (draft.token.take(places - 1) != EDGE)]


def _usual_case(words: Words) -> Ints:
    lower, title = words.listed("lower"), words.listed("title") + words.listed("upper")
    return np.where(lower + title > 0, (title * 4 > lower) + (title > lower) * 1, 3 * (words.listed("level") > 50))


def _opener(words: Words) -> Ints:
    """How given each word is to opening a sentence."""
    odds = (words.listed("opens").astype(np.int64) * 1024 + 40) // (words.listed("uses") + 2)
    return magnitude(odds) + 16 * (words.listed("uses") < 5)


def _echoes(draft: Draft, places: Ints) -> Ints:
    """How soon the word before each place comes again, as a heading's last word does in its first sentence."""
    lower = draft.trait("lower")
    word, echo = lower.take(places - 1), np.zeros(len(places), np.int8)
    within = np.ones(len(places), np.bool_)
    for step in range(9):
        ahead = lower.take(places + step, mode="clip")
        within &= ahead != EDGE
        echo[(ahead == word) & within] = 1 + (step < 4)
    return echo * draft.has(places - 1, HAS_LETTER)


def surroundings(draft: Draft, places: Ints) -> Context:
    words, hashes = draft.words, draft.trait("word")
    is_stop = (draft.trait("flags") & (ENDS_STOP | OPENS_ALNUM) == ENDS_STOP) | (draft.token == EDGE)
    stops = np.flatnonzero(is_stop)
    first = stops.take(np.searchsorted(stops, places - 2, "right") - 1) + 1
    last = stops.take(np.searchsorted(stops, places))
    participle = words.trait("suffix") == word_hash("ing")
    is_finite = ((draft.tag == tags.VERB) & ~draft.each(participle)) | (draft.tag == tags.AUX)
    verbs, finite = offsets(is_finite), np.flatnonzero(is_finite | (draft.token == EDGE))
    commas, docs = draft.where(words.among(",;")), draft.doc(places)
    # How much more at home each word is in a heading than in prose.
    titular = magnitude((words.listed("headings").astype(np.int64) * 256 + 256) // (words.listed("uses") + 40))
    titular_sums = offsets(draft.each(titular))
    numbers = np.append(-_LONGEST_HEADING * 2, section_numbers(draft))
    number = numbers.take(np.searchsorted(numbers, places, "right") - 1)
    in_heading = (
        (places - number < _LONGEST_HEADING)
        & (first <= number + 2)
        & (draft.doc(np.maximum(number, 0)) == draft.doc(places))
    )
    brackets = np.concatenate([[0], draft.where(words.among("()[]")), [len(draft) - 1]])
    after = np.searchsorted(brackets, places)
    opened, closed = brackets.take(after - 1), brackets.take(after)
    bracketed = draft.is_among(opened, "([") & draft.is_among(closed, ")]") & (draft.doc(opened) == draft.doc(closed))
    opener = _opener(words)

    def pair(step: int) -> Ints:
        return lexicon().pairs(hashes.take(places + step - 1), hashes.take(places + step)) >> 4

    by_word: dict[str, Cue] = {"opener": opener, "titular_word": titular, "usual": lambda: _usual_case(words)}
    by_word["closer"] = magnitude(words.listed("closes").astype(np.int64) * 2048 // (words.listed("uses") + 20))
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
        "listed": in_references(draft).take(places),
        "genre": is_scientific(draft).take(docs),
        "early": np.minimum(magnitude(places - draft.extents[docs, 0]), 8),
        "titular": (titular_sums.take(places) - titular_sums.take(first)) * 2 // np.maximum(places - first, 1),
        "subject": np.minimum(finite.take(np.searchsorted(finite, places)) - places, 9),
        "commas": np.searchsorted(commas, places) > np.searchsorted(commas, first),
        "ending": hashes.take(last),
        "echo": _echoes(draft, places),
        "pair": pair(0),
        "pair_before": pair(-1),
        "pair_after": pair(1),
    }
    return Context(draft, places, by_word, {"layout": draft.layout}, by_place)


def _set_off_headings(draft: Draft, opens: Bools, odds: Ints) -> None:
    """A numbered heading starts at its number and, where nothing ends it before a verb, ends at its likeliest gap."""
    numbers = section_numbers(draft)
    titles = numbers + 1 + draft.is_among(numbers + 1, ".")
    opens[numbers + 1] = opens[titles] = False
    opens[numbers] = True
    # The items of a mere list are sentences, with no heading to set off.
    is_outline = draft.per_document(numbers[draft.is_among(titles, SECTION_WORDS) | draft.has(numbers, HAS_STOP)]) > 0
    gaps = np.minimum(
        titles[draft.in_documents(titles, is_outline), None] + np.arange(1, _LONGEST_HEADING - 2), len(draft) - 1
    )
    within = np.logical_and.accumulate((draft.token.take(gaps) != EDGE) & ~draft.has(gaps - 1, ENDS_STOP), axis=1)
    within &= ~np.logical_or.accumulate(draft.tag.take(gaps) == tags.AUX, axis=1)
    ended = (opens.take(gaps) & within).any(axis=1)
    scores = np.where(within, odds.take(gaps), -99 * UNIT)
    best = gaps[np.arange(len(gaps)), scores.argmax(axis=1)]
    opens[best[~ended & (scores.max(axis=1) > -4 * UNIT)]] = True


def _set_off_labels(draft: Draft, opens: Bools) -> None:
    """`Abstract:` and `Keywords:` start something new, though no stop comes before them."""
    labels = draft.where(draft.words.among(("abstract", "keywords")))
    labels = labels[
        draft.is_among(labels + 1, ":—.") & (draft.tag.take(labels - 1) != tags.DET) & draft.space.take(labels - 1)
    ]
    opens[labels[labels - draft.extents[draft.doc(labels), 0] < LATEST_ABSTRACT]] = True


def _set_off_references(draft: Draft, opens: Bools) -> None:
    listed = in_references(draft)
    for entries in numbered_entries(draft):
        opens[entries[0] : entries[-1]] = False
        opens[entries] = True
    edges = np.flatnonzero(listed[1:] != listed[:-1]) + 1
    starts = edges[listed.take(edges)]
    heading = starts - 1 - draft.is_among(starts - 1, ":")
    heading = heading[draft.is_among(heading, ("references", "bibliography", "cited"))]
    opens[heading] = False
    heading = heading - draft.is_among(heading - 1, ("literature", "works", "references"))
    opens[heading[~np.isin(heading - 2, section_numbers(draft)) & ~np.isin(heading - 1, section_numbers(draft))]] = True
    opens[edges[draft.space.take(edges - 1)]] = True


def _keep_speech_together(draft: Draft, opens: Bools) -> None:
    """`“Stop!” he said.` is one sentence."""
    quotes = draft.where(draft.words.among("”\"’'"))
    after = quotes[draft.is_among(quotes - 1, "?!,") & draft.space.take(quotes)] + 1
    tagged = draft.is_among(after, SPEECH) | (draft.is_among(after + 1, SPEECH) & draft.has(after, ALPHA))
    uncapitalised = draft.has(after, ALPHA) & ~draft.has(after, HAS_CAPITAL)
    opens[after[np.where(draft.in_documents(after, draft.cased), uncapitalised, tagged)]] = False


def _sentence_starts(draft: Draft) -> Bools:
    places = candidates(draft)
    cased = draft.in_documents(places, draft.cased)
    odds = np.full(len(draft), -99 * UNIT, np.int16)
    for model, own in ((MODEL, places[~cased]), (CASED_MODEL, places[cased])):
        if len(own):
            odds[own] = model.score(surroundings(draft, own))
    opens = odds > LEAST_ODDS
    _keep_speech_together(draft, opens)
    _set_off_headings(draft, opens, odds)
    _set_off_labels(draft, opens)
    _set_off_references(draft, opens)
    # A bare number after a document's last stop, such as its last page's, belongs to no sentence.
    lasts = draft.extents[:, 1] - 1
    opens[
        lasts[
            draft.has(lasts, DIGITS)
            & draft.is_among(lasts - 1, '.?!]”"')
            & ~draft.is_among(lasts - 2, LABELS)
            & draft.space[lasts - 1]
        ]
    ] = True
    opens[draft.extents[:, 0]] = True
    starts: Bools = opens & (draft.token != EDGE)
    return starts


@rule("false-break")
def false_break(draft: Draft) -> Breaks:
    """The sentence goes on here, as it does after an abbreviation or an initial, and before a citation."""
    starts = draft.derived("sentence starts", lambda: _sentence_starts(draft))
    return Breaks(np.flatnonzero(draft.opens & ~starts), opens=False)


@rule("missing-break")
def missing_break(draft: Draft) -> Breaks:
    """A sentence, a heading, a caption or a reference starts here."""
    starts = draft.derived("sentence starts", lambda: _sentence_starts(draft))
    return Breaks(np.flatnonzero(starts & ~draft.opens), opens=True)
