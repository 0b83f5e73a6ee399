"""Read the documents of one shard. A document that cannot be read never takes another with it."""

from __future__ import annotations

import hashlib
import itertools
import json
import sys
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.errors import LemmendError
from lemmend.settings import ReadOptions
from lemmend.tasks.validate.checking.rows import Checked, check
from lemmend.tasks.validate.faults import Unreadable, over_limit, shown
from lemmend.tasks.validate.finding.metadata import OWN_COLUMNS, Record
from lemmend.tasks.validate.loader import Loader, unchanged_bytes
from lemmend.tasks.validate.reading import spool
from lemmend.tasks.validate.reading.columns import typed_rows
from lemmend.tasks.validate.reading.lines import bounds_of, bytes_of, decode
from lemmend.tasks.validate.source import Source
from lemmend.text.arrays import codes_in, encoded, offsets, whole
from lemmend.text.shard import TOKENS, Refusal, Shard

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
# A document's place in the shard, its id, hash, source text and metadata.
Described = tuple[int, str, str, str | None, Record]


def read_shard(sources: Sequence[Source], options: ReadOptions) -> tuple[Shard, list[Refusal]]:
    checked, faults = Loader(sources, options).checked()
    refused = {doc: fault.refusal(sources[doc].doc_id, sources[doc].file) for doc, fault in faults.items()}
    texts: dict[int, str] = {}
    for doc, source in enumerate(sources):
        if source.text and doc not in refused:
            try:
                texts[doc] = decode(unchanged_bytes(source.text.path, source.text.sha256), options)
            except Unreadable as error:
                refused[doc] = error.fault.refusal(source.doc_id, source.text.label)
    refusals = [refused[doc] for doc in sorted(refused)]
    kept = [doc for doc in range(len(sources)) if doc not in refused]
    if checked is None or not kept:
        return Shard(DOCUMENTS.empty_table(), TOKENS.empty_table()), refusals
    if len(refused) > len(faults):
        shard, later = read_shard([sources[doc] for doc in kept], options)
        return shard, refusals + later
    described = [
        (doc, sources[doc].doc_id, sources[doc].fingerprint, texts.get(doc), sources[doc].metadata) for doc in kept
    ]
    return Shard(_documents(checked, described), checked.tokens), refusals


def from_table(table: pa.Table, options: ReadOptions) -> Shard:
    """The shard for a table in memory, under the same rules as a file; its first fault is an error."""
    try:
        rows = typed_rows(table)
    except Unreadable as error:
        raise LemmendError(f"The table cannot be read: {error}") from None
    ids = sorted(encoded(rows["id"])[1].to_pylist())
    if not rows.num_rows or rows["id"].null_count or not all(map(str.strip, ids)):
        raise LemmendError("The table has rows with no document id" if rows.num_rows else "The table has no rows")
    docs = codes_in(rows["id"], pa.array(ids))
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


def first_line(source: Source) -> int:
    if not source.spooled:
        return 2
    with source.path.open("rb") as stream:
        stream.seek(source.extent.start + source.extent.length)
        return int(np.frombuffer(stream.read(spool.LINE_BYTES), np.int64)[0])


def _hashes(checked: Checked) -> Iterator[str]:
    columns = ("source_sid", "source_tid", "token", "lemma", "pos", "xpos", "space_after")
    text = pc.binary_join_element_wise(
        *(whole(checked.tokens[name].cast(pa.string())) for name in columns), "\n", "\t", null_handling="replace"
    )
    data, bounds = bytes_of(text), bounds_of(text)[offsets(checked.counts)].tolist()
    return (hashlib.sha256(data[start:end]).hexdigest() for start, end in itertools.pairwise(bounds))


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
