"""A gate's decision: which documents go on, which go to quarantine, and whether the run halts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from attrs import evolve

from lemmend.expectations.gate import Verdict, judge
from lemmend.settings import STAGE_NAMES
from lemmend.store import cache
from lemmend.store.batches import METRICS, Selection
from lemmend.store.parquet import plain_table, read_table
from lemmend.tasks import validate
from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.plan import CHANGED_WHILE_READ
from lemmend.tasks.stage import Outcome
from lemmend.text.arrays import codes_in
from lemmend.text.shard import Refusal

FOLLOWING = dict(zip(STAGE_NAMES, (*STAGE_NAMES[1:], None), strict=True))


def decide(before: Checkpoint, outcomes: Sequence[Outcome]) -> tuple[Checkpoint, str | None]:
    """Where the run stands after the next stage's gate, and the reason to halt, if there is one."""
    plan, stage = before.plan, before.next_stage
    assert stage
    batches = [batch for outcome in outcomes for batch in outcome.batches]
    made = {doc_id: batch for batch in batches for doc_id in batch.documents}
    held = plan.holders(stage) | made
    refused = [refusal for outcome in outcomes for refusal in outcome.refused]
    passing = dict(before.passing)
    for refusal in refused:
        del passing[refusal.doc_id]

    breakdown = next((outcome.breakdown for outcome in outcomes if outcome.breakdown), None)
    verdict, after = Verdict(), before
    if passing and not breakdown:
        metrics = _metrics(cache.selection(held, passing))
        if stage == "validate":
            rows = metrics["input_rows"].fill_null(0).to_pylist() if "input_rows" in metrics.column_names else []
            after = evolve(after, input_rows=dict(zip(metrics["doc_id"].to_pylist(), rows, strict=False)))
        if stage == "export":
            tokens = sum(batch.files["tokens"]["rows"] for batch in batches if not batch.faulty)
            gap = abs(tokens - outcomes[0].vocabulary_tokens) * (not any(batch.faulty for batch in batches))
            metrics = metrics.append_column("vocabulary_gap", pa.array(np.full(len(metrics), gap)))
        verdict = judge(plan.suites[stage], metrics)
    for doc_id, failure in verdict.failures.items():
        source = passing.pop(doc_id)
        line = validate.line_of(source, failure.source_row) if failure.source_row else None
        refused.append(Refusal(doc_id, source.file, line, stage, failure.check, failure.reason))
    refused += plan.inventory.refused if stage == "validate" else []

    after = evolve(after, passing=passing, quarantine=[*before.quarantine, *refused])
    if stage == "export":
        # An export that holds documents which failed is made and judged again without them.
        files = {name: file for outcome in (*outcomes[1:], outcomes[0]) for name, file in outcome.files.items()}
        after = evolve(after, parts=batches, files=files, next_stage=stage if refused else None)
    else:
        after = evolve(after, holders=held, redone=before.redone.union(made), next_stage=FOLLOWING[stage])

    halt = breakdown and f"The stage fails on one document after another. {breakdown}"
    halt = halt or _too_many_failed(after) or next(iter(verdict.objections), None)
    earlier = before.gates.get(stage, {"failed": 0, "checks": verdict.checks})
    failed = len(refused) + earlier["failed"]
    gate = {"stage": stage, "passed": not (failed or halt), "documents": len(passing) + failed, "failed": failed}
    gate = plan.job.public(gate | {"checks": earlier["checks"]})
    plan.job.store.write_json(plan.job.store.stages / stage / "gate.json", gate)
    return evolve(after, gates={**before.gates, stage: gate}), halt


def _metrics(stored: Selection) -> pa.Table:
    tables = [read_table(batch.path(METRICS)) for batch, _ in stored]
    kept = [
        codes_in(table["doc_id"], pa.array(wanted, pa.string())) >= 0
        for table, (_, wanted) in zip(tables, stored, strict=True)
    ]
    metrics = plain_table(pa.concat_tables(tables, promote_options="permissive"))
    return metrics.filter(np.concatenate(kept)).sort_by("doc_id")


def _too_many_failed(run: Checkpoint) -> str | None:
    # A file that is still being written is no failure of the corpus; it waits for the next run.
    failed, total = sum(refusal.check != CHANGED_WHILE_READ for refusal in run.quarantine), run.plan.total
    if not run.passing:
        return "No document passed."
    if failed > 1 and failed * 10 > total:
        return f"{failed} of {total} documents failed, which is more than a tenth."
    return None
