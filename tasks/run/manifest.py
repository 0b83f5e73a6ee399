"""The record of a run. docs/export.md describes its keys."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lemmend import __version__, plugins
from lemmend.corpus.checksums import hash_files, write_checksums
from lemmend.corpus.layout import CHECKSUMS, DOCUMENT_TABLES, FORMAT_VERSION, MANIFEST, REPORT
from lemmend.files import digest_of, flush_to_disk
from lemmend.store.cache import TABLE_LIBRARIES, versions
from lemmend.tasks.export.report import write_report
from lemmend.tasks.pipeline import code_hashes
from lemmend.tasks.run.checkpoint import Checkpoint

TABLE_ORDER = {name: place for place, name in enumerate(DOCUMENT_TABLES)}


def build_manifest(run: Checkpoint, halted: dict[str, str] | None = None) -> dict[str, Any]:
    plan, settings = run.plan, run.plan.job.settings
    by_table = sorted(run.files, key=lambda name: TABLE_ORDER.get(name.partition("/")[0], len(TABLE_ORDER)))
    files = {} if halted else {name: run.files[name] for name in by_table}
    tables, edits, documents = Counter[str](), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for name, file in files.items():
        tables[name.partition("/")[0]] += file["rows"]
    for stage, rule, count, touched in (entry for part in ([] if halted else run.parts) for entry in part.repairs):
        edits[rule, stage] += count
        documents[rule, stage] += touched
    processed = len(run.redone.intersection(run.passing))
    manifest = {
        "format_version": FORMAT_VERSION,
        "corpus": plan.job.store.name,
        "created": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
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
        },
        "input_rows": sum(run.input_rows.get(doc_id, 0) for doc_id in run.passing),
        "tables": dict(tables),
        "gates": list(run.gates.values()),
        "quarantine": [asdict(refusal) for refusal in sorted(run.quarantine, key=lambda r: (r.doc_id, r.file))],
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
        | (plan.job.public if "@" in "".join(source.hashes) + source.file else dict)(
            {"file": source.file, "fingerprint": source.fingerprint, "hashes": source.hashes}
        )
        for source in plan.inventory.sources
    ]
    return {**plan.job.public(manifest), "inputs": inputs}


def write_record(folder: Path, manifest: dict[str, Any]) -> None:
    """The manifest, the report and, last, the checksums of everything."""
    # One line for each input: a corpus may have 100,000.
    head = json.dumps(manifest | {"inputs": []}, indent=2).removesuffix("]\n}")
    lines = ",\n".join(f"    {json.dumps(entry)}" for entry in manifest["inputs"])
    (folder / MANIFEST).write_text(f"{head}\n{lines}\n  ]\n}}\n", encoding="utf-8")
    write_report(folder / REPORT, manifest, None if manifest["halted"] else folder)
    tables = {name: file["sha256"] for name, file in manifest["files"].items()}
    write_checksums(folder, tables | hash_files(folder, [MANIFEST, REPORT]))
    for name in (MANIFEST, REPORT, CHECKSUMS):
        flush_to_disk(folder / name)
