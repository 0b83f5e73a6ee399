"""The part that each sentence plays: the zone that the network prefers over its segments."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT
from lemmend.text.sentences import opening, phrases
from lemmend.text.sentences.outline import caption_labels, contents_pages, outline_numbers
from lemmend.text.sentences.reference_lists import in_references, is_prose
from lemmend.text.sentences.references import HEADINGS
from lemmend.text.sentences.segments import ends_of, segments_of
from lemmend.text.shard import ZONES
from lemmend.text.words import ENDS_STOP, HAS_LETTER, HAS_STOP

FRONT, ABSTRACT, HEADING, BODY, CAPTION, FORMULA, BACK, REFERENCES, TABLE = range(len(ZONES))

# Prose that is taken for something else drops out of every count, which is worse than a caption that stays in.
PROSE_BONUS = 2 * UNIT
# For a sentence that opens with `Figure 2.`, and for a line that opens with a section's number.
_LABEL_BONUS, _NUMBERED_BONUS = 3 * UNIT, 6 * UNIT
# In tokens.
_LONGEST_HEADING = 32
_CERTAIN = 10**6


def _parts(draft: Draft) -> Ints:
    """Each sentence's part of the front matter, if it lies wholly within one."""
    starts, parts = np.flatnonzero(draft.opens), opening.opening_of(draft)[0]
    return np.where(parts.take(starts) == parts.take(ends_of(draft, starts) - 1), parts.take(starts), opening.OTHER)


def _headings(draft: Draft, starts: Ints, ends: Ints, scores: Ints) -> Bools:
    """A line with a section's number is a heading, unless it is a sentence. A long or wordless one is none."""
    runs_in = draft.has(starts, HAS_STOP) & (phrases.verbs_in(draft, starts, ends) == 0)
    numbered = np.isin(starts, outline_numbers(draft)) & (runs_in | ~draft.has(ends - 1, ENDS_STOP))
    lead = scores[:, HEADING] - np.delete(scores, HEADING, axis=1).max(axis=1)
    words = offsets(draft.each(draft.words.having(HAS_LETTER) & (draft.words.trait("length") > 2)))
    worded = words.take(ends) > words.take(starts)
    listed = in_references(draft)
    possible = worded & (ends - starts <= _LONGEST_HEADING) & ~listed.take((starts + ends) // 2)
    heads_list = draft.is_among(starts, HEADINGS) & (ends - starts <= 2) & listed.take(ends)
    found: Bools = heads_list | (possible & (lead + _NUMBERED_BONUS * numbered > 0))
    return found


def _find_zones(draft: Draft) -> Ints:
    starts = np.flatnonzero(draft.opens)
    zones, english = np.full(len(starts), BODY, np.int8), draft.in_documents(starts, draft.english)
    if not english.any():
        return zones
    starts, ends = starts[english], ends_of(draft, starts)[english]
    scores = segments_of(draft).mean_zones(starts, ends)
    docs, is_heading = draft.doc(starts), _headings(draft, starts, ends, scores)
    scores[:, [ABSTRACT, BODY]] += PROSE_BONUS
    scores[np.isin(starts, caption_labels(draft)), CAPTION] += _LABEL_BONUS
    scores[:, HEADING] = np.where(is_heading, 2 * _CERTAIN, -_CERTAIN)
    # A story or a letter has no back matter.
    scores[~np.isin(docs, docs[is_heading]), BACK] = -_CERTAIN
    listed = in_references(draft).take((starts + ends) // 2)
    scores[:, REFERENCES] = np.where(listed, _CERTAIN, -_CERTAIN)
    # A declaration, or a publisher's note, may stand within a reference list.
    scores[listed & is_prose(draft, starts, ends), BACK] = 2 * _CERTAIN
    found = np.where(np.isin(ends - 1, contents_pages(draft)), TABLE, scores.argmax(axis=1))

    parts = _parts(draft)[english]
    title = np.zeros(draft.document_count, np.intp)
    title[docs[parts == opening.TITLE]] = starts[parts == opening.TITLE]
    found[(parts != opening.OTHER) | ((starts < title.take(docs)) & (found != ABSTRACT))] = FRONT
    zones[english] = found
    return zones


def zones_of(draft: Draft) -> Ints:
    """Each sentence's zone, as its place in ZONES. Ask only once the breaks are final."""
    return draft.placed("zones", lambda: _find_zones(draft))


def is_title(draft: Draft) -> Bools:
    """Which sentences are their document's title."""
    found: Bools = _parts(draft) == opening.TITLE
    return found


def is_byline(draft: Draft) -> Bools:
    """Which sentences name their document's authors."""
    found: Bools = _parts(draft) == opening.BYLINE
    return found
