"""The validate stage."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from lemmend.expectations.metrics import measure_tokens
from lemmend.expectations.tally import Tally, integers
from lemmend.tasks import validate
from lemmend.tasks.stage import Stage
from lemmend.text.arrays import offsets
from lemmend.text.shard import Shard


def measure(tally: Tally, before: Shard, after: Shard) -> None:
    docs = measure_tokens(tally, after.tokens)
    counts, rows = tally.count(docs), integers(after.tokens["source_row"])
    tally.columns["input_rows"] = integers(after.documents["input_rows"])
    tally.fault("lost_rows", tally.columns["input_rows"] - counts)
    due = np.arange(1, len(docs) + 1, dtype=np.int32) - np.repeat(offsets(counts)[:-1], counts)
    tally.fault_rows("misnumbered_tokens", docs, rows != due, due)


STAGE = Stage(
    name="validate",
    options=lambda settings: settings.read,
    code=(Path(__file__).parent,),
    load=lambda work: validate.read_shard(work.sources, work.settings.read),
    measure=measure,
    tables=("documents", "tokens"),
)
