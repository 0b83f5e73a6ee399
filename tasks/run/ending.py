"""The ways in which a run ends: halted, stopped after a stage, or with an export."""

from __future__ import annotations

import shutil
from typing import NoReturn

from attrs import evolve

from lemmend.corpus.corrections import as_csv
from lemmend.corpus.layout import CHECKSUMS, CORRECTIONS, MANIFEST, REPORT
from lemmend.store import cache, history, prune, upload
from lemmend.store.batches import read_selected
from lemmend.store.parquet import write_table
from lemmend.tasks.export.stage import part_name
from lemmend.tasks.pipeline import STAGES
from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.manifest import build_manifest, corrections_made, write_record
from lemmend.tasks.run.plan import Plan, cut
from lemmend.tasks.run.result import Halted, Result


def halt(run: Checkpoint, stage: str, reason: str) -> NoReturn:
    store, manifest = run.plan.job.store, build_manifest(run, {"stage": stage, "reason": reason})
    write_record(store.unfinished, manifest)
    store.halted.mkdir(exist_ok=True)
    for name in (REPORT, CHECKSUMS, MANIFEST):
        (store.unfinished / name).replace(store.halted / name)
    store.write_json(store.quarantine, manifest["quarantine"])
    prune.remove(prune.dead_batches(store))
    history.append(store, "halted", manifest, reason=f"at {stage}. {manifest['halted']['reason']}")
    raise Halted.at(store.halted, manifest)


def stop(run: Checkpoint) -> Result:
    """Write the last stage's tables of the documents that passed, since its batches may hold others too."""
    store, stage = run.plan.job.store, next(STAGES[name] for name in reversed(STAGES) if name in run.gates)
    folder = store.stage_tables(stage.name)
    shutil.rmtree(folder, ignore_errors=True)
    for number, sources in enumerate(cut(list(run.passing.values()))):
        doc_ids = [source.doc_id for source in sources]
        for table in stage.tables:
            (folder / table).mkdir(parents=True, exist_ok=True)
            rows = read_selected(cache.selection(run.holders, doc_ids), table, doc_ids)
            write_table(rows, folder / part_name(table, number))
    manifest = build_manifest(run, corrections=corrections_made(run))
    history.append(store, "stopped", manifest, reason=f"after {stage.name}")
    return Result(folder, manifest, manifest["documents"], stopped_after=stage.name)


def publish(run: Checkpoint) -> Result:
    store, corrections = run.plan.job.store, corrections_made(run)
    manifest = build_manifest(run, corrections=corrections)
    if corrections:
        (store.next_export / CORRECTIONS).write_bytes(as_csv(corrections).encode())
    write_record(store.next_export, manifest)
    result = _tidy(run.plan.job, Result(store.publish(store.next_export), manifest, manifest["documents"]))
    history.append(store, manifest["status"], manifest, result.export.name)
    prune.remove(prune.dead_batches(store))
    return result


def uploaded(job: Job, result: Result) -> Result:
    """Also after a run with nothing to do, since the last upload may have broken off."""
    return evolve(result, published=upload.publish(result.export, job.publish)) if job.publish else result


def unchanged(plan: Plan) -> Result:
    """The result of a run that finds the current export up to date."""
    assert plan.current
    counts = plan.previous["documents"]
    counts = counts | {"processed": 0, "reused": counts["processed"] + counts["reused"], "removed": 0}
    history.append(plan.job.store, "unchanged", plan.previous, plan.current.name)
    return _tidy(plan.job, Result(plan.current, plan.previous, counts))


def _tidy(job: Job, result: Result) -> Result:
    job.store.point_at(result.export)
    job.store.write_json(job.store.quarantine, result.manifest["quarantine"])
    prune.remove(prune.halt_record(job.store) + prune.stage_tables(job.store))
    prune.remove(prune.old_exports(job.store, job.settings.run.keep_exports))
    return result
