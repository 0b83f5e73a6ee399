"""Where sentences start: the model's view, overruled where the document's structure is plain."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.changes import Breaks
from lemmend.text.draft import PARAGRAPH_BREAK, Draft
from lemmend.text.genre import is_scientific
from lemmend.text.models import UNIT, probability
from lemmend.text.rules import rule
from lemmend.text.sentences import conventions, lines
from lemmend.text.sentences.boundary_model import LONGEST_HEADING, NEVER, odds_of_a_start
from lemmend.text.sentences.opening import OTHER, opening_of
from lemmend.text.sentences.outline import FLOATS, is_counter, outline_numbers, section_numbers
from lemmend.text.sentences.references import numbered_entries
from lemmend.text.sentences.segments import LEAST_CUT, segments_of
from lemmend.text.sentences.zones import ABSTRACT, BODY, CAPTION, HEADING, in_references
from lemmend.text.tags import LABELS
from lemmend.text.words import ALPHA, DIGITS, EDGE, ENDS_STOP, HAS_CAPITAL, HAS_LETTER, HAS_STOP, NUMERIC

# Real articles have more unmarked starts than the training text has. Other prose has names that only look like one.
LEAST_ODDS, LEAST_ODDS_OUTSIDE_SCIENCE = -UNIT, 3 * UNIT // 4
_LEAST_HEADING_END, _SURE = -5 * UNIT, 4 * UNIT
# The Reader's tables need a join every hundred tokens or so. A short document may need none by chance.
_TOKENS_A_JOIN, _SENTENCES_A_MISS, _FEWEST_TOKENS = 700, 15, 150


def _set_off_front_matter(draft: Draft, opens: Bools) -> None:
    parts, starts = opening_of(draft)
    named = np.flatnonzero(parts != OTHER)
    opens[named] = starts.take(named)
    opens[named + 1] |= starts.take(named + 1)


def _set_off_references(draft: Draft, opens: Bools) -> None:
    listed = in_references(draft)
    for entries in numbered_entries(draft, listed):
        opens[entries[0] : entries[-1]] = False
        opens[entries] = True
    opens[1:] |= listed[1:] != listed[:-1]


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
    """Where nothing ends a numbered heading before a verb or a stop, it ends at its likeliest gap."""
    numbers, titles = outline_numbers(draft)
    segments = segments_of(draft)
    own = np.searchsorted(segments.starts, titles, "right") - 1
    gaps = np.minimum(titles[:, None] + np.arange(1, LONGEST_HEADING - 2), len(draft) - 1)
    stopped = np.logical_or.accumulate(draft.has(gaps - 1, ENDS_STOP) | (draft.token.take(gaps) == EDGE), axis=1)
    within = ~stopped & ~np.logical_or.accumulate(draft.tag.take(gaps - 1) == tags.AUX, axis=1)
    runs_in = stopped.any(axis=1) & (segments.zones[own].argmax(axis=1) == HEADING)
    unended = ~(opens.take(gaps) & within).any(axis=1) & ~runs_in
    odds = np.where(within, odds_of_a_start(draft).take(gaps), NEVER)
    best = gaps[np.arange(len(numbers)), odds.argmax(axis=1)]
    opens[best[unended & (odds.max(axis=1) > _LEAST_HEADING_END)]] = True


def _set_off_caption_labels(draft: Draft, opens: Bools) -> None:
    """No mark joins the label to the text in `Figure 2 Map of the site`, so they are two sentences."""
    segments = segments_of(draft)
    labels = segments.starts[(segments.zones.argmax(axis=1) == CAPTION) & draft.is_among(segments.starts, FLOATS)]
    numbers = (labels + 1 + draft.is_among(labels + 1, "."))[opens.take(labels)]
    texts = numbers[draft.has(numbers, NUMERIC) & draft.space.take(numbers)] + 1
    opens[texts[draft.has(texts, HAS_LETTER)]] = True


def _read_over_page_numbers(draft: Draft, opens: Bools) -> None:
    """A number that was left on a line of its own ends nothing if the text goes on in lower case."""
    alone = np.flatnonzero((draft.layout[:-1] == PARAGRAPH_BREAK) & (draft.layout[1:] > 0))
    lower = draft.words.having(ALPHA, lacking=HAS_CAPITAL).take(draft.token.take(alone + 1))
    alone = alone[draft.has(alone, DIGITS) & lower & ~draft.has(alone - 1, ENDS_STOP | DIGITS)]
    alone = alone[draft.in_documents(alone, draft.cased)]
    opens[alone] = opens[alone + 1] = False


def _keep_wrapped_names_together(draft: Draft, opens: Bools) -> None:
    """In prose, a full line that ends in `the Provincial` goes on with `Consultation Committees`."""
    segments = segments_of(draft)
    prose = np.isin(segments.zones.argmax(axis=1), (ABSTRACT, BODY))
    places = segments.starts[prose & np.roll(prose, 1)]
    ends = lines.line_ends(draft).take(places)
    places = places[(ends > 0) & (ends <= lines.FULL) & ~lines.paragraph_breaks(draft, places)]
    names = draft.words.having(ALPHA | HAS_CAPITAL)
    opens[places[names.take(draft.token.take(places - 1)) & names.take(draft.token.take(places))]] = False


def _odds(draft: Draft) -> Ints:
    def spread() -> Ints:
        odds, segments = np.full(len(draft), 2 * LEAST_CUT, np.int16), segments_of(draft)
        alone = odds_of_a_start(draft).take(segments.starts).clip(2 * LEAST_CUT, -2 * LEAST_CUT)
        # The mean of the two models errs less than either.
        odds[segments.starts] = (segments.odds + alone) // 2
        return odds

    return draft.derived("sentence odds", spread)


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
        odds, places = _odds(draft), np.flatnonzero(opens != draft.opens)
        abbreviated = draft.words.having(ENDS_STOP | HAS_LETTER).take(draft.token.take(places - 1))
        places = places[draft.in_documents(places, is_edited(draft)) & ~(abbreviated & (odds[places] < -_SURE))]
        opens[places] = draft.opens.take(places)


def _sentence_starts(draft: Draft) -> Bools:
    odds = _odds(draft)
    opens = odds > LEAST_ODDS
    unsure = np.flatnonzero(opens & (odds <= LEAST_ODDS_OUTSIDE_SCIENCE))
    opens[unsure] = draft.in_documents(unsure, is_scientific(draft)) | draft.has(unsure - 1, ENDS_STOP)
    for convention in conventions.ALL:
        convention(draft, opens)
    _set_off_caption_labels(draft, opens)
    _read_over_page_numbers(draft, opens)
    _keep_wrapped_names_together(draft, opens)
    _keep_numbers_in_front(draft, opens)
    _end_numbered_headings(draft, opens)
    _set_off_references(draft, opens)
    _set_off_front_matter(draft, opens)
    # A bare number after a document's last stop, such as its last page's, belongs to no sentence.
    lasts = draft.extents[:, 1] - 1
    stopped = draft.is_among(lasts - 1, '.?!]”"') & ~draft.is_among(lasts - 2, LABELS) & draft.space[lasts - 1]
    opens[lasts[draft.has(lasts, DIGITS) & stopped]] = True
    _keep_edited_breaks(draft, opens)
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
