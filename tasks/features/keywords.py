"""Each document's most telling lemmas, by tf-idf and by log-likelihood."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.groups import Floats, Groups, runs
from lemmend.tasks.features.strings import Hashes, hashed, look_up
from lemmend.tasks.features.subjects import counted
from lemmend.text.arrays import Ints, encoded, numbers, whole

# Processors differ in the last bit of a logarithm. Rounding keeps that out of the files and the ranks.
_DECIMALS = 6


@dataclass(frozen=True)
class _Background:
    """The corpus's counts. Lemmas of one document only, which are most, are left out: their own row says it all."""

    documents: int
    words: int
    lemmas: Hashes
    counts: Ints  # count and document_count of each lemma


def keywords(parts: Callable[[], Iterable[pa.Table]], documents: int, options: FeatureOptions) -> Iterator[pa.Table]:
    background = _background(parts(), documents)
    return (_best(part, background, options.keywords) for part in parts())


def _background(parts: Iterable[pa.Table], documents: int) -> _Background:
    words, lemmas, counts = 0, [np.zeros(0, np.uint64)], [np.zeros((0, 2), np.int64)]
    for piece in counted(parts, "lemma"):
        words += int(numbers(piece["count"]).sum())
        shared = piece.filter(pc.greater(piece["document_count"], 1))
        lemmas.append(hashed(whole(shared["lemma"])))
        counts.append(np.column_stack([numbers(shared["count"]), numbers(shared["document_count"])]))
    keys = np.concatenate(lemmas)
    order = np.argsort(keys)
    return _Background(documents, words, keys[order], np.concatenate(counts)[order])


def _best(part: pa.Table, background: _Background, limit: int) -> pa.Table:
    owner, doc_ids = encoded(part["doc_id"])
    lemma, lemmas = encoded(part["lemma"])
    count = numbers(part["count"]).astype(np.int64)
    documents = runs(owner)
    in_corpus, spread = look_up(background.lemmas, background.counts, hashed(lemmas)).T
    spread = np.maximum(spread, 1)

    weights = count * (np.log((1 + background.documents) / (1 + spread)) + 1).take(lemma)
    lengths = np.sqrt(np.bincount(documents.owners(), weights * weights))
    tf_idf = np.round(weights / documents.spread(lengths), _DECIMALS)
    size = documents.spread(documents.sum(count))
    elsewhere = np.maximum(in_corpus.take(lemma) - count, 0)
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
    owner = documents.owners()
    rough = owner << 32 | np.maximum(scores, 0).astype(np.float32).view(np.int32)
    needed = np.sort(rough)[np.maximum(documents.ends - limit, documents.starts)]
    rows = np.flatnonzero((rough >= documents.spread(needed)) & (scores > 0))
    finalists = pa.table({"document": owner[rows], "score": -scores[rows], "lemma": lemmas.take(lemma[rows])})
    rows = rows[numbers(pc.sort_indices(finalists, [(name, "ascending") for name in finalists.column_names]))]
    ranked = runs(owner[rows])
    places = np.arange(1, len(rows) + 1) - ranked.spread(ranked.starts)
    ranks = np.zeros(len(scores), np.int32)
    ranks[rows] = np.where(places <= limit, places, 0)
    return ranks
