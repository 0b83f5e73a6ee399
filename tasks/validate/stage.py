"""The validate stage."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pyarrow as pa

from lemmend.expectations.metrics import measure_tokens
from lemmend.expectations.tally import Tally, integers
from lemmend.tasks import validate
from lemmend.tasks.stage import Stage, Work
from lemmend.text import corrections
from lemmend.text.arrays import codes_in, offsets
from lemmend.text.shard import Refusal, Shard

# No whole text ends on one of these.
NEVER_LAST = pa.array(
    ["the", "an", "of", "and", "or", "to", "in", "for", "with", "by", "from", "as", "is", "are", ",", "("]
)


def load(work: Work) -> tuple[Shard, list[Refusal]]:
    shard, refused = validate.read_shard(work.sources, work.settings.read)
    return corrections.attach(shard, work.corrections), refused


def measure(tally: Tally, before: Shard, after: Shard) -> None:
    docs = measure_tokens(tally, after)
    counts, rows = tally.count(docs), integers(after.tokens["source_row"])
    tally.columns["input_rows"] = integers(after.documents["input_rows"])
    tally.fault("lost_rows", tally.columns["input_rows"] - counts)
    due = np.arange(1, len(docs) + 1, dtype=np.int32) - np.repeat(offsets(counts)[:-1], counts)
    tally.fault_rows("misnumbered_tokens", docs, rows != due, due)
    ends = offsets(counts)[1:][counts > 0] - 1
    unfinished = np.zeros(len(tally), np.bool_)
    unfinished[counts > 0] = codes_in(after.tokens["token"].take(ends), NEVER_LAST) >= 0
    tally.columns["ends_in_mid_sentence"] = unfinished


STAGE = Stage(
    name="validate",
    options=lambda settings: settings.read,
    code=(Path(__file__).parent,),
    load=load,
    measure=measure,
    tables=("documents", "tokens"),
)
