"""What several gates measure. A stage's own measures stand with its declaration, under tasks/."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from lemmend.expectations.moves import Moves
from lemmend.expectations.tally import Tally, integers
from lemmend.store.parquet import plain_type
from lemmend.text.arrays import Ints, codes_in, run_starts
from lemmend.text.shard import EDITS, REFERENCES, SENTENCES, SUGGESTIONS, TOKENS, UPOS, Shard

DOCUMENTS = pa.schema([("doc_id", pa.string()), ("source_sha256", pa.string()), ("tagset", pa.string())])
SCHEMAS = {
    "documents": DOCUMENTS,
    "tokens": TOKENS,
    "edits": EDITS,
    "sentences": SENTENCES,
    "suggestions": SUGGESTIONS,
    "references": REFERENCES,
}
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


def measure_tokens(tally: Tally, shard: Shard) -> Ints:
    """Gives each token's document."""
    tokens = shard.tokens
    docs = tally.documents_of(tokens)
    sentence, token, rows = (integers(tokens[name]) for name in ("sentence_id", "token_id", "source_row"))
    tally.columns["tokens"] = tally.count(docs)
    tally.fault_nulls(docs, tokens, NEVER_NULL)
    tally.fault_rows("unknown_tags", docs, codes_in(tokens["pos"], pa.array(UPOS)) < 0, rows)
    step, opens = sentence - np.roll(sentence, 1), token == 1
    follows = ((step == 1) & opens) | ((step == 0) & (token == np.roll(token, 1) + 1))
    due = Moves.of(shard.edits, tally).in_text_order(docs, rows)
    follows &= due >= np.roll(due, 1)
    firsts = np.flatnonzero(run_starts(docs))
    follows[firsts] = (sentence[firsts] == 1) & opens[firsts]
    tally.fault_rows("misnumbered_tokens", docs, ~follows, rows)
    return docs


def measure_join(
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
