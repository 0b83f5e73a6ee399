"""A line for every run on a corpus. Nothing prunes it, and it names no document."""

from __future__ import annotations

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from lemmend.store import Store


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def append(
    store: Store,
    status: str,
    manifest: Mapping[str, Any] | None = None,
    export: str | None = None,
    reason: str | None = None,
) -> None:
    """`manifest` is that of the run, if it came so far. A full disk must not hide the error that it caused."""
    record = manifest or {}
    counts = record.get("documents", {})
    entry = {
        "created": now(),
        "status": status,
        "export": export,
        "reason": reason,
        "documents": counts.get("total"),
        "quarantined": counts.get("quarantined"),
        "warnings": len(record.get("warnings", ())),
        "profile": record.get("profile", {}),
    }
    # The line break comes first, so that a line that was cut off spoils no other.
    with suppress(OSError), store.history.open("a", encoding="utf-8") as file:
        file.write("\n" * bool(file.tell()) + json.dumps(entry))


def read(store: Store) -> list[dict[str, Any]]:
    """Oldest first."""
    entries = []
    for line in store.history.read_bytes().splitlines() if store.history.exists() else ():
        with suppress(ValueError):
            entries.append(json.loads(line))
    return entries
