"""Checking an export against a fresh run on its inputs."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmend.corpus.comparison import compare
from lemmend.corpus.equality import TableFindings, check_tables
from lemmend.corpus.layout import CORRECTIONS, MANIFEST
from lemmend.corpus.location import Location
from lemmend.corpus.reader import Corpus
from lemmend.errors import LemmendError
from lemmend.flows.launch import rebuild


def check_rebuild(
    folder: Location, inputs: Sequence[str], plugins: Sequence[Path], trust_suites: bool
) -> tuple[TableFindings, dict[str, Any]]:
    """How the tables of a fresh run with the recorded settings differ from these, and the two compared."""
    corpus = Corpus(folder)
    checks = (check for suite in corpus.manifest["suites"].values() for check in suite["expectations"])
    if not trust_suites and any(check["kwargs"].get("row_condition") for check in checks):
        raise LemmendError(
            "A recorded check has a row_condition, which Great Expectations evaluates as code.\n"
            f"Read the suites in {folder / MANIFEST}, and pass --trust-suites to run them."
        )
    with tempfile.TemporaryDirectory(prefix="lemmend-verify-") as scratch:
        corrections = None
        if (folder / CORRECTIONS).is_file():
            corrections = Path(scratch, CORRECTIONS)
            corrections.write_bytes((folder / CORRECTIONS).read_bytes())
        fresh = Corpus(rebuild(corpus.manifest, inputs, Path(scratch, "artifacts"), corrections, plugins))
        return check_tables(corpus, fresh), compare(corpus, fresh)
