"""Where the text had spaces. The table does not say, so a model judges every gap that is not plain."""

from __future__ import annotations

import numpy as np

from lemmend.tasks.arrays import Ints
from lemmend.tasks.clean.quotes import with_curly_quotes
from lemmend.tasks.text import tags
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.models import Context, Model
from lemmend.tasks.text.tags import word_set
from lemmend.tasks.text.words import ALPHA, DIGITS, EDGE, ENDS_ALNUM, HAS_CAPITAL, OPENS_ALNUM

MODEL = Model(
    "spacing",
    """word, word+1, shape, shape+1, word word+1, shape word+1, word shape+1, shape shape+1, tag tag+1,
    word-1 word, word+1 word+2, shape-1 word, word+1 shape+2, word-1 shape word+1, word-1 shape shape+1,
    shape-1 word shape+1, shape word+1 shape+2, shape-1 word word+1, word word+1 shape+2, shape word+1 word+2,
    shape-1 shape shape+1 shape+2, shape-2 shape-1 word shape+1, shape word+1 shape+2 shape+3,
    tag-1 word tag+1, tag word+1 tag+2, suffix word+1, word prefix+1, word-2 shape-1 shape shape+1,
    word+1 word+3, word-2 word, word opens+1, word+1 opens+1, shape word+1 opens+2,
    habit word+1, habit word, habit shape shape+1""",
)

_CLITICS = frozenset(
    word.replace("'", mark) for word in ["'s", "n't", "'re", "'ve", "'ll", "'d", "'m"] for mark in "'’"
)
# The tokeniser takes these apart, though they are written as one word.
_CONTRACTIONS = {
    "not": word_set("can"),
    "na": word_set("gon wan"),
    "ta": word_set("got"),
    "nt": word_set("do does did ca wo is are was were could would should have has had ai"),
    "d": word_set("i we"),
    "m": word_set("i"),
    "ve": word_set("i you we they"),
    "s": word_set("that what he she there who"),
}
_STOPS, _OPENERS, _CLOSERS = ",.;:?!", "([{“‘", ")]}”"


def _habits(draft: Draft, tokens: Ints) -> Ints:
    """Whether each document glues punctuation to numbers and brackets, as its unsplit tokens show."""
    words = draft.words
    glued = words.matching(
        lambda word: "=" in word[1:-1] or "<" in word[1:-1] or "±" in word[1:-1], words.having(0, ALPHA | DIGITS)
    )
    counts = np.bincount(draft.doc(draft.where(glued)), minlength=draft.document_count + 1)
    return np.minimum(counts, 3)


def open_gaps(draft: Draft) -> Context:
    """Settle the plain gaps, and give the rest, each at the place of the token before it."""
    tokens, words = with_curly_quotes(draft), draft.words
    # One small code a string keeps this to two passes over the tokens.
    word, stop, opener, closer, clitic, edge = 1, 2, 4, 8, 16, 32
    kinds = (
        word * words.having(ALPHA)
        + stop * words.among(_STOPS)
        + opener * words.among(_OPENERS)
        + closer * words.among(_CLOSERS)
        + clitic * words.among(_CLITICS)
    ).astype(np.uint8)
    kinds[EDGE] = edge
    kind = kinds.take(tokens)
    left, right = kind, np.roll(kind, -1)
    spaced = ((left & (word | stop) != 0) & (right == word)) | ((left | right) & edge != 0)
    glued = ~spaced & (
        (left == opener) | (right & (closer | clitic) != 0) | ((left & (word | closer) != 0) & (right == stop))
    )
    seconds = draft.where(words.among(_CONTRACTIONS))
    for second, firsts in _CONTRACTIONS.items():
        glued[seconds[draft.is_among(seconds, [second]) & draft.is_among(seconds - 1, firsts)] - 1] = True
    draft.space[glued & ~draft.settled] = False
    places = np.flatnonzero(~(spaced | glued | draft.settled))
    habits = {"habit": lambda: _habits(draft, tokens).take(draft.doc(places))}
    return Context(draft, places, by_place=habits, tokens=tokens)


def _space_dashes(draft: Draft) -> None:
    """A table that kept its capitals also kept its spaced hyphens, which serve as dashes."""
    places = draft.where(draft.words.among("-"))
    places = places[draft.in_documents(places, draft.cased) & ~draft.settled[places]]
    hyphen = draft.xpos_names.index("HYPH").as_py()
    is_dash = (draft.xpos[places] >= 0) & (draft.xpos[places] != hyphen) & (draft.tag[places] == tags.PUNCT)
    is_dash |= (
        (draft.xpos[places] < 0) & draft.has(places + 1, HAS_CAPITAL) & draft.is_among(places + 1, tags.FUNCTION_WORDS)
    )
    is_dash |= ~draft.has(places - 1, ENDS_ALNUM) & ~draft.has(places + 1, OPENS_ALNUM)
    draft.space[places[is_dash]] = draft.space[places[is_dash] - 1] = True


def _distrust_detokenised(draft: Draft) -> None:
    """A source text that was itself rebuilt from tokens has `suppliant 's` and `he cried," and`."""
    clitics = draft.where(draft.words.among(_CLITICS)) - 1
    clitics = clitics[draft.aligned.take(draft.origin.take(clitics))]
    loose = (
        np.bincount(draft.doc(clitics), 2 * draft.space.take(clitics) - 1, draft.document_count)[: draft.document_count]
        > 0
    )
    if loose.any():
        marks = draft.where(draft.words.among([*_CLITICS, *"\"'"]))
        marks = marks[draft.in_documents(marks, loose)]
        for gaps in (marks, marks - 1):
            draft.space[gaps], draft.settled[gaps] = True, False


def restore_spacing(draft: Draft) -> None:
    _distrust_detokenised(draft)
    gaps = open_gaps(draft)
    draft.space[gaps.places] = MODEL.score(gaps) > 0
    _space_dashes(draft)
