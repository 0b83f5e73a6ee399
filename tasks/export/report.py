"""The report: one offline page from which a curator can decide whether to publish."""

from __future__ import annotations

import html
import json
from pathlib import Path
from typing import Any


def write_report(target: Path, manifest: dict[str, Any], tables: Path | None) -> None:
    record = html.escape(json.dumps(manifest, indent=1, ensure_ascii=False))
    target.write_text(
        f'<!doctype html><meta charset="utf-8"><title>lemmend</title><pre>{record}</pre>', encoding="utf-8"
    )
