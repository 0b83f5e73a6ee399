"""Where sentences start: the model's view, overruled where the document's structure is plain."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.changes import Breaks
from lemmend.text.clean.quotes import SPEECH
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT
from lemmend.text.rules import rule
from lemmend.text.sentences.boundary_model import LONGEST_HEADING, NEVER, odds_of_a_start
from lemmend.text.sentences.outline import LATEST_ABSTRACT, SECTION_WORDS, section_numbers
from lemmend.text.sentences.references import in_references, numbered_entries
from lemmend.text.tags import LABELS
from lemmend.text.words import (
    ALPHA,
    DIGITS,
    EDGE,
    ENDS_STOP,
    HAS_CAPITAL,
    HAS_STOP,
)

# Real documents have more unmarked starts than the training text has.
LEAST_ODDS = -3 * UNIT // 4
_ITEM_LETTERS, _LONGEST_ITEM = [f"{letter}." for letter in "abcdefghij"], 60


def _set_off_headings(draft: Draft, opens: Bools, odds: Ints) -> None:
    """A numbered heading starts at its number and, where nothing ends it before a verb, ends at its likeliest gap."""
    numbers = section_numbers(draft)
    titles = numbers + 1 + draft.is_among(numbers + 1, ".")
    opens[numbers + 1] = opens[titles] = False
    opens[numbers] = True
    # The items of a mere list are sentences, with no heading to set off.
    is_outline = draft.per_document(numbers[draft.is_among(titles, SECTION_WORDS) | draft.has(numbers, HAS_STOP)]) > 0
    gaps = np.minimum(
        titles[draft.in_documents(titles, is_outline), None] + np.arange(1, LONGEST_HEADING - 2), len(draft) - 1
    )
    within = np.logical_and.accumulate((draft.token.take(gaps) != EDGE) & ~draft.has(gaps - 1, ENDS_STOP), axis=1)
    within &= ~np.logical_or.accumulate(draft.tag.take(gaps) == tags.AUX, axis=1)
    ended = (opens.take(gaps) & within).any(axis=1)
    scores = np.where(within, odds.take(gaps), NEVER)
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


def _keep_citations_behind(draft: Draft, opens: Bools) -> None:
    """In `as we know. [3] [4] Next`, the citations belong to the sentence before."""
    places = draft.where(draft.words.among("["))
    places = places[
        draft.has(places + 1, DIGITS) & draft.is_among(places + 2, "]") & ~in_references(draft).take(places)
    ]
    for place in places.tolist():
        if (
            opens[place]
            and draft.text(place + 3)[:1] not in ".,;"
            and draft.tag[place + 3] not in (tags.VERB, tags.AUX)
        ):
            opens[place], opens[place + 3] = False, draft.space[place + 2]


def _keep_labels_inside(draft: Draft, opens: Bools) -> None:
    """In `as eq. 4 in part 2 shows`, the label and its number end nothing. Only a caption may be no more than those."""
    labels = draft.where(draft.words.among(LABELS))
    labels = labels[~opens.take(labels) & draft.has(labels - 1, ALPHA)]
    numbers = labels + 1 + draft.is_among(labels + 1, ".")
    after = numbers[draft.has(numbers, DIGITS)] + 1
    goes_on = (draft.tag.take(after) == tags.ADP) & ~draft.has(after, HAS_CAPITAL) & ~draft.opens.take(after)
    opens[after[goes_on]] = False


def _set_off_lettered_items(draft: Draft, opens: Bools) -> None:
    """`a.`, `b.` and `c.` in a row each start an item. Initials and names of species have commas between them."""
    places = draft.where(draft.words.among(_ITEM_LETTERS))
    places = places[~draft.is_among(places - 1, [*",(&", *tags.FUNCTION_WORDS]) & ~in_references(draft).take(places)]
    places = places[draft.space.take(places - 1) & ~draft.is_among(places - 1, _ITEM_LETTERS)]
    letters = np.array([_ITEM_LETTERS.index(text.lower()) for text in draft.spell(places)], np.intp)
    follows = (np.diff(letters) == 1) & (np.diff(places) < _LONGEST_ITEM) & (np.diff(draft.doc(places)) == 0)
    for run in np.split(np.arange(len(places)), np.flatnonzero(~follows) + 1):
        if len(run) >= 3 and letters[run[0]] <= 1:
            opens[places[run]], opens[places[run] + 1] = True, False


def _sentence_starts(draft: Draft) -> Bools:
    odds = odds_of_a_start(draft)
    opens = odds > LEAST_ODDS
    _keep_speech_together(draft, opens)
    _keep_citations_behind(draft, opens)
    _keep_labels_inside(draft, opens)
    _set_off_lettered_items(draft, opens)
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
