"""What a run shows in a terminal: progress while it works, and a short summary after."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

from rich import progress
from rich.console import Console

from lemmend.tasks.run.progress import PROGRESS, Progress
from lemmend.tasks.run.result import Result
from lemmend.terminal import counted, printable

MOST_LINES = 8


class Notes(Progress):
    def note(self, message: str) -> None:
        print(printable(message), file=sys.stderr, flush=True)


class Bars(Notes):
    def __init__(self, bars: progress.Progress) -> None:
        self.bars = bars

    def begin(self, step: str, shards: int | None = None) -> None:
        for task in self.bars.tasks:
            if task.total is None or step == "validate":
                self.bars.remove_task(task.id)
        self.bars.add_task(step, total=shards)

    def advance_to(self, shards: int) -> None:
        self.bars.update(self.bars.task_ids[-1], completed=shards)


@contextmanager
def shown_progress() -> Iterator[None]:
    """Bars on a terminal; elsewhere only the notes."""
    columns = (progress.SpinnerColumn(), "{task.description}", progress.BarColumn(), progress.TaskProgressColumn())
    bars = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5
    )
    token = PROGRESS.set(Bars(bars) if sys.stderr.isatty() else Notes())
    try:
        with bars if sys.stderr.isatty() else nullcontext():
            yield
    finally:
        PROGRESS.reset(token)


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def show(rows: Sequence[tuple[str, str]]) -> None:
    for label, text in rows:
        print(f"{label:<12}{printable(text)}".rstrip(), flush=True)


def document_counts(counts: Mapping[str, int]) -> str:
    states = ", ".join(f"{count:,} {state}" for state, count in counts.items() if state != "total" and count)
    return f"{counts['total']:,}" + (f" ({states})" if states else "")


def summary(manifest: Mapping[str, Any], counts: Mapping[str, int]) -> list[tuple[str, str]]:
    rows = [("Corpus", manifest["corpus"]), ("Documents", document_counts(counts))]
    if tables := manifest["tables"]:
        made = f"{counted(tables['tokens'], 'token')} in {counted(tables['sentences'], 'sentence')}"
        rows += [("Text", f"{counted(manifest['input_rows'], 'input row')} became {made}")]
        width = len(f"{tables['edits']:,}")
        repairs = [f"{repair['count']:>{width},}  {repair['rule']}" for repair in manifest["repairs"]]
        in_all = f"{tables['edits']:,} in all, by {counted(len(repairs), 'rule')}"
        rows += _block("Repairs", repairs or ["none"], in_all)
    if gates := manifest["gates"]:
        rows += [("Gates", ", ".join(f"{gate['stage']} {_verdict(gate)}" for gate in gates))]
    refusals = [f"{_place(entry)}: {entry['reason']} [{entry['check']}]" for entry in manifest["quarantine"]]
    rows += _block("Quarantine", refusals, f"{len(refusals):,} in all; the report lists more")
    if filtered := [entry["doc_id"] for entry in manifest["filtered"]]:
        rows += [("Filtered", f"{counted(len(filtered), 'document')} left out: {some(filtered)}")]
    warnings = [f"{warning['reason']} [{warning['check']}]" for warning in manifest["warnings"]]
    rows += _block("Warnings", warnings, f"{len(warnings):,} in all; the report lists more")
    if skipped := manifest["skipped"]:
        rows += [("Skipped", f"{counted(len(skipped), 'file')} with no token table: {some(skipped)}")]
    return rows


def show_catalogue(endings: Mapping[str, Result | Exception]) -> None:
    width = max(map(len, endings))
    for name, ending in endings.items():
        if isinstance(ending, Exception):
            line = str(ending).partition("\n")[0] or type(ending).__name__
        else:
            line = f"{ending.state}. Documents: {document_counts(ending.documents)}. {ending.export}"
        print(printable(f"{name:<{width}}  {line}"))


def history(entries: Sequence[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """The last runs, the latest first."""

    def line(entry: Mapping[str, Any]) -> str:
        told = (
            entry["export"] and f"export {entry['export']}",
            entry["documents"] and counted(entry["documents"], "document"),
            entry["quarantined"] and f"{entry['quarantined']:,} quarantined",
            entry["warnings"] and counted(entry["warnings"], "warning"),
            entry["reason"],
        )
        return f"{entry['created']}  {entry['status']:<11}  {', '.join(filter(None, told))}"

    return _block("History", list(map(line, reversed(entries))), f"{len(entries):,} runs in all; --json lists them")


def _place(refusal: Mapping[str, Any]) -> str:
    return f"{refusal['file']}" if refusal["line"] is None else f"{refusal['file']}:{refusal['line']}"


def _verdict(gate: Mapping[str, Any]) -> str:
    return "passed" if gate["passed"] else f"stopped {gate['failed']:,}" if gate["failed"] else "failed"


def _block(label: str, lines: Sequence[str], rest: str) -> list[tuple[str, str]]:
    lines = [*lines[:MOST_LINES], f"... {rest}"] if len(lines) > MOST_LINES + 1 else lines
    return [("" if number else label, line) for number, line in enumerate(lines)]


def forecast(preview: Mapping[str, Any]) -> list[tuple[str, str]]:
    """What `preview` found."""
    if preview["up_to_date"]:
        return [("Next run", "has nothing to do")]
    if preview["would_halt"]:
        return [("Next run", f"would halt. {preview['would_halt']}")]
    lines = [f"would judge the gates and export, since {'; '.join(preview['why'])}"]
    for entry in preview["redo"]:
        doc_ids = entry["documents"]
        lines.append(
            f"{counted(len(doc_ids), 'document')} from {entry['from_stage']} on, {entry['why']}: {some(doc_ids)}"
        )
    if removed := preview["removed"]:
        lines.append(f"{counted(len(removed), 'document')} removed: {some(removed)}")
    counts = preview["documents"]
    lines += [f"{counted(counts[key], 'document')} {key}" for key in ("reused", "quarantined") if counts[key]]
    return [("" if number else "Next run", line) for number, line in enumerate(lines)]
