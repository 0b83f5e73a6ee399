"""What a run gives back, or raises when a gate halts it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import field, frozen

from lemmend.corpus.layout import REPORT
from lemmend.errors import LemmendError
from lemmend.text.shard import Refusal

SOME_IN_QUARANTINE = 3


@frozen
class Result:
    """A finished run. `documents` counts this run's work, also when it found nothing to do."""

    # After `until`, the folder of that stage's tables.
    export: Path
    manifest: dict[str, Any] = field(repr=False)
    documents: dict[str, int]
    stopped_after: str | None = None
    # The URL to which the export was uploaded.
    published: str | None = None

    @property
    def input_rows(self) -> int:
        return int(self.manifest["input_rows"])

    @property
    def quarantine(self) -> list[Refusal]:
        return [Refusal(**entry) for entry in self.manifest["quarantine"]]

    @property
    def warnings(self) -> list[str]:
        return [warning["reason"] for warning in self.manifest["warnings"]]

    @property
    def state(self) -> str:
        """The name of the flow run's final state."""
        return "Quarantined" if self.manifest["quarantine"] else "Warned" if self.warnings else "Completed"

    @property
    def counts(self) -> str:
        return "Documents: " + ", ".join(f"{count} {state}" for state, count in self.documents.items())

    @property
    def exit_status(self) -> int:
        return SOME_IN_QUARANTINE if self.documents["quarantined"] else 0

    def summary(self) -> dict[str, Any]:
        places = {"export": None, "tables": str(self.export)} if self.stopped_after else {"export": str(self.export)}
        told = {key: value for key, value in (("warnings", self.warnings), ("published", self.published)) if value}
        return places | {"input_rows": self.input_rows, "documents": self.documents} | told

    def __fspath__(self) -> str:
        return str(self.export)


class Halted(LemmendError):
    """A gate stopped the run. The last good export stays."""

    manifest: Mapping[str, Any]
    report: Path

    @classmethod
    def at(cls, folder: Path, manifest: dict[str, Any]) -> Halted:
        halt, report = manifest["halted"], folder / REPORT
        halted = cls(f"Halted at {halt['stage']}. {halt['reason']}\nNothing was exported; see {report}")
        halted.manifest, halted.report = manifest, report
        return halted
