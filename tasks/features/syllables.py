"""Syllables of English words: from the CMU Pronouncing Dictionary, and by a spelling rule for the rest."""

from __future__ import annotations

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lemmend.tasks.features.groups import Groups
from lemmend.text.arrays import Ints, numbers, whole
from lemmend.text.keys import KeyTable, Spelt, keys_of
from lemmend.text.lexicon import DATA

DICTIONARY = DATA / "syllables.parquet"

_VOWEL = np.isin(np.arange(256), list(b"aeiouy"))
# Two vowels spoken apart (media, video, actual, being), or a syllable with no vowel letter (prism).
_HIDDEN = r"[^cgst]i[aou]|[cst]iat|[^gq]u[ao]|[^cg]eo|[aeiouy]ing|[^aeiou]ie(r|st)$|[^aeiou]ea$|(s|th)ms?$|^mc"
# An e that is not spoken: code, codes, coded, lately; but not table, boxes, wanted.
_SILENT = (
    r"[aeiouy]([^aeiouy]*[^aeiouyl]|[lr]?l)e(ly|ments?|ful|less|ness)?$|[aeiouy].*[gq]ues?$"
    r"|[aeiouy]([^aeiouy]*([^aeiouycghlsxz]|th)|[lr]?l)es$|[aeiouy]([^aeiouy]*[^aeiouydlt]|[lr]?l)ed$"
)


@cache
def _dictionary() -> tuple[KeyTable, Ints]:
    """The words, and the syllables for each one's number. Any other word has 0."""
    table = pq.ParquetFile(DICTIONARY).read(use_threads=False)
    return KeyTable(keys_of(whole(table["word"]))), np.append(0, numbers(table["syllables"]))


def by_rule(words: pa.Array) -> Ints:
    """Runs of vowels, plus one if the spelling hides a syllable, less one for a silent e; at least 1."""
    spelt = Spelt(words)
    letters, vowel = Groups(spelt.ends - spelt.starts), _VOWEL.take(spelt.text)
    after_vowel = np.roll(vowel, 1)
    after_vowel[letters.starts[letters.sizes > 0]] = False
    hidden, silent = (numbers(pc.match_substring_regex(words, pattern)) for pattern in (_HIDDEN, _SILENT))
    counts: Ints = np.maximum(letters.sum(vowel & ~after_vowel) + hidden - silent, 1)
    return counts


def syllables(words: pa.Array) -> Ints:
    """Syllables of each lower-case word. The parts of a hyphenated word are counted one by one."""
    split = pc.split_pattern(words, "-")
    parts = split.flatten()
    known, listed = _dictionary()
    counts = listed.take(known.find(keys_of(parts)))
    missing = (counts == 0) & (numbers(pc.binary_length(parts)) > 0)
    counts[missing] = by_rule(parts.filter(missing))
    return Groups(numbers(pc.list_value_length(split))).sum(counts)
