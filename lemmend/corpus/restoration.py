"""The input tables, rebuilt from an export's tokens and ledger."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.output import Document, Form, by_document, joined
from lemmend.corpus.parts import damaged, in_any, parts
from lemmend.corpus.reader import Corpus
from lemmend.text.arrays import Bools, Ints, codes_in, encoded, numbers, whole
from lemmend.text.penn import given_tags
from lemmend.text.shard import REPLACED_COLUMNS, TOKEN_FIELDS

POS = Form(".pos", header=b"id\tsid\ttid\ttoken\tlemma\tpos\n")
# Those that `input_rows` needs.
EDIT_COLUMNS = ["doc_id", "field", "source_row", "before", "replaced"]


def input_rows(documents: pa.Table, tokens: pa.Table, edits: pa.Table) -> pa.Table:
    """The Reader's six columns, and `source_row`. Each value is as the first edit to record it found it.

    So a row is the first that bears its number in `replaced` or else in the tokens, but for any field that an edit
    with an empty `replaced` had changed by then.
    """
    ids, replaced = whole(documents["doc_id"]), whole(edits["replaced"])
    old, sizes, edit_docs = replaced.flatten(), numbers(replaced.value_lengths()), codes_in(edits["doc_id"], ids)
    docs = np.concatenate([np.repeat(edit_docs, sizes), codes_in(tokens["doc_id"], ids)])
    seen_at = np.concatenate([np.repeat(np.arange(len(edits)), sizes), np.full(len(tokens), len(edits))])

    def both(name: str) -> list[pa.Array]:
        kind = pa.int32() if name.startswith("source_") else pa.string()
        return [old.field(name).cast(kind), whole(tokens[name].cast(kind))]

    keys, firsts = _firsts(docs, numbers(pa.concat_arrays(both("source_row"))))
    rows = {name: pa.concat_arrays(both(name)).take(firsts) for name in REPLACED_COLUMNS if name not in TOKEN_FIELDS}
    field, before = codes_in(edits["field"], pa.array(TOKEN_FIELDS)), whole(edits["before"].cast(pa.string()))
    for code, name in enumerate(TOKEN_FIELDS):
        simple = np.flatnonzero((field == code) & (sizes == 0))
        edited, earliest = _firsts(edit_docs[simple], numbers(edits["source_row"])[simple])
        simple, sources = simple[earliest], firsts.copy()
        at = np.searchsorted(keys, edited).clip(max=len(keys) - 1)
        sooner = (keys[at] == edited) & (simple < seen_at[firsts[at]])
        sources[at[sooner]] = len(docs) + simple[sooner]
        rows[name] = pa.concat_arrays([*both(name), before]).take(sources)

    docs = docs[firsts]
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


def _firsts(docs: Ints, source_rows: Ints) -> tuple[Ints, Ints]:
    """A rising number for each distinct row of a document, and the place at which each first stands."""
    return np.unique((docs.astype(np.int64) << 32) + source_rows, return_index=True)


def restored(corpus: Corpus) -> Iterator[Document]:
    for part in parts(corpus):
        documents = part.read("documents", ["doc_id", "tagset", "input_rows"], ())
        tokens, edits = part.read("tokens", ["doc_id", *REPLACED_COLUMNS]), part.read("edits", EDIT_COLUMNS)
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
