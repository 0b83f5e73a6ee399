"""What a run shows in the Prefect UI: log lines and artifacts. The manifest is the record, so none may fail a run."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from prefect import get_run_logger
from prefect.artifacts import create_table_artifact

from lemmend.tasks.run.checkpoint import Checkpoint
from lemmend.tasks.run.result import Result

MOST_QUARANTINE_ROWS = 200


def key(corpus: str, subject: str) -> str:
    """Keys take lower-case letters, digits and dashes. Where that alters a name, a hash keeps it apart from others."""
    plain = re.sub(r"[^a-z0-9]+", "-", corpus.lower()).strip("-")
    name = plain if plain == corpus else f"{plain}-{zlib.crc32(corpus.encode()):x}"
    return f"lemmend-{name}-{subject}"


@contextmanager
def optional_upload() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The HTTP client's errors have no common base that Prefect exports.
        get_run_logger().warning("An artifact could not be uploaded: %s", type(error).__name__)


def gate(run: Checkpoint, stage: str) -> None:
    job, result = run.plan.job, run.gates[stage]
    summary = f"{stage} gate: {result['documents']} documents, {result['failed']} to quarantine"
    get_run_logger().info(summary)
    refused = [asdict(refusal) for refusal in run.quarantine if refusal.stage == stage][:MOST_QUARANTINE_ROWS]
    with optional_upload():
        create_table_artifact(result["checks"], key(job.store.name, f"{stage}-gate"), summary)
        if refused:
            create_table_artifact(job.public(refused), key(job.store.name, f"{stage}-quarantine"), summary)


def result(result: Result) -> None:
    get_run_logger().info("%s. Tables: %s", result.counts, result.export)
    for warning in result.warnings:
        get_run_logger().warning("%s", warning)
    if tables := [{"table": name, "rows": rows} for name, rows in result.manifest["tables"].items()]:
        with optional_upload():
            create_table_artifact(
                tables, key(result.manifest["corpus"], "export"), f"{result.export.name}: {result.counts}"
            )
