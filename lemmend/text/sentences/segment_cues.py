"""What the network is told of each segment: the gap that opens it, its words, and its place on the page."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, offsets
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import lexicon
from lemmend.text.models import UNIT, Context, Cue, magnitude, share
from lemmend.text.sentences import gaps, habits, lines, phrases
from lemmend.text.sentences.outline import FLOATS, SECTION_WORDS, caption_labels, is_counter, section_numbers
from lemmend.text.sentences.references import HEADINGS, listing
from lemmend.text.words import EDGE, ENDS_STOP, HAS_DIGIT, HAS_LETTER

Cues = dict[str, Cue]

_SAMPLED_WORDS, _SIEVE_BITS = 7, 19
# In tokens.
_ECHO, _LONGEST_NUMBERED = 12, 20
_LANDMARKS = (
    ["table"],
    FLOATS - {"table"},
    ["abstract", "summary"],
    ["keywords", "key"],
    ["introduction"],
    SECTION_WORDS - {"summary", "introduction"},
    ["acknowledgments", "acknowledgements", "acknowledgment", "acknowledgement", "funding", "competing", "conflicts"],
    HEADINGS,
    ["contents"],
    ["appendix", "annex"],
)


def _latest(marked: Ints, places: Ints) -> Ints:
    """The last of the marked places that is not after each place, or 0."""
    return np.append(0, marked).take(np.searchsorted(marked, places, "right"))


def _echoes(draft: Draft, places: Ints, sources: Ints, step: int) -> Ints:
    """How soon the lemma at each source comes again, from each place on or back. A heading's words do."""
    lemmas, echo = draft.lemma.take(sources), np.zeros(len(places), np.int8)
    own = np.flatnonzero(draft.has(sources, HAS_LETTER) & (phrases.classes(draft).take(sources) <= phrases.PARTICIPLE))
    near = places.take(own)[:, None] + step * np.arange(_ECHO)
    first, last = draft.extents[draft.doc(sources.take(own))].T
    found = draft.lemma.take(near.clip(first[:, None] - 1, last[:, None])) == lemmas.take(own)[:, None]
    echo[own] = found.any(axis=1) * (1 + magnitude(found.argmax(axis=1)))
    return echo


def _phrase_uses(draft: Draft, places: Ints) -> Ints:
    """How often its document has the pair of words that ends at each place, up to 4. A phrase is seldom parted."""
    pairs = draft.trait("word")[:-1] * np.uint32(0x9E3779B1) + draft.trait("word")[1:]
    worded = draft.has(places, HAS_LETTER) & draft.has(places - 1, HAS_LETTER)
    # A sieve on a pair's hash lets the sought pairs through, and a few others.
    sieve = np.zeros(1 << _SIEVE_BITS, np.bool_)
    sieve[pairs.take(places[worded] - 1) >> (32 - _SIEVE_BITS)] = True
    sifted = np.flatnonzero(sieve.take(pairs >> (32 - _SIEVE_BITS))) + 1
    which = distinct((draft.doc(sifted).astype(np.int64) << 32) + pairs.take(sifted - 1))[0]
    uses = np.zeros(len(draft), np.int8)
    uses[sifted] = np.minimum(np.bincount(which), 4).take(which)
    return uses.take(places) * worded


def _of_gaps(draft: Draft, starts: Ints) -> Cues:
    """The gap itself, and the clause around it: from the stop before it to the stop after."""
    words, hashes = draft.words, draft.trait("word")
    stop_before, last = phrases.around(phrases.classes(draft) == phrases.STOP, starts)
    first = stop_before + 1
    opened, closed = phrases.around(draft.each(words.among("()[]")) | (draft.token == EDGE), starts)
    verb = phrases.around(phrases.classes(draft) <= phrases.VERB, starts)[1]
    number = _latest(section_numbers(draft), starts)
    numbered = (starts - number < _LONGEST_NUMBERED) & (first <= number + 2) & (draft.doc(number) == draft.doc(starts))
    uses = magnitude(_phrase_uses(draft, np.concatenate([starts - 1, starts]))).reshape(2, -1)

    def grade(step: int) -> Ints:
        return lexicon().pair_grades(hashes.take(starts + step - 1), hashes.take(starts + step))

    return {
        "odds": np.clip(gaps.screen_odds(draft).take(starts), gaps.LEAST_ODDS - UNIT, 6 * UNIT) // (UNIT // 2),
        "stop": draft.has(starts - 1, ENDS_STOP)
        + 2 * (draft.has(starts - 2, ENDS_STOP) & ~draft.has(starts - 1, HAS_LETTER)),
        "since": magnitude(np.minimum(starts - first, 99) ** 2),
        "verbs_behind": np.minimum(phrases.verbs_in(draft, first, starts), 2),
        "verbs_ahead": np.minimum(phrases.verbs_in(draft, starts, last), 3),
        "subject": np.minimum(verb - starts, 9),
        "first": habits.cues(draft)["common"].take(draft.token.take(first)),
        "bracket": (draft.is_among(opened, "([") & draft.is_among(closed, ")]")) * (1 + (closed - opened < 25)),
        "numbered": numbered * (1 + magnitude(starts - number)),
        "echo": _echoes(draft, starts, starts - 1, 1),
        "first_echo": _echoes(draft, starts, first, 1) * (first < starts - 1),
        "repeat": _echoes(draft, starts - 1, starts + (draft.tag.take(starts) == tags.DET), -1),
        "first_opener": habits.cues(draft)["opener"].take(draft.token.take(first)),
        "verb": habits.cues(draft)["common"].take(draft.token.take(verb)),
        **phrases.outlines(draft, starts),
        "grade": grade(0),
        "grade_before": grade(-1),
        "grade_after": grade(1),
        "uses_before": uses[0],
        "uses": uses[1],
    }


def _citations(draft: Draft) -> Ints:
    """The places of `[12]`, `et al.` and `(Fig. 2)`, which prose has and captions seldom do."""

    def find() -> Ints:
        firsts = draft.where(draft.words.among(("[", "(", "in", "et")))
        numbered = draft.is_among(firsts, "[") & draft.has(firsts + 1, HAS_DIGIT)
        return firsts[numbered | draft.is_among(firsts + 1, [*FLOATS, "al", "al."])]

    return draft.derived("citations", find)


def _of_words(draft: Draft, starts: Ints, ends: Ints) -> Cues:
    """The segment's words, taken together."""
    words, lengths = draft.words, ends - starts

    def total(by_token: Ints | Bools) -> Ints:
        sums = offsets(by_token)
        return sums.take(ends) - sums.take(starts)

    def part(by_word: Bools) -> Ints:
        return share(np.minimum(2 * total(draft.each(by_word)), lengths), lengths)

    sampled = starts + (2 * np.arange(_SAMPLED_WORDS)[:, None] + 1) * lengths // (2 * _SAMPLED_WORDS)
    cited = _citations(draft)
    return {
        "length": magnitude(lengths.astype(np.int64) ** 2),
        "verbs": np.minimum(phrases.verbs_in(draft, starts, ends), 3),
        "function_words": part(words.among(tags.FUNCTION_WORDS)),
        "numbers": part(words.having(HAS_DIGIT, lacking=HAS_LETTER)),
        "titular_words": total(draft.each(habits.cues(draft)["titular"])) * 2 // lengths,
        "listed": listing(draft, starts, ends) // (UNIT // 2),
        "cites": _latest(cited, ends - 1) >= starts,
        "sample": habits.cues(draft)["common"].take(draft.token.take(sampled)),
        "capitals": lambda: share(total(draft.trait("case") > 0), lengths),
        "lines": lambda: np.minimum(total(draft.layout > 0), 3),
    }


def _landmarks(draft: Draft, starts: Ints) -> tuple[Ints, Ints]:
    """Those of the starts that open a caption or a usual section, and their kinds: places in _LANDMARKS, from 1."""
    titles = starts + is_counter(draft.words).take(draft.token.take(starts))
    titles += draft.is_among(titles, ".")
    kinds = np.select([draft.is_among(titles, words) for words in _LANDMARKS], range(1, len(_LANDMARKS) + 1))
    starts, titles, kinds = (column[kinds > 0] for column in (starts, titles, kinds))
    is_label = np.isin(starts, caption_labels(draft))
    kept = np.where(draft.is_among(titles, FLOATS), is_label, gaps.screen_odds(draft).take(starts) > -UNIT)
    return starts[kept], kinds[kept]


def _of_places(draft: Draft, starts: Ints) -> Cues:
    """Where the segment stands in its document and on its page, which reaches further than the network sees."""
    docs = draft.doc(starts)
    first, last = draft.extents[docs].T
    # A last entry of zeros stands for the landmark that is not there, before or after.
    marked, kinds = (np.append(column, 0) for column in _landmarks(draft, starts))
    after = np.searchsorted(marked[:-1], starts, "right")
    landmark = marked.take(after - 1)
    kind = kinds.take(after - 1) * (landmark >= first)
    edges = np.concatenate([[0], gaps.page_edges(draft), [len(draft)]])
    page = np.searchsorted(edges, starts, "right")
    paged = draft.in_documents(starts, draft.per_document(edges[1:-1]) > 1)
    return {
        "from_start": np.minimum(magnitude(starts - first), 12),
        "to_end": np.minimum(magnitude(last - starts), 11),
        "progress": (starts - first) * 6 // (last - first),
        "genre": is_scientific(draft).take(docs),
        "size": np.clip(magnitude(last - first), 6, 12) // 2,
        "outlined": np.minimum(draft.per_document(section_numbers(draft)), 1).take(docs),
        "landmark": kind,
        "since_landmark": magnitude(starts - landmark) * (kind > 0),
        "cited_since": (_latest(_citations(draft), starts) > landmark) * (kind > 0),
        "turned_since": (edges.take(page - 1) > landmark) * (kind > 0) * paged + paged,
        "interrupted": ~draft.has(landmark - 1, ENDS_STOP) * (kind > 0),
        "next_landmark": kinds.take(after) * (marked.take(after) < last),
        "from_edge": paged * (1 + magnitude(starts - np.maximum(edges.take(page - 1), first))),
        "to_edge": paged * (1 + magnitude(np.minimum(edges.take(page), last) - starts)),
    }


def _of_lines(draft: Draft, starts: Ints) -> Cues:
    """The line that the segment starts in, and the block of full lines that this belongs to."""
    if not draft.cased.any():
        return {}
    docs, ends = draft.doc(starts), lines.line_ends(draft)
    line, next_line = phrases.around((draft.layout > 0) | (draft.token == EDGE), starts + 1)
    block = np.maximum(_latest(np.flatnonzero(ends > lines.FULL), starts), draft.extents[docs, 0])
    widths = lines.line_widths(draft)
    lined = draft.per_document(np.flatnonzero(ends)) > 3
    return {
        "lined": (lined * (1 + lines.is_double_spaced(draft))).take(docs),
        "next_line": ends.take(next_line),
        "next_capital": gaps.capitals(draft).take(next_line),
        "line_stop": draft.has(next_line - 1, ENDS_STOP),
        "rest_of_line": np.minimum(magnitude(next_line - starts), 6),
        "width_before": widths.take(line),
        "width": widths.take(next_line),
        "block": draft.is_among(block, FLOATS) + 2 * is_counter(draft.words).take(draft.token.take(block)),
        "since_block": magnitude(starts - block),
    }


def describe(draft: Draft, starts: Ints, ends: Ints) -> Context:
    """`starts` are those of all the segments of some documents."""
    by_word: Cues = {**habits.cues(draft), "counter": is_counter(draft.words)}
    by_token: Cues = {"layout": draft.layout, "line": lines.line_ends(draft)}
    by_place = _of_gaps(draft, starts) | _of_words(draft, starts, ends)
    by_place |= _of_places(draft, starts) | _of_lines(draft, starts)
    return Context(draft, starts, by_word, by_token, by_place)
