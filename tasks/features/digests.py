"""Digests that tell whether two documents, or two versions of one, differ without reading their tokens."""

from __future__ import annotations

from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.tasks.features.hashes import ODD, Hashes, hashed, scrambled
from lemmend.tasks.features.text import Text
from lemmend.text.arrays import Ints, encoded, offsets
from lemmend.text.keys import Spelt
from lemmend.text.shard import Shard


def digests(shard: Shard, text: Text) -> dict[str, pa.Array]:
    lines = Spelt(pc.binary_join_element_wise(text.texts, "", "\n"))
    tokens = text.each("hash")
    tokens += scrambled(text.lemma_hashes).take(text.lemma)
    tokens += text.tag.astype(np.uint64) * ODD
    if shard.tokens["xpos"].null_count < len(tokens):
        tokens += _hashes(shard.tokens["xpos"]) * ODD
    places = _hashes(shard.sentences["zone"]) * ODD + _hashes(shard.sentences["section"])
    tokens[text.sentence_tokens.starts] += scrambled(places)
    return {
        "text_sha256": _digest_each(lines.text, lines.bounds[offsets(text.document_sentences.sizes)]),
        "annotation_digest": _digest_each(tokens.astype("<u8", copy=False), offsets(text.document_tokens.sizes)),
    }


def _hashes(column: pa.ChunkedArray) -> Hashes:
    codes, strings = encoded(column)
    return np.append(hashed(strings), np.uint64(0)).take(codes)


def _digest_each(values: NDArray[Any], bounds: Ints) -> pa.Array:
    view = values.data
    return pa.array([sha256(view[start:end]).hexdigest() for start, end in pairwise(bounds.tolist())], pa.string())
