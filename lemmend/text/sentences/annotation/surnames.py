"""Surnames that are common words too, known by the form of address before them: `dr. fielding`, `professor waters`."""

from __future__ import annotations

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, word_list
from lemmend.text.models import UNIT
from lemmend.text.sentences.annotation.cues import in_document, initials
from lemmend.text.words import ALPHA

# What a surname adds to the log-odds of a capital and of PROPN. The networks see too few to learn it.
SURNAME_ODDS = 6 * UNIT

_FORMS = frozenset(form + stop for form in word_list("forms_of_address") for stop in ("", "."))
_NAMING = tags.tag_set(tags.NOUN, tags.PROPN, tags.ADJ)
# In `the professor waters her plants` and `5 ms long` no one is addressed.
_BEFORE_NOUN = tags.tag_set(tags.DET, tags.PRON, tags.ADJ, tags.NUM)


def _find(draft: Draft) -> Bools:
    words, found = draft.words, np.zeros(len(draft), np.bool_)
    forms = draft.where(words.among(_FORMS))
    forms = forms[~_BEFORE_NOUN.take(draft.tag.take(forms - 1))]
    names = forms + 1 + draft.is_among(forms + 1, ".")
    token = draft.token.take(names)
    # A tagger takes any `-ing` for a verb.
    fits = _NAMING.take(draft.tag.take(names)) | np.array([name.endswith("ing") for name in draft.spell(names)], bool)
    fits &= draft.has(names, ALPHA) & (words.listed("name_level").take(token) < UNLISTED) & ~draft.opens.take(names)
    # `MS`, `MR` and `DR` are acronyms too, but take no stop.
    fits &= (words.trait("length").take(draft.token.take(forms)) > 2) | (names > forms + 1)
    found[forms[fits]] = found[names[fits]] = True
    # Where the name opens a sentence, its capital shows nothing, so this is all that we know.
    firsts, lower = np.flatnonzero(initials(draft)), draft.trait("lower")
    named = in_document(draft.doc(names[fits]), lower.take(names[fits]))
    found[firsts[np.isin(in_document(draft.doc(firsts), lower.take(firsts)), named)]] = True
    return found


def addressed(draft: Draft) -> Bools:
    """Which tokens are a form of address or the surname after it, or that surname at the start of a sentence."""
    return draft.placed("addressed", lambda: _find(draft))
