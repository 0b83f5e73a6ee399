"""The suites as JSON: the shipped ones, and what a user's checks make of them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, get_args

from lemmend.errors import UsageError
from lemmend.settings import STAGE_NAMES, Check, Settings, Severity, unknown

Suite = dict[str, Any]


def shipped_suite(stage: str) -> Suite:
    suite: Suite = json.loads(Path(__file__).with_name(f"{stage}.json").read_bytes())
    return suite


def suites_for(settings: Settings) -> dict[str, Suite]:
    return {stage: extended(shipped_suite(stage), settings.gates.get(stage, [])) for stage in STAGE_NAMES}


def extended(suite: Suite, additions: list[Check]) -> Suite:
    """The suite with more expectations. One that has the name of a shipped one takes its place."""
    checks = {check["meta"]["name"]: check for check in suite["expectations"]}
    added: set[str] = set()
    for check in additions:
        name = check.name or f"{check.kwargs.get('column', 'table')}-{check.type.removeprefix('expect_')}"
        if name in added:
            raise UsageError(f"the {suite['name']} gate has two checks named {name}; give each a name of its own")
        added.add(name)
        column = check.kwargs.get("column", "the documents")
        kwargs = json.loads(json.dumps(check.kwargs, default=str))
        if "$PARAMETER" in json.dumps(kwargs):
            raise UsageError(f"The check {name} uses a suite parameter; write its value in place")
        # Great Expectations takes the severity among the arguments too.
        if (severity := str(kwargs.pop("severity", check.severity)).lower()) not in get_args(Severity):
            raise UsageError(unknown(severity, get_args(Severity), "severity"))
        checks[name] = {
            "type": check.type,
            "kwargs": kwargs,
            "severity": severity,
            "description": check.description or f"{column}: {check.type.replace('_', ' ')}.",
            "meta": {"name": name, "reason": check.reason or f"It fails the check on {column}"},
        }
    return {"name": suite["name"], "expectations": list(checks.values())}
