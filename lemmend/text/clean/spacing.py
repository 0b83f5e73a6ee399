"""Where the text had spaces. The table does not say, so a model judges every gap that is not plain."""

from __future__ import annotations

import re

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.clean.quotes import with_curly_quotes
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import list_lines, word_list
from lemmend.text.models import UNIT, Context, Model
from lemmend.text.words import (
    ALPHA,
    EDGE,
    ENDS_ALNUM,
    HAS_CAPITAL,
    HAS_DIGIT,
    HAS_LETTER,
    HAS_MARK,
    NUMERIC,
    OPENS_ALNUM,
    Words,
)

MODEL = Model(
    "spacing",
    """word, word+1, shape, shape+1, word word+1, shape word+1, word shape+1, shape shape+1, tag tag+1,
    word-1 word, word+1 word+2, shape-1 word, word+1 shape+2, word-1 shape word+1, word-1 shape shape+1,
    shape-1 word shape+1, shape word+1 shape+2, shape-1 word word+1, word word+1 shape+2, shape word+1 word+2,
    shape-1 shape shape+1 shape+2, shape-2 shape-1 word shape+1, shape word+1 shape+2 shape+3, tag-1 word tag+1,
    tag word+1 tag+2, suffix word+1, word prefix+1, word-2 shape-1 shape shape+1, word+1 word+3, word-2 word,
    word opens+1, word+1 opens+1, shape word+1 opens+2, habit word+1, habit word, habit shape shape+1, genre word,
    genre word+1, genre word shape+1, genre shape word+1, genre word tag+1, genre word+1 tag+2, dashes word,
    dashes word+1, word-1 word word+1, word word+1 word+2, shape word+1 prefix+2, shape word+1 tag+2,
    tag-1 word tag+1 tag+2, word-1 word shape+1, shape-1 word word+1 shape+2, glued word+1, glued shape word+1 word+2,
    named word+1, named word+1 word+2""",
)

_CLITICS = word_list("clitics")
_WRITTEN_AS_ONE = {ending: firsts for ending, *firsts in map(str.split, list_lines("written_as_one"))}
_GLUED_OPERATOR, _GLUED_UNIT = r"[\wα-ω][=<±]\d", r"^[\d.]+([μµ][lmg]|ml|min|mg/|rpm|hz)"
_ENDS_IN_SLASH = re.compile(r"[^\W_]+(?:-[^\W_]+)*/")
# To run two words together is the worse mistake, so a number and its unit stay apart even at odds of 1 to e.
_RATHER_APART = UNIT
# The tokeniser parts a unit from its number, and no unit has more letters than this.
_LONGEST_UNIT = 4
_STOPS, _OPENERS, _CLOSERS = ".:?!", "([{“‘", ")]}”’"


def _habits(draft: Draft) -> dict[str, Ints]:
    """What each document shows of its style: operators and units that lack their spaces, and dashes in prose."""
    words = draft.words
    glued = draft.where(words.containing(_GLUED_OPERATOR, words.having(HAS_MARK | HAS_DIGIT, NUMERIC)))
    dashes = draft.where(words.among("–"))
    dashes = dashes[draft.is_among(dashes + 1, tags.FUNCTION_WORDS)]
    habit, spaced = (np.minimum(draft.per_document(places), 3) for places in (glued, dashes))
    measures = draft.where(words.containing(_GLUED_UNIT, words.having(HAS_LETTER | HAS_DIGIT | OPENS_ALNUM)))
    return {
        "glued": np.minimum(draft.per_document(measures), 3),
        "habit": habit,
        "dashes": spaced,
        "genre": is_scientific(draft),
    }


def _by_kind(words: Words, tokens: Ints) -> tuple[Bools, Bools]:
    """After which tokens there plainly is a space, and after which none, by their kind and that of the next token."""
    word, long_word, number, stop, comma, opener, closer, clitic, edge = range(1, 10)
    kinds = np.zeros(len(words.trait("lower")), np.uint8)
    kinds[words.having(ALPHA)] = word
    kinds[words.having(ALPHA) & (words.trait("length") > _LONGEST_UNIT)] = long_word
    kinds[words.having(OPENS_ALNUM | ENDS_ALNUM | HAS_DIGIT)] = number
    for kind, listed in {stop: _STOPS, comma: ",;", opener: _OPENERS, closer: _CLOSERS, clitic: _CLITICS}.items():
        kinds[words.among(listed)] = kind
    kinds[EDGE] = edge
    any_word, any_stop, every = [word, long_word], [stop, comma], range(16)
    spaced, glued = np.zeros((2, 16, 16), np.bool_)
    # The tokeniser only takes brackets and quotes off the ends of a word, so their other side had a space.
    spaced[np.ix_([*any_word, *any_stop, closer], any_word)] = True
    spaced[np.ix_([*any_word, *any_stop, number], [opener])] = True
    spaced[[*any_word, comma, closer], number] = spaced[number, long_word] = spaced[edge] = spaced[:, edge] = True
    glued[opener] = glued[np.ix_(every, [closer, clitic])] = True
    glued[np.ix_([*any_word, closer], any_stop)] = glued[number, comma] = True
    own = kinds.take(tokens)
    verdicts = (spaced + 2 * glued).astype(np.uint8).take(own * np.uint8(16) + np.roll(own, -1))
    return verdicts & 1 > 0, verdicts > 1


def open_gaps(draft: Draft) -> Context:
    """Settle the plain gaps, and give the rest, each at the place of the token before it."""
    tokens, words = with_curly_quotes(draft), draft.words
    spaced, glued = _by_kind(words, tokens)
    # The tokeniser keeps `...` whole, so stops that stand apart were `. . .`.
    stops = draft.where(words.among("."))
    spaced[stops[:-1][np.diff(stops) == 1]] = True
    dots = stops[:-2][stops[2:] - stops[:-2] == 2]
    spaced[dots[~draft.is_among(dots + 3, ".") & ~draft.is_among(dots - 1, ".")] - 1] = True
    glued &= ~spaced
    seconds = draft.where(words.among(_WRITTEN_AS_ONE))
    for second, firsts in _WRITTEN_AS_ONE.items():
        glued[seconds[draft.is_among(seconds, [second]) & draft.is_among(seconds - 1, firsts)] - 1] = True
    # `<name>` is a tag of markup.
    angles = draft.where(words.among("<"))
    angles = angles[draft.has(angles + 1, ALPHA) & draft.is_among(angles + 2, ">") & ~draft.has(angles + 3, NUMERIC)]
    glued[angles] = glued[angles + 1] = True
    # The line ended after the slash.
    slashed = draft.where(words.matching(_ENDS_IN_SLASH.fullmatch, words.having(HAS_MARK | OPENS_ALNUM, ENDS_ALNUM)))
    glued[slashed[draft.has(slashed + 1, OPENS_ALNUM)]] = True
    draft.space[glued & ~draft.settled] = False
    places = np.flatnonzero(~(spaced | glued | draft.settled))
    docs = draft.doc(places)
    named = {"named": words.having(HAS_LETTER | HAS_DIGIT | ENDS_ALNUM, lacking=HAS_MARK)}
    return Context(
        draft, places, named, by_place={name: cue.take(docs) for name, cue in _habits(draft).items()}, tokens=tokens
    )


def _even_out(draft: Draft, gaps: Ints, odds: Ints) -> None:
    """A dash or an operator between two words has a space on both sides or on neither."""
    pairs = np.flatnonzero((np.diff(gaps) == 1) & draft.is_among(gaps[1:], "—–/×=±"))
    pairs = pairs[draft.has(gaps.take(pairs), ENDS_ALNUM) & draft.has(gaps.take(pairs) + 2, OPENS_ALNUM)]
    # Half of all writers close up a long dash, and no token shows which do. Open, it runs no two words together.
    is_long_dash = draft.is_among(gaps.take(pairs + 1), "—") & draft.has(gaps.take(pairs) + 2, ALPHA)
    spaced = (odds.take(pairs) + odds.take(pairs + 1) > 0) | is_long_dash
    small_words = draft.is_among(gaps.take(pairs), tags.FUNCTION_WORDS) & draft.is_among(
        gaps.take(pairs) + 2, tags.FUNCTION_WORDS
    )
    spaced &= ~(small_words & draft.is_among(gaps.take(pairs + 1), "/"))
    draft.space[gaps.take(pairs)] = draft.space[gaps.take(pairs + 1)] = spaced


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
    odds = MODEL.score(gaps)
    places = gaps.places
    between_words = draft.has(places, NUMERIC) & (draft.has(places + 1, HAS_LETTER) | draft.is_among(places + 1, "°˚◦"))
    draft.space[places] = odds + _RATHER_APART * between_words > 0
    _even_out(draft, gaps.places, odds)
    _space_dashes(draft)
