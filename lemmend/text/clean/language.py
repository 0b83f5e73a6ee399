"""What kind of document this is: English or not, with capitals or without."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, word_list
from lemmend.text.words import ALPHA, HAS_CAPITAL, UNUSUAL

_ENGLISH, _FOREIGN = word_list("english_markers"), word_list("foreign_markers")
# Shorter strings are as often the scraps of a formula or of a letter-spaced label, and show no language by themselves.
_SHORTEST_TELLING = 4
# Other scripts have short words, but a lone Greek letter is a symbol.
_NOT_LATIN = r"^([^\x00-\x{3ff}]|[^\x00-\x{36f}].)"
# The share of its words that the English dictionary must have, with foreign markers and without.
_LISTED_DESPITE_MARKERS, _LISTED_AT_LEAST = 0.8, 0.3
# English prose has one of its markers in every five words or so.
_FEWEST_ENGLISH_MARKERS = 1 / 25
# English has borrowed so much that a short text may have all its words there, but not a marker for every second one.
_FEWEST_FOREIGN = 2
_LEAST_WORDS, _LEAST_FOREIGN_MARKERS = 3, 2
# A lower-cased text keeps the odd capital, such as a mathematical one.
_FEWEST_CAPITALS = 1 / 500


def _counts(draft: Draft, chosen: Bools) -> Ints:
    return np.add.reduceat(draft.each(chosen).view(np.int8), draft.extents[:, 0], dtype=np.int32)


def survey(draft: Draft) -> None:
    """Mark each document as English or not, and as cased or not. A few words that show nothing count as English."""
    words = draft.words
    telling = words.having(ALPHA) & (
        (words.trait("length") >= _SHORTEST_TELLING) | words.containing(_NOT_LATIN, words.having(UNUSUAL))
    )
    total = _counts(draft, telling)
    listed = _counts(draft, telling & (words.listed("level") < UNLISTED))
    english, markers = _counts(draft, words.among(_ENGLISH)), draft.where(words.among(_FOREIGN))
    beside_a_word = telling.take(draft.token.take(markers - 1)) | telling.take(draft.token.take(markers + 1))
    foreign = draft.per_document(markers[beside_a_word])
    outnumbered = (foreign > english) & (foreign >= _LEAST_FOREIGN_MARKERS)
    outnumbered &= (listed < total * _LISTED_DESPITE_MARKERS) | ((english == 0) & (foreign * _FEWEST_FOREIGN >= total))
    unfamiliar = (listed < total * _LISTED_AT_LEAST) & (english < total * _FEWEST_ENGLISH_MARKERS)
    draft.english = ~outnumbered & ~(unfamiliar & (total >= _LEAST_WORDS))
    capitals = _counts(draft, words.having(HAS_CAPITAL))
    draft.cased = capitals > _counts(draft, words.having(ALPHA)) * _FEWEST_CAPITALS
