"""The readability formulas, from each document's counts."""

from __future__ import annotations

import numpy as np

from lemmend.tasks.features.groups import Floats, Groups, ratio
from lemmend.text.arrays import Bools, Ints


def readability(words: Groups, sentences: Ints, lengths: Ints, syllables: Ints, english: Bools) -> dict[str, Floats]:
    """`lengths` and `syllables` have a value for each word. LIX and RIX alone are meant for any language."""
    hard, long = words.sum(syllables >= 3), words.sum(lengths > 6)
    words_a_sentence = ratio(words.sizes, sentences)
    syllables_a_word = ratio(words.sum(syllables), words.sizes)
    letters_a_word = ratio(words.sum(lengths), words.sizes)
    grades = {
        "flesch_reading_ease": 206.835 - 1.015 * words_a_sentence - 84.6 * syllables_a_word,
        "flesch_kincaid_grade": 0.39 * words_a_sentence + 11.8 * syllables_a_word - 15.59,
        "gunning_fog": 0.4 * (words_a_sentence + 100 * ratio(hard, words.sizes)),
        "smog": np.where(sentences >= 3, 1.043 * np.sqrt(30 * ratio(hard, sentences)) + 3.1291, np.nan),
        "automated_readability_index": 4.71 * letters_a_word + 0.5 * words_a_sentence - 21.43,
        "coleman_liau_index": 5.88 * letters_a_word - 29.6 * ratio(sentences, words.sizes) - 15.8,
    }
    return {
        **{name: np.where(english, grade, np.nan) for name, grade in grades.items()},
        "lix": words_a_sentence + 100 * ratio(long, words.sizes),
        "rix": ratio(long, sentences),
    }
