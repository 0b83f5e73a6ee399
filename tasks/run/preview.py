"""What a run would redo, and why, without doing it."""

from __future__ import annotations

import os
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from lemmend.settings import STAGE_NAMES
from lemmend.store import MARKER
from lemmend.store.cache import TABLE_LIBRARIES, versions
from lemmend.tasks.run.job import Job, masked
from lemmend.tasks.run.plan import Plan


def preview(job: Job, verify: bool) -> dict[str, Any]:
    job.check_inputs()
    with ExitStack() as stack:
        if (job.store.path / MARKER).exists() and os.access(job.store.path, os.W_OK):
            stack.enter_context(job.store.lock(wait=False))
            plan = Plan(job, verify, dry=True)
        else:
            plan = Plan(job, verify, Path(stack.enter_context(tempfile.TemporaryDirectory())), dry=True)
        changes = {} if plan.up_to_date else _changes(plan)
        redo = [] if plan.up_to_date or plan.alarm else _redo(plan, changes)
    processed, refused = sum(len(entry["documents"]) for entry in redo), len(plan.refused)
    if plan.up_to_date:
        refused = len(plan.previous["quarantine"])
    return {
        "corpus": job.store.name,
        "export": plan.current and str(plan.current),
        "up_to_date": plan.up_to_date,
        "would_halt": plan.alarm,
        "documents": {
            "total": plan.total,
            "processed": processed,
            "reused": plan.total - processed - refused,
            "quarantined": refused,
            "removed": len(plan.removed),
        },
        "redo": redo,
        "removed": plan.removed,
        "why": [] if plan.up_to_date else [*dict.fromkeys(changes.values()), *_other_reasons(plan)],
    }


def _changes(plan: Plan) -> dict[str, str]:
    """For each stage that differs from the last export's, how."""
    if not plan.previous:
        return {}
    changes = dict.fromkeys(plan.job.redo, "--from asks for it")
    for stage, now in plan.stages.items():
        if now["code"] != plan.previous["stages"][stage]["code"]:
            changes[stage] = f"the code or models of {stage} changed"
        elif now["settings"] != plan.previous["stages"][stage]["settings"]:
            then = plan.previous["settings"]
            keys = [
                f"{section}.{key}"
                for section, values in plan.job.settings.recorded().items()
                for key, value in values.items()
                if then[section].get(key) not in (value, masked(value))
            ]
            changes[stage] = f"settings changed: {', '.join(keys)}"
    for name, version in versions(*TABLE_LIBRARIES).items():
        if plan.previous["dependencies"].get(name) != version:
            changes["validate"] = f"the version of {name} changed"
    return changes


def _redo(plan: Plan, changes: dict[str, str]) -> list[dict[str, Any]]:
    quarantined = {entry["doc_id"] for entry in plan.previous.get("quarantine", ())}
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    corrected = {entry["doc_id"]: entry.get("corrections", "") for entry in plan.previous.get("inputs", ())}
    held = {stage: plan.holders(stage) for stage in plan.job.stages if stage != "export"}
    for doc_id, key in plan.keys.items():
        if stage := next((stage for stage in held if doc_id not in held[stage]), None):
            cause = next(
                (changes[name] for name in STAGE_NAMES[: STAGE_NAMES.index(stage) + 1] if name in changes), None
            )
            if doc_id not in plan.known:
                why = "added"
            elif not key.startswith(plan.known[doc_id]):
                why = "edited"
            elif key != plan.known[doc_id] + corrected.get(doc_id, ""):
                why = "corrected"
            elif doc_id in quarantined and not cause:
                why = "in quarantine"
            else:
                why = cause or "their stage artifacts are missing or damaged"
            groups[stage, why].append(doc_id)
    return [{"from_stage": stage, "why": why, "documents": doc_ids} for (stage, why), doc_ids in groups.items()]


def _other_reasons(plan: Plan) -> list[str]:
    if not plan.previous:
        return ["there is no export yet"]
    then, suites = plan.previous, plan.suites
    reasons = [
        f"the {name} suite changed"
        for name in STAGE_NAMES
        if then["suites"][name] not in (suites[name], masked(suites[name]))
    ]
    if {e["doc_id"]: e["fingerprint"] + e.get("corrections", "") for e in then["inputs"]} != plan.keys:
        reasons.append("the input or its corrections changed")
    if not plan.export_is_whole:
        reasons.append("the current export is damaged")
    return reasons or ([] if _changes(plan) else ["the names of input files, or the files in quarantine, changed"])
