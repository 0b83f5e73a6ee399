"""Each document's most telling lemmas, by tf-idf and by log-likelihood."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.groups import Floats, Groups, runs
from lemmend.tasks.features.hashes import hashed
from lemmend.text.arrays import Ints, encoded, numbers, sorted_set
from lemmend.text.keys import KeyTable, with_room

# Processors differ in the last bit of a logarithm. Rounding keeps that out of the files and the ranks.
_DECIMALS = 6


class _Background:
    """The corpus's content words, and for each lemma its count and its number of documents."""

    def __init__(self, parts: Iterable[pa.Table], documents: int) -> None:
        self.documents, self.words = documents, 0
        self._numbers, self._counts = KeyTable(), np.zeros((1, 2), np.int64)
        for part in parts:
            lemma, lemmas = encoded(part["lemma"])
            keys, count = hashed(lemmas), numbers(part["count"])
            self._numbers.add(sorted_set(keys[self._numbers.find(keys) == 0]).view(np.uint64))
            self._counts = with_room(self._counts, self._numbers.count + 1)
            rows = self._numbers.find(keys).take(lemma)
            np.add.at(self._counts[:, 0], rows, count.astype(np.int64))
            np.add.at(self._counts[:, 1], rows, 1)
            self.words += int(count.sum())

    def counts(self, lemmas: pa.Array) -> Ints:
        """Two rows: the lemmas' counts, and their numbers of documents."""
        return self._counts.take(self._numbers.find(hashed(lemmas)), axis=0).T


def keywords(parts: Callable[[], Iterable[pa.Table]], documents: int, options: FeatureOptions) -> Iterator[pa.Table]:
    background = _Background(parts(), documents)
    return (_best(part, background, options.keywords) for part in parts())


def _best(part: pa.Table, background: _Background, limit: int) -> pa.Table:
    """The keywords of one shard's documents: first the best by tf-idf, then the rest of the best by likelihood."""
    owner, doc_ids = encoded(part["doc_id"])
    lemma, lemmas = encoded(part["lemma"])
    count = numbers(part["count"]).astype(np.int64)
    documents = runs(owner)
    in_corpus, spread = background.counts(lemmas)

    weights = count * (np.log((1 + background.documents) / (1 + spread)) + 1).take(lemma)
    lengths = np.sqrt(np.bincount(documents.owners(), weights * weights))
    tf_idf = np.round(weights / documents.spread(lengths), _DECIMALS)
    size = documents.spread(documents.sum(count))
    elsewhere = in_corpus.take(lemma) - count
    likelihood = np.round(_log_likelihood(count, size, elsewhere, background.words - size), _DECIMALS) + 0.0

    by_tf_idf = _ranks(tf_idf, documents, lemma, lemmas, limit)
    by_likelihood = _ranks(likelihood, documents, lemma, lemmas, limit)
    rows = np.flatnonzero(by_tf_idf | by_likelihood)
    place = np.where(by_tf_idf[rows] > 0, by_tf_idf[rows], by_likelihood[rows] + np.int64(1 << 31))
    rows = rows[np.argsort(documents.owners()[rows] << 32 | place)]
    return pa.table(
        {
            "doc_id": doc_ids.take(owner[rows]).cast(pa.string()),
            "lemma": lemmas.take(lemma[rows]).cast(pa.string()),
            "count": count[rows],
            "document_count": spread[lemma[rows]],
            "tf_idf": tf_idf[rows],
            "tf_idf_rank": pa.array(by_tf_idf[rows], mask=by_tf_idf[rows] == 0),
            "log_likelihood": pa.array(likelihood[rows], mask=size[rows] == background.words),
            "log_likelihood_rank": pa.array(by_likelihood[rows], mask=by_likelihood[rows] == 0),
        }
    )


def _log_likelihood(here: Ints, size: Ints, elsewhere: Ints, rest: Ints) -> Floats:
    """G² = 2 Σ observed × ln(observed / expected), over the document and the rest; negative if rarer here."""
    rate = (here + elsewhere) / (size + rest)
    g2 = here * np.log(here / (size * rate))
    g2 += elsewhere * np.log(np.maximum(elsewhere, 1) / (np.maximum(rest, 1) * rate))
    return np.asarray(np.copysign(2 * g2, here - size * rate))


def _ranks(scores: Floats, documents: Groups, lemma: Ints, lemmas: pa.Array, limit: int) -> Ints:
    """Each row's place among its document's best positive scores, or 0. Ties go by the alphabet."""
    # Positive floats sort as their bits do, so one quick sort finds the few rows that are worth ranking exactly.
    rough = np.maximum(scores, 0).astype(np.float32).view(np.uint32)
    needed = documents.sorted(rough)[np.maximum(documents.ends - limit, documents.starts)]
    rows = np.flatnonzero(rough >= documents.spread(np.maximum(needed, 1)))
    owner = documents.at(rows).owners()
    finalists = pa.table({"document": owner, "score": -scores[rows], "lemma": lemmas.take(lemma[rows])})
    rows = rows[numbers(pc.sort_indices(finalists, [(name, "ascending") for name in finalists.column_names]))]
    ranked = runs(owner)
    places = np.arange(1, len(rows) + 1) - ranked.spread(ranked.starts)
    ranks = np.zeros(len(scores), np.int32)
    ranks[rows] = np.where(places <= limit, places, 0)
    return ranks
