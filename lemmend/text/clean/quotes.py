"""Which straight quotes open and which close, and the opening quote that the Reader drops."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Ints
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.rules import rule
from lemmend.text.tags import tag_set, word_set
from lemmend.text.words import EDGE, ENDS_STOP, HAS_DIGIT, INFLECTED, OPENS_ALNUM

_LEADS_IN = tag_set(tags.DET, tags.ADP, tags.CCONJ, tags.SCONJ, tags.AUX)
SPEECH = word_set("said cried asked replied answered exclaimed says added shouted whispered continued")
_LONGEST_QUOTATION = 60


def _leaning(draft: Draft, places: Ints) -> Ints:
    """How much each quote looks like an opening one from its neighbours alone; below zero, like a closing one."""
    before, after = places - 1, places + 1
    stop = draft.has(before, ENDS_STOP)
    speaker = draft.is_among(after, SPEECH) | draft.is_among(places + 2, SPEECH)
    leaning: Ints = (
        9 * (draft.is_among(before, "([{:=") | (draft.token.take(before) == EDGE))
        + 4 * _LEADS_IN.take(draft.tag.take(before))
        + 1 * (draft.tag.take(before) == tags.VERB)
        + 3 * (draft.is_among(before, ",") & draft.is_among(places - 2, SPEECH))
        + 3 * ((draft.token.take(before) == draft.token.take(places)) & draft.has(after, OPENS_ALNUM))
        - 12 * (draft.is_among(after, ",.;:)]?!") | (draft.token.take(after) == EDGE))
        - 3 * (draft.is_among(after, "([") | (draft.token.take(after) == draft.token.take(places)))
        - 4 * (speaker & (stop | draft.is_among(before, ",")))
        - 1 * (_LEADS_IN.take(draft.tag.take(after)) & (draft.tag.take(after) != tags.DET) & ~stop)
    )
    return leaning


def _best_reading(leanings: list[int], gaps: list[int], lone_close: list[int]) -> list[bool]:
    """The likeliest way to pair a document's quotes. A speech may reopen at each paragraph, and a quote may be lost."""
    outside, inside = 0, -99
    came_from_inside = []
    for leaning, gap, lone in zip(leanings, gaps, lone_close, strict=True):
        inside -= min(gap // _LONGEST_QUOTATION, 3)
        reopened, unopened = inside - 7, outside - lone
        came_from_inside.append((inside >= unopened, reopened > outside))
        outside, inside = max(inside, unopened) - leaning, max(outside, reopened) + leaning
    is_open, reading = inside - 7 > outside, []
    for steps in reversed(came_from_inside):
        reading.append(is_open)
        is_open = steps[is_open]
    return reading[::-1]


def with_curly_quotes(draft: Draft) -> Ints:
    """The draft's tokens, with each straight quote read as the curly one that it stands for."""
    tokens = draft.index.copy()
    for straight, (opening, closing) in (('"', "“”"), ("'", "‘’")):
        places = draft.where(draft.words.among(straight))
        if not len(places):
            continue
        # A lone apostrophe may mark a plural's possessive, or minutes and primes.
        lone_close = np.where(draft.has(places - 1, INFLECTED | HAS_DIGIT), 0, 4) if straight == "'" else 7 + 0 * places
        cues = _leaning(draft, places).tolist(), np.diff(places, prepend=0).tolist(), lone_close.tolist()
        bounds = [0, *(np.flatnonzero(np.diff(draft.doc(places))) + 1).tolist(), len(places)]
        opens = [
            is_open
            for start, end in itertools.pairwise(bounds)
            for is_open in _best_reading(*(cue[start:end] for cue in cues))
        ]
        tokens[places] = np.where(opens, draft.words.code(opening), draft.words.code(closing))
    return tokens


@rule("lost-opening-quote", any_language=True)
def lost_opening_quote(draft: Draft) -> Iterator[Rewrite]:
    """The Reader drops punctuation from the start of a text, and here its first quotation closes without opening."""
    places = draft.where(draft.words.among("“”„«»"))
    docs, firsts = np.unique(draft.doc(places), return_index=True)
    for start, place in zip(draft.extents[docs, 0].tolist(), places.take(firsts).tolist(), strict=True):
        if draft.text(place) == "”" and 0 < place - start < 40 and draft.text(start)[0].islower():
            first = Piece(draft.text(start), draft.words[draft.lemma.item(start)], draft.tag.item(start))
            yield start, start + 1, [Piece("“", '"', tags.PUNCT, False), first]
