"""A run under way: which documents are still in it, what the gates found, and how it ends."""

from __future__ import annotations

import shutil
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, TypeVar

import numpy as np
import pyarrow as pa

from lemmend.corpus import DOCUMENT_TABLES
from lemmend.corpus.checksums import CHECKSUMS
from lemmend.errors import LemmendError
from lemmend.expectations.suites import suites_for
from lemmend.flows.job import Halted, Progress, Result
from lemmend.flows.manifest import build_manifest, masked, write_record
from lemmend.flows.parts import Part, Sums, Totals, export_part, export_totals, part_name
from lemmend.flows.plan import CHANGED_WHILE_READ, WORKER_DIED, Plan, cut
from lemmend.flows.retries import with_retries
from lemmend.flows.signatures import installation, stage_options
from lemmend.flows.stages import Outcome, Work, carry, isolate
from lemmend.flows.workers import Caller, Errand, WorkerDied, Workers
from lemmend.store import MANIFEST, REPORT
from lemmend.store.batches import METRICS, Batch, Origin, whole_batch
from lemmend.store.cache import SHARD_STAGES
from lemmend.store.parquet import plain_table, read_table
from lemmend.tasks import validate
from lemmend.text.arrays import codes_in
from lemmend.text.shard import Refusal

T = TypeVar("T")


class Run:
    # With no __dict__, Prefect does not try to send all of this to its server as a parameter.
    __slots__ = (
        "_early_parts", "_early_totals", "_totalled", "_vocabulary_gap", "draft", "files", "found", "gates",
        "input_rows", "parts", "passing", "plan", "progress", "quarantine", "redone", "shards", "store", "workers",
    )  # fmt: skip

    def __init__(self, plan: Plan, workers: Workers | None, progress: Progress) -> None:
        self.plan, self.store, self.workers, self.progress = plan, plan.job.store, workers, progress
        self.passing = {source.doc_id: source for source in plan.inventory.sources}
        self.quarantine: list[Refusal] = []
        self.redone: set[str] = set()
        self.input_rows: dict[str, int] = {}
        self.gates: dict[str, dict[str, Any]] = {}
        self.shards: list[Errand[Outcome]] = []
        # What the workers found, which counts only when its stage's gate is reached.
        self.found = Outcome(refused=list(plan.inventory.refused))
        self.draft = self.store.unfinished / "export"
        self.parts: list[Batch] = []
        self.files: dict[str, dict[str, Any]] = {}
        self._early_parts: list[Errand[Batch]] = []
        self._early_totals: Errand[Sums] | None = None
        self._totalled = self._vocabulary_gap = 0

    def public(self, value: T) -> T:
        """The value as it may leave the run."""
        return masked(value) if self.plan.job.settings.repair.mask_emails else value

    def start_shards(self) -> None:
        plan, options = self.plan, stage_options(self.plan.job.settings)
        for earlier, stage in zip((None, *SHARD_STAGES), SHARD_STAGES, strict=False):
            for sources in cut(plan.starts[stage]):
                doc_ids = [source.doc_id for source in sources]
                origin = plan.cache.origin(earlier, doc_ids) if earlier else []
                work = Work(self.store, options, plan.signatures, stage, sources, origin)
                self.shards.append(self._errand(partial(_carry_apart, work), len(sources)))
                self.redone.update(doc_ids)

    def take_in(self, outcome: Outcome) -> None:
        self.found.absorb(outcome)
        for stage, batch in outcome.batches:
            self.plan.cache.add(stage, batch)

    def anticipate_export(self) -> None:
        """Where every document is likely to pass, the workers need not stand idle while the gates judge."""
        doubted = self.found.refused or self.found.broken or self.plan.previous.get("quarantine")
        if self.workers and not doubted and not any(batch.faulty for _, batch in self.found.batches):
            self._early_parts = self.start_parts()

    def start_parts(self) -> list[Errand[Batch]]:
        """Parts are cut from the whole input, so that their bytes do not depend on what this run had to redo."""
        early, self._early_parts = self._early_parts, []
        if early and not self.quarantine:
            return early
        self._new_draft()
        cache, signature, parts = self.plan.cache, self.plan.signatures["export"], list[Part]()
        for sources in cut(self.plan.inventory.sources):
            if documents := {s.doc_id: s.fingerprint for s in sources if s.doc_id in self.passing}:
                ready = cache.parts.get(tuple(documents.items()))
                origin = [] if ready else cache.origin("features", list(documents))
                parts.append(Part(self.store, signature, self.draft, len(parts), documents, origin, ready))
        # The corpus-wide tables are one long task. It need not wait for the parts unless some must be spliced.
        whole = [batch for part in parts if (batch := part.ready or whole_batch(part.origin))]
        self._early_totals = self._sum(whole) if len(whole) == len(parts) else None
        return [self._errand(partial(_call, export_part, part), len(part.documents)) for part in parts]

    def _new_draft(self) -> None:
        """A folder of its own, since workers may still be writing to the last."""
        shutil.rmtree(self.draft, ignore_errors=True)
        self.draft = self.store.unfinished / f"export-{uuid.uuid4().hex}"
        self.draft.mkdir()

    def start_totals(self, parts: list[Batch]) -> Errand[Sums]:
        self.parts = parts
        return self._early_totals or self._sum([part for part in parts if not part.faulty])

    def _sum(self, batches: list[Batch]) -> Errand[Sums]:
        self._totalled = sum(batch.files["tokens"]["rows"] for batch in batches)
        totals = Totals(self.draft, batches, self.plan.job.settings.features)
        return self._errand(partial(_call, export_totals, totals), 0)

    def take_in_totals(self, sums: Sums) -> None:
        numbered = list(enumerate(self.parts))
        self.files = {part_name(t, n): part.files[t] for t in DOCUMENT_TABLES for n, part in numbered} | sums.files
        self._vocabulary_gap = abs(self._totalled - sums.vocabulary_tokens)

    def _errand(self, action: Callable[[Caller], T], documents: int) -> Errand[T]:
        return Errand(
            action if self.workers else partial(_with_same_code, installation(), action), documents, self.workers
        )

    def judge(self, stage: str) -> str | None:
        """Put the documents that fail this stage in quarantine, and give the reason to halt, if there is one."""
        earlier = len(self.quarantine)
        for refusal in self.found.refused:
            if refusal.stage == stage and (refusal.doc_id in self.passing or stage == "validate"):
                self.quarantine.append(refusal)
        unread = set(self.plan.inventory.refused)
        for refusal in self.quarantine[earlier:]:
            if refusal not in unread:
                self.passing.pop(refusal.doc_id, None)

        checks, objections = self._apply_suite(stage) if self.passing and not self._breakdown(stage) else ([], [])
        failed = len(self.quarantine) - earlier
        if before := self.gates.get(stage):  # The export is judged again once its failures are out.
            failed, checks = failed + before["failed"], before["checks"]
        halt = self._breakdown(stage) or self._too_many_failed() or next(iter(objections), None)
        passed = not (failed or halt)
        gate = {"stage": stage, "passed": passed, "documents": len(self.passing) + failed, "failed": failed}
        self.gates[stage] = self.public(gate | {"checks": checks})
        self.store.write_json(self.store.stages / stage / "gate.json", self.gates[stage])
        return halt

    def _breakdown(self, stage: str) -> str | None:
        reason = self.found.broken.get(stage)
        return reason and f"The stage fails on one document after another. {reason}"

    def _apply_suite(self, stage: str) -> tuple[list[dict[str, Any]], list[str]]:
        from lemmend.expectations.gate import judge

        metrics = self._metrics(stage)
        if not len(metrics):
            return [], []
        if "input_rows" in metrics.column_names and stage == "validate":
            rows = metrics["input_rows"].fill_null(0).to_pylist()
            self.input_rows = dict(zip(metrics["doc_id"].to_pylist(), rows, strict=True))
        verdict = judge(suites_for(self.plan.job.settings)[stage], metrics)
        for doc_id, failure in verdict.failures.items():
            source = self.passing.pop(doc_id)
            line = validate.line_of(source, failure.source_row) if failure.source_row else None
            self.quarantine.append(Refusal(doc_id, source.file, line, stage, failure.check, failure.reason))
        return verdict.checks, verdict.objections

    def _metrics(self, stage: str) -> pa.Table:
        origin: Origin = [(part, list(part.documents)) for part in self.parts]
        if stage != "export":
            held = [doc_id for doc_id in self.passing if doc_id in self.plan.cache.holders[stage]]
            if len(held) < len(self.passing) and not self.found.broken:
                self.halt(stage, "An earlier gate passed documents whose tables are too malformed to go on with.")
            origin = self.plan.cache.origin(stage, held)
        if not origin:
            return pa.table({})
        tables = [read_table(batch.path(METRICS)) for batch, _ in origin]
        kept = [
            codes_in(table["doc_id"], pa.array(wanted, pa.string())) >= 0
            for table, (_, wanted) in zip(tables, origin, strict=True)
        ]
        metrics = plain_table(pa.concat_tables(tables, promote_options="permissive"))
        metrics = metrics.filter(np.concatenate(kept)).sort_by("doc_id")
        if stage == "export":
            return metrics.append_column("vocabulary_gap", pa.array(np.full(len(metrics), self._vocabulary_gap)))
        return metrics

    def _too_many_failed(self) -> str | None:
        # A file that is still being written is no failure of the corpus; it waits for the next run.
        failed, total = sum(refusal.check != CHANGED_WHILE_READ for refusal in self.quarantine), self.plan.total
        if not self.passing:
            return "No document passed."
        if failed > 1 and failed * 10 > total:
            return f"{failed} of {total} documents failed, which is more than a tenth."
        return None

    def halt(self, stage: str, reason: str) -> NoReturn:
        manifest = build_manifest(self, {"stage": stage, "reason": reason})
        self._new_draft()
        write_record(self.draft, manifest)
        self.store.halted.mkdir(exist_ok=True)
        for name in (REPORT, CHECKSUMS, MANIFEST):
            (self.draft / name).replace(self.store.halted / name)
        self.store.write_json(self.store.quarantine, manifest["quarantine"])
        raise Halted(self.store.halted, manifest)

    def publish(self) -> Result:
        manifest = build_manifest(self)
        with_retries(lambda: write_record(self.draft, manifest))
        return Result(self.store.publish(self.draft), manifest, manifest["documents"])


def _call(function: Callable[[Any], T], argument: Any, call: Caller) -> T:
    result: T = call(function, argument)
    return result


def _carry_apart(work: Work, call: Caller) -> Outcome:
    """Carry a shard, though some document in it may kill the process that does."""

    def attempt(some: Work, outcome: Outcome, again: bool = True) -> None:
        try:
            outcome.absorb(call(carry, some))
        except WorkerDied as death:
            if again and len(some.sources) == 1:
                return attempt(some, outcome, again=False)
            isolate(some, WORKER_DIED, str(death), outcome, attempt)

    outcome = Outcome()
    attempt(work, outcome)
    return outcome


def _with_same_code(expected: dict[str, str], action: Callable[[Caller], T], call: Caller) -> T:
    if installation() != expected:
        raise LemmendError("A Dask worker has another version of lemmend, Arrow, NumPy or ftfy than this machine")
    return action(call)
