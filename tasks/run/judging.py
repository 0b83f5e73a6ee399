"""A gate's decision: which documents go on, which go to quarantine, and whether the run halts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from attrs import evolve

from lemmend.expectations.gate import Verdict, judge
from lemmend.expectations.tally import integers
from lemmend.settings import STAGE_NAMES
from lemmend.store import cache
from lemmend.store.batches import METRICS, Selection
from lemmend.store.parquet import plain_table, read_table
from lemmend.tasks import validate
from lemmend.tasks.run import drift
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
    run = _take_in(before, outcomes)
    breakdown = next((outcome.breakdown for outcome in outcomes if outcome.breakdown), None)
    verdict = Verdict()
    if run.passing and not breakdown:
        run, verdict = _apply_suite(run, stage, outcomes)

    if stage == "export":
        # An export that holds documents which are now out is made and judged again without them.
        again = len(run.passing) < len(before.passing)
        run = evolve(run, holders=before.holders, redone=before.redone, next_stage=stage if again else None)
    else:
        run = evolve(run, next_stage=FOLLOWING[stage])

    halt = breakdown and f"The stage fails on one document after another. {breakdown}"
    halt = halt or _too_many_failed(run) or next(iter(verdict.objections), None)
    failed = sum(refusal.stage == stage for refusal in run.quarantine)
    reached = len(run.passing) + failed + sum(entry["stage"] == stage for entry in run.filtered)
    checks = before.gates[stage]["checks"] if stage in before.gates else verdict.checks
    gate = plan.job.public(
        {"stage": stage, "passed": not (failed or halt), "documents": reached, "failed": failed, "checks": checks}
    )
    plan.job.store.write_json(plan.job.store.stages / stage / "gate.json", gate)
    return evolve(run, gates={**before.gates, stage: gate}), halt


def _take_in(before: Checkpoint, outcomes: Sequence[Outcome]) -> Checkpoint:
    """With the stage's batches, and without the documents that it refused."""
    plan, stage = before.plan, before.next_stage or ""
    batches = [batch for outcome in outcomes for batch in outcome.batches]
    made = {doc_id: batch for batch in batches for doc_id in batch.documents}
    refused = {refusal.doc_id: refusal for outcome in outcomes for refusal in outcome.refused}
    return evolve(
        before,
        passing={doc_id: source for doc_id, source in before.passing.items() if doc_id not in refused},
        quarantine=[*before.quarantine, *(plan.refused if stage == "validate" else ()), *refused.values()],
        holders=plan.holders(stage) | made,
        redone=before.redone.union(made),
        parts=batches if stage == "export" else (),
        files={name: file for outcome in outcomes for name, file in outcome.files.items()},
    )


def _apply_suite(run: Checkpoint, stage: str, outcomes: Sequence[Outcome]) -> tuple[Checkpoint, Verdict]:
    plan, metrics = run.plan, _metrics(cache.selection(run.holders, run.passing))
    # A stage whose tables are all malformed has measured nothing else.
    if stage == "validate" and "input_rows" in metrics.column_names:
        rows = dict(zip(metrics["doc_id"].to_pylist(), integers(metrics["input_rows"]).tolist(), strict=True))
        run, metrics = evolve(run, input_rows=rows), drift.with_rows_lost(metrics, plan)
    if stage == "features" and "token_count" in metrics.column_names:
        # Before this gate takes any out, so that two runs are compared at the same point.
        run = evolve(run, profile=drift.profile(metrics))
        metrics = drift.with_shifts(metrics, run.profile, plan.previous.get("profile", {}))
    if stage == "export":
        gap = sum(part.files["tokens"]["rows"] for part in run.parts) - sum(o.vocabulary_tokens for o in outcomes)
        gap = 0 if any(part.faulty for part in run.parts) else abs(gap)
        metrics = metrics.append_column("vocabulary_gap", pa.array(np.full(len(metrics), gap)))

    verdict = judge(plan.suites[stage], metrics)
    passing, quarantine = dict(run.passing), list(run.quarantine)
    for doc_id, failure in verdict.failures.items():
        source = passing.pop(doc_id)
        line = validate.line_of(source, failure.source_row) if failure.source_row else None
        quarantine.append(Refusal(doc_id, source.file, line, stage, failure.check, failure.reason))
    for doc_id in verdict.filtered:
        del passing[doc_id]
    filtered = [{"doc_id": doc_id, "stage": stage, "check": check} for doc_id, check in verdict.filtered.items()]
    warnings = [w for w in run.warnings if w["stage"] != stage] + [{"stage": stage} | w for w in verdict.warnings]
    return evolve(
        run, passing=passing, quarantine=quarantine, filtered=[*run.filtered, *filtered], warnings=warnings
    ), verdict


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
    share = run.plan.job.settings.run.max_failed_share
    if share is None and failed > 1 and failed * 10 > total:
        return f"{failed} of {total} documents failed, which is more than a tenth."
    if share is not None and failed / total > share:
        return f"{failed} of {total} documents failed, and max_failed_share is {share:g}."
    return None
