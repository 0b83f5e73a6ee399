"""What each stage's gate measures. To add a check, count it here and name it in that stage's suite."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.expectations.ledger import measure_ledger
from lemmend.expectations.tally import Tally, integers
from lemmend.store.parquet import plain_type
from lemmend.tasks.features import COLUMNS, RANGES
from lemmend.text.arrays import Ints, codes_in, encoded, numbers, offsets, run_starts, whole
from lemmend.text.shard import EDITS, SENTENCES, TOKENS, UPOS, ZONES, Shard

DOCUMENTS = pa.schema([("doc_id", pa.string()), ("source_sha256", pa.string()), ("tagset", pa.string())])
SCHEMAS = {"documents": DOCUMENTS, "tokens": TOKENS, "edits": EDITS, "sentences": SENTENCES}
NEVER_NULL = ("sentence_id", "token_id", "token", "lemma", "pos", "source_row")


def measure_shape(tally: Tally, tables: Mapping[str, pa.Table]) -> bool:
    """Whether the tables have their columns and their documents. If not, nothing else can be measured."""
    wrong = 0
    for name, schema in SCHEMAS.items():
        found = {field.name: plain_type(field.type) for field in tables[name].schema}
        wrong += sum(found.get(field.name) != plain_type(field.type) for field in schema)
    tally.fault("wrong_columns", np.full(len(tally), wrong))
    if not wrong:
        tally.fault("missing_documents", tally.count(tally.documents_of(tables["documents"])) - 1)
    return not tally.faulty.any()


def measure_validate(tally: Tally, before: Shard, after: Shard) -> None:
    docs = _measure_tokens(tally, after.tokens)
    counts, rows = tally.count(docs), integers(after.tokens["source_row"])
    tally.columns["input_rows"] = integers(after.documents["input_rows"])
    tally.fault("lost_rows", tally.columns["input_rows"] - counts)
    due = np.arange(1, len(docs) + 1, dtype=np.int32) - np.repeat(offsets(counts)[:-1], counts)
    tally.fault_rows("misnumbered_tokens", docs, rows != due, due)


def measure_clean(tally: Tally, before: Shard, after: Shard) -> None:
    docs = _measure_tokens(tally, after.tokens)
    tally.fault_nulls(docs, after.tokens, ["space_after"])
    measure_ledger(tally, "clean", before, after)


def measure_sentences(tally: Tally, before: Shard, after: Shard) -> None:
    token_docs = _measure_tokens(tally, after.tokens)
    tally.fault_nulls(token_docs, after.tokens, ["space_after"])
    measure_ledger(tally, "sentences", before, after)
    docs, firsts, places = _measure_join(tally, after.tokens, token_docs, after.sentences)
    tally.fault_nulls(docs, after.sentences, ["text"])
    tally.fault_rows("unknown_zones", docs, codes_in(after.sentences["zone"], pa.array(ZONES)) < 0)
    spelt, text = _spelt(after.tokens, firsts), whole(after.sentences["text"])
    if tally.columns["unjoined_sentences"].any():
        spelt, text = spelt.take(places[0]), text.take(places[1])
    differs = numbers(pc.not_equal(spelt, text).fill_null(True))
    tally.fault_rows("wrong_texts", docs[places[1]], differs, integers(after.tokens["source_row"])[firsts[places[0]]])


def measure_features(tally: Tally, before: Shard, after: Shard) -> None:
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
    # Users' own checks may name any column of `documents`.
    tally.columns |= {f.name: documents[f.name] for f in documents.schema if not pa.types.is_nested(f.type)}


def measure_export(tally: Tally, tables: Mapping[str, pa.Table]) -> None:
    """`tables` are as read back from the files."""
    documents = tables["documents"]
    token_docs = _measure_tokens(tally, tables["tokens"])
    _measure_join(tally, tables["tokens"], token_docs, tables["sentences"])
    tally.columns["edits"] = tally.count(tally.documents_of(tables["edits"]))
    for table, count in (("tokens", "token_count"), ("sentences", "sentence_count"), ("edits", "edit_count")):
        tally.fault("lost_rows", tally.columns[table] - integers(documents[count]))


def _measure_tokens(tally: Tally, tokens: pa.Table) -> Ints:
    docs = tally.documents_of(tokens)
    sentence, token, rows = (integers(tokens[name]) for name in ("sentence_id", "token_id", "source_row"))
    tally.columns["tokens"] = tally.count(docs)
    tally.fault_nulls(docs, tokens, NEVER_NULL)
    tally.fault_rows("unknown_tags", docs, codes_in(tokens["pos"], pa.array(UPOS)) < 0, rows)
    step, opens = sentence - np.roll(sentence, 1), token == 1
    follows = ((step == 1) & opens) | ((step == 0) & (token == np.roll(token, 1) + 1))
    follows &= rows >= np.roll(rows, 1)
    firsts = np.flatnonzero(run_starts(docs))
    follows[firsts] = (sentence[firsts] == 1) & opens[firsts]
    tally.fault_rows("misnumbered_tokens", docs, ~follows, rows)
    return docs


def _measure_join(
    tally: Tally, tokens: pa.Table, token_docs: Ints, sentences: pa.Table
) -> tuple[Ints, Ints, tuple[Ints, Ints]]:
    """The sentences' documents, each sentence's first token, and the places in both of those that can be paired."""
    docs, numbered = tally.documents_of(sentences), integers(tokens["sentence_id"])
    firsts = np.flatnonzero(run_starts(token_docs) | run_starts(numbered))
    tally.columns["sentences"] = tally.count(docs)
    gap = tally.columns["sentences"] - tally.count(token_docs[firsts])
    tally.fault("unjoined_sentences", gap)
    in_tokens, in_sentences = np.flatnonzero(gap[token_docs[firsts]] == 0), np.flatnonzero(gap[docs] == 0)
    unpaired = numbered[firsts[in_tokens]] != integers(sentences["sentence_id"])[in_sentences]
    tally.fault_rows("unjoined_sentences", docs[in_sentences], unpaired)
    return docs, firsts, (in_tokens, in_sentences)


def _spelt(tokens: pa.Table, firsts: Ints) -> pa.Array:
    """Each sentence's tokens, joined by space_after."""
    codes, words = encoded(tokens["token"])
    spaced = numbers(tokens["space_after"].fill_null(False)).copy()
    spaced[firsts - 1] = False
    forms = pa.concat_arrays([words, pc.binary_join_element_wise(words, "", " ")])
    pieces = forms.take(np.maximum(codes, 0) + spaced * np.int32(len(words)))
    # The pieces lie end to end in one buffer, so the sentences need only offsets of their own.
    _, bounds, letters = pieces.buffers()
    sentence_bounds = np.frombuffer(bounds, np.int32, len(pieces) + 1).take(np.append(firsts, len(pieces)))
    return pa.StringArray.from_buffers(len(firsts), pa.py_buffer(sentence_bounds), letters)


def _outside(column: pa.ChunkedArray, lowest: float | None, highest: float | None) -> np.ndarray:
    values = integers(column)
    # Sums of floats may pass a bound by a rounding error.
    inside = np.isfinite(values)
    if lowest is not None:
        inside &= values >= lowest - 1e-9
    if highest is not None:
        inside &= values <= highest + 1e-9
    return ~inside & numbers(column.is_valid()) if column.null_count else ~inside
