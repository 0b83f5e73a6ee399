"""The sentences stage."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend import plugins
from lemmend.expectations.ledger import measure_ledger
from lemmend.expectations.metrics import measure_join, measure_tokens
from lemmend.expectations.tally import Tally, integers
from lemmend.tasks.stage import Stage
from lemmend.text import sentences
from lemmend.text.arrays import Ints, codes_in, encoded, numbers, whole
from lemmend.text.corrections import USER_RULE
from lemmend.text.shard import TABLE_NAMES, ZONES, Shard


def measure(tally: Tally, before: Shard, after: Shard) -> None:
    token_docs = measure_tokens(tally, after)
    tally.fault_nulls(token_docs, after.tokens, ["space_after"])
    measure_ledger(tally, "sentences", before, after)
    tally.columns["removed_share"] = _removed_share(tally, before, after)
    docs, firsts, places = measure_join(tally, after.tokens, token_docs, after.sentences)
    tally.fault_nulls(docs, after.sentences, ["text"])
    tally.fault_rows("unknown_zones", docs, codes_in(after.sentences["zone"], pa.array(ZONES)) < 0)
    spelt, text = _spelt(after.tokens, firsts), whole(after.sentences["text"])
    if tally.columns["unjoined_sentences"].any():
        spelt, text = spelt.take(places[0]), text.take(places[1])
    differs = numbers(pc.not_equal(spelt, text).fill_null(True))
    tally.fault_rows("wrong_texts", docs[places[1]], differs, integers(after.tokens["source_row"])[firsts[places[0]]])


def _removed_share(tally: Tally, before: Shard, after: Shard) -> np.ndarray:
    """The share of each document's characters that this stage's rules took out, the user's own corrections aside."""

    def characters(strings: pa.ChunkedArray) -> Ints:
        codes, distinct = encoded(strings)
        return np.append(numbers(pc.utf8_length(pc.replace_substring(distinct, " ", ""))), [0]).take(codes)

    def is_(column: str, value: str) -> np.ndarray:
        return np.asarray(codes_in(after.edits[column], pa.array([value])) == 0)

    removing = is_("after", "") & is_("field", "token") & is_("stage", "sentences") & ~is_("rule", USER_RULE)
    removals = after.edits.select(["doc_id", "before"]).filter(removing)
    if not len(removals):
        return np.zeros(len(tally))
    removed = tally.total(tally.documents_of(removals), characters(removals["before"]))
    given = tally.total(tally.documents_of(before.tokens), characters(before.tokens["token"]))
    share: np.ndarray = (removed / np.maximum(given, 1)).round(4)
    return share


def _spelt(tokens: pa.Table, firsts: Ints) -> pa.Array:
    """Each sentence's tokens, joined by space_after."""
    codes, words = encoded(tokens["token"])
    spaced = numbers(tokens["space_after"].fill_null(False)).copy()
    spaced[firsts - 1] = False
    forms = pa.concat_arrays([words, pc.binary_join_element_wise(words, "", " ")])
    pieces = forms.take(np.maximum(codes, 0) + spaced * np.int32(len(words)))
    # The pieces lie end to end in one buffer, so the sentences need only offsets of their own.
    _, bounds, letters = pieces.buffers()
    sentence_bounds = np.frombuffer(bounds, np.int32, len(pieces) + 1).take(np.append(firsts, len(pieces)))
    return pa.StringArray.from_buffers(len(firsts), pa.py_buffer(sentence_bounds), letters)


STAGE = Stage(
    name="sentences",
    options=lambda settings: replace(settings.repair, corrections=""),
    code=(Path(__file__).parent, Path(sentences.__file__).parent),
    change=lambda shard, settings: sentences.rebuild(shard, settings.repair, plugins.modules(settings)),
    measure=measure,
    tables=TABLE_NAMES,
    final=tuple(name for name in TABLE_NAMES if name not in ("documents", "sentences")),
)
