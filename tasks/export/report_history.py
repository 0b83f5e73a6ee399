"""What the report says about earlier runs: how each measure has moved since the last export, and its trend."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from lemmend.tasks.export.report_plots import rounded

# Each measure's title, and what its value is multiplied by. Tags get a row, but no plot.
MEASURES = {
    "documents": ("Documents", 1),
    "tokens": ("Tokens", 1),
    "quarantined": ("In quarantine", 1),
    "warnings": ("Warnings", 1),
    "unknown_share": ("Unknown words, %", 100),
    "debris_share": ("Debris, %", 100),
    "prose_share": ("Prose, %", 100),
    "sentence_length": ("Words a sentence", 1),
    "english_share": ("English, %", 100),
}
NO_EXPORT = ("halted", "failed", "interrupted")


@dataclass(frozen=True)
class Point:
    run: int  # from 0
    height: float  # from 0 to 1
    label: str
    halted: bool


@dataclass(frozen=True)
class Trend:
    title: str
    top: str
    points: list[Point]


def summarise_history(manifest: dict[str, Any]) -> dict[str, Any]:
    this: dict[str, Any] = {"quarantined": len(manifest["quarantine"]), "warnings": len(manifest["warnings"])}
    this |= {name: manifest[name] for name in ("created", "status", "profile")}
    runs = [run | (run["profile"] or {}) for run in (*manifest["history"], this)]
    exported = [run for run in runs[:-1] if run["status"] not in NO_EXPORT]
    return {
        "runs": runs,
        "without_export": sum(run["status"] in NO_EXPORT for run in runs),
        "trends": [trend for name in MEASURES if (trend := _trend(name, runs))],
        "shifts": _shifts(exported[-1], runs[-1]) if exported else [],
    }


def _trend(name: str, runs: list[dict[str, Any]]) -> Trend | None:
    """The scale starts at 0, so that a slight drift looks slight."""
    title, scale = MEASURES[name]
    values = {number: run[name] * scale for number, run in enumerate(runs) if run.get(name) is not None}
    if len(values) < 2:
        return None
    top, points = max(values.values()), []
    for number, value in values.items():
        label = f"{runs[number]['created'][:16].replace('T', ' ')}, {runs[number]['status']}: {rounded(value)}"
        points.append(Point(number, value / (top or 1), label, runs[number]["status"] in NO_EXPORT))
    return Trend(title, rounded(top), points)


def _shifts(then: dict[str, Any], now: dict[str, Any]) -> list[tuple[str, str, str, str]]:
    """Title, old value, new value and difference, for each measure that shows one."""
    tags = {name: (f"{name.removeprefix('tag_')}, %", 100) for name in now if name.startswith("tag_")}
    rows = []
    for name, (title, scale) in (MEASURES | tags).items():
        if then.get(name) is not None and now.get(name) is not None:
            old, new = then[name] * scale, now[name] * scale
            # A tag's share always moves a little.
            if abs(new - old) >= (0.5 if name in tags else 0.005):
                rows.append((title, rounded(old), rounded(new), "+−"[new < old] + rounded(round(abs(new - old), 2))))
    return rows
