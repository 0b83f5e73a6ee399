"""The part that each sentence plays: the zone that the network prefers over its segments."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, ranges, run_starts
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT
from lemmend.text.sentences import opening
from lemmend.text.sentences.outline import contents_pages, outline_numbers
from lemmend.text.sentences.references import HEADINGS, listing
from lemmend.text.sentences.segments import ends_of, segments_of
from lemmend.text.shard import ZONES
from lemmend.text.words import EDGE, ENDS_STOP, HAS_LETTER

FRONT, ABSTRACT, HEADING, BODY, CAPTION, FORMULA, BACK, REFERENCES, TABLE = range(len(ZONES))

# Prose that is taken for something else drops out of every count, which is worse than a caption that stays in.
PROSE_BONUS = UNIT
# In tokens. A reference list goes on over a short gap, and one that is shorter needs a heading.
_SHORT_GAP, _SHORTEST_LIST, _LONGEST_HEADING = 60, 120, 32
_PAGE = 1000
# What `listing` gives a sentence that has nothing of a reference about it.
_PLAIN_PROSE = -UNIT // 2
_HEADING_BONUS, _NUMBERED_BONUS = 3 * UNIT // 4, 6 * UNIT
_NEVER = -(10**6)


def _is_sentence(draft: Draft, starts: Ints, ends: Ints) -> Bools:
    """Long, and with nothing of a reference about it."""
    found: Bools = (listing(draft, starts, ends) < _PLAIN_PROSE) & (ends - starts > _LONGEST_HEADING // 2)
    return found


def _find_lists(draft: Draft) -> Bools:
    """Runs of segments that the network takes for references, with the gaps between them that read as such too."""
    segments, listed = segments_of(draft), np.zeros(len(draft), np.bool_)
    looks = listing(draft, segments.starts, segments.ends)
    chosen = (segments.zones.argmax(axis=1) == REFERENCES) & ~_is_sentence(draft, segments.starts, segments.ends)
    # The network may hand a list's last entry to the back matter.
    follows = np.roll(chosen, 1) & (segments.starts == np.roll(segments.ends, 1)) & (looks > 0)
    own = np.flatnonzero(chosen | (follows & (segments.zones.argmax(axis=1) == BACK)))
    if not len(own):
        return listed
    starts, ends = segments.starts.take(own), segments.ends.take(own)
    gaps = np.minimum(np.roll(ends, 1), starts)
    bridged = (starts - gaps <= _SHORT_GAP) | (listing(draft, gaps, starts) > 0)
    first = run_starts(draft.doc(starts)) | ~bridged
    starts, ends = starts[first], ends[np.roll(first, -1)]
    # A list starts after its heading, wherever near its start that is.
    headings = segments.starts[draft.is_among(segments.starts, HEADINGS[:2]) & (segments.ends - segments.starts <= 2)]
    heading = np.append(-len(draft), headings).take(
        np.searchsorted(headings, np.minimum(starts + _SHORT_GAP, ends - 1))
    )
    headed = (starts - heading <= _SHORT_GAP) & (heading >= draft.extents[draft.doc(starts), 0])
    named = (segments.zones[own[first] - 1].argmax(axis=1) == HEADING) & (draft.token.take(starts - 1) != EDGE)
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


def _scores(draft: Draft, starts: Ints, ends: Ints) -> Ints:
    """Each sentence's mean score for each zone. A sentence may hold several segments, or part of one."""
    segments = segments_of(draft)
    sums = np.cumsum(segments.zones * (segments.ends - segments.starts)[:, None], axis=0)

    def up_to(places: Ints) -> Ints:
        own = np.searchsorted(segments.ends, places).clip(max=len(sums) - 1)
        rest = segments.ends.take(own) - np.maximum(places, segments.starts.take(own))
        total: Ints = sums.take(own, axis=0) - segments.zones.take(own, axis=0) * rest[:, None]
        return total

    return (up_to(ends) - up_to(starts)) // (ends - starts)[:, None]


def _parts(draft: Draft) -> Ints:
    """Each sentence's part of the front matter, if it lies wholly within one."""
    starts, parts = np.flatnonzero(draft.opens), opening.opening_of(draft)[0]
    return np.where(parts.take(starts) == parts.take(ends_of(draft, starts) - 1), parts.take(starts), opening.OTHER)


def _weigh_headings(draft: Draft, starts: Ints, ends: Ints, scores: Ints) -> None:
    """A short line with a section's number is a heading. One with no real word, or in mid-table, is none."""
    scores[:, HEADING] += _HEADING_BONUS * ~draft.in_documents(starts, draft.cased)
    unstopped = ~draft.has(ends - 1, ENDS_STOP)
    scores[np.isin(starts, outline_numbers(draft)[0]) & unstopped, HEADING] += _NUMBERED_BONUS
    scores[draft.is_among(starts, HEADINGS) & (ends - starts <= 2) & in_references(draft).take(ends), HEADING] = -_NEVER
    words = offsets(draft.each(draft.words.having(HAS_LETTER) & (draft.words.trait("length") > 2)))
    tabular, docs = scores.argmax(axis=1) == TABLE, draft.doc(starts)
    enclosed = np.roll(tabular, 1) & np.roll(tabular, -1) & ~run_starts(docs) & ~np.roll(run_starts(docs), -1)
    scores[(ends - starts > _LONGEST_HEADING) | (words.take(ends) == words.take(starts)) | enclosed, HEADING] = _NEVER


def _find_zones(draft: Draft) -> Ints:
    starts = np.flatnonzero(draft.opens)
    zones, english = np.full(len(starts), BODY, np.int8), draft.in_documents(starts, draft.english)
    if not english.any():
        return zones
    starts, ends = starts[english], ends_of(draft, starts)[english]
    scores = _scores(draft, starts, ends)
    scores[:, [ABSTRACT, BODY]] += PROSE_BONUS
    listed = in_references(draft).take((starts + ends) // 2)
    scores[:, REFERENCES] = np.where(listed, -_NEVER, _NEVER)
    # A declaration, or a publisher's note, may stand within a reference list.
    scores[listed & _is_sentence(draft, starts, ends), BACK] = -2 * _NEVER
    _weigh_headings(draft, starts, ends, scores)
    found = np.where(np.isin(ends - 1, contents_pages(draft)), TABLE, scores.argmax(axis=1))

    parts = _parts(draft)[english]
    title = np.zeros(draft.document_count, np.intp)
    title[draft.doc(starts[parts == opening.TITLE])] = starts[parts == opening.TITLE]
    found[(parts != opening.OTHER) | ((starts < title.take(draft.doc(starts))) & (found != ABSTRACT))] = FRONT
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
