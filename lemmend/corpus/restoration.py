"""The input tables, rebuilt from an export's tokens and ledger."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.output import Document, Form, by_document, joined
from lemmend.corpus.parts import damaged, in_any, parts
from lemmend.corpus.reader import Corpus
from lemmend.text.arrays import Bools, codes_in, encoded, numbers, whole
from lemmend.text.penn import given_tags
from lemmend.text.shard import REPLACED_COLUMNS

POS = Form(".pos", header=b"id\tsid\ttid\ttoken\tlemma\tpos\n")


def input_rows(documents: pa.Table, tokens: pa.Table, edits: pa.Table) -> pa.Table:
    """The Reader's six columns, and `source_row`. A row is the first that bears its number in the edits or tokens."""
    ids, replaced = whole(documents["doc_id"]), whole(edits["replaced"])
    old = replaced.flatten()
    docs = np.concatenate(
        [np.repeat(codes_in(edits["doc_id"], ids), numbers(replaced.value_lengths())), codes_in(tokens["doc_id"], ids)]
    )

    def both(name: str) -> pa.Array:
        kind = pa.int32() if name.startswith("source_") else pa.string()
        return pa.concat_arrays([old.field(name).cast(kind), whole(tokens[name].cast(kind))])

    _, firsts = np.unique((docs.astype(np.int64) << 32) + numbers(both("source_row")), return_index=True)
    rows, docs = {name: both(name).take(firsts) for name in REPLACED_COLUMNS}, docs[firsts]
    columns = {
        "id": pa.DictionaryArray.from_arrays(docs, ids.cast(pa.string())),
        "sid": rows["source_sid"],
        "tid": rows["source_tid"],
        "token": rows["token"],
        "lemma": rows["lemma"],
        "pos": given_tags(rows["pos"], rows["xpos"], in_any(documents["tagset"], ["penn"]).take(docs)),
        "source_row": rows["source_row"],
    }
    return pa.table(columns)


def restored(corpus: Corpus) -> Iterator[Document]:
    for part in parts(corpus):
        documents = part.read("documents", ["doc_id", "tagset", "input_rows"], ())
        tokens, edits = part.read("tokens", ["doc_id", *REPLACED_COLUMNS]), part.read("edits", ["doc_id", "replaced"])
        rows = input_rows(documents, tokens, edits)
        docs, ids = encoded(rows["id"])
        short = np.bincount(docs, minlength=len(ids)) != numbers(documents["input_rows"])
        if short.any():
            raise damaged(f"The ledger does not account for every row of {ids[short.argmax()]}")
        yield from by_document(rows["id"], table_lines(rows))


def table_lines(rows: pa.Table) -> pa.LargeStringArray:
    """As the Reader writes them. A document with a tab or line break in a cell, which came from CSV, gets quotes."""

    def lines(cells: dict[str, pa.ChunkedArray]) -> pa.LargeStringArray:
        key = (cells["id"], "\t", rows["sid"], "\t", rows["tid"], "\t")
        return joined(*key, cells["token"], "\t", cells["lemma"], "\t", cells["pos"], "\n")

    cells = {name: rows[name] for name in ("id", "token", "lemma", "pos")}
    bare = lines(cells)
    codes = np.frombuffer(bare.buffers()[2] or b"", np.uint8)
    if np.count_nonzero(codes <= ord("\r")) == 6 * len(bare):
        return bare
    docs, _ = encoded(rows["id"])
    broken = numbers(pc.match_substring_regex(bare, r"\r|\n.|\n\n|(?:\t[^\t]*){6}"))
    quoted: Bools = np.isin(docs, docs[broken])
    for name, column in cells.items():
        text = whole(column.cast(pa.large_string()))
        wanted = quoted & numbers(pc.match_substring_regex(text, r'["\t\r\n]'))
        cells[name] = pc.if_else(wanted, joined('"', pc.replace_substring(text, '"', '""'), '"'), text)
    return lines(cells)
