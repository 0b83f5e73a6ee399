"""A fresh run with the settings and suites that a manifest records."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmend.errors import UsageError
from lemmend.files import sha256_of
from lemmend.flows.connection import connection
from lemmend.flows.ingest import ingest
from lemmend.settings import checks_of
from lemmend.tasks.run.plan import CHANGED_WHILE_READ, SHRUNK, WORKER_DIED

CIRCUMSTANTIAL = (CHANGED_WHILE_READ, SHRUNK, WORKER_DIED)


def rebuild(
    manifest: dict[str, Any],
    inputs: Sequence[str | Path],
    artifacts: Path,
    corrections: Path | None = None,
    plugins: Sequence[Path] = (),
) -> Path:
    """Plug-ins come from the caller alone: a manifest must never choose code to run."""
    given, recorded = {sha256_of(path): path for path in plugins}, manifest.get("plugins", {})
    for name in (name for name, sha256 in recorded.items() if sha256 not in given):
        raise UsageError(f"The export was made with the plug-in {name}. Pass that file, unchanged, with --plugin.")
    config = {
        **{section: manifest["settings"][section] for section in ("read", "repair", "features")},
        "gates": {stage: checks_of(suite) for stage, suite in manifest["suites"].items()},
        "run": {"max_failed_share": 1.0},
        "plugins": {"modules": [str(given[sha256].absolute()) for sha256 in recorded.values()]},
    }
    # What history or bad luck kept out of that export must stay out of this one.
    if unlucky := [entry["doc_id"] for entry in manifest["quarantine"] if entry["check"] in CIRCUMSTANTIAL]:
        kwargs = {"column": "doc_id", "value_set": unlucky}
        left_out = {"type": "expect_column_values_to_not_be_in_set", "kwargs": kwargs, "name": "as-recorded"}
        config["gates"]["validate"].append(left_out | {"severity": "filter"})
    config["repair"] = config["repair"] | {"corrections": str(corrections or "")}
    with connection():
        return ingest(list(map(str, inputs)), str(artifacts), "rebuilt", config).export
