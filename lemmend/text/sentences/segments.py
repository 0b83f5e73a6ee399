"""Cut a document wherever a sentence might start, and let a network read the segments in their order.

For each it says whether a sentence does start there, and which zone it is in. Seeing a segment whole, and its
neighbours, settles what the words beside one gap cannot: where a heading ends, or whether `Yes` is a table's cell.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, Context, Cue, magnitude, share
from lemmend.text.sentences import boundary_model, lines
from lemmend.text.sentences.outline import FLOATS, SECTION_WORDS, is_counter, section_numbers
from lemmend.text.sentences.references import HEADINGS, listing
from lemmend.text.sentences.sequence_model import SequenceModel
from lemmend.text.words import ALPHA, EDGE, ENDS_STOP, HAS_DIGIT, HAS_LETTER, Words

_FEATURES = """odds, odds stop, odds verbs, opens stop, length, verbs, function_words, numbers, rare_words,
    titular, listed, sample,
    common, common+1, common+2, common-1, common-2, last, last_but_one, common common+1, last_but_one last,
    tag, tag+1, tag+2, tag-1, last_tag, tag tag+1 tag+2, shape shape+1 counter, opener, closer, grade, echo, subject,
    numbered, from_start, to_end, progress, genre size, landmark, landmark since_landmark, next_landmark"""
_CASE_FEATURES = "case usual, case+1, case-1, last_case, capitals, line, layout spaced, lines length"
_STEPS = (1, 1, 2, 5, 12)
NETWORK = SequenceModel("segments", _FEATURES, 14, _STEPS)
CASED_NETWORK = SequenceModel("segments-cased", f"{_FEATURES}, {_CASE_FEATURES}", 14, _STEPS)

# Lower odds would add many segments and few true starts.
LEAST_CUT = -7 * UNIT // 2
# A rarer word would teach the network only which training document it is in.
_LEAST_ARTICLES = 25
_SAMPLED_WORDS = 10
_LANDMARKS = (
    ["abstract", "summary"],
    ["keywords", "key"],
    ["introduction"],
    SECTION_WORDS - {"summary", "introduction"},
    ["acknowledgments", "acknowledgements", "acknowledgment", "acknowledgement", "funding", "competing", "conflicts"],
    HEADINGS,
    ["table"],
    FLOATS - {"table"},
    ["contents"],
    ["appendix", "annex"],
)


@dataclass
class Segments:
    starts: Ints
    ends: Ints
    # In UNITs: the odds that a sentence starts with each, and its score for each zone.
    odds: Ints
    zones: Ints


def common_words(words: Words) -> Ints:
    """Each string's hash if it is a common one; otherwise that of its shape, and whether it is a word or a name."""
    kind = (words.listed("level") <= 50) + 2 * (words.listed("name_level") <= 70) + 4 * (words.listed("articles") > 0)
    common = (words.listed("articles") >= _LEAST_ARTICLES) & ~words.having(HAS_DIGIT)
    return np.where(common, words.trait("word"), words.trait("shape") + kind.astype(np.uint32))


def cuts(draft: Draft, odds: Ints) -> Ints:
    chosen = (odds > LEAST_CUT) | (lines.line_ends(draft) > lines.FULL + 1)
    chosen[section_numbers(draft)] = chosen[lines.recorded_paragraphs(draft)] = chosen[draft.extents[:, 0]] = True
    # A reference list's heading may follow, and come before, anything.
    headings = draft.where(draft.words.among(HEADINGS[:2]))
    chosen[headings] = chosen[headings + 1 + draft.is_among(headings + 1, ":")] = True
    places = np.flatnonzero(chosen & (draft.token != EDGE))
    return places[draft.in_documents(places, draft.english)]


def ends_of(draft: Draft, starts: Ints) -> Ints:
    ends: Ints = np.minimum(np.append(starts[1:], len(draft)), draft.extents[draft.doc(starts), 1])
    return ends


def _landmarks(draft: Draft, starts: Ints, likely: Bools) -> dict[str, Cue]:
    """The kinds of the landmarks before and after each segment, which reach further than the network sees."""
    docs, numbers = draft.doc(starts), np.arange(len(starts))
    titles = starts + is_counter(draft.words).take(draft.token.take(starts))
    titles += draft.is_among(titles, ".")
    kinds = np.select([draft.is_among(titles, words) & likely for words in _LANDMARKS], range(1, len(_LANDMARKS) + 1))
    before = np.maximum.accumulate(np.where(kinds, numbers, 0))
    after = np.minimum.accumulate(np.where(kinds, numbers, len(starts) - 1)[::-1])[::-1]
    landmark = kinds.take(before) * (docs.take(before) == docs)
    return {
        "landmark": landmark,
        "since_landmark": magnitude(numbers - before) * (landmark > 0),
        "next_landmark": kinds.take(after) * (docs.take(after) == docs),
    }


def describe(draft: Draft, starts: Ints, odds: Ints) -> Context:
    """What the network is told of the segments that begin at `starts`, which are all those of their documents."""
    words, ends, docs = draft.words, ends_of(draft, starts), draft.doc(starts)
    lengths, (first, last), hashes = ends - starts, draft.extents[docs].T, draft.trait("word")
    common, final = common_words(words), draft.token.take(ends - 1)

    def total(by_token: Ints | Bools) -> Ints:
        sums: Ints = np.add.reduceat(by_token, np.stack([starts, ends], axis=1).ravel(), dtype=np.int32)
        return sums[::2]

    def part(by_word: Bools) -> Ints:
        return share(np.minimum(2 * total(draft.each(by_word)), lengths), lengths)

    is_verb = (draft.tag == tags.VERB) | (draft.tag == tags.AUX)
    verbs = np.flatnonzero(is_verb | (draft.token == EDGE))
    sampled = starts + (2 * np.arange(_SAMPLED_WORDS)[:, None] + 1) * lengths // (2 * _SAMPLED_WORDS)
    by_word: dict[str, Cue] = {
        "common": common,
        "counter": is_counter(words),
        "opener": boundary_model.opening_odds(words),
        "usual": lambda: boundary_model.usual_case(words),
    }
    by_place: dict[str, Cue] = {
        "odds": np.clip(odds.take(starts), LEAST_CUT - UNIT, 6 * UNIT) // (UNIT // 2),
        "stop": draft.has(starts - 1, ENDS_STOP),
        "length": magnitude(lengths.astype(np.int64) ** 2),
        "verbs": np.minimum(total(is_verb), 4),
        "function_words": part(words.among(tags.FUNCTION_WORDS)),
        "numbers": part(words.having(HAS_DIGIT, lacking=HAS_LETTER)),
        "rare_words": part(words.having(ALPHA) & (words.listed("level") > 50)),
        "titular": total(draft.each(boundary_model.heading_odds(words))) * 2 // lengths,
        "listed": listing(draft, starts, ends) // (UNIT // 2),
        "sample": common.take(draft.token.take(sampled)),
        "last": common.take(final),
        "last_but_one": common.take(draft.token.take(ends - 2)) * (lengths > 1),
        "last_tag": draft.tag.take(ends - 1),
        "closer": boundary_model.closing_odds(words).take(final),
        "grade": lexicon().pair_grades(hashes.take(starts - 1), hashes.take(starts)),
        "echo": boundary_model.echoes(draft, starts),
        "subject": np.minimum(verbs.take(np.searchsorted(verbs, starts)) - starts, 9),
        "numbered": np.isin(starts, section_numbers(draft)),
        "from_start": np.minimum(magnitude(starts - first), 12),
        "to_end": np.minimum(magnitude(last - ends), 11),
        "progress": (starts - first) * 6 // (last - first),
        "genre": is_scientific(draft).take(docs),
        "size": np.clip(magnitude(last - first), 6, 12) // 2,
        **_landmarks(draft, starts, odds.take(starts) > -UNIT),
        "last_case": words.trait("case").take(final),
        "capitals": lambda: share(total(draft.trait("case") > 0), lengths),
        "spaced": lambda: lines.is_double_spaced(draft).take(docs),
        "lines": lambda: np.minimum(total(draft.layout > 0), 3),
    }
    return Context(draft, starts, by_word, {"layout": draft.layout, "line": lambda: lines.line_ends(draft)}, by_place)


def _read(draft: Draft) -> Ints:
    odds = boundary_model.odds_of_a_start(draft)
    starts = cuts(draft, odds)
    cased = draft.in_documents(starts, draft.cased)
    rows = np.zeros((len(starts), 1 + NETWORK.layers["output"].shape[1]), np.int32)
    rows[:, 0] = starts
    for network, own in ((NETWORK, ~cased), (CASED_NETWORK, cased)):
        if own.any():
            rows[own, 1:] = network.read(describe(draft, starts[own], odds), draft.doc(starts[own]))
    return rows


def segments_of(draft: Draft) -> Segments:
    """The segments of the English documents."""
    rows = draft.placed("segments", lambda: _read(draft))
    starts = rows[:, 0].astype(np.intp)
    return Segments(starts, ends_of(draft, starts), rows[:, 1], rows[:, 2:])
