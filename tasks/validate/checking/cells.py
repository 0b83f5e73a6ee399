"""The meaning of single cells: numbers, tags in lower case, and words that became null."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.validate.reading.columns import recoded, with_columns
from lemmend.text.arrays import Ints, encoded, numbers
from lemmend.text.penn import UPOS_OF

# pandas writes 1.0 in a column that once had a gap, and R writes 1e+05.
NUMBER = r"^\s*(?P<number>\d{1,10}(?:\.0)?|\d(?:\.\d+)?[eE]\+0\d)\s*$"
# The words that pandas reads as missing only in this spelling, so that their lower-case lemmas survive.
SPELLING = {"none": "None", "na": "NA", "<na>": "<NA>", "#n/a": "#N/A", "#na": "#NA"}


def whole_numbers(column: pa.ChunkedArray, pattern: str = NUMBER) -> Ints:
    """Each cell's number, or a negative one where it has none."""
    if pa.types.is_integer(column.type):
        return numbers(column)
    codes, strings = encoded(column)
    values = numbers(pc.struct_field(pc.extract_regex(strings, pattern), "number").cast(pa.float64()).fill_null(-1))
    return np.append(np.where((values < 2**31) & (values % 1 == 0), values, -1), -1).astype(np.int32).take(codes)


def with_upper_case_tags(rows: pa.Table) -> pa.Table:
    for role in ("pos", "xpos"):
        codes, tags = encoded(rows[role])
        upper = pc.utf8_upper(tags)
        respelt = pc.if_else(pc.is_in(upper, pa.array(UPOS_OF.keys())), upper, tags)
        if not respelt.equals(tags):
            rows = with_columns(rows, {role: recoded(codes, respelt)})
    return rows


def with_lost_words(rows: pa.Table) -> pa.Table:
    """Put back the words that a database or data frame took for missing values; `lost` marks those that are a guess.

    A word is told by its lemma where that survived. Otherwise it was `null`, `nan` or `n/a`, and `null` stands for it.
    """
    token, lemma = rows["token"], rows["lemma"]
    cells = {"lost": pc.and_(token.is_null(), lemma.is_null())}
    if token.null_count or lemma.null_count:
        token, lemma = token.cast(pa.string()), lemma.cast(pa.string())
        respelt = pa.array(SPELLING.values()).take(pc.index_in(lemma, pa.array(SPELLING.keys())))
        # With no tag either, the row held no word; it is left empty, to be refused.
        token = pc.coalesce(token, respelt, lemma, pc.if_else(rows["pos"].is_null(), "", "null"))
        stem = pc.struct_field(pc.extract_regex(pc.utf8_lower(token), "^(?P<stem>null|nan)(?:s|ed|ing)?$"), "stem")
        cells |= {"token": token.dictionary_encode(), "lemma": pc.coalesce(lemma, stem, token).dictionary_encode()}
    if rows["pos"].null_count:
        cells["pos"] = rows["pos"].cast(pa.string()).fill_null("").dictionary_encode()
    return with_columns(rows, cells)
