"""A table that was cut between two rows looks whole, unless its source text shows what is missing."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow.compute as pc

from lemmend.tasks.validate.checking.rows import Checked
from lemmend.tasks.validate.faults import Fault
from lemmend.text.arrays import encoded, numbers, offsets

# Whole tables lack a few characters of their text, such as line-end hyphens; none lacks a fifth.
LEAST_SHARE = 0.8
LEAST_MISSING_LETTERS = 200
# Enough letters to find one place in a text.
ANCHOR = 40
ADVICE = "it seems to be cut off. If it is whole, take the text out of txt/"
NO_LETTER = re.compile(r"[\W_]+")


def cut_tables(checked: Checked, texts: Mapping[int, str]) -> Iterator[tuple[int, Fault]]:
    """The documents that follow their text from its start, and stop in mid-sentence long before its end."""
    if not texts:
        return
    codes, strings = encoded(checked.tokens["token"])
    lengths, bounds = numbers(pc.utf8_length(strings)), offsets(checked.counts)
    for doc, text in texts.items():
        own = codes[bounds[doc] : bounds[doc + 1]]
        if np.sum(lengths.take(own)) >= LEAST_SHARE * (len(text) - text.count(" ") - text.count("\n")):
            continue
        words = strings.take(own).to_pylist()
        table, source = (NO_LETTER.sub("", letters).lower() for letters in ("".join(words), text))
        # Someone who trims a table on purpose stops at the end of a sentence.
        if re.search(r"[.!?…][\W_]*$", "".join(words[-3:])[-ANCHOR:]) or not source.startswith(table[:ANCHOR]):
            continue
        end = source.find(table[-ANCHOR:], max(len(table) - 2 * ANCHOR, 0)) + min(len(table), ANCHOR)
        stops_early = end < min(LEAST_SHARE * len(source), len(source) - LEAST_MISSING_LETTERS)
        if stops_early and table[-ANCHOR:] in source[:end]:
            reason = f"the table stops in mid-sentence, {end / len(source):.0%} of the way through its source text"
            yield doc, Fault("cut-off", f"{reason}; {ADVICE}", int(checked.lines[bounds[doc + 1] - 1]))
