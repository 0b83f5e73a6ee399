"""Tell the quotes that a program put around a TSV cell from those that the Reader found in the text."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.validate.faults import Fault
from lemmend.tasks.validate.reading.columns import rows_matching
from lemmend.text.arrays import Bools, Ints, encoded, numbers

CELL = r'"(?:[^"]|"")*"'
# No program quotes a plain word and leaves the header bare, so "word" shows nothing. Nor does a ruled line of quotes.
INCONCLUSIVE = r'^"(?:[\pL\pN]*|"{8,})"$'
BACKSLASHES = Fault("quoting", "a backslash here may be text or an escape; save the table with quotes doubled instead")


def _matching(strings: pa.Array, pattern: str) -> Bools:
    return np.append(numbers(pc.match_substring_regex(strings, pattern)), False)


def _unquoted(codes: Ints, strings: pa.Array, wanted: Bools) -> pa.DictionaryArray:
    inner = pc.replace_substring(pc.utf8_slice_codeunits(strings, 1, -1), '""', '"')
    merged, distinct = encoded(pa.concat_arrays([strings, inner]))
    indices = pa.array(merged.take(np.where(wanted, codes + len(strings), codes)), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(indices, distinct)


def unquoted_ids(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    codes, strings = encoded(column)
    quoted = _matching(strings, f"^{CELL}$")
    return _unquoted(codes, strings, quoted[codes]) if quoted.any() else column


def unquote(rows: pa.Table, bare: Bools) -> pa.Table:
    """Undo the quoting in those `bare` documents where every quote belongs to a well-formed quoted cell.

    One lone quote shows that a document is the Reader's own, and then all its cells stay as they are.
    """
    columns = {role: encoded(rows[role]) for role in ("token", "lemma", "pos", "xpos")}
    quoted = {role: _matching(strings, f"^{CELL}$") for role, (_, strings) in columns.items()}
    if not any(flags.any() for flags in quoted.values()):
        return rows
    docs = numbers(rows["doc"])
    shown_quoted, shown_bare = np.zeros_like(bare), ~bare
    for role, (codes, strings) in columns.items():
        telling = quoted[role] if role == "pos" else quoted[role] & ~_matching(strings, INCONCLUSIVE)
        shown_quoted[docs[telling[codes]]] = True
        shown_bare[docs[(_matching(strings, '"') & ~quoted[role])[codes]]] = True
    in_quoted_document = (shown_quoted & ~shown_bare)[docs]
    for role, (codes, strings) in columns.items():
        column = _unquoted(codes, strings, quoted[role][codes] & in_quoted_document) if len(strings) else rows[role]
        rows = rows.set_column(rows.schema.get_field_index(role), role, column)
    return rows


def escaped_quotes(rows: pa.Table, bare: Bools) -> Bools:
    """The rows whose token is a backslash and a quote, in `bare` documents that have no quote without a backslash."""
    escaped = rows_matching(rows["token"], r'^\\"$')
    if escaped.any():
        docs = numbers(rows["doc"])
        escaped &= bare[docs] & ~np.isin(docs, docs[rows_matching(rows["token"], r'(?:^|[^\\])"')])
    return escaped
