"""A worker's side of the flow: carry one shard through validate, clean, sentences and features.

The shard stays in memory all the way, and leaves a batch at each stage. The gates judge those batches afterwards, in
order. As a document's result depends on that document alone, this equals stopping at every gate.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from lemmend.expectations import metrics
from lemmend.expectations.tally import Tally
from lemmend.store import Store
from lemmend.store.batches import METRICS, PARTIAL, Batch, Origin, draft_batch, read_from, whole_batch
from lemmend.tasks import features, validate
from lemmend.tasks.export.columns import descriptions
from lemmend.tasks.validate import Source
from lemmend.text import clean, sentences
from lemmend.text.shard import EDITS, Refusal, Shard

STAGE_ERROR = "stage-error"
# After so many documents fail one by one with none passing, the fault is the stage's and not theirs.
MOST_ERRORS_IN_A_ROW = 25


@dataclass(frozen=True)
class Stage:
    apply: Callable[[Shard, Any], Shard]
    measure: Callable[[Tally, Shard, Shard], None]
    # The tables that it leaves, and those of them that no later stage changes.
    tables: tuple[str, ...]
    final: tuple[str, ...] = ()


_ALL = ("documents", "tokens", "edits", "sentences")
STAGES = {
    # Its work is the reading, which `_start` does.
    "validate": Stage(lambda shard, options: shard, metrics.measure_validate, _ALL[:2]),
    "clean": Stage(lambda shard, options: clean.clean(shard, options), metrics.measure_clean, _ALL[:3]),
    "sentences": Stage(
        lambda shard, options: sentences.rebuild(shard, options), metrics.measure_sentences, _ALL, ("tokens", "edits")
    ),
    "features": Stage(lambda shard, options: features.describe(shard, options), metrics.measure_features, _ALL, _ALL),
}


@dataclass(frozen=True)
class Work:
    """Some documents, the stage at which they start, and where the stage before left them."""

    store: Store
    options: dict[str, Any]
    signatures: dict[str, str]
    stage: str
    sources: Sequence[Source]
    origin: Origin

    def only(self, sources: Sequence[Source]) -> Work:
        ids = {source.doc_id for source in sources}
        origin = [(batch, [doc_id for doc_id in wanted if doc_id in ids]) for batch, wanted in self.origin]
        return replace(self, sources=sources, origin=[(batch, wanted) for batch, wanted in origin if wanted])


@dataclass
class Outcome:
    batches: list[tuple[str, Batch]] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    # Stages that fail whatever they are given, and how.
    broken: dict[str, str] = field(default_factory=dict)
    errors_in_a_row: int = 0

    def absorb(self, other: Outcome) -> None:
        self.batches += other.batches
        self.refused += other.refused
        self.broken |= other.broken
        self.errors_in_a_row = 0


def carry(work: Work) -> Outcome:
    outcome = Outcome()
    _carry(work, outcome)
    return outcome


def isolate(work: Work, check: str, reason: str, outcome: Outcome, attempt: Callable[[Work, Outcome], None]) -> None:
    """The work failed as a whole: try each half, until the documents to blame stand alone."""
    if len(work.sources) > 1:
        middle = len(work.sources) // 2
        for half in (work.sources[:middle], work.sources[middle:]):
            if not outcome.broken:
                attempt(work.only(half), outcome)
        return
    outcome.refused += [Refusal(s.doc_id, s.file, None, work.stage, check, reason) for s in work.sources]
    outcome.errors_in_a_row += 1
    if outcome.errors_in_a_row >= MOST_ERRORS_IN_A_ROW:
        outcome.broken[work.stage] = reason


def _carry(work: Work, outcome: Outcome) -> None:
    names = list(STAGES)
    try:
        shard, refused = _start(work)
        outcome.refused += refused
        refused_ids = {refusal.doc_id for refusal in refused}
        work = work.only([source for source in work.sources if source.doc_id not in refused_ids])
        for name in names[names.index(work.stage) :] if work.sources else ():
            work = replace(work, stage=name)
            batch, after = _run_stage(work, shard)
            outcome.batches.append((name, batch))
            work = replace(work, origin=[(batch, list(batch.documents))])
            if after is None:
                break
            shard = after
        outcome.errors_in_a_row = 0
        return
    except OSError:
        raise
    except Exception as error:
        reason = f"The {work.stage} stage failed on it, with {type(error).__name__}: {error}"
    reason = reason.replace(str(work.store.path), "…")
    isolate(work, STAGE_ERROR, reason[:300].rpartition(" ")[0] if len(reason) > 300 else reason, outcome, _carry)


def _start(work: Work) -> tuple[Shard, list[Refusal]]:
    if work.stage == "validate":
        return validate.read_shard(work.sources, work.options["validate"])
    doc_ids = [source.doc_id for source in work.sources]
    tables = {name: read_from(work.origin, name, doc_ids) for name in work.origin[0][0].tables}
    if "edits" in tables:
        tables["edits"] = tables["edits"].cast(EDITS)
    return Shard(**tables), []


def _run_stage(work: Work, before: Shard) -> tuple[Batch, Shard | None]:
    """The stage's batch, and its shard unless that is too malformed to go on with."""
    stage, documents = STAGES[work.stage], {source.doc_id: source.fingerprint for source in work.sources}
    after = stage.apply(before, work.options[work.stage])
    tally = Tally(list(documents))
    well_formed = metrics.measure_shape(tally, {name: getattr(after, name) for name in _ALL})
    if not well_formed and len(documents) > 1 and not np.all(tally.faulty):
        raise ValueError("some documents are missing")
    with draft_batch(work.store, work.stage) as draft:
        if well_formed:
            stage.measure(tally, before, after)
            earlier = whole_batch(work.origin) if work.stage == "features" else None
            for name in stage.tables:
                table: pa.Table = getattr(after, name)
                if earlier and name in STAGES["sentences"].final and table is getattr(before, name):
                    draft.link(name, earlier)
                else:
                    draft.write(name, table, descriptions(name) if name in stage.final else None)
            for name, table in after.partials.items():
                draft.write(PARTIAL + name, table)
        draft.write(METRICS, tally.table())
        batch = draft.commit(work.signatures[work.stage], documents, tally.ids.filter(tally.faulty).to_pylist())
    return batch, after if well_formed else None
