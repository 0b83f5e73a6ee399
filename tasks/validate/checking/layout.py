"""What the input records of the text's layout: spaces, paragraphs, and how contractions are written."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.validate.checking.cells import whole_numbers
from lemmend.tasks.validate.reading.columns import recoded, rows_matching
from lemmend.text.arrays import Bools, Ints, dictionary, encoded, joined, numbers, ranges, run_starts, whole
from lemmend.text.draft import PARAGRAPH_BREAK
from lemmend.text.shard import WORD

UNKNOWN = -1
NO_TAG = "^(?:|_|NA)$"
LONGEST_RANGE = 100


def words_of(rows: pa.Table, sids: Ints, tids: Ints) -> tuple[Bools, dict[str, pa.Array]]:
    """Which rows are words, and the columns `spacing` (1, 0 or UNKNOWN), `new_paragraph` and `written`.

    CoNLL-U and udpipe have rows that are no words: `3.1` is a word that was left unsaid, and the range `3-4` gives the
    written form of words 3 and 4.
    """
    words, spacing, written = np.ones(len(rows), np.bool_), _spacing(rows), pa.nulls(len(rows), WORD)
    new_paragraph = rows_matching(rows["misc"], "NewPar=Yes")
    if not pa.types.is_integer(rows["tid"].type) and (tids < 0).any():
        first = whole_numbers(rows["tid"], r"^(?P<number>\d{1,9})-\d+$")
        last = whole_numbers(rows["tid"], r"^\d+-(?P<number>\d{1,9})$")
        untagged = rows_matching(rows["pos"], NO_TAG, null=True)
        spans = np.flatnonzero((first >= 0) & (last > first) & (last - first < LONGEST_RANGE) & untagged)
        words = ~(rows_matching(rows["tid"], r"^\d+\.[1-9]\d?$") & numbers(rows["misc"].is_valid()))
        words[spans] = False
        # A paragraph that opens on such a row opens with the next word.
        new_paragraph[words] = np.diff(np.cumsum(new_paragraph)[words], prepend=0) > 0

        # A range tells something only where its words follow it.
        docs, sizes = numbers(rows["doc"]), (last - first + 1)[spans]
        ends = np.minimum(spans + sizes, len(rows) - 1)
        followed = (docs[ends] == docs[spans]) & (sids[ends] == sids[spans]) & (tids[ends] == last[spans])
        followed &= (spans + sizes == ends) & ~rows_matching(rows["token"], "^_?$", null=True)[spans]
        written = _read_ranges(rows["token"], spans[followed], sizes[followed], spacing)
    return words, {"spacing": pa.array(spacing), "new_paragraph": pa.array(new_paragraph), "written": written}


def _read_ranges(tokens: pa.ChunkedArray, spans: Ints, sizes: Ints, spacing: Ints) -> pa.Array:
    """The column `written`, for ranges in the rows `spans` with `sizes` words each. Fills in their words' `spacing`.

    The last word takes the range's own spacing. Words that spell the range have no space between them:

        token     can't  ca  n't     du  de  le
        spacing   1      0   1       1   ?   1
        written   -      -   -       -   du  ""
    """
    inside, forms = ranges(spans + 1, sizes), whole(tokens.take(spans).cast(pa.string()))
    glued = numbers(pc.equal(joined(whole(tokens.take(inside).cast(pa.string())), sizes, ""), forms))
    spacing[inside] = np.repeat(np.where(glued, 0, UNKNOWN), sizes)
    spacing[spans + sizes] = spacing[spans]

    codes = np.full(len(tokens), -1, np.int32)
    codes[inside[np.repeat(~glued, sizes)]] = len(forms)
    codes[spans[~glued] + 1] = np.flatnonzero(~glued)
    return recoded(codes, pa.concat_arrays([forms, pa.array([""])]))


def _spacing(rows: pa.Table) -> Ints:
    """A document with no such note says nothing. Nor does one whose `token_with_ws` was trimmed on its way here."""
    spacing = np.full(rows.num_rows, UNKNOWN, np.int8)
    if (noted := rows_matching(rows["misc"], "Spaces?After=|Whitespace=Yes")).any():
        docs = numbers(rows["doc"])
        told = np.isin(docs, docs[noted])
        spacing[told] = ~rows_matching(rows["misc"], "(?:SpaceAfter|Whitespace)=No")[told]
    return spacing


def layout_columns(rows: pa.Table, opens_document: Bools) -> dict[str, pa.Array]:
    """`space_after`, `break_before` and `written`, for words in their order."""
    spacing, new_paragraph = numbers(rows["spacing"]), numbers(rows["new_paragraph"])
    if rows["misc"].null_count < rows.num_rows:
        paragraph = whole_numbers(rows["misc"], r"Paragraph=(?P<number>\d{1,10})")
        new_paragraph = new_paragraph | (run_starts(paragraph) & ~opens_document & (paragraph >= 0))
        onset = np.roll(whole_numbers(rows["misc"], r"TokenRange=(?P<number>\d{1,10})"), -1)
        offset = whole_numbers(rows["misc"], r"TokenRange=[\d.]+:(?P<number>\d{1,10})")
        measured = (spacing == UNKNOWN) & (offset >= 0) & (onset >= offset) & ~np.roll(opens_document, -1)
        spacing = np.where(measured, onset > offset, spacing)
    known = spacing != UNKNOWN
    return {
        "space_after": pa.array(spacing == 1, mask=~known) if known.any() else pa.nulls(len(known), pa.bool_()),
        "break_before": pa.array(new_paragraph * np.int8(PARAGRAPH_BREAK)),
        "written": dictionary(*encoded(rows["written"])),
    }
