"""Words that ran together when a PDF's tight spacing, or the end of a line, lost the space between them."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.compounds import hyphen_density
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases, Judge
from lemmend.text.clean.pieces import in_use, piece
from lemmend.text.clean.readings import Readings, likeliest, proposals
from lemmend.text.clean.space_cuts import ALL_KNOWN, WITH_NUMBER, ways_to_part
from lemmend.text.clean.surprise import COMMON_BITS, CORPUS_BITS
from lemmend.text.draft import Draft
from lemmend.text.lexicon import PAIR_GRADES, TITLE
from lemmend.text.rules import rule
from lemmend.text.words import ENDS_ALNUM, HAS_DIGIT, HAS_LETTER, HAS_STOP, LONGEST_WORD, OPENS_ALNUM

JUDGE = Judge("lost-space")

# A string that this many articles write in lower case is a word, though the dictionary lacks it.
_ESTABLISHED = 12
# A line has this many words, which are this many bits likelier than the string. `and` and `the` are small words.
_WORDS_IN_A_LINE, _SURE_GAIN, _SMALL_BITS = 5, 20, 10
# `the` and `and` have fewer bits than this; `two` and `data`, which start compounds, have more.
_SMALLEST_BITS = 8
# Two words that some 800 articles have side by side are a set phrase, and a word that five use is known.
_SET_PHRASE, _KNOWN_BITS = 12, 21
# It takes this many other plain cases in its document to part what looks like a name.
_LEAST_AGAINST_A_NAME = 8
_SMALL_WORDS = "|".join(sorted(word for word in tags.FUNCTION_WORDS if len(word) > 1))
_GLUED = (f"^({_SMALL_WORDS})", f"({_SMALL_WORDS})$", r"^(\d+[a-z]{3,}|[a-z]{4,}\d+)$")


def _doubted(draft: Draft) -> Bools:
    words, lower, lengths = draft.words, draft.words.trait("lower"), draft.words.trait("length")
    chosen = words.having(HAS_LETTER | OPENS_ALNUM | ENDS_ALNUM, lacking=HAS_STOP) & in_use(draft)
    chosen &= (words.listed("level") > 80) & (words.listed("lower") < _ESTABLISHED)
    # Pieces are cut from the token by the lengths that they have in lower case.
    chosen &= (lengths > 2) & (lengths <= LONGEST_WORD) & (lengths == lengths.take(lower))
    # A name, a term of several articles or a code such as `cd4` is in doubt only if a small word is glued to it.
    is_known = (words.listed("name_level") <= 80) | (words.listed("articles") > 1) | words.having(HAS_DIGIT)
    known = words.mask(lower[chosen & is_known])
    is_glued = np.any([words.containing(pattern, known) for pattern in _GLUED], axis=0).take(lower)
    doubted: Bools = chosen & (~is_known | is_glued)
    return doubted


def candidates(draft: Draft) -> tuple[Readings, Cases]:
    options = ways_to_part(draft.words, _doubted(draft))
    places = draft.where(draft.words.mask(options.owners))
    readings, cases = likeliest(draft, Readings.of_words(draft, places, options))
    return readings, dataclasses.replace(cases, cues={**cases.cues, "density": hyphen_density(draft, cases.places)})


def _parts(draft: Draft, place: int, _: int, new: list[str]) -> list[Piece]:
    bounds = [0, *itertools.accumulate(map(len, new))]
    return [piece(draft.text(place)[start:end]) for start, end in itertools.pairwise(bounds)]


def _is_no_word(cases: Cases) -> Bools:
    """Some strings cannot be right in any document: a whole line of common words, a year with a small word, and an
    unknown one that ends a set phrase and goes on with a known word, as in `of thenasa`."""
    cues = cases.cues
    is_line = (cues["new_count"] >= _WORDS_IN_A_LINE) & (cues["new_rarest_bits"] < COMMON_BITS)
    is_line &= cues["gain"] > _SURE_GAIN
    is_dated = (cases.kinds == WITH_NUMBER) & (cues["new_first_length"] == 4)
    is_dated &= (cues["new_last_bits"] < _SMALL_BITS) & (cues["new_last_length"] > 2)
    is_phrase = (cases.kinds == ALL_KNOWN) & (cues["new_count"] == 2) & (cues["old_rarest_bits"] > CORPUS_BITS)
    is_phrase &= (cues["before_length"] > 0) & (cues["new_left"] >= _SET_PHRASE)
    is_phrase &= (cues["new_first_bits"] < _SMALLEST_BITS) & (cues["new_first_length"] > 2)
    is_phrase &= (cues["new_last_bits"] <= _KNOWN_BITS) & (cues["new_last_length"] > 3)
    sure: Bools = (is_line | is_dated | is_phrase) & (cues["repeats"] == 1)
    return sure


@rule("lost-space")
def lost_space(draft: Draft) -> Iterator[Proposal]:
    """Words ran together: `thegreater` is `the greater`. Compounds such as `dataset` stay."""
    readings, cases = candidates(draft)
    odds, _, others = JUDGE.weigh(draft, cases)
    # `genomewide` has lost its hyphen, however many spaces its document has lost.
    as_phrase = np.array((0, *PAIR_GRADES)).take(cases.cues["new_inner"]) + cases.cues["phrase_uses"]
    is_compound = (cases.cues["compound_articles"] + cases.cues["compound_uses"] > as_phrase) & (readings.counts == 2)
    is_compound &= cases.cues["new_last_bits"] >= _SMALL_BITS
    odds[is_compound] = np.minimum(odds[is_compound], LEAST_SUGGESTED - 1)
    odds = np.where(_is_no_word(cases), np.maximum(odds, LEAST_ODDS), odds)
    # A capital marks a name, such as `Ithome` or `ExpiresDefault`, unless it only opens the sentence.
    tokens = draft.token.take(cases.places)
    has_initial = draft.words.containing(r"^\p{Lu}", draft.words.mask(tokens)).take(tokens)
    is_name = has_initial & ~(draft.opens.take(cases.places) & (draft.words.trait("case").take(tokens) == TITLE))
    return proposals(draft, readings, odds, _parts, ~is_name | (others >= _LEAST_AGAINST_A_NAME))
