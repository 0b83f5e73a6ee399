"""The meaning of single cells: numbers, multiword ranges, spacing, and words that became null."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Bools, Ints, encoded, joined, numbers, ranges

# pandas writes 1.0 in a column that once had a gap, and R writes 1e+05.
NUMBER = r"^\s*(?P<number>\d{1,10}(?:\.0)?|\d(?:\.\d+)?[eE]\+0\d)\s*$"
NOT_GIVEN = ("", "_", "NA")
# The words that pandas reads as missing only in this spelling, so that their lower-case lemmas survive.
SPELLING = {"none": "None", "na": "NA", "<na>": "<NA>", "#n/a": "#N/A", "#na": "#NA"}


def rows_matching(column: pa.ChunkedArray | pa.Array, pattern: str, null: bool = False) -> Bools:
    codes, strings = encoded(column)
    wanted = np.append(numbers(pc.match_substring_regex(strings, pattern)), null)
    return wanted.take(codes) if wanted.any() else np.zeros(len(codes), np.bool_)


def whole_numbers(column: pa.ChunkedArray, pattern: str = NUMBER) -> Ints:
    """Each cell's number, or a negative one where it has none."""
    if pa.types.is_integer(column.type):
        return numbers(column)
    codes, strings = encoded(column)
    values = numbers(pc.struct_field(pc.extract_regex(strings, pattern), "number").cast(pa.float64()).fill_null(-1))
    return np.append(np.where((values < 2**31) & (values % 1 == 0), values, -1), -1).astype(np.int32).take(codes)


def words_and_spacing(rows: pa.Table, sids: Ints, tids: Ints) -> tuple[Bools, Ints]:
    """Which rows are words, and whether a space follows each (1, 0, or -1 where the input does not say).

    CoNLL-U and udpipe have rows that are no words: `3-4` gives the written form of words 3 and 4, and `3.1` is a
    word that was left unsaid.
    """
    spacing = np.full(rows.num_rows, -1, np.int8)
    has_notes = rows["misc"].null_count < rows.num_rows
    if pa.types.is_integer(rows["tid"].type) or not (has_notes or (tids < 0).any()):
        return np.ones(rows.num_rows, np.bool_), spacing
    docs = numbers(rows["doc"])
    spaced = np.isin(docs, np.unique(docs[rows_matching(rows["misc"], "Spaces?After=")]))
    spacing[spaced] = ~rows_matching(rows["misc"], "SpaceAfter=No")[spaced]
    first = whole_numbers(rows["tid"], r"^(?P<number>\d{1,9})-\d+$")
    last = whole_numbers(rows["tid"], r"^\d+-(?P<number>\d{1,9})$")
    untagged = rows_matching(rows["pos"], f"^(?:{'|'.join(NOT_GIVEN)})$", null=True)
    spans = np.flatnonzero((first >= 0) & (last > first) & (last - first < 100) & untagged)
    words = ~(rows_matching(rows["tid"], r"^\d+\.[1-9]\d?$") & numbers(rows["misc"].is_valid()))
    words[spans] = False

    # Spacing is taken from a range only where its words follow it.
    counts = (last - first + 1)[spans]
    ends = np.minimum(spans + counts, len(docs) - 1)
    followed = (spans + counts == ends) & (docs[ends] == docs[spans]) & (sids[ends] == sids[spans])
    followed &= (tids[ends] == last[spans]) & spaced[spans]
    spans, counts, ends = spans[followed], counts[followed], ends[followed]
    forms = rows["token"].take(ranges(spans + 1, counts)).cast(pa.string()).combine_chunks()
    glued = numbers(pc.equal(joined(forms, counts, ""), rows["token"].take(spans).cast(pa.string())).fill_null(False))
    spacing[ranges(spans[glued] + 1, counts[glued])] = 0
    spacing[ends] = spacing[spans]
    return words, spacing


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
    return pa.table({**dict(zip(rows.column_names, rows.columns, strict=True)), **cells})
