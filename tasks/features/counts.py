"""Each document's counts of lemmas, content lemmas and noun phrases, from which the corpus-wide tables are made."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.hashes import hashed
from lemmend.tasks.features.text import Text, tag_set
from lemmend.text.arrays import Bools, Ints, dictionary, distinct, encoded, joined, ranges, run_starts
from lemmend.text.shard import UPOS
from lemmend.text.stop_words import folded, is_stop

LONGEST_TERM = 6


def count_lemmas(text: Text, prose: Bools) -> pa.Table:
    """A row for each document, lemma and tag."""
    rank, lemma_of_rank = _by_hash(text.lemma_hashes)
    # One number a token: its lemma, five bits of tag, and one of prose.
    owner, keys, counts = text.document_tokens.tally((rank << 6).take(text.lemma) | text.tag << 1 | prose)
    firsts = np.flatnonzero(run_starts(owner) | run_starts(keys >> 1))
    return text.partial(
        owner.take(firsts),
        lemma=dictionary(lemma_of_rank.take(keys.take(firsts) >> 6), text.lemmas),
        pos=dictionary(keys.take(firsts) >> 1 & 31, pa.array(UPOS)),
        count=np.add.reduceat(counts, firsts).astype(np.int32),
        prose_count=np.add.reduceat(counts * (keys & 1), firsts).astype(np.int32),
    )


def count_subjects(text: Text, prose: Bools, options: FeatureOptions) -> dict[str, pa.Table]:
    """The words that say what a document is about: its content lemmas in lower case, and its noun phrases."""
    lemmas = folded(text.lemmas)
    # The spellings and then the lemmas.
    strings, count = pa.concat_arrays([text.folded_spellings, lemmas]), len(text.spellings)
    stop = is_stop(strings, options.stop_words)
    is_content = prose & tag_set("NOUN", "PROPN", "VERB", "ADJ").take(text.tag)
    places = np.flatnonzero(is_content & ~stop.take(text.spelling) & ~stop[count:].take(text.lemma))

    rank, lemma_of_rank = _by_hash(hashed(lemmas))
    owner, ranks, counts = text.document_tokens.at(places).tally(rank.take(text.lemma.take(places)))
    content = text.partial(owner, lemma=dictionary(lemma_of_rank.take(ranks), lemmas), count=counts.astype(np.int32))
    return {"content": content, "phrases": _count_phrases(text, places, strings)}


def _by_hash(hashes: Ints) -> tuple[Ints, Ints]:
    """Each string's place among the distinct hashes, and a string for each place.

    That order does not depend on what else is in the shard, and costs far less than the alphabet's.
    """
    order, rank = np.argsort(hashes), np.empty(len(hashes), np.intp)
    opens = run_starts(hashes.take(order))
    rank[order] = np.cumsum(opens) - 1
    return rank, order[opens]


def _count_phrases(text: Text, places: Ints, strings: pa.Array) -> pa.Table:
    """Unbroken runs of adjectives and nouns among the content words at `places`, each cut after its last noun."""
    places = places.compress(
        ~tag_set("VERB").take(text.tag.take(places)) & text.english.take(text.document.take(places))
    )
    starts: Ints = np.flatnonzero((np.diff(places, prepend=-2) != 1) | text.opens_sentence.take(places))
    nouns = np.arange(len(places)) * ~tag_set("ADJ").take(text.tag.take(places))
    lengths = np.maximum.reduceat(nouns, starts) - starts + 1
    kept = np.flatnonzero((lengths >= 2) & (lengths <= LONGEST_TERM))
    starts, lengths = places.take(starts.take(kept)), lengths.take(kept)

    words = text.spelling.take(ranges(starts, lengths))
    words[np.cumsum(lengths) - 1] = len(text.spellings) + text.lemma.take(starts + lengths - 1)
    phrase, phrases = encoded(joined(strings.take(words), lengths))
    which, keys = distinct(text.document.take(starts) << 32 | phrase)
    term = dictionary(keys & 0xFFFFFFFF, phrases)
    return text.partial(keys >> 32, term=term, count=np.bincount(which).astype(np.int32))
