"""Repeated text within a document, and documents that repeat each other. Both compare runs of five words."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.tasks.features.groups import Floats, Groups, ratio
from lemmend.tasks.features.hashes import ODD, scrambled
from lemmend.tasks.features.text import Text
from lemmend.text.arrays import Bools, Ints, encoded, run_starts, whole

RUN = 5
BINS = 128
Signatures = NDArray[np.uint16]

# A run is one sortable number: its document, 39 bits of hash of which the top 7 name its bin, and whether it is prose.
_DOCUMENT_SHIFT, _BIN_SHIFT = np.uint64(40), np.uint64(33)
_PAIRS_AT_ONCE = 1 << 16


def sketch(text: Text, prose: Bools) -> tuple[Floats, pa.Table]:
    """Each document's repetition rate, and its MinHash signature: the least hash in each bin, or 0 if it is empty."""
    documents = len(text.doc_ids)
    words = np.flatnonzero(text.word)
    hashes, owner, prose = text.each("folded_hash", words), text.document.take(words), prose.take(words)
    count = max(len(words) - RUN + 1, 0)
    keys, in_prose = hashes[:count].copy(), prose[:count].copy()
    for step in range(1, RUN):
        keys *= ODD
        keys += hashes[step : step + count]
        in_prose &= prose[step : step + count]
    keys = scrambled(keys) >> np.uint64(25) << np.uint64(1)
    keys |= in_prose
    keys |= owner[:count].astype(np.uint64) << _DOCUMENT_SHIFT
    whole_run = owner[:count] == owner[RUN - 1 :]
    runs = Groups(np.maximum(text.document_tokens.at(words).sizes - RUN + 1, 0))
    keys = runs.sorted(keys[whole_run]).astype(np.uint64, copy=False)

    repeats = keys[~run_starts(keys)]
    repeats = repeats[repeats & np.uint64(1) == 1]
    repeated = np.bincount((repeats >> _DOCUMENT_SHIFT).astype(np.intp), minlength=documents)
    rate = ratio(repeated, runs.sum(in_prose[whole_run]))

    least = keys[run_starts(keys >> _BIN_SHIFT)]
    signatures = np.zeros(documents * BINS, "<u2")
    signatures[least >> _BIN_SHIFT] = np.maximum((least >> np.uint64(1)).astype(np.uint16), 1)
    packed = pa.Array.from_buffers(pa.binary(2 * BINS), documents, [None, pa.py_buffer(signatures)])
    return rate, text.partial(np.arange(documents), signature=packed)


def find_duplicates(parts: Iterable[pa.Table], threshold: float) -> pa.Table:
    """A row for each document that repeats an earlier one. `parts` hold doc_id, text_sha256 and signature."""
    schema = pa.schema({"doc_id": pa.string(), "text_sha256": pa.string(), "signature": pa.binary(2 * BINS)})
    table = pa.concat_tables([schema.empty_table(), *(part.select(schema.names).cast(schema) for part in parts)])
    packed = whole(table["signature"])
    signatures = np.frombuffer(packed.buffers()[1] or b"", "<u2", len(table) * BINS, packed.offset * 2 * BINS)
    signatures = signatures.reshape(-1, BINS)

    itself = np.arange(len(table))
    _, firsts, texts = np.unique(encoded(table["text_sha256"])[0], return_index=True, return_inverse=True)
    original = firsts[texts]
    exact = original != itself
    original = np.where(exact, original, _earliest_similar(signatures, np.flatnonzero(~exact), threshold))
    marked = np.flatnonzero(original != itself)
    return pa.table(
        {
            "doc_id": table["doc_id"].take(marked),
            "duplicate_of": table["doc_id"].take(original[marked]),
            "kind": pa.array(["near", "exact"]).take(exact[marked].astype(np.int8)),
            "similarity": np.where(exact[marked], 1.0, _similarity(signatures, marked, original[marked])),
        }
    )


def _similarity(signatures: Signatures, these: Ints, those: Ints) -> Floats:
    """Of the bins that either document fills, the share in which they agree."""
    similarity = np.zeros(len(these))
    for start in range(0, len(these), _PAIRS_AT_ONCE):
        batch = slice(start, start + _PAIRS_AT_ONCE)
        one, other = signatures[these[batch]], signatures[those[batch]]
        filled = np.count_nonzero(one | other, axis=1)
        similarity[batch] = ratio(filled - np.count_nonzero(one != other, axis=1), filled)
    return similarity


def _earliest_similar(signatures: Signatures, documents: Ints, threshold: float) -> Ints:
    """For each of `documents`, the earliest that was found to be similar, or itself.

    Documents that agree in a band of four bins are candidates. Each is compared with the first of them and with the
    one before it, not with all, so that thousands of copies of one form cost no more than thousands of documents.
    """
    earliest = np.arange(len(signatures))
    for band in signatures.view("<u8").T:
        members = documents[band[documents] != 0]
        members = members[np.argsort(band[members], kind="stable")]
        opens = run_starts(band[members])
        later = np.flatnonzero(~opens)
        these = members[later]
        for those in (members[opens][np.cumsum(opens)[later] - 1], members[later - 1]):
            untried = np.flatnonzero(those < earliest[these])
            similar = untried[_similarity(signatures, these[untried], those[untried]) >= threshold]
            earliest[these[similar]] = those[similar]
    return earliest
