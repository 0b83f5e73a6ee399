"""What kind of document this is: English or not, with capitals or without."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED
from lemmend.text.tags import word_set
from lemmend.text.words import ALPHA, HAS_CAPITAL

# Common words of English that are rare in other languages, and the reverse.
_ENGLISH = word_set(
    "the and of that with this from are were which have has been it its they their you not for by be she his"
)
_FOREIGN = word_set(
    "der das und ist nicht mit ein eine von zu auf für sich dem den wir sie le la les des du est une dans que qui "
    "pour pas sur avec nous il sont el los las una por con para del se es y che di della non sono gli è não uma com "
    "os em het een van niet zijn och att det som är på og ikke er nie się jest że na je ja ei että ve bir bu ile "
    "yang dan"
)


def _counts(draft: Draft, chosen: Bools) -> Ints:
    return np.add.reduceat(draft.each(chosen).view(np.int8), draft.extents[:, 0], dtype=np.int32)


def survey(draft: Draft) -> None:
    """Mark each document as English or not, and as cased or not. A few words that show nothing count as English."""
    words = draft.words
    alphabetic = words.having(ALPHA)
    total = _counts(draft, alphabetic)
    listed = _counts(draft, alphabetic & (words.listed("level") < UNLISTED))
    english, foreign = (_counts(draft, words.among(markers)) for markers in (_ENGLISH, _FOREIGN))
    outnumbered = (foreign > english) & (foreign >= 2) & (listed * 10 < total * 8)
    unfamiliar = (total >= 4) & (listed * 10 < total * 3) & (english * 25 < total)
    draft.english = ~outnumbered & ~unfamiliar
    draft.cased = _counts(draft, words.having(HAS_CAPITAL)) * 500 > total
