"""The features stage."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend import plugins
from lemmend.expectations.tally import Tally, integers
from lemmend.settings import Settings
from lemmend.tasks import features
from lemmend.tasks.export.columns import descriptions
from lemmend.tasks.features import COLUMNS, RANGES
from lemmend.tasks.stage import Stage
from lemmend.text.arrays import numbers
from lemmend.text.lexicon import DATA
from lemmend.text.shard import SENTENCES, TABLE_NAMES, Shard

LEAST_JUDGED_TOKENS = 200


def _own_columns(settings: Settings) -> list[plugins.Column]:
    return [column for module in plugins.modules(settings) for column in plugins.columns_of(module)]


def change(shard: Shard, settings: Settings) -> Shard:
    return plugins.with_columns(features.describe(shard, settings.features), _own_columns(settings))


def describe(table: str, settings: Settings) -> dict[str, str]:
    own = _own_columns(settings) if table == "documents" else []
    return descriptions(table) | {column.name: column.description for column in own}


def measure(tally: Tally, before: Shard, after: Shard) -> None:
    documents, sentences = after.documents, after.sentences
    sentence_docs, token_counts = tally.documents_of(sentences), tally.count(tally.documents_of(after.tokens))
    for name, table, docs in (("documents", documents, np.arange(len(tally))), ("sentences", sentences, sentence_docs)):
        tally.fault("wrong_columns", np.full(len(tally), len(set(COLUMNS[name]) - set(table.column_names))))
        for column, (lowest, highest) in RANGES[name].items():
            if column in table.column_names:
                tally.fault_rows("features_out_of_range", docs, _outside(table[column], lowest, highest))

    kept = after.tokens is before.tokens or after.tokens.equals(before.tokens)
    kept = kept and sentences.select(SENTENCES.names).equals(before.sentences)
    tally.fault("altered_tables", np.full(len(tally), not kept))
    lemmas = after.partials["lemmas"]
    for counted in (
        integers(documents["token_count"]),
        tally.total(sentence_docs, integers(sentences["token_count"])),
        tally.total(tally.documents_of(lemmas), integers(lemmas["count"])),
    ):
        tally.fault("miscounted_tokens", counted - token_counts)
    tally.columns |= _judged(documents)
    # Users' own checks may name any column of `documents`.
    tally.columns |= {f.name: documents[f.name] for f in documents.schema if not pa.types.is_nested(f.type)}


def _judged(documents: pa.Table) -> dict[str, pa.Array]:
    """The measures that the shipped warnings judge: null where a document is too short for them to mean much."""
    tokens, prose = integers(documents["token_count"]), integers(documents["prose_token_count"])

    def where(enough: np.ndarray, values: pa.ChunkedArray | np.ndarray) -> pa.Array:
        return pc.if_else(pa.array(enough >= LEAST_JUDGED_TOKENS), values, None)

    prose_share = prose / np.maximum(tokens, 1)
    judged = {name: where(tokens, documents[name]) for name in ("debris_share", "language", "text_sha256")}
    judged |= {name: where(prose, documents[name]) for name in ("unknown_word_rate", "sentence_length_mean")}
    judged["prose_share"] = where(tokens, prose_share)
    judged["nominal_share"] = where(prose, pc.add(documents["noun_share"], documents["propn_share"]))
    # A quantile needs a value, so here a short document counts as prose.
    everyone = {"corpus_prose_share": judged["prose_share"].fill_null(1.0)}
    return {f"judged_{name}": values for name, values in judged.items()} | everyone


def _outside(column: pa.ChunkedArray, lowest: float | None, highest: float | None) -> np.ndarray:
    values = integers(column)
    # Sums of floats may pass a bound by a rounding error.
    inside = np.isfinite(values)
    if lowest is not None:
        inside &= values >= lowest - 1e-9
    if highest is not None:
        inside &= values <= highest + 1e-9
    return ~inside & numbers(column.is_valid()) if column.null_count else ~inside


STAGE = Stage(
    name="features",
    options=lambda settings: settings.features,
    code=(Path(__file__).parent, DATA / "stop_words.txt", DATA / "syllables.parquet"),
    change=change,
    measure=measure,
    tables=TABLE_NAMES,
    final=TABLE_NAMES,
    describe=describe,
)
