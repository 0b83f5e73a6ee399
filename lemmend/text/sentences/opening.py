"""A document's title, its authors and their affiliations. No stop parts them, so a network reads them word by word."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints, ranges
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, Context, Cue, magnitude, share
from lemmend.text.sentences import habits
from lemmend.text.sentences.lines import line_ends
from lemmend.text.sentences.sequence_model import SequenceModel
from lemmend.text.tags import word_set

NETWORK = SequenceModel(
    "opening",
    "word, common, shape, suffix, prefix, kind, cited usual, titular, opener, grade, position, capital, line layout",
    15,
    (1, 1, 2, 4, 8, 16, 1),
)
OTHER, TITLE, BYLINE, AFFILIATION = range(4)

# In tokens. A journal's imprint or a web page's menu may come first, but not in a short document.
SHORTEST_WINDOW, LONGEST_WINDOW = 160, 450
# A snippet has no title.
_SHORTEST_DOCUMENT = 60
# The least mean lead of `TITLE` over the other parts: no title is better than a wrong one.
_LEAST_LEAD = UNIT
# What it costs to end a part inside a phrase, and inside a line where lines are known.
_UNPARTED, _IN_LINE = 12 * UNIT, 6 * UNIT
_LINKS = word_set("the of in on at for with from to and or via using")
_IMPOSSIBLE = -(10**6)


def window(draft: Draft) -> Ints:
    lengths = np.minimum(np.clip(draft.lengths // 20, SHORTEST_WINDOW, LONGEST_WINDOW), draft.lengths)
    return ranges(draft.extents[:, 0], lengths * (draft.english & (draft.lengths >= _SHORTEST_DOCUMENT)))


def describe(draft: Draft, places: Ints) -> Context:
    words, hashes, docs = draft.words, draft.trait("word"), draft.doc(places)
    capital, lower = words.listed("cited_capital").astype(np.int32), words.listed("cited_lower")
    by_word: dict[str, Cue] = {
        **habits.cues(draft),
        "kind": words.listed("level") // 20 * 8 + words.listed("name_level") // 20,
        "cited": share(capital, capital + lower) * 16 + magnitude(capital) // 2,
    }
    by_place: dict[str, Cue] = {
        "grade": lexicon().pair_grades(hashes.take(places - 1), hashes.take(places)),
        "position": magnitude(places - draft.extents[docs, 0]),
        "capital": (1 + words.trait("case").take(draft.token.take(places))) * draft.cased.take(docs),
    }
    return Context(draft, places, by_word, {"layout": draft.layout, "line": line_ends(draft)}, by_place)


def _title_and_byline(scores: Ints, costs: Ints) -> tuple[int, int, int]:
    """The best start of a title, its end, and the end of the byline after it; or three zeros.

    A choice scores the lead of TITLE over its tokens, that of BYLINE over its own, and the odds of the three breaks.
    With running sums, `opened` has the best start for each end of a title, and `named` the best byline after it.
    """
    parts = scores[:, 1:]
    edge = np.append(np.minimum(scores[:, 0], 2 * UNIT) - costs, 0)
    edge[0] = 2 * UNIT
    rest = np.maximum(parts[:, OTHER], parts[:, AFFILIATION])
    title, byline = (np.append(0, np.cumsum(parts[:, part] - rest)) for part in (TITLE, BYLINE))
    opened = np.append(_IMPOSSIBLE, np.maximum.accumulate(edge - title)[:-1])
    named = np.append(np.maximum.accumulate((byline + edge)[::-1])[::-1][1:], _IMPOSSIBLE) - byline
    end = int((opened + title + edge + np.maximum(named, 0)).argmax())
    start = int((edge - title)[:end].argmax())
    if title[end] - title[start] < _LEAST_LEAD * (end - start + 2):
        return 0, 0, 0
    return start, end, end + 1 + int((byline + edge)[end + 1 :].argmax()) if named[end] > 2 * UNIT else end


def _lines_after(scores: Ints, opens: Bools) -> Ints:
    """The parts of the lines after the first byline. More names count only among affiliations, unlike an editor's."""
    firsts = np.flatnonzero(opens)
    parts = np.add.reduceat(scores[:, 1:], firsts).argmax(axis=1)
    unbroken = np.logical_and.accumulate(parts >= BYLINE)
    return np.repeat(np.where(unbroken | (parts == AFFILIATION), parts, OTHER), np.diff(firsts, append=len(opens)))


def _read(draft: Draft) -> Ints:
    places, marks = window(draft), np.zeros((2, len(draft)), np.int8)
    docs = draft.doc(places)
    scores = NETWORK.read(describe(draft, places), docs)
    # No line ends without a space, or parts `of` from its neighbours.
    spaced = draft.space.take(places - 1) & ~draft.is_among(places - 1, _LINKS) & ~draft.is_among(places, ("of", "and"))
    in_line = (draft.layout.take(places) == 0) & (draft.per_document(places[draft.layout[places] > 0]) > 3).take(docs)
    costs = _UNPARTED * ~spaced + _IN_LINE * in_line
    for doc in np.unique(docs[scores[:, 1:].argmax(axis=1) == TITLE]).tolist():
        own = slice(*np.searchsorted(docs, (doc, doc + 1)))
        start, end, last = _title_and_byline(scores[own], costs[own])
        if end:
            opens = scores[own, 0] > costs[own]
            # Where lines are known, each line of names is weighed on its own.
            last = next((at for at in range(end + 1, last) if opens[at] and draft.layout[places[own][at]]), last)
            opens[start:last] = False
            opens[[edge for edge in (start, end, last) if edge < len(opens)]] = True
            parts = np.full(len(opens), OTHER)
            parts[start:end], parts[end:last] = TITLE, BYLINE
            if last < len(opens):
                parts[last:] = _lines_after(scores[own][last:], opens[last:])
            marks[:, places[own]] = parts, opens
    return marks


def opening_of(draft: Draft) -> tuple[Ints, Bools]:
    """Each token's part, and whether it starts a line of the front matter. A document with no title has neither."""
    parts, opens = draft.placed("opening", lambda: _read(draft))
    return parts, opens.view(np.bool_)
