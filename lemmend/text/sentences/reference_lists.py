"""Where a document's reference lists start and end."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, ranges, run_starts
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT
from lemmend.text.sentences.phrases import verbs_in
from lemmend.text.sentences.references import HEADINGS, listing
from lemmend.text.sentences.segments import ends_of, segments_of
from lemmend.text.shard import ZONES
from lemmend.text.words import EDGE

_HEADING, _BACK, _REFERENCES = map(ZONES.index, ("heading", "back", "references"))
# In tokens. A list goes on over a short gap, and one that is shorter than the shortest needs a heading.
_SHORT_GAP, _SHORTEST_LIST, _LONG_SENTENCE, _FIRST_ENTRIES, _PAGE = 60, 120, 16, 333, 1000
# What `listing` gives a sentence that has nothing of a reference about it.
_PLAIN_PROSE = -UNIT // 2
# Breaks are not final yet, and one too many does no harm here.
_LIKELY_START = -2 * UNIT


def is_prose(draft: Draft, starts: Ints, ends: Ints) -> Bools:
    """Which of these stretches are long, have a verb, and have nothing of a reference about them."""
    unlisted = listing(draft, starts, ends) < _PLAIN_PROSE
    found: Bools = unlisted & (ends - starts > _LONG_SENTENCE) & (verbs_in(draft, starts, ends) > 0)
    return found


def _runs(draft: Draft, unheaded: Bools) -> tuple[Ints, Ints, Bools]:
    """The starts and ends of the stretches that the network takes for references, and which follow a heading."""
    segments = segments_of(draft)
    starts = segments.starts[(segments.odds > _LIKELY_START) | run_starts(draft.doc(segments.starts))]
    ends = ends_of(draft, starts)
    scores, looks = segments.mean_zones(starts, ends), listing(draft, starts, ends)
    # The network has met few documents whose list has no heading, so there the looks count once more, and double.
    scores[:, _REFERENCES] += 2 * looks.clip(min=0) * draft.in_documents(starts, unheaded)
    zones = scores.argmax(axis=1)
    chosen = (zones == _REFERENCES) & ~is_prose(draft, starts, ends)
    # The network may hand a list's last entry to the back matter.
    follows = np.roll(chosen, 1) & (starts == np.roll(ends, 1)) & (looks > 0)
    own = np.flatnonzero(chosen | (follows & (zones == _BACK)))
    starts, ends = starts.take(own), ends.take(own)
    gaps = np.minimum(np.roll(ends, 1), starts)
    bridged = (starts - gaps <= _SHORT_GAP) | (listing(draft, gaps, starts) > 0)
    first = run_starts(draft.doc(starts)) | ~bridged
    named = (zones.take(own - 1) == _HEADING) & (draft.token.take(starts - 1) != EDGE)
    return starts[first], ends[np.roll(first, -1)], named[first]


def _find_lists(draft: Draft) -> Bools:
    segments, listed = segments_of(draft), np.zeros(len(draft), np.bool_)
    if not len(segments.starts):
        return listed
    headings = segments.starts[draft.is_among(segments.starts, HEADINGS[:2]) & (segments.ends - segments.starts <= 2)]
    starts, ends, named = _runs(draft, draft.per_document(headings) == 0)
    # A list starts after the word `References`, wherever near its start that is.
    latest = np.searchsorted(headings, np.minimum(starts + _SHORT_GAP, ends - 1))
    heading = np.append(-len(draft), headings).take(latest)
    # The network may take the first entries for back matter, if their titles are long.
    reach = np.where(listing(draft, heading.clip(0, starts), starts) > _PLAIN_PROSE, _FIRST_ENTRIES, _SHORT_GAP)
    headed = (starts - heading <= reach) & (heading >= draft.extents[draft.doc(starts), 0])
    starts[headed] = heading[headed] + 1 + draft.is_among(heading[headed] + 1, ":")
    # Pages before a document's own reference list, a run of names and dates is something else, such as specimens.
    first_headed = np.full(draft.document_count, len(draft))
    np.minimum.at(first_headed, draft.doc(starts[headed]), starts[headed])
    ahead = first_headed.take(draft.doc(starts))
    too_early = (ahead < len(draft)) & (ahead - ends > _PAGE)
    kept = headed | ((named | (ends - starts >= _SHORTEST_LIST)) & ~too_early)
    listed[ranges(starts[kept], (ends - starts)[kept])] = True
    return listed


def in_references(draft: Draft) -> Bools:
    """Which tokens stand in a reference list."""
    return draft.placed("in references", lambda: _find_lists(draft))
