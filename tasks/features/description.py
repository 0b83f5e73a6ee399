"""The stage's two steps: describe each shard, then sum the shards into corpus-wide tables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.abbreviations import find_abbreviations
from lemmend.tasks.features.columns import COLUMNS
from lemmend.tasks.features.counts import count_lemmas, count_subjects
from lemmend.tasks.features.digests import digests
from lemmend.tasks.features.documents import document_counts, prose_measures
from lemmend.tasks.features.duplicates import find_duplicates, sketch
from lemmend.tasks.features.front_matter import front_matter
from lemmend.tasks.features.keywords import keywords
from lemmend.tasks.features.sentences import measure_sentences, sentence_columns
from lemmend.tasks.features.text import Text
from lemmend.tasks.features.totals import terms, vocabulary
from lemmend.text.shard import Shard

PIECE_ROWS = 1_000_000


def describe(shard: Shard, options: FeatureOptions) -> Shard:
    """The shard with features on its sentences and documents, and with its partials."""
    text = Text(shard)
    sentences = measure_sentences(text, options)
    prose = text.sentence_tokens.spread(sentences.prose)
    repetition_rate, signatures = sketch(text, prose)
    columns = {
        **front_matter(text, shard.edits),
        **document_counts(text, sentences, text.by_document(shard.edits).sizes),
        **prose_measures(text, sentences, prose),
        "repetition_rate": repetition_rate,
        **digests(shard, text),
    }
    signatures = signatures.append_column("text_sha256", columns["text_sha256"])
    return replace(
        shard,
        sentences=_extended(shard.sentences, COLUMNS["sentences"], sentence_columns(text, sentences)),
        documents=_extended(shard.documents, COLUMNS["documents"], columns),
        partials={
            "lemmas": count_lemmas(text, prose),
            **count_subjects(text, prose, options),
            "abbreviations": find_abbreviations(text),
            "signatures": signatures.filter(text.document_tokens.sizes > 0),
        },
    )


def corpus_tables(
    parts: Callable[[str], Iterable[pa.Table]], options: FeatureOptions
) -> Iterator[tuple[str, pa.Table]]:
    """(table name, piece) for each corpus-wide table, from `parts(name)`, which streams a partial shard by shard.

    There must be at least one shard. Every table has at least one piece, and no piece depends on the sharding.
    """
    tables: dict[str, Callable[[], Iterable[pa.Table]]] = {
        "vocabulary": lambda: vocabulary(parts("lemmas"), options),
        "keywords": lambda: keywords(partial(parts, "content"), sum(map(len, parts("signatures"))), options),
        "terms": lambda: terms(parts("phrases"), options),
        "abbreviations": lambda: map(_decoded, parts("abbreviations")),
        "duplicates": lambda: [find_duplicates(parts("signatures"), options.near_duplicate)],
    }
    for name, pieces in tables.items():
        for piece in _evenly_cut(pieces()):
            yield name, piece


def _extended(table: pa.Table, names: Iterable[str], columns: Mapping[str, NDArray[Any] | pa.Array]) -> pa.Table:
    """The table with these columns added in order. NaN becomes null."""
    for name in names:
        values = columns[name]
        if isinstance(values, np.ndarray):
            values = pa.array(values, mask=np.isnan(values))
        table = table.append_column(name, values)
    return table


def _decoded(table: pa.Table) -> pa.Table:
    types = {field.name: pa.string() if pa.types.is_dictionary(field.type) else field.type for field in table.schema}
    return table.cast(pa.schema(types))


def _evenly_cut(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """The same rows in pieces of PIECE_ROWS, and a last one with the rest."""
    held: list[pa.Table] = []
    rows = 0
    for piece in pieces:
        held.append(piece)
        rows += len(piece)
        while rows > PIECE_ROWS:
            table = pa.concat_tables(held)
            yield table.slice(0, PIECE_ROWS).combine_chunks()
            held, rows = [table.slice(PIECE_ROWS)], rows - PIECE_ROWS
    if held:
        yield pa.concat_tables(held).combine_chunks()
