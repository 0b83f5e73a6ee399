"""A shard: the Arrow tables of some whole documents, as they pass from stage to stage."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import get_args

import pyarrow as pa

from lemmend.settings import Zone

WORD = pa.dictionary(pa.int32(), pa.string())

UPOS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
ZONES: tuple[str, ...] = get_args(Zone)

TOKENS = pa.schema(
    [
        ("doc_id", WORD),
        ("sentence_id", pa.int32()),
        ("token_id", pa.int32()),
        ("token", WORD),
        ("lemma", WORD),
        ("pos", WORD),
        ("xpos", WORD),  # the input's own tag, where that is not UPOS
        ("space_after", pa.bool_()),  # null after validate, unless the input says
        ("source_row", pa.int32()),  # from 1 in each document; the first row of a joined token
        ("source_sid", pa.int32()),
        ("source_tid", pa.int32()),
    ]
)

# What an edit's `before` and `after` show.
FIELDS = ("token", "lemma", "pos", "sentence", "order", "zone", "language")
# Those that are columns of `tokens`.
TOKEN_FIELDS = FIELDS[:3]
# How they show a sentence break.
BREAK = "¶"

REPLACED_COLUMNS = ("source_row", "source_sid", "source_tid", "token", "lemma", "pos", "xpos")

EDITS = pa.schema(
    [
        ("doc_id", WORD),
        ("stage", WORD),
        ("rule", WORD),
        ("field", WORD),
        ("source_row", pa.int32()),
        ("before", WORD),
        ("after", WORD),
        ("replaced", pa.list_(pa.struct([TOKENS.field(name) for name in REPLACED_COLUMNS]))),
        ("confidence", pa.float64()),
    ]
)

SUGGESTIONS = pa.schema(
    [EDITS.field(name) for name in ("doc_id", "rule", "source_row", "before", "after", "confidence", "field")]
)

SENTENCES = pa.schema(
    [
        ("doc_id", WORD),
        ("sentence_id", pa.int32()),
        ("text", pa.string()),
        ("zone", WORD),
        ("section", WORD),
        ("paragraph_id", pa.int32()),  # null where the input does not show paragraphs
    ]
)

REFERENCES = pa.schema(
    [("doc_id", WORD), ("number", pa.int32()), ("text", pa.string()), ("year", pa.int32()), ("doi", pa.string())]
)


@dataclass(frozen=True)
class Shard:
    """Every table holds its documents' rows together, in the order of `documents`.

    A document's edits stand in the order in which they were made. `replaced` holds the tokens as an edit found them,
    and is empty where the edit changed one field of one token, since `before` then says it all.
    """

    documents: pa.Table
    tokens: pa.Table
    edits: pa.Table = field(default_factory=EDITS.empty_table)
    sentences: pa.Table = field(default_factory=SENTENCES.empty_table)
    suggestions: pa.Table = field(default_factory=SUGGESTIONS.empty_table)
    references: pa.Table = field(default_factory=REFERENCES.empty_table)
    # Per-document rows from which the corpus-wide tables are summed.
    partials: dict[str, pa.Table] = field(default_factory=dict)

    def tables(self) -> dict[str, pa.Table]:
        """Each table by its name, without the partials."""
        return {name: getattr(self, name) for name in TABLE_NAMES}


TABLE_NAMES = tuple(table.name for table in fields(Shard) if table.name != "partials")


@dataclass(frozen=True)
class Refusal:
    """Why a document, or a whole file, is in quarantine."""

    doc_id: str
    file: str
    line: int | None
    stage: str
    check: str
    reason: str
