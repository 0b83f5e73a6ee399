"""A fresh run with the settings and suites that a manifest records."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmend.flows.connection import connection
from lemmend.flows.ingest import ingest
from lemmend.settings import checks_of


def rebuild(manifest: dict[str, Any], inputs: Sequence[str | Path], artifacts: Path) -> Path:
    gates = {stage: checks_of(suite) for stage, suite in manifest["suites"].items()}
    with connection():
        return ingest(list(map(str, inputs)), str(artifacts), "rebuilt", manifest["settings"] | {"gates": gates}).export
