"""Checking an export against a fresh run on its inputs, with the settings, suites and corrections that it records."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmend.corpus.comparison import compare
from lemmend.corpus.equality import TableFindings, check_tables
from lemmend.corpus.layout import CORRECTIONS, MANIFEST
from lemmend.corpus.reader import Corpus
from lemmend.errors import LemmendError, UsageError
from lemmend.files import sha256_of
from lemmend.flows.connection import connection
from lemmend.flows.ingest import ingest
from lemmend.settings import checks_of
from lemmend.tasks.run.plan import CHANGED_WHILE_READ, SHRUNK, WORKER_DIED

# Reasons for quarantine that lie in history or bad luck, and not in the input.
CIRCUMSTANTIAL = (CHANGED_WHILE_READ, SHRUNK, WORKER_DIED)


def check_rebuild(
    corpus: Corpus, inputs: Sequence[str], plugins: Sequence[Path], trust_suites: bool
) -> tuple[TableFindings, dict[str, Any]]:
    """How the tables of the fresh run differ from these, and the two compared."""
    recorded = corpus.manifest["settings"]
    with tempfile.TemporaryDirectory(prefix="lemmend-verify-") as scratch:
        config = {
            "read": recorded["read"],
            "repair": recorded["repair"] | {"corrections": _corrections_file(corpus, Path(scratch))},
            "features": recorded["features"],
            "gates": _gates(corpus, trust_suites),
            "plugins": {"modules": _plugin_files(corpus, plugins)},
            "run": {"max_failed_share": 1.0},
        }
        with connection():
            fresh = Corpus(ingest(list(inputs), str(Path(scratch, "artifacts")), "rebuilt", config).export)
        return check_tables(corpus, fresh), compare(corpus, fresh)


def _corrections_file(corpus: Corpus, scratch: Path) -> str:
    """A copy, since the export may be at a URL. Empty if there are no corrections."""
    if not (corpus.location / CORRECTIONS).is_file():
        return ""
    (scratch / CORRECTIONS).write_bytes((corpus.location / CORRECTIONS).read_bytes())
    return str(scratch / CORRECTIONS)


def _gates(corpus: Corpus, trust_suites: bool) -> dict[str, list[dict[str, Any]]]:
    gates = {stage: checks_of(suite) for stage, suite in corpus.manifest["suites"].items()}
    if not trust_suites and any(check["kwargs"].get("row_condition") for own in gates.values() for check in own):
        raise LemmendError(
            "A recorded check has a row_condition, which Great Expectations evaluates as code.\n"
            f"Read the suites in {corpus.location / MANIFEST}, and pass --trust-suites to run them."
        )
    if unlucky := [entry["doc_id"] for entry in corpus.manifest["quarantine"] if entry["check"] in CIRCUMSTANTIAL]:
        kwargs = {"column": "doc_id", "value_set": unlucky}
        left_out = {"type": "expect_column_values_to_not_be_in_set", "kwargs": kwargs, "name": "as-recorded"}
        gates["validate"].append(left_out | {"severity": "filter"})
    return gates


def _plugin_files(corpus: Corpus, plugins: Sequence[Path]) -> list[str]:
    """They come from the caller alone: a manifest must never choose code to run."""
    given, recorded = {sha256_of(path): path for path in plugins}, corpus.manifest.get("plugins", {})
    for name, sha256 in recorded.items():
        if sha256 not in given:
            raise UsageError(f"The export was made with the plug-in {name}. Pass that file, unchanged, with --plugin.")
    return [str(given[sha256].absolute()) for sha256 in recorded.values()]
