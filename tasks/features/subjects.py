"""The words that say what a document is about: its content lemmas and its noun phrases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.groups import runs
from lemmend.tasks.features.strings import lowered
from lemmend.tasks.features.text import Text, tag_set
from lemmend.tasks.features.totals import totals
from lemmend.text.arrays import Bools, Ints, dictionary, encoded, joined, ranges
from lemmend.text.stop_words import is_stop

LONGEST_TERM = 6


def count_subjects(text: Text, prose: Bools, options: FeatureOptions) -> dict[str, pa.Table]:
    codes, lemmas, _ = lowered(text.lemmas)
    places = np.flatnonzero(prose & tag_set("NOUN", "PROPN", "VERB", "ADJ").take(text.tag))
    lemma = codes.take(text.lemma.take(places))
    stops = is_stop(pa.concat_arrays([lemmas, text.forms.lower]), options.stop_words)
    stop = stops.take(lemma) | stops[len(lemmas) :].take(text.form.take(places))
    places, lemma = places[~stop], lemma[~stop]

    keys = np.sort(text.document.take(places) << 32 | lemma)
    rows = runs(keys)
    first = keys[rows.starts]
    content = text.partial(first >> 32, lemma=dictionary(first & 0xFFFFFFFF, lemmas), count=rows.sizes.astype(np.int32))
    return {"content": content, "phrases": _count_phrases(text, places, lemma, lemmas)}


def _count_phrases(text: Text, places: Ints, lemma: Ints, lemmas: pa.Array) -> pa.Table:
    """Unbroken runs of adjectives and nouns among the content words at `places`, each cut after its last noun."""
    nominal = ~tag_set("VERB").take(text.tag.take(places)) & text.english.take(text.document.take(places))
    places, lemma = places[nominal], lemma[nominal]
    opens = (np.diff(places, prepend=-2) != 1) | text.opens_sentence.take(places)
    starts = np.flatnonzero(opens)
    nouns = np.where(tag_set("ADJ").take(text.tag.take(places)), -1, np.arange(len(places)))
    heads = np.maximum.reduceat(nouns, starts)
    lengths = heads - starts + 1
    kept = (lengths >= 2) & (lengths <= LONGEST_TERM)
    starts, heads, lengths = starts[kept], heads[kept], lengths[kept]

    words = text.form.take(places.take(ranges(starts, lengths)))
    words[np.cumsum(lengths) - 1] = len(text.forms.lower) + lemma[heads]
    phrase, phrases = encoded(joined(pa.concat_arrays([text.forms.lower, lemmas]).take(words), lengths))
    owner = text.document.take(places.take(starts))
    _, firsts, counts = np.unique(owner << 32 | phrase, return_index=True, return_counts=True)
    order = np.argsort(firsts)
    firsts = firsts[order]
    return text.partial(owner[firsts], term=dictionary(phrase[firsts], phrases), count=counts[order].astype(np.int32))


def counted(parts: Iterable[pa.Table], key: str, least: int = 1) -> Iterator[pa.Table]:
    """The corpus's count and document_count for each string in the column `key` that has at least `least` uses."""
    query = f"""
        SELECT {key}, sum(count)::BIGINT AS count, count(*) AS document_count
        FROM parts GROUP BY {key} HAVING sum(parts.count) >= {least:d} ORDER BY {key}
    """
    return totals(parts, query)
