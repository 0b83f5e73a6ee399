"""Which straight quotes open and which close, and the opening quote that the Reader drops."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Ints
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.lexicon import word_list
from lemmend.text.models import UNIT, Context, Model
from lemmend.text.rules import rule
from lemmend.text.words import HAS_DIGIT, INFLECTED

MODEL = Model(
    "quote",
    """word-1, word+1, tag-1, tag+1, word-2, word+2, tag-1 tag+1, word-1 word+1, shape-1 shape+1, word-2 word-1,
    word+1 word+2, word-1 tag+1, tag-1 word+1, tag-2 word-1, word+1 tag+2, shape-1 word+2, word-2 shape+1,
    shape-1 tag+1 tag+2, tag-2 tag-1 tag+1, word suffix-1, word word+1, word shape-1""",
    bits=16,
)

SPEECH = word_list("speech_verbs")
CURLY = {'"': ("“", "”"), "'": ("‘", "’")}
# The odds against a quotation that goes on for this many tokens more, up to three times; against a quote without its
# partner; and against a lone apostrophe where no plural's possessive, minute or prime explains it.
_LONG_QUOTATION, _LENGTHY, _UNPAIRED, _LONE_APOSTROPHE = 60, UNIT, 8 * UNIT, 4 * UNIT


def around_quotes(draft: Draft, places: Ints) -> Context:
    """The surroundings of some quotes, with every quote read as a straight one."""
    tokens = draft.index.copy()
    for straight, curly in CURLY.items():
        tokens[draft.where(draft.words.among(curly))] = draft.words.code(straight)
    return Context(draft, places, tokens=tokens)


def _best_reading(leanings: list[int], gaps: list[int], lone_close: list[int]) -> list[bool]:
    """The likeliest way to pair a document's quotes. A speech may reopen at each paragraph, and a quote may be lost.

    A quote's leaning is its odds of opening, from its neighbours alone.
    """
    outside, inside = 0, -4 * _UNPAIRED
    came_from_inside = []
    for leaning, gap, lone in zip(leanings, gaps, lone_close, strict=True):
        inside -= min(gap // _LONG_QUOTATION, 3) * _LENGTHY
        reopened, unopened = inside - _UNPAIRED, outside - lone
        came_from_inside.append((inside >= unopened, reopened > outside))
        outside, inside = max(inside, unopened) - leaning, max(outside, reopened) + leaning
    is_open, reading = inside - _UNPAIRED > outside, []
    for steps in reversed(came_from_inside):
        reading.append(is_open)
        is_open = steps[is_open]
    return reading[::-1]


def with_curly_quotes(draft: Draft) -> Ints:
    """The draft's tokens, with each straight quote read as the curly one that it stands for."""
    tokens = draft.index.copy()
    for straight, (opening, closing) in CURLY.items():
        places = draft.where(draft.words.among(straight))
        if not len(places):
            continue
        explained = draft.has(places - 1, INFLECTED | HAS_DIGIT)
        lone_close = np.where(explained, 0, _LONE_APOSTROPHE) if straight == "'" else np.full(len(places), _UNPAIRED)
        leanings = MODEL.score(around_quotes(draft, places))
        cues = leanings.tolist(), np.diff(places, prepend=0).tolist(), lone_close.tolist()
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
