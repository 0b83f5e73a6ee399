"""Running heads and feet: the same words, again and again, a page apart."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lemmend.text.arrays import Bools, Ints, offsets, ranges
from lemmend.text.changes import Proposal
from lemmend.text.clean.links import links
from lemmend.text.draft import Draft
from lemmend.text.models import UNIT, Context, Model, probability
from lemmend.text.rules import rule
from lemmend.text.sentences.furniture import evidence
from lemmend.text.sentences.furniture.evidence import DOUBTFUL, Cues, Series, graded
from lemmend.text.sentences.furniture.repeats import LONGEST_STEP, repeats
from lemmend.text.tags import AUX, FUNCTION_WORDS, LABELS
from lemmend.text.words import EDGE, HAS_DIGIT, HAS_LETTER, HAS_STOP

# The odds that one occurrence of a recurring phrase is furniture. The cues are those of `Series` and `_wording`.
MODEL = Model(
    "running-head",
    """size, page, even, roughly_even size, skips, margin numbered, best_step, worst_step, outermost worst_step,
    left right, bridge english, same_left, same_right, inside, inside size, after_stop, after_mark,
    before_mark, among_numbers, hanging english, cuts english, cut_share english, same_lefts, same_rights,
    counter, numbered imprint, numbered cuts english, length, whole, grammar, verbs, brackets, opening, closing stopped,
    joined english, joins english, figures, bars, after_word, before_word, grammar imprint, alternates""",
    bits=14,
)
# 7 to 1. On held-out documents full of decoys, under 3 in 1,000 such removals are wrong.
SURE = 2 * UNIT
# A candidate with a lower score is not worth a second look.
_HOPELESS = -4 * UNIT
_IMPRINT = ("©", "issn", "copyright", "downloaded")
_VERBS = [word for word, tag in FUNCTION_WORDS.items() if tag == AUX and word != "may"] + ["shall", "see"]
# In tokens. A head at the very start is the article's citation, which the front matter keeps.
_FRONT = 40
# A phrase that fills more of its pages than this is their content.
_MOST_OF_PAGE = 0.2
_YEARS = range(1500, 2100)


def _imprint(draft: Draft) -> Bools:
    words = draft.words
    return words.among(_IMPRINT) | (links(words) & words.having(HAS_STOP))


def _on_whole_lines(draft: Draft, start: int, end: int) -> tuple[int, int]:
    lines = np.flatnonzero(evidence.starts_line(draft, np.arange(start, end + 1))) + start
    return (lines.item(0), lines.item(-1)) if len(lines) else (start, start)


def _without_punctuation(draft: Draft, start: int, end: int) -> tuple[int, int]:
    """What closes the text before the phrase, or opens the text after it, is not part of it."""
    while start < end and draft.text(start) in ".,;:?!)]”":
        start += 1
    while start < end and draft.text(end - 1) in "([“":
        end -= 1
    return start, end


def _counter_kind(draft: Draft, start: int, place: int, end: int, last_page: int) -> int:
    """What the phrase's own words make of its rising number, as a code. 0 is left for a phrase without one."""
    before, after, total = (
        draft.text(at).lower() if start <= at < end else "" for at in (place - 1, place + 1, place + 2)
    )
    is_year = last_page in _YEARS
    kinds = [
        after in ("of", "/") and total.isdecimal() and 0 <= float(total) - last_page <= LONGEST_STEP,
        before in ("page", "p", "p."),
        before in FUNCTION_WORDS,
        before in LABELS,
        before in ("(", "["),
        before.isdecimal() or "|" in (before, after),
        is_year,
        not before,
        not after,
        True,
    ]
    return 1 + kinds.index(True)


def candidates(draft: Draft) -> tuple[Series, Ints]:
    """Every occurrence of a recurring phrase, and the kind of its counter."""
    rows: list[tuple[int, int, int, int, int]] = []
    lined = evidence.has_lines(draft)
    for number, (starts, ends, counters, numbers) in enumerate(repeats(draft, _imprint(draft))):
        trim = _on_whole_lines if lined[draft.doc(np.array(starts[0]))] else _without_punctuation
        spans = [trim(draft, start, end) for start, end in zip(starts, ends, strict=True)]
        pages = numbers or range(len(spans))
        at = len(spans) // 2
        counter = _counter_kind(draft, starts[at], counters[at], ends[at], pages[-1]) if counters else 0
        kept = [(number, *span, page, counter) for span, page in zip(spans, pages, strict=True) if span[0] < span[1]]
        if len(kept) > 1:
            taken = sum(end - start for _, start, end, _, _ in kept[1:])
            rows += kept if taken < _MOST_OF_PAGE * (kept[-1][1] - kept[0][1]) else []
    *columns, kinds = np.array(rows, np.intp).reshape(-1, 5).T
    return Series(draft, *columns), kinds


def _wording(found: Series) -> Cues:
    """A head is a string of names and numbers, not a clause; and it does not continue the words beside it."""
    draft, starts, ends, words = found.draft, found.starts, found.ends, found.draft.words
    lengths = ends - starts
    tokens = draft.token.take(ranges(starts, lengths))

    def within(chosen: Bools) -> Ints:
        return np.diff(offsets(chosen.take(tokens)).take(offsets(lengths)))

    worded = within(words.having(HAS_LETTER))
    bracketed = draft.is_among(starts, "([") & draft.is_among(ends - 1, ")]")
    unclosed = within(words.among("([")) != within(words.among(")]"))
    bridge = evidence.familiarity(draft, starts - 1, ends)
    seams = [(starts - 1, starts), (ends - 1, ends)]
    joined = sum(
        (evidence.familiarity(draft, left, right) > bridge) & draft.has(left, HAS_LETTER) & draft.has(right, HAS_LETTER)
        for left, right in seams
    )
    return {
        "length": graded(worded, 1, 2, 3, 5, 9, 16),
        "whole": graded(lengths / found.median(lengths), 0.4, 0.7, 1),
        "grammar": graded(within(words.among(FUNCTION_WORDS)) / np.maximum(worded, 1), 0.01, 0.2, 0.35, 0.5),
        "verbs": within(words.among(_VERBS)) > 0,
        "imprint": within(_imprint(draft)) > 0,
        "figures": graded(within(words.having(HAS_DIGIT)), 1, 2, 3, 4),
        "bars": within(words.among("|")) > 0,
        "brackets": np.select([bracketed, unclosed], [1, 2], 0),
        "opening": evidence.kind(draft, starts),
        "closing": evidence.kind(draft, ends - 1) * ~draft.has(ends - 1, HAS_STOP),
        "stopped": draft.is_among(ends - 1, "."),
        "joined": np.asarray(joined),
        "joins": found.share(np.asarray(joined) > 0),
        "english": draft.in_documents(starts, draft.english),
    }


def _alternates(found: Series, counters: Ints) -> Ints:
    """The share of each series for which another phrase, a page away, has the page number before or after."""
    rows = np.flatnonzero(counters)
    rows = rows.take(np.argsort(found.starts.take(rows), kind="stable"))
    follows = (np.diff(found.pages.take(rows)) == 1) & (np.diff(found.series.take(rows)) != 0)
    follows &= np.diff(found.draft.doc(found.starts.take(rows))) == 0
    confirmed = np.zeros(len(counters), np.bool_)
    confirmed[rows[:-1][follows]] = confirmed[rows[1:][follows]] = True
    return found.share(confirmed)


def context(found: Series, counters: Ints) -> Context:
    cues = found.rhythm() | found.flanks() | _wording(found) | {"counter": counters, "numbered": counters > 0}
    cues["alternates"] = _alternates(found, counters)
    return Context(found.draft, found.starts, by_place=cues)


def _weighed(draft: Draft) -> tuple[Ints, Ints, Ints]:
    """The start, end and score of each candidate past the front of its document."""
    found, counters = candidates(draft)
    if not len(counters):
        return found.starts, found.ends, counters
    past = found.starts - draft.extents[draft.doc(found.starts), 0] > _FRONT
    return found.starts[past], found.ends[past], MODEL.score(context(found, counters))[past]


def _claim(taken: Bools, start: int, end: int, score: int) -> Iterator[Proposal]:
    """Phrases may overlap, so each gets only the stretches that no likelier one has taken."""
    fresh = np.flatnonzero(np.diff(~taken[start:end], prepend=False, append=False)) + start
    taken[start:end] = True
    for first, last in fresh.reshape(-1, 2).tolist():
        yield Proposal(first, last, [], probability(np.array(score)).item(), doubtful=score < SURE)


@rule("running-head", any_language=True)
def running_head(draft: Draft) -> Iterator[Proposal]:
    """These words recur a page apart, with a rising page number or an imprint, and are no part of the text here.

    One head can hide another, so a document that has lost some and kept other candidates is weighed again.
    """
    taken, left, places = np.zeros(len(draft), np.bool_), draft, np.arange(len(draft))
    doubtful = []
    while True:
        starts, ends, scores = _weighed(left)
        docs, starts, ends = left.doc(starts), places.take(starts), places.take(ends - 1) + 1
        for at in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= DOUBTFUL)].tolist():
            if scores[at] >= SURE:
                yield from _claim(taken, starts.item(at), ends.item(at), scores.item(at))
            else:
                doubtful.append((starts.item(at), ends.item(at), scores.item(at)))
        in_play = (scores >= _HOPELESS) & ~taken.take((starts + ends) // 2)
        if not len(again := np.intersect1d(docs[scores >= SURE], docs[in_play])):
            break
        kept = draft.token == EDGE
        kept[ranges(draft.extents[again, 0], draft.lengths.take(again))] = True
        left, places = draft.only(kept & ~taken), np.flatnonzero(kept & ~taken)
    for span in doubtful:
        yield from _claim(taken, *span)
