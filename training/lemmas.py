"""List the lemmas of common words that the judges of lemmas leave alone, so that a run need not ask them."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from lemmend.text import tags
from lemmend.text.arrays import Bools
from lemmend.text.clean.lemmas import SOUND_LEMMAS, analysis_keys, verdict
from lemmend.text.keys import Keys, keys_of
from lemmend.text.lexicon import DATA, lexicon, use_lexicon
from lemmend.text.morphology import singular, verb_base


def common_forms() -> list[str]:
    """The inflected words that two articles have, or a small dictionary."""
    book = lexicon()
    common = book.words.filter((book.columns["articles"] >= 2) | (book.columns["level"] <= 35)).to_pylist()
    irregular = {*book.irregular["noun"], *book.irregular["verb"]}
    return [word for word in common if word.endswith(("s", "ed", "ing")) or word in irregular]


def likely_analyses(words: Iterable[str]) -> tuple[Keys, Bools]:
    """The keys of the lemmas and tags that a tagger may well give these words, and which of them are sound."""
    analyses = []
    for word in words:
        noun, verb = singular(word) or word.removesuffix("s"), verb_base(word)
        analyses += [(word, noun, tags.NOUN), (word, word, tags.PROPN), *[(word, verb, tags.VERB)] * bool(verb)]
    forms, lemmas, given = zip(*analyses, strict=True)
    keys = analysis_keys(keys_of(pa.array(forms)), keys_of(pa.array(lemmas)), np.array(given))
    return keys, np.array([verdict(*analysis) is None for analysis in analyses])


def build() -> None:
    use_lexicon(DATA)
    keys, sound = likely_analyses(common_forms())
    np.save(SOUND_LEMMAS, np.unique(keys[sound]))
