"""Checking an export against a fresh run on its inputs."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmend.corpus.comparison import compare
from lemmend.corpus.layout import MANIFEST
from lemmend.corpus.reader import Corpus
from lemmend.corpus.verification import Findings
from lemmend.errors import LemmendError
from lemmend.flows.launch import rebuild


def check_rebuild(folder: Path, inputs: Sequence[Path], trust_suites: bool) -> tuple[Findings, dict[str, Any]]:
    """How the tables of a fresh run with the recorded settings differ from these, and the two compared."""

    corpus = Corpus(folder)
    checks = (check for suite in corpus.manifest["suites"].values() for check in suite["expectations"])
    if not trust_suites and any(check["kwargs"].get("row_condition") for check in checks):
        raise LemmendError(
            "A recorded check has a row_condition, which Great Expectations evaluates as code.\n"
            f"Read the suites in {folder / MANIFEST}, and pass --trust-suites to run them."
        )
    with tempfile.TemporaryDirectory(prefix="lemmend-verify-") as artifacts:
        fresh = Corpus(rebuild(corpus.manifest, inputs, Path(artifacts)))
        old, new = corpus.manifest["files"], fresh.manifest["files"]
        changed = [name for name in old if name in new and old[name]["sha256"] != new[name]["sha256"]]
        findings = Findings(len(old), changed, sorted(old.keys() - new.keys()), sorted(new.keys() - old.keys()))
        return findings, compare(corpus, fresh)
