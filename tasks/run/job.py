"""What a run is asked to do, how it tells of its progress, and what it gives back."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from attrs import field, frozen

import lemmend
from lemmend import plugins
from lemmend.corpus.layout import REPORT
from lemmend.errors import LemmendError, UsageError
from lemmend.settings import STAGE_NAMES, Settings, load, parse, settings_file, unknown
from lemmend.store import DEFAULT_ARTIFACTS, Store, corpus_name
from lemmend.text.emails import mask_addresses
from lemmend.text.shard import Refusal

SAMPLE = Path(lemmend.__file__).with_name("sample")
SOME_IN_QUARANTINE = 3

AnyPath = str | os.PathLike[str]
T = TypeVar("T")


def name_of(inputs: Iterable[AnyPath]) -> str:
    return corpus_name([Path(path) for path in inputs] or [SAMPLE])


@frozen
class Job:
    inputs: tuple[Path, ...]
    store: Store
    settings: Settings
    allow_shrink: bool
    # The stages to run, and those of them that may reuse nothing.
    stages: tuple[str, ...]
    redo: tuple[str, ...]
    # The flow's parameters that give this job again, from any working directory.
    parameters: dict[str, Any]

    @classmethod
    def of(
        cls,
        inputs: Iterable[AnyPath],
        artifacts: AnyPath = DEFAULT_ARTIFACTS,
        name: str | None = None,
        config: AnyPath | dict[str, Any] | None = None,
        encoding: str | None = None,
        workers: int | None = None,
        dask: str | None = None,
        allow_shrink: bool = False,
        until: str | None = None,
        redo_from: str | None = None,
    ) -> Job:
        """The arguments are those of `lemmend.run`."""
        paths = tuple(Path(path).absolute() for path in inputs) or (SAMPLE,)
        store = Store.named(Path(artifacts), name_of(paths) if name is None else name)
        if isinstance(config, dict):
            settings = parse(config)
        else:
            file = settings_file(None if config is None else Path(config))
            settings, config = load(file), file and str(file.absolute())
        settings = settings.overridden(encoding, workers, dask)
        plugins.check_rule_names(settings)
        stages = STAGE_NAMES[: _place(until or STAGE_NAMES[-1]) + 1]
        redo = STAGE_NAMES[_place(redo_from) :] if redo_from else ()
        if redo and redo[0] not in stages:
            raise UsageError(f"A run from {redo_from} cannot stop after {until}, which comes before it")
        parameters = {"inputs": list(map(str, paths)), "artifacts": str(store.path.parent), "name": name}
        given = {"config": config, "encoding": encoding, "workers": workers, "dask": dask, "allow_shrink": allow_shrink}
        return cls(
            paths,
            store,
            settings,
            allow_shrink,
            stages,
            redo,
            parameters | given | {"until": until, "redo_from": redo_from},
        )

    def check_inputs(self) -> None:
        """A missing input is a slip of the user's, unless the corpus had one before: then the run halts."""
        for path in self.inputs:
            if not path.exists() and not self.store.current():
                raise UsageError(f"{path} does not exist")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Take the corpus's turn, and leave no half-written file behind."""
        self.check_inputs()
        store = self.store
        with store.lock(lambda: PROGRESS.get().note(f"Waiting for another run on {store.name} to end")):
            shutil.rmtree(store.unfinished, ignore_errors=True)
            try:
                store.write_json(
                    store.last_job, {key: self.parameters[key] for key in ("inputs", "config", "encoding")}
                )
                yield
            finally:
                shutil.rmtree(store.unfinished, ignore_errors=True)

    def public(self, value: T) -> T:
        """The value as it may leave the run."""
        return masked(value) if self.settings.repair.mask_emails else value


def _place(stage: str) -> int:
    if stage not in STAGE_NAMES:
        raise UsageError(unknown(stage, STAGE_NAMES, "stage"))
    return STAGE_NAMES.index(stage)


def masked(value: Any) -> Any:
    """The value with no e-mail address in any of its strings."""
    if isinstance(value, dict):
        return {mask_addresses(key): masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [masked(item) for item in value]
    return mask_addresses(value) if isinstance(value, str) else value


class Progress:
    """Hears how a run is going. This one says nothing."""

    def begin(self, step: str, shards: int | None = None) -> None:
        """A step starts."""

    def advance(self) -> None:
        """One more shard is through the step."""

    def note(self, message: str) -> None:
        """Something that the user should know at once."""


# A flow takes plain parameters, so its listener travels beside it.
PROGRESS = ContextVar("progress", default=Progress())  # noqa: B039  (it has no state)


@frozen
class Result:
    """A finished run. `documents` counts this run's work, also when it found nothing to do."""

    # After `until`, the folder of that stage's tables.
    export: Path
    manifest: dict[str, Any] = field(repr=False)
    documents: dict[str, int]
    stopped_after: str | None = None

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
        places = {"export": None, "tables": str(self.export)} if self.stopped_after else {"export": str(self.export)}
        return places | {"input_rows": self.input_rows, "documents": self.documents}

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
