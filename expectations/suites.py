"""The suites as JSON: the shipped ones, and what a user's settings make of them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from lemmend.errors import UsageError

STAGES = ("validate", "clean", "sentences", "features", "export")

Suite = dict[str, Any]


def shipped_suites() -> dict[str, Suite]:
    return {stage: json.loads(Path(__file__).with_name(f"{stage}.json").read_bytes()) for stage in STAGES}


def extended(suite: Suite, additions: list[dict[str, Any]]) -> Suite:
    """The suite with more expectations. One that has the name of a shipped one takes its place."""
    checks = {check["meta"]["name"]: check for check in suite["expectations"]}
    added: set[str] = set()
    for addition in additions:
        kind, kwargs, meta = addition.get("type"), addition.get("kwargs"), addition.get("meta") or {}
        if not isinstance(kind, str) or not isinstance(kwargs, dict) or not isinstance(meta, dict):
            raise UsageError(f"each check of the {suite['name']} gate needs a `type` and a table of `kwargs`")
        name = str(meta.get("name") or f"{kwargs.get('column', 'table')}-{kind.removeprefix('expect_')}")
        if name in added:
            raise UsageError(f"the {suite['name']} gate has two checks named {name}; give each a name of its own")
        added.add(name)
        column = kwargs.get("column", "the documents")
        checks[name] = {
            "type": kind,
            "kwargs": kwargs,
            "description": addition.get("description") or f"{column}: {kind.replace('_', ' ')}.",
            "meta": {"name": name, "reason": meta.get("reason") or f"It fails the check on {column}"},
        }
    return {"name": suite["name"], "expectations": list(checks.values())}
