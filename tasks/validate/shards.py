"""Read the documents of one shard. A document that cannot be read never takes another with it."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.errors import LemmendError
from lemmend.settings import ReadOptions
from lemmend.tasks.validate.checking.endings import cut_tables
from lemmend.tasks.validate.checking.rows import CHECKED_TOKENS, Checked, check
from lemmend.tasks.validate.faults import Unreadable, over_limit, shown
from lemmend.tasks.validate.finding.metadata import OWN_COLUMNS, Record
from lemmend.tasks.validate.loader import Loader, unchanged_bytes
from lemmend.tasks.validate.reading.columns import check_settings, typed_rows
from lemmend.tasks.validate.reading.lines import decode
from lemmend.tasks.validate.source import Source
from lemmend.text.arrays import codes_in, encoded, joined, whole
from lemmend.text.emails import public_id
from lemmend.text.shard import Refusal, Shard

DOCUMENTS = pa.schema(
    [
        ("doc_id", pa.string()),
        ("source_sha256", pa.string()),
        ("input_rows", pa.int64()),
        ("tagset", pa.string()),
        ("source_text", pa.large_string()),
        *((name, pa.string()) for name in OWN_COLUMNS),
        ("metadata", pa.string()),
    ]
)
# The id of a table in memory that has no column for it.
UNNAMED = "document"


class _Document(NamedTuple):
    place: int  # among those that were checked
    doc_id: str
    sha256: str
    text: str | None
    record: Record


def read_shard(sources: Sequence[Source], options: ReadOptions) -> tuple[Shard, list[Refusal]]:
    checked, faults = Loader(sources, options).checked()
    refused = {doc: fault.refusal(sources[doc].doc_id, sources[doc].file) for doc, fault in faults.items()}
    documents = []
    for doc, source in enumerate(sources):
        try:
            if doc not in refused:
                documents.append(_Document(doc, source.doc_id, source.fingerprint, *_text_and_record(source, options)))
        except Unreadable as error:
            refused[doc] = error.fault.refusal(source.doc_id, source.text.label if source.text else source.file)
    if checked:
        for doc, fault in cut_tables(checked, {one.place: one.text for one in documents if one.text is not None}):
            refused[doc] = fault.refusal(sources[doc].doc_id, sources[doc].file)
    refusals = [refused[doc] for doc in sorted(refused)]
    if checked is None or len(refused) == len(sources):
        return Shard(DOCUMENTS.empty_table(), CHECKED_TOKENS.empty_table()), refusals
    if len(refused) > len(faults):  # The tokens still hold documents that were refused for their source text.
        shard, more = read_shard([source for doc, source in enumerate(sources) if doc not in refused], options)
        return shard, refusals + more
    return Shard(_documents(checked, documents), checked.tokens), refusals


def _text_and_record(source: Source, options: ReadOptions) -> tuple[str | None, Record]:
    """A document goes on without a source text that cannot be decoded, and its metadata says why."""
    if not source.text:
        return None, source.metadata
    data = unchanged_bytes(source.text.path, source.text.sha256)
    try:
        return decode(data, options), source.metadata
    except Unreadable as error:
        return None, source.metadata | {"source_text_unread": f"line {error.fault.line}: {error}"}


def from_table(table: pa.Table, options: ReadOptions, mask_ids: bool = True) -> Shard:
    """The shard for a table in memory, under the same rules as a file; its first fault is an error."""
    check_settings(options)
    try:
        rows = typed_rows(table, options)
    except Unreadable as error:
        raise LemmendError(f"The table cannot be read: {error}") from None
    codes, strings = encoded(rows["id"] if "id" in rows.column_names else pa.repeat(UNNAMED, rows.num_rows))
    given = [public_id(doc_id) if mask_ids else doc_id for doc_id in strings.to_pylist()]
    if not rows.num_rows or (codes < 0).any() or not all(map(str.strip, given)):
        raise LemmendError("The table has rows with no document id" if rows.num_rows else "The table has no rows")
    ids = sorted(set(given))
    docs = codes_in(pa.array(given), pa.array(ids)).take(codes)
    checked = check(rows.append_column("doc", pa.array(docs)), ids, np.zeros(len(ids), np.bool_), options)
    too_long = over_limit("the document", "max_document_tokens", options)
    faults = dict.fromkeys(np.flatnonzero(checked.counts > options.max_document_tokens).tolist(), too_long)
    for doc, fault in (faults | checked.faults).items():
        row = f", row {fault.line}" if fault.line else ""
        raise LemmendError(f"Document {shown(ids[doc])}{row}: {fault.reason.replace('on line', 'in row')}")
    documents = [_Document(doc, ids[doc], sha256, None, {}) for doc, sha256 in enumerate(_hashes(checked))]
    return Shard(_documents(checked, documents), checked.tokens)


def line_of(source: Source, source_row: int) -> int | None:
    """The line of the file that a row came from; in Parquet and SQLite, the row's number."""
    checked, _ = Loader([source], ReadOptions(max_token_characters=sys.maxsize)).checked()
    return int(checked.lines[source_row - 1]) if checked and 0 < source_row <= len(checked.lines) else None


def _hashes(checked: Checked) -> Iterator[str]:
    columns = ("source_sid", "source_tid", "token", "lemma", "pos", "xpos", "space_after")
    text = pc.binary_join_element_wise(
        *(whole(checked.tokens[name].cast(pa.string())) for name in columns), "\n", "\t", null_handling="replace"
    )
    return (hashlib.sha256(rows.as_buffer()).hexdigest() for rows in joined(text, checked.counts, ""))


def _documents(checked: Checked, documents: Sequence[_Document]) -> pa.Table:
    docs, ids, hashes, texts, records = zip(*documents, strict=True)
    places = np.array(docs)
    others = [{name: value for name, value in record.items() if name not in OWN_COLUMNS} for record in records]
    for place in np.flatnonzero(checked.guessed[places]):
        others[place]["words_read_as_null"] = str(checked.guessed[docs[place]])
    metadata = [json.dumps(record, ensure_ascii=False) if record else "{}" for record in others]
    tagsets = pa.array(["upos", "penn"]).take(checked.penn[places].astype(np.int8))
    own = ([record.get(name) for record in records] for name in OWN_COLUMNS)
    return pa.table(
        [list(ids), list(hashes), checked.counts[places], tagsets, list(texts), *own, metadata], schema=DOCUMENTS
    )
