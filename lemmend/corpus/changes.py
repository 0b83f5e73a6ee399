"""A comparison of two exports in words, for the terminal and for a release's CHANGES.txt."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from lemmend.corpus.comparison import first_difference
from lemmend.terminal import printable

_WIDTH = 200


def describe_changes(comparison: dict[str, Any], listed: int | None = 20) -> str:
    """With at most `listed` documents of each kind, or with all."""
    return "".join(printable(line) + "\n" for line in _lines(comparison, listed))


def _lines(comparison: dict[str, Any], listed: int | None) -> Iterator[str]:
    documents = comparison["documents"]
    kinds = ("added", "removed", "changed")
    if comparison["identical"]:
        yield "The tables are identical."
    counts = ", ".join(f"{len(documents[kind]):,} {kind}" for kind in kinds)
    yield f"Documents: {counts}, {documents['unchanged']:,} unchanged"
    if causes := comparison["causes"]:
        yield "Causes: " + ", ".join(f"{cause} ({count:,})" for cause, count in causes.items())

    for kind in kinds:
        rows = documents[kind][:listed]
        lines = [_document(row) for row in rows]
        if more := len(documents[kind]) - len(rows):
            lines.append(f"and {more:,} more; --json lists them all")
        yield from _section(kind.capitalize(), lines)
    for title in ("settings", "code"):
        changes = comparison[title].items()
        yield from _section(title.capitalize(), [_change(name, change, title == "code") for name, change in changes])
    tables = comparison["tables"].items()
    yield from _section("Rows in the tables that differ", [_rows(name, **rows) for name, rows in tables])
    columns = comparison["columns"].items()
    yield from _section("Columns", [f"{kind}: {', '.join(names)}" for kind, names in columns if names])
    yield from _section("Samples", [line for sample in comparison["samples"] for line in _sample(sample)])


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []


def _document(row: dict[str, Any]) -> str:
    what = [aspect for aspect in row.get("what", []) if aspect not in row["causes"]]
    cause = " or ".join(row["causes"]) + (f": {row['reason']}" if "reason" in row else "")
    return f"{row['doc_id']}{': ' if what else ''}{', '.join(what)} (cause: {cause})"


def _change(name: str, change: dict[str, Any], hashes: bool = False) -> str:
    if not change:
        return f"{name}: changed"
    before, after = (str(value)[:12] if hashes else json.dumps(value, ensure_ascii=False) for value in change.values())
    return f"{name}: {before} -> {after}"


def _rows(table: str, before: int | None, after: int | None) -> str:
    return f"{table}: " + " -> ".join("no such table" if rows is None else str(rows) for rows in (before, after))


def _sample(sample: dict[str, Any]) -> Iterator[str]:
    yield f"{sample['doc_id']}, sentence {sample['sentence_id']}"
    before, after = (" ¶ ".join(sample[side]) for side in ("before", "after"))
    start = max(first_difference(before, after) - _WIDTH // 2, 0) if len(before + after) > _WIDTH else 0
    for sign, text in (("-", before), ("+", after)):
        if text:
            yield f"  {sign} {'…' * (start > 0)}{text[start : start + _WIDTH]}{'…' * (len(text) > start + _WIDTH)}"
