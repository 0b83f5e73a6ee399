"""Cut a document wherever a sentence might start, and let a network read the segments in their order.

For each it says whether a sentence does start there, and which zone it is in. Seeing a segment whole, and its
neighbours, settles what the words beside one gap cannot: where a heading ends, or whether `Yes` is a table's cell.
A linear model, which knows more pairs of words, judges each gap too. The mean of the two errs less than either.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lemmend.text.arrays import Ints, sorted_set
from lemmend.text.draft import Draft
from lemmend.text.models import Model
from lemmend.text.sentences.gaps import likely_gaps
from lemmend.text.sentences.segment_cues import describe
from lemmend.text.sentences.sequence_model import SequenceModel

_GAP = """odds, word-1, word, word+1, word-2 word-1, word-1 word, word word+1, shape-2 word-1 shape,
    shape-3 shape-2 shape-1 shape, word-1 shape word+1, tag-2 tag-1 tag, tag-1 tag tag+1, tag-1 word, word-1 tag,
    word tag+1 stop, suffix-1 tag, opens stop genre, opens word-1, opens word, opens tag-1 tag, opener closer-1 stop,
    closer-1 since stop, grade stop opener, grade tag-1 tag, grade grade_before grade_after stop,
    since verbs_behind tag-1 tag, verbs_ahead verbs_behind stop opener, first since, first word-1 since,
    first_opener verbs_behind since, echo verbs_behind stop, numbered opener, numbered tag-1 tag, numbered closer-1,
    bracket stop, listed word-1 shape, listed shape-2 shape-1 shape shape+1, genre word-1, genre word verbs_behind,
    genre from_start stop verbs_behind, titular-1 titular stop, subject verbs_behind stop tag,
    counter counter+1 word+1 stop, counter-2 word-1 since, left right, near_left right, left near_right, left word,
    word right, near_left near_right opens, right opener verbs_behind, left closer-1, first left,
    verb near_right verbs_behind, uses verbs_behind tag-1 tag, uses_before uses stop, first_echo echo verbs_behind,
    repeat verbs_behind near_left, from_edge stop, far_left far_right word, far_left far_right tag-1 tag,
    far_left far_right opens near_left, far_left right"""
_CASED_GAP = """case stop, case word-1, case word-2 word-1, case usual case-1 stop, case word, case tag-1 tag,
    case usual case-1 case+1 verbs_behind, case usual numbered, case usual left, layout lined case stop, layout word-1,
    line lined stop case, line case usual tag-1, line verbs_behind stop usual case, width_before case stop,
    width_before width case-1 usual-1 case"""
_SEGMENT = """odds, opens stop, opens-1 opens+1, common-2, common-1, common, common+1, common+2, suffix-1, suffix,
    tag-2 tag-1, tag-1 tag, tag tag+1, shape-2 shape-1 counter-2, shape shape+1 counter, opener, closer-1, titular-1,
    usual-1 usual, grade, grade_before, grade_after, uses_before uses, echo first_echo, repeat, since verbs_behind,
    subject verbs_ahead, verb, first, bracket, numbered outlined, left, right, near_left, near_right,
    far_left far_right, length, verbs cites, function_words, numbers, titular_words, listed, sample,
    from_start, to_end, progress, genre size, landmark since_landmark, next_landmark,
    landmark cited_since turned_since interrupted, from_edge, to_edge"""
_CASED_SEGMENT = """case usual, case+1 usual+1, case-1 usual-1, case-2, capitals, line lined, layout lined,
    lines length, next_line next_capital line_stop, rest_of_line next_line, width_before, width, block since_block"""
_STEPS = (1, 1, 2, 5, 14, 1)

# For text that has lost its capitals, and for text that has them.
GAP_MODEL = Model("boundary", _GAP, 19)
CASED_GAP_MODEL = Model("boundary-cased", f"{_GAP}, {_CASED_GAP}", 19)
NETWORK = SequenceModel("segments", _SEGMENT, 15, _STEPS)
CASED_NETWORK = SequenceModel("segments-cased", f"{_SEGMENT}, {_CASED_SEGMENT}", 15, _STEPS)


@dataclass
class Segments:
    starts: Ints
    ends: Ints
    # In UNITs: the odds that a sentence starts with each, and its score for each zone.
    odds: Ints
    zones: Ints

    def mean_zones(self, starts: Ints, ends: Ints) -> Ints:
        """For the same text cut in another way, the mean scores of each piece's tokens."""
        edges = sorted_set(np.concatenate([self.starts, starts]))
        own = np.searchsorted(self.starts, edges, "right") - 1
        lengths = np.minimum(np.append(edges[1:], ends[-1]), self.ends.take(own)) - edges
        piece = np.searchsorted(starts, edges, "right") - 1
        sums = [np.bincount(piece, scores.take(own) * lengths) for scores in self.zones.T]
        means: Ints = np.floor(np.divide(sums, ends - starts)).T.astype(np.int32)
        return means


def ends_of(draft: Draft, starts: Ints) -> Ints:
    """Where the pieces end that run from each of these starts to the next, or to their document's end."""
    ends: Ints = np.minimum(np.append(starts[1:], len(draft)), draft.extents[draft.doc(starts), 1])
    return ends


def _read(draft: Draft) -> Ints:
    starts = likely_gaps(draft)
    ends, cased = ends_of(draft, starts), draft.in_documents(starts, draft.cased)
    rows = np.zeros((len(starts), 2 + NETWORK.layers["output"].shape[1]), np.int32)
    rows[:, 0], rows[:, 1] = starts, ends
    for gap_model, network, own in ((GAP_MODEL, NETWORK, ~cased), (CASED_GAP_MODEL, CASED_NETWORK, cased)):
        if own.any():
            context = describe(draft, starts[own], ends[own])
            scores = network.read(context, draft.doc(starts[own]))
            scores[:, 0] = (scores[:, 0] + gap_model.score(context)) // 2
            rows[own, 2:] = scores
    return rows


def segments_of(draft: Draft) -> Segments:
    """The segments of the English documents."""
    rows = draft.placed("segments", lambda: _read(draft))
    return Segments(rows[:, 0].astype(np.intp), rows[:, 1].astype(np.intp), rows[:, 2], rows[:, 3:])
