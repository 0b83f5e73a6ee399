"""Where a run stands after a gate: which documents passed, and which batches hold them."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from attrs import Factory, frozen

from lemmend.settings import STAGE_NAMES, RunOptions, StageName
from lemmend.store import cache
from lemmend.store.batches import Batch
from lemmend.tasks.export.stage import PartWork, TotalsWork
from lemmend.tasks.pipeline import STAGES, installation
from lemmend.tasks.run.plan import Plan, cut
from lemmend.tasks.stage import Work
from lemmend.tasks.validate import Source
from lemmend.text.shard import Refusal


@frozen(repr=False)
class Checkpoint:
    plan: Plan
    passing: Mapping[str, Source]
    # None once the export has passed, or if it is up to date.
    next_stage: StageName | None
    holders: Mapping[str, Batch] = Factory(dict)
    gates: Mapping[str, dict[str, Any]] = Factory(dict)
    quarantine: Sequence[Refusal] = ()
    filtered: Sequence[dict[str, str]] = ()
    warnings: Sequence[dict[str, Any]] = ()
    profile: Mapping[str, float] = Factory(dict)
    redone: frozenset[str] = frozenset()
    input_rows: Mapping[str, int] = Factory(dict)
    # The export's batches, and its files as the manifest lists them.
    parts: Sequence[Batch] = ()
    files: Mapping[str, dict[str, Any]] = Factory(dict)

    @classmethod
    def start(cls, plan: Plan) -> Checkpoint:
        passing = {source.doc_id: source for source in plan.inventory.sources}
        return cls(plan, passing, None if plan.up_to_date else STAGE_NAMES[0])

    def shards(self) -> list[Work]:
        """The next stage's work. With nothing to redo it is one empty shard, so that the stage still shows in a run."""
        if self.next_stage == "export":
            return self._export()
        stored = self.plan.holders(self.next_stage or "")
        missing = [source for doc_id, source in self.passing.items() if doc_id not in stored]
        return [Work(**self._fields(sources)) for sources in list(cut(missing)) or [[]]]

    def _export(self) -> list[Work]:
        """Parts are cut from the whole input, so that their bytes do not depend on what this run had to redo."""
        plan, parts = self.plan, list[Work]()
        folder = plan.job.store.next_export
        shutil.rmtree(folder, ignore_errors=True)
        ready = {tuple(batch.documents.items()): batch for batch in plan.batches("export") if not batch.faulty}
        for shard in cut(plan.inventory.sources):
            if sources := [source for source in shard if source.doc_id in self.passing]:
                same = ready.get(tuple((source.doc_id, plan.keys[source.doc_id]) for source in sources))
                parts.append(PartWork(**self._fields(sources), folder=folder, number=len(parts), ready=same))
        # The corpus-wide tables take longest, so they start first.
        return [TotalsWork(**self._fields([]), folder=folder, parts=parts), *parts]

    def _fields(self, sources: Sequence[Source]) -> dict[str, Any]:
        assert self.next_stage
        plan, doc_ids = self.plan, [source.doc_id for source in sources]
        return {
            "stage": STAGES[self.next_stage],
            "signature": plan.signatures[self.next_stage],
            "installation": installation(),
            "store": plan.job.store,
            # How the run is carried out is no business of a worker's, and may hold credentials.
            "settings": replace(plan.job.settings, run=RunOptions()),
            "sources": sources,
            "stored": cache.selection(self.holders, doc_ids) if self.holders else [],
            "corrections": {doc_id: plan.corrections[doc_id] for doc_id in doc_ids if doc_id in plan.corrections},
        }
