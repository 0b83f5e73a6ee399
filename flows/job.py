"""What a run is asked to do, how it tells of its progress, and what it gives back."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lemmend
from lemmend.errors import LemmendError
from lemmend.settings import Settings, load, settings_file
from lemmend.store import DEFAULT_ARTIFACTS, REPORT, Store, corpus_name
from lemmend.text.shard import Refusal

SAMPLE = Path(lemmend.__file__).with_name("sample")
SOME_IN_QUARANTINE = 3

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Job:
    inputs: tuple[Path, ...]
    store: Store
    settings: Settings
    allow_shrink: bool = False
    # The arguments of `Job.of` that give this job again, from any working directory.
    arguments: dict[str, Any] | None = None

    @classmethod
    def of(
        cls,
        inputs: Iterable[AnyPath],
        artifacts: AnyPath = DEFAULT_ARTIFACTS,
        name: str | None = None,
        config: AnyPath | None = None,
        encoding: str | None = None,
        workers: int | None = None,
        dask: str | None = None,
        allow_shrink: bool = False,
    ) -> Job:
        paths = tuple(Path(path).absolute() for path in inputs) or (SAMPLE,)
        store = Store.named(Path(artifacts), corpus_name(paths) if name is None else name)
        file = settings_file(None if config is None else Path(config))
        arguments = {"inputs": list(map(str, paths)), "config": file and str(file.absolute()), "encoding": encoding}
        return cls(paths, store, load(file).overridden(encoding, workers, dask), allow_shrink, arguments)


class Progress:
    """Hears how a run is going. This one says nothing."""

    def begin(self, step: str, total: int | None = None) -> None:
        """A step starts, with `total` documents if it counts any."""

    def advance(self, documents: int) -> None:
        """That many more documents are through the step."""

    def note(self, message: str) -> None:
        """Something that the user should know at once."""


class Result:
    """A finished run. `documents` counts this run's work, also when it found nothing to do."""

    # Not a dataclass: Prefect would search one, and so the whole manifest, for futures.
    def __init__(self, export: Path, manifest: dict[str, Any], documents: dict[str, int]) -> None:
        self.export = export
        self.manifest = manifest
        self.documents = documents

    @property
    def input_rows(self) -> int:
        return int(self.manifest["input_rows"])

    @property
    def quarantine(self) -> list[Refusal]:
        return [Refusal(**entry) for entry in self.manifest["quarantine"]]

    @property
    def exit_status(self) -> int:
        return SOME_IN_QUARANTINE if self.documents["quarantined"] else 0

    def summary(self) -> dict[str, Any]:
        return {"export": str(self.export), "input_rows": self.input_rows, "documents": self.documents}

    def __fspath__(self) -> str:
        return str(self.export)

    def __repr__(self) -> str:
        return f"Result(export={str(self.export)!r}, input_rows={self.input_rows}, documents={self.documents})"


class Halted(LemmendError):
    """A gate stopped the run. The last good export stays."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        super().__init__(folder, manifest)
        self.manifest = manifest
        self.report = folder / REPORT

    def __str__(self) -> str:
        halt = self.manifest["halted"]
        return f"Halted at {halt['stage']}. {halt['reason']}\nNothing was exported; see {self.report}"
