"""Capitals, for documents that were lower-cased."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Floats, Ints, distinct, numbers
from lemmend.text.changes import Replacements
from lemmend.text.draft import Draft
from lemmend.text.lexicon import LOWER, TITLE
from lemmend.text.models import UNIT, probability
from lemmend.text.rules import rule
from lemmend.text.sentences.annotation.case_model import CASE, FAMILIAR, Parts, doubtful_parts
from lemmend.text.sentences.annotation.cues import Uses, initials, word_cues
from lemmend.text.sentences.annotation.network import lead
from lemmend.text.sentences.annotation.spellings import parts_of, spelt
from lemmend.text.sentences.annotation.surnames import SURNAME_ODDS, addressed
from lemmend.text.tags import FUNCTION_WORDS
from lemmend.text.words import ALPHA, EDGE, ENDS_STOP, HAS_CAPITAL, HAS_LETTER, HAS_STOP, LONGEST_WORD

# No single use counts for more than this in the vote on a word's spelling.
_STRONGEST_VOTE = 4 * UNIT
# A capital that opens a sentence is as sure as the sentence's start: very, after a stop, and less so after a heading.
_AFTER_STOP, _AFTER_OTHER = 0.99, 0.8
# A shorter string is too often several things at once: `mm` and `mM`, `Al` and `et al.`
_SHORTEST_NAME = 3
# The `odds` cue of a word that has capitals in about half of the articles.
_EVEN_ODDS = 9


def _even_out_long_forms(draft: Draft, parts: Parts, scores: Ints) -> None:
    """The common words that an acronym stands for are written alike: `lexical diversity` or `Lexical Diversity`.

    So each gets the mean of their odds of a capital. Small words, names and a sentence's first word take no part.
    """
    rows = np.flatnonzero((parts.long_form > 0) & (parts.numbers == 0) & ~initials(draft).take(parts.places))
    cues = word_cues(draft.words, parts.codes.take(rows))
    is_common = (cues["odds"] <= _EVEN_ODDS) & (cues["support"] >= FAMILIAR)
    rows = rows[is_common & ~draft.is_among(parts.places.take(rows), FUNCTION_WORDS)]
    forms = Uses(parts.long_form.take(rows))
    mean = forms.total(scores[rows, TITLE] - scores[rows, LOWER]) // np.maximum(forms.sizes, 1)
    scores[rows, TITLE] = scores[rows, LOWER] + mean.take(forms.groups)


def _even_out_initials(draft: Draft, parts: Parts, scores: Ints) -> None:
    """The letters of `u.s.c.` or `e.g.` are written alike, so each gets the mean of their scores."""
    dotted = draft.words.containing(r"^([a-z]\.){2,}[a-z]?$", draft.words.having(HAS_STOP | HAS_LETTER))
    rows = np.flatnonzero(dotted.take(draft.token.take(parts.places)))
    tokens = Uses(distinct(parts.places.take(rows))[0])
    for own in scores.T:
        own[rows] = (tokens.total(own.take(rows)) // tokens.sizes).take(tokens.groups)


def _agreed(draft: Draft, parts: Parts, scores: Ints) -> Ints:
    """Each part's case class, such that a name or an acronym has one spelling in its document.

    The uses of a word that is only a name all vote, and all follow. A common word may stay in lower case (`bank`
    beside `Bank`), and only its uses with capitals vote and follow.
    """
    words, uses = draft.words, parts.uses
    chosen = scores.argmax(axis=1)
    is_long = words.trait("length").take(parts.codes) >= _SHORTEST_NAME
    is_common = ((words.listed("level") <= 70) | (words.listed("lower") > words.listed("articles") // 3))[parts.codes]
    voting = is_long & (~is_common | (chosen != LOWER))
    best = scores[np.arange(len(scores)), chosen]
    votes = np.stack([uses.total(np.maximum(own - best, -_STRONGEST_VOTE) * voting) for own in scores.T], axis=1)
    votes[uses.total(is_common) > 0, LOWER] = np.iinfo(np.int32).min
    agreed: Ints = np.where(voting, votes.argmax(axis=1).take(uses.groups), chosen)
    return agreed


def _sureness(draft: Draft, parts: Parts, scores: Ints, chosen: Ints) -> Floats:
    """For every token, the probability that all its parts have the right case."""
    # At a sentence's start, a name and a common word come to the same.
    first = np.flatnonzero(initials(draft).take(parts.places) & (parts.numbers == 0) & (chosen <= TITLE))
    scores = scores.copy()
    scores[first, LOWER + TITLE - chosen.take(first)] = np.iinfo(np.int16).min
    sureness = np.ones(len(draft))
    np.multiply.at(sureness, parts.places, probability(lead(scores, chosen)))
    return sureness


def _takes_initial(word: str) -> bool:
    return word[0].isalpha() and bool(parts_of(word))


def _first_words(draft: Draft) -> Ints:
    """The tokens that open a sentence of a lower-cased document, and can take a capital."""
    places = np.flatnonzero(initials(draft))
    places = places[draft.in_documents(places, ~draft.cased)]
    words, tokens = draft.words, draft.token.take(places)
    is_plain = words.having(ALPHA) & (words.trait("length") <= LONGEST_WORD)
    return places[(is_plain | words.matching(_takes_initial, words.mask(tokens) & ~is_plain)).take(tokens)]


def _capitals(draft: Draft) -> Replacements:
    words, parts = draft.words, doubtful_parts(draft)
    scores = CASE.score(parts.evidence)
    scores[:, TITLE] += SURNAME_ODDS * addressed(draft).take(parts.places)
    _even_out_long_forms(draft, parts, scores)
    _even_out_initials(draft, parts, scores)
    chosen = _agreed(draft, parts, scores)
    # Two bits for each part of a token.
    cases = np.bincount(parts.places, chosen << 2 * parts.numbers, len(draft)).astype(np.int32)
    sureness = _sureness(draft, parts, scores, chosen)

    first = _first_words(draft)
    first = first[cases.take(first) & 3 == LOWER]
    cases[first] += TITLE
    is_stopped = draft.has(first - 1, ENDS_STOP) | draft.has(first - 2, ENDS_STOP) | (draft.token[first - 1] == EDGE)
    sureness[first] *= np.where(is_stopped, _AFTER_STOP, _AFTER_OTHER)

    places = np.flatnonzero(cases)
    places = places[~draft.has(places, HAS_CAPITAL)]
    which, keys = distinct(draft.token.take(places).astype(np.int64) << 16 | cases.take(places))
    tokens = words.codes(list(map(spelt, words.spell(keys >> 16), (keys & 0xFFFF).tolist()))).take(which)
    differs = tokens != draft.token.take(places)
    places = places[differs]
    kept = draft.lemma.take(places), draft.tag.take(places)
    return Replacements.single(places, places + 1, tokens[differs], *kept, confidence=sureness.take(places))


@rule("user-spelling", any_language=True, overrides_protection=True)
def user_spelling(draft: Draft) -> Replacements:
    """The input was lower-cased, and the settings give this word's capitals."""
    given = {word.lower(): word for word in sorted(draft.options.protect, reverse=True) if word != word.lower()}
    places = draft.where(draft.words.among(given))
    places = places[~draft.has(places, HAS_CAPITAL)]
    # Capitals that came from the source text could not reach a protected word.
    places = places[draft.in_documents(places, ~numbers(draft.documents["cased"]))]
    tokens = draft.words.codes([given[word] for word in draft.spell(places)])
    return Replacements.single(places, places + 1, tokens, draft.lemma.take(places), draft.tag.take(places))


@rule("restore-case")
def restore_case(draft: Draft) -> Replacements:
    """The input was lower-cased, and this word opens a sentence or is a name, a unit or an acronym.

    A network weighs the lexicon, the neighbours, and how the document uses and defines the word.
    """
    if not (draft.english & ~draft.cased).any():
        return Replacements.removing(*np.zeros((2, 0), np.intp))
    return _capitals(draft)
