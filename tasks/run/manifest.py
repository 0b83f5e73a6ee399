"""The record of a run. docs/export.md describes its keys."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lemmend import __version__, plugins
from lemmend.corpus.checksums import hash_files, write_checksums
from lemmend.corpus.layout import CHECKSUMS, CORRECTIONS, DOCUMENT_TABLES, FORMAT_VERSION, MANIFEST, REPORT
from lemmend.files import digest_of, flush_to_disk
from lemmend.store import history
from lemmend.store.cache import TABLE_LIBRARIES, versions
from lemmend.store.parquet import read_table
from lemmend.tasks.export.report import write_report
from lemmend.tasks.pipeline import code_hashes
from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.plan import Plan
from lemmend.text.corrections import Correction, digest, of_documents
from lemmend.text.emails import AT

RUNS_IN_A_REPORT = 30
TABLE_ORDER = {name: place for place, name in enumerate(DOCUMENT_TABLES)}


def build_manifest(
    run: Checkpoint, halted: dict[str, str] | None = None, corrections: Sequence[Correction] = ()
) -> dict[str, Any]:
    plan, settings = run.plan, run.plan.job.settings
    by_table = sorted(run.files, key=lambda name: TABLE_ORDER.get(name.partition("/")[0], len(TABLE_ORDER)))
    files = {} if halted else {name: run.files[name] for name in by_table}
    tables, edits, documents = Counter[str](), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for name, file in files.items():
        tables[name.partition("/")[0]] += file["rows"]
    for stage, rule, count, touched in (entry for part in ([] if halted else run.parts) for entry in part.repairs):
        edits[rule, stage] += count
        documents[rule, stage] += touched
    unfit = [
        {"doc_id": one.doc_id, "source_row": one.source_row, "rule": one.rule, "reason": one.unfit}
        for one in corrections
        if one.unfit
    ]
    processed = len(run.redone.intersection(run.passing))
    manifest = {
        "format_version": FORMAT_VERSION,
        "corpus": plan.job.store.name,
        "created": history.now(),
        "status": "halted" if halted else "quarantined" if run.quarantine else "passed",
        "halted": halted,
        "code": {"version": __version__, "sha256": digest_of(code_hashes())},
        "dependencies": versions(*TABLE_LIBRARIES, "prefect", "great-expectations", "pandas"),
        "settings": settings.recorded(),
        "plugins": {Path(file).name: sha256 for file, sha256 in plugins.hashes(settings).items()},
        "stages": plan.stages,
        "digest": plan.digest,
        "documents": {
            "total": plan.total,
            "processed": processed,
            "reused": len(run.passing) - processed,
            "quarantined": len(run.quarantine),
            "removed": len(plan.removed),
        }
        | ({"filtered": len(run.filtered)} if run.filtered else {}),
        "input_rows": sum(run.input_rows.get(doc_id, 0) for doc_id in run.passing),
        "tables": dict(tables),
        "gates": list(run.gates.values()),
        "quarantine": [asdict(refusal) for refusal in sorted(run.quarantine, key=lambda r: (r.doc_id, r.file))],
        "quarantined_rows": {
            refusal.doc_id: rows for refusal in run.quarantine if (rows := plan.accepted_rows.get(refusal.doc_id))
        },
        "filtered": list(run.filtered),
        "warnings": [*run.warnings, *([_warning_of(unfit)] if unfit else [])],
        "unfit_corrections": unfit,
        "profile": dict(run.profile),
        "changes": _changes(plan),
        "history": [
            {key: value for key, value in entry.items() if key != "reason"}
            for entry in history.read(plan.job.store)
            if entry["status"] not in ("unchanged", "stopped")
        ][-RUNS_IN_A_REPORT:],
        "repairs": [
            {"rule": rule, "stage": stage, "count": count, "documents": documents[rule, stage]}
            for (rule, stage), count in sorted(edits.items(), key=lambda item: (-item[1], item[0]))
        ],
        "skipped": plan.inventory.skipped,
        "suites": plan.suites,
        "files": files,
    }
    inputs = [
        {"doc_id": source.doc_id}
        | (plan.job.public if AT.search("".join(source.hashes) + source.file) else dict)(
            {"file": source.file, "fingerprint": source.fingerprint, "hashes": source.hashes}
        )
        | ({"corrections": digest(own)} if (own := plan.corrections.get(source.doc_id)) else {})
        for source in plan.inventory.sources
    ]
    return {**plan.job.public(manifest), "inputs": inputs}


def corrections_made(run: Checkpoint) -> list[Correction]:
    """The exported documents' corrections, each with its outcome, and those for documents that the corpus lacks."""
    given = run.plan.corrections
    parts = [part for part in run.parts if not given.keys().isdisjoint(part.documents)]
    made = [one for part in parts for own in of_documents(read_table(part.path("documents"))) for one in own]
    strays = (one for doc_id in sorted(given.keys() - run.plan.keys.keys()) for one in given[doc_id])
    return made + [replace(one, outcome="the corpus has no such document").published() for one in strays]


def _warning_of(unfit: list[dict[str, Any]]) -> dict[str, Any]:
    first = "{doc_id}, row {source_row}: {reason}".format_map(unfit[0])
    reason = f"Corrections that no longer fit were not applied: {len(unfit):,}. The first is {first}."
    documents = len({entry["doc_id"] for entry in unfit})
    return {"stage": "export", "check": "corrections-fit", "reason": reason, "documents": documents}


def _changes(plan: Plan) -> dict[str, Any] | None:
    if not plan.current:
        return None
    then = [plan.known.get(source.doc_id) for source in plan.inventory.sources]
    same = sum(old == source.fingerprint for old, source in zip(then, plan.inventory.sources, strict=True))
    added = then.count(None)
    return {
        "since": plan.current.name,
        "added": added,
        "changed": len(then) - added - same,
        "removed": len(plan.removed),
    }


def write_record(folder: Path, manifest: dict[str, Any]) -> None:
    """The manifest, the report and, last, the checksums of everything."""
    # One line for each input: a corpus may have 100,000.
    head = json.dumps(manifest | {"inputs": []}, indent=2).removesuffix("]\n}")
    lines = ",\n".join(f"    {json.dumps(entry)}" for entry in manifest["inputs"])
    (folder / MANIFEST).write_text(f"{head}\n{lines}\n  ]\n}}\n", encoding="utf-8")
    write_report(folder / REPORT, manifest, None if manifest["halted"] else folder)
    tables = {name: file["sha256"] for name, file in manifest["files"].items()}
    others = [name for name in (MANIFEST, REPORT, CORRECTIONS) if (folder / name).exists()]
    write_checksums(folder, tables | hash_files(folder, others))
    for name in (*others, CHECKSUMS):
        flush_to_disk(folder / name)
