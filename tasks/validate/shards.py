"""Read the documents of one shard. A document that cannot be read never takes another with it."""

from __future__ import annotations

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence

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
# A document's place in the shard, its id, hash, source text and metadata.
Described = tuple[int, str, str, str | None, Record]


def read_shard(sources: Sequence[Source], options: ReadOptions) -> tuple[Shard, list[Refusal]]:
    checked, faults = Loader(sources, options).checked()
    texts: dict[int, str] = {}
    records = [source.metadata for source in sources]
    late: dict[int, Refusal] = {}
    for doc, source in enumerate(sources):
        if source.text and doc not in faults:
            try:
                texts[doc] = decode(unchanged_bytes(source.text.path, source.text.sha256), options)
            except Unreadable as error:
                if error.fault.check == "encoding":
                    records[doc] = records[doc] | {"source_text_unread": f"line {error.fault.line}: {error}"}
                else:
                    late[doc] = error.fault.refusal(source.doc_id, source.text.label)
    cut = dict(cut_tables(checked, texts)) if checked else {}
    refused = {doc: fault.refusal(sources[doc].doc_id, sources[doc].file) for doc, fault in (faults | cut).items()}
    refusals = [refusal for _, refusal in sorted((refused | late).items())]
    kept = {doc: source for doc, source in enumerate(sources) if doc not in refused and doc not in late}
    if checked is None or not kept:
        return Shard(DOCUMENTS.empty_table(), CHECKED_TOKENS.empty_table()), refusals
    if cut or late:
        shard, more = read_shard(list(kept.values()), options)
        return shard, refusals + more
    described = [(doc, kept[doc].doc_id, kept[doc].fingerprint, texts.get(doc), records[doc]) for doc in kept]
    return Shard(_documents(checked, described), checked.tokens), refusals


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
    described: list[Described] = [(doc, ids[doc], sha256, None, {}) for doc, sha256 in enumerate(_hashes(checked))]
    return Shard(_documents(checked, described), checked.tokens)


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


def _documents(checked: Checked, described: Sequence[Described]) -> pa.Table:
    docs, ids, hashes, texts, records = zip(*described, strict=True)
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
