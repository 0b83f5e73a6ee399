"""The table of sentences: text, zone, section and paragraph."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Ints, dictionary, encoded, numbers, run_starts, whole
from lemmend.text.sentences.zones import HEADING
from lemmend.text.shard import SENTENCES, ZONES


def sentence_table(tokens: pa.Table, zones: Ints, paragraphs: Ints) -> pa.Table:
    codes, strings = encoded(tokens["token"])
    starts = np.flatnonzero(numbers(tokens["token_id"]) == 1)
    space = numbers(tokens["space_after"]).copy()
    space[starts - 1] = False
    # With each string also on hand with a space after it, the tokens' bytes end to end are the text.
    spaced = pa.concat_arrays([strings, pc.binary_join_element_wise(strings, "", " ")])
    pieces = spaced.take(codes + space * np.int32(len(strings)))
    _, bounds, letters = pieces.buffers()
    limits = np.frombuffer(bounds, np.int32, len(pieces) + 1).take(np.append(starts, len(pieces)))
    text = pa.StringArray.from_buffers(len(starts), pa.py_buffer(limits), letters)

    doc_codes, doc_ids = encoded(tokens["doc_id"])
    docs, is_heading = doc_codes.take(starts), zones == HEADING
    headings, titles = encoded(text.filter(pa.array(is_heading)))
    latest = np.maximum.accumulate(np.where(is_heading | run_starts(docs), np.arange(len(starts)), 0))
    section = np.full(len(starts), -1, np.int32)
    section[is_heading] = headings
    columns = [
        dictionary(docs, doc_ids),
        whole(tokens["sentence_id"]).take(starts),
        text,
        dictionary(zones, pa.array(ZONES)),
        dictionary(section.take(latest), titles),
        pa.array(paragraphs, pa.int32(), mask=paragraphs == 0),
    ]
    return pa.table(columns, schema=SENTENCES)
