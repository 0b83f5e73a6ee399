"""Tell the quotes that a program put around a TSV cell from those that the Reader found in the text."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.validate.faults import Fault
from lemmend.tasks.validate.reading.columns import recoded, rows_matching, with_columns
from lemmend.text.arrays import Bools, encoded, numbers

CELL = r'"(?:[^"]|"")*"'
# No program quotes a plain word and leaves the header bare, so "word" shows nothing. Nor does a ruled line of quotes.
INCONCLUSIVE = r'^"(?:[\pL\pN]*|"{8,})"$'
BACKSLASHES = Fault("quoting", "a backslash here may be text or an escape; save the table with quotes doubled instead")


def unquoted(column: pa.ChunkedArray, where: Bools | bool = True) -> pa.Array | pa.ChunkedArray:
    """The column with the quoting of its well-formed cells undone."""
    wanted = rows_matching(column, f"^{CELL}$") & where
    if not wanted.any():
        return column
    codes, strings = encoded(column)
    inner = pc.replace_substring(pc.utf8_slice_codeunits(strings, 1, -1), '""', '"')
    return recoded(np.where(wanted, codes + len(strings), codes), pa.concat_arrays([strings, inner]))


def unquote(rows: pa.Table, bare: Bools) -> pa.Table:
    """Undo the quoting in those `bare` documents where every quote belongs to a well-formed quoted cell.

    One lone quote shows that a document is the Reader's own, and then all its cells stay as they are.
    """
    quoted = {role: rows_matching(rows[role], f"^{CELL}$") for role in ("token", "lemma", "pos", "xpos")}
    if not any(flags.any() for flags in quoted.values()):
        return rows
    docs = numbers(rows["doc"])
    shown_quoted, shown_bare = np.zeros_like(bare), ~bare
    for role, flags in quoted.items():
        shown_quoted[docs[flags if role == "pos" else flags & ~rows_matching(rows[role], INCONCLUSIVE)]] = True
        shown_bare[docs[rows_matching(rows[role], '"') & ~flags]] = True
    return with_columns(rows, {role: unquoted(rows[role], (shown_quoted & ~shown_bare)[docs]) for role in quoted})


def escaped_quotes(rows: pa.Table, bare: Bools) -> Bools:
    """The rows whose token is a backslash and a quote, in `bare` documents that have no quote without a backslash."""
    escaped = rows_matching(rows["token"], r'^\\"$')
    if escaped.any():
        docs = numbers(rows["doc"])
        escaped &= bare[docs] & ~np.isin(docs, docs[rows_matching(rows["token"], r'(?:^|[^\\])"')])
    return escaped
