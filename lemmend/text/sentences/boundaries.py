"""Where sentences start: the models' view, overruled where the document's structure is plain."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.changes import Breaks
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.models import UNIT, probability
from lemmend.text.rules import rule
from lemmend.text.sentences import conventions, lines, phrases
from lemmend.text.sentences.gaps import LONGEST_HEADING
from lemmend.text.sentences.opening import OTHER, opening_of
from lemmend.text.sentences.outline import is_counter, outline_numbers, section_numbers
from lemmend.text.sentences.reference_lists import in_references, is_prose
from lemmend.text.sentences.references import numbered_entries
from lemmend.text.sentences.segments import segments_of
from lemmend.text.sentences.zones import CAPTION, HEADING
from lemmend.text.words import ALPHA, EDGE, ENDS_STOP, HAS_CAPITAL, HAS_LETTER, HAS_STOP

# Real articles have more starts than the training text has. Elsewhere, or where capitals would have shown it, a start
# with no stop before it needs better odds.
LEAST_ODDS, LEAST_ODDS_UNMARKED = -UNIT, -UNIT // 4
_SURE, _LEAST_HEADING_END, _UNSCREENED = 4 * UNIT, -4 * UNIT, -7 * UNIT
# The Reader's tables need a join every hundred tokens or so. A short document may need none by chance.
_TOKENS_A_JOIN, _SENTENCES_A_MISS, _FEWEST_TOKENS = 700, 15, 150


def _odds(draft: Draft) -> Ints:
    """The odds that a sentence starts at each token."""

    def spread() -> Ints:
        odds, segments = np.full(len(draft), _UNSCREENED, np.int16), segments_of(draft)
        odds[segments.starts] = segments.odds
        return odds

    return draft.derived("sentence odds", spread)


def _keep_numbers_in_front(draft: Draft, opens: Bools) -> None:
    """A bare `II.` or `29.` belongs to what it numbers."""
    opens[section_numbers(draft)] = True
    numbers = np.flatnonzero(opens)
    numbers = numbers[is_counter(draft.words).take(draft.token.take(numbers))]
    dotted = draft.is_among(numbers + 1, ".)")
    opens[numbers[dotted] + 1] = False
    # Without its stop, a number may as well be a page's, a note's or a year.
    after = (numbers + 1 + dotted)[dotted | draft.has(numbers, HAS_STOP) | np.isin(numbers, section_numbers(draft))]
    opens[after[~is_counter(draft.words).take(draft.token.take(after))]] = False


def _end_numbered_headings(draft: Draft, opens: Bools) -> None:
    """Where nothing ends a numbered heading before a stop or an `is`, it ends at its likeliest gap."""
    gaps = np.minimum(outline_numbers(draft)[:, None] + np.arange(2, LONGEST_HEADING), len(draft) - 1)
    # The number's own stop is none.
    stopped = (draft.has(gaps - 1, ENDS_STOP) & (gaps > gaps[:, :1])) | (draft.token.take(gaps) == EDGE)
    within = ~np.logical_or.accumulate(stopped | (draft.tag.take(gaps - 1) == tags.AUX), axis=1)
    has_verb = (phrases.classes(draft).take(gaps) == phrases.VERB) & within
    unended = ~(opens.take(gaps) & within).any(axis=1) & (has_verb.any(axis=1) | ~stopped.any(axis=1))
    odds = np.where(within & ~draft.is_among(gaps - 1, "."), _odds(draft).take(gaps), _UNSCREENED)
    best = gaps[np.arange(len(gaps)), odds.argmax(axis=1)]
    opens[best[unended & (odds.max(axis=1) > _LEAST_HEADING_END)]] = True


def _join_wrapped_lines(draft: Draft, opens: Bools) -> None:
    """Where capitals show, a heading or a caption goes on over a short line if the next starts in lower case."""
    if draft.cased.any():
        segments = segments_of(draft)
        zones = segments.zones.argmax(axis=1)
        places = segments.starts[(zones == np.roll(zones, 1)) & np.isin(zones, (HEADING, CAPTION))]
        lower = draft.words.having(ALPHA, lacking=HAS_CAPITAL).take(draft.token.take(places))
        opens[places[lower & draft.in_documents(places, draft.cased) & ~draft.has(places - 1, ENDS_STOP)]] = False


def _set_off_references(draft: Draft, opens: Bools) -> None:
    """Each list, each numbered entry, and any plain sentence among the entries."""
    listed, segments = in_references(draft), segments_of(draft)
    starts, ends = (places[listed.take(segments.starts)] for places in (segments.starts, segments.ends))
    opens[starts[is_prose(draft, starts, ends) & draft.has(starts - 1, ENDS_STOP)]] = True
    for entries in numbered_entries(draft, listed):
        opens[entries[0] : entries[-1]] = False
        opens[entries] = True
    opens[1:] |= listed[1:] != listed[:-1]


def _set_off_front_matter(draft: Draft, opens: Bools) -> None:
    parts, starts = opening_of(draft)
    named = np.flatnonzero(parts != OTHER)
    opens[named] = starts.take(named)
    opens[named + 1] |= starts.take(named + 1)


def is_edited(draft: Draft) -> Bools:
    """Which documents someone has already put in order, as a treebank's makers have, or an earlier run.

    A parser's table has words in pieces, which the clean stage joined, and lacks starts that the model is sure of.
    """
    rows = np.append(draft.source["source_row"], 0).take(draft.origin)
    joined = np.flatnonzero((np.diff(rows) > 1) & (draft.token[:-1] != EDGE))
    missed = np.flatnonzero((_odds(draft) > _SURE) & ~draft.opens)
    tidy = draft.per_document(joined) * _TOKENS_A_JOIN < draft.lengths
    complete = draft.per_document(missed) * _SENTENCES_A_MISS <= draft.per_document(np.flatnonzero(draft.opens))
    edited: Bools = tidy & complete & draft.cased & ~lines.has_lines(draft) & (draft.lengths >= _FEWEST_TOKENS)
    return edited


def _keep_edited_breaks(draft: Draft, opens: Bools) -> None:
    """Only an abbreviation that was taken for a sentence's end is still mended there."""
    if draft.cased.any():
        places = np.flatnonzero(opens != draft.opens)
        abbreviated = draft.words.having(ENDS_STOP | HAS_LETTER).take(draft.token.take(places - 1))
        mended = abbreviated & (_odds(draft).take(places) < -_SURE)
        places = places[draft.in_documents(places, is_edited(draft)) & ~mended]
        opens[places] = draft.opens.take(places)


def _sentence_starts(draft: Draft) -> Bools:
    odds = _odds(draft)
    opens = odds > LEAST_ODDS
    unsure = np.flatnonzero(opens & (odds <= LEAST_ODDS_UNMARKED))
    opens[unsure] = draft.in_documents(unsure, is_scientific(draft) & ~draft.cased) | draft.has(unsure - 1, ENDS_STOP)
    # The later a step, the more it counts.
    headings = (_join_wrapped_lines, _keep_numbers_in_front, _end_numbered_headings)
    for mend in (*conventions.ALL, *headings, _set_off_references, _set_off_front_matter, _keep_edited_breaks):
        mend(draft, opens)
    opens[lines.recorded_paragraphs(draft)] = opens[draft.extents[:, 0]] = True
    starts: Bools = opens & (draft.token != EDGE)
    return starts


def _breaks(draft: Draft, opens: bool) -> Breaks:
    starts = draft.derived("sentence starts", lambda: _sentence_starts(draft))
    favour = _odds(draft) * (1 if opens else -1)
    places = np.flatnonzero(((starts == opens) | ((favour > 0) & (favour <= UNIT))) & (draft.opens != opens))
    odds = favour.take(places)
    # Where the document's structure overruled the model, the model's odds say nothing.
    confidence = np.where(odds >= LEAST_ODDS, probability(odds), np.nan)
    return Breaks(places, opens, confidence=confidence, doubtful=starts.take(places) != opens)


@rule("false-break")
def false_break(draft: Draft) -> Breaks:
    """The sentence goes on here, as it does after an abbreviation or an initial, and before a citation."""
    return _breaks(draft, opens=False)


@rule("missing-break")
def missing_break(draft: Draft) -> Breaks:
    """A sentence, a heading, a caption or a reference starts here."""
    return _breaks(draft, opens=True)
