"""The clean stage."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from lemmend import plugins
from lemmend.expectations.ledger import measure_ledger
from lemmend.expectations.metrics import measure_tokens
from lemmend.expectations.tally import Tally
from lemmend.settings import RepairOptions, Settings
from lemmend.tasks.stage import Stage
from lemmend.text import clean
from lemmend.text.lexicon import DATA
from lemmend.text.rules import RULES
from lemmend.text.shard import Shard


def options(settings: Settings) -> RepairOptions:
    """Without the next stage's rules, so that switching one of those off does not redo the cleaning.

    Corrections count for their own documents alone.
    """
    later = {name for name, rule in RULES.items() if rule.stage == "sentences"}
    return replace(settings.repair, off=settings.repair.off - later, corrections="")


def measure(tally: Tally, before: Shard, after: Shard) -> None:
    docs = measure_tokens(tally, after)
    tally.fault_nulls(docs, after.tokens, ["space_after"])
    measure_ledger(tally, "clean", before, after)


STAGE = Stage(
    name="clean",
    options=options,
    code=(Path(__file__).parent, Path(clean.__file__).parent, DATA),
    change=lambda shard, settings: clean.clean(shard, settings.repair, plugins.modules(settings)),
    measure=measure,
    tables=("documents", "tokens", "edits", "suggestions"),
)
