"""Capitals for a title and its authors. They come after the tags, since they do not show that a word is a name."""

from __future__ import annotations

import re

import numpy as np

from lemmend.text.changes import Replacements
from lemmend.text.draft import Draft
from lemmend.text.lexicon import TITLE, lexicon, word_list
from lemmend.text.rules import rule
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation.cues import BYLINE_STYLE, TITLE_STYLE, styles
from lemmend.text.sentences.annotation.spellings import PART, parts_of, spelling
from lemmend.text.tags import PREFIXES
from lemmend.text.words import HAS_CAPITAL, HAS_LETTER, LONGEST_WORD

_SMALL_WORDS, _LIFE_SCIENCE = word_list("small_words"), word_list("life_science_words")
# Journals of the life sciences mostly write a title like a sentence. Their texts have such a word this often.
_LIFE_SCIENCE_TOKENS = 400


def _as_in_title(word: str, is_name: bool, follows_capital: bool) -> str:
    """The word with a capital for each part that has none, but for small words, units and the `coli` of `E. coli`."""

    def raised(found: re.Match[str]) -> str:
        part = found[0]
        is_clitic = word[: found.start()].endswith(("'", "’")) or word.lower() in ("n't", "n’t")
        is_technical = lexicon().value("level", part) > 60 and (len(part) <= 3 or follows_capital)
        is_technical &= part not in PREFIXES
        stays = part != part.lower() or part in _SMALL_WORDS or is_clitic
        return part if stays or (not is_name and (is_technical or len(part) == 1)) else spelling(part, TITLE)

    return PART.sub(raised, word) if parts_of(word) else word


@rule("title-case")
def title_case(draft: Draft) -> Replacements:
    """The input was lower-cased, and this word stands in a paper's title or among its authors' names."""
    style = styles(draft)
    places = np.flatnonzero((style == TITLE_STYLE) | (style == BYLINE_STYLE))
    places = places[draft.has(places, HAS_LETTER) & (draft.words.trait("length")[draft.token[places]] <= LONGEST_WORD)]
    places = places[draft.in_documents(places, ~draft.cased & ("restore-case" not in draft.options.off))]
    is_life_science = draft.mentions(_LIFE_SCIENCE) * _LIFE_SCIENCE_TOKENS > draft.lengths
    # A news story or a web page mostly has a headline like a sentence too.
    starts = np.flatnonzero(draft.opens)
    is_paper = draft.per_document(starts[np.isin(style.take(starts), (zones.ABSTRACT, zones.REFERENCES))]) > 0
    places = places[(style.take(places) == BYLINE_STYLE) | draft.in_documents(places, is_paper & ~is_life_science)]
    # A genus has a capital, and is no everyday word.
    after_genus = draft.has(places - 1, HAS_CAPITAL) & (draft.words.listed("level")[draft.token[places - 1]] > 50)
    spellings = map(_as_in_title, draft.spell(places), (style[places] == BYLINE_STYLE).tolist(), after_genus.tolist())
    tokens = draft.words.codes(list(spellings))
    change = Replacements.single(places, places + 1, tokens, draft.lemma.take(places), draft.tag.take(places))
    return change.only(tokens != draft.token.take(places))
