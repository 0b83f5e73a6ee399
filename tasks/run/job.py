"""What a run is asked to do, how it tells of its progress, and what it gives back."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from attrs import field, frozen

import lemmend
from lemmend import plugins
from lemmend.corpus.layout import REPORT
from lemmend.corpus.remote import Remote, is_url
from lemmend.errors import LemmendError, UsageError
from lemmend.settings import STAGE_NAMES, Settings, load, parse, settings_file, unknown
from lemmend.store import DEFAULT_ARTIFACTS, Store, corpus_name, corpus_root
from lemmend.text.emails import mask_addresses, public_id
from lemmend.text.shard import Refusal

SAMPLE = Path(lemmend.__file__).with_name("sample")
SOME_IN_QUARANTINE = 3
PACKED = (".zip", ".tar", ".tar.gz", ".tgz")

AnyPath = str | os.PathLike[str]
T = TypeVar("T")


def root_of(inputs: Iterable[AnyPath]) -> Path:
    """Where the inputs lie. A URL stands as a path that does not exist."""
    return corpus_root([Path(f"/{given}" if is_url(given) else given) for given in inputs] or [SAMPLE])


def name_of(inputs: Iterable[AnyPath]) -> str:
    return mask_addresses(corpus_name([root_of(inputs)]))


@frozen
class Job:
    # Absolute paths and URLs.
    inputs: tuple[str, ...]
    store: Store
    settings: Settings
    allow_shrink: bool
    # The stages to run, and those of them that may reuse nothing.
    stages: tuple[str, ...]
    redo: tuple[str, ...]
    publish: str | None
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
        publish: str | None = None,
        unattended: bool = False,
    ) -> Job:
        """The arguments are those of `lemmend.run`.

        An `unattended` run may start in any folder. So where it finds no settings, it takes those of the last run.
        """
        places = tuple(_absolute(given) for given in inputs) or (str(SAMPLE),)
        store = Store.named(Path(artifacts), name_of(places) if name is None else name)
        if isinstance(config, dict):
            settings = parse(config)
        else:
            file = settings_file(Path(config) if config else None)
            if unattended and not file and (remembered := last_run(store).get("config")):
                file = Path(remembered)
            settings, config = load(file), file and str(file.absolute())
        settings = settings.overridden(encoding, workers, dask)
        plugins.check_rule_names(settings)
        stages = STAGE_NAMES[: _place(until or STAGE_NAMES[-1]) + 1]
        redo = STAGE_NAMES[_place(redo_from) :] if redo_from else ()
        if stages != STAGE_NAMES and (publish or (redo and redo[0] not in stages)):
            raise UsageError(f"A run that stops after {until} cannot {'publish' if publish else f'redo {redo_from}'}")
        publish = _absolute(publish) if publish else None
        parameters = {
            "inputs": list(places), "artifacts": str(store.path.parent), "name": name, "config": config,
            "encoding": encoding, "workers": workers, "dask": dask, "allow_shrink": allow_shrink, "until": until,
            "redo_from": redo_from, "publish": publish,
        }  # fmt: skip
        return cls(places, store, settings, allow_shrink, stages, redo, publish, parameters)

    def check_inputs(self) -> None:
        """A missing input is a slip of the user's, unless the corpus had one before: then the run halts."""
        for given in self.inputs:
            if not is_url(given) and not Path(given).exists() and not self.store.current():
                raise UsageError(f"{given} does not exist")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Take the corpus's turn, and leave no half-written file behind."""
        self.check_inputs()
        store = self.store
        with store.lock(lambda: listener().note(f"Waiting for another run on {store.name} to end")):
            shutil.rmtree(store.unfinished, ignore_errors=True)
            store.unfinished.mkdir()
            try:
                yield
            finally:
                shutil.rmtree(store.unfinished, ignore_errors=True)

    def remember(self) -> None:
        """For `lemmend status`, and for the next run. Settings given as a dict may hold credentials."""
        config = self.parameters["config"]
        told = {"inputs": self.inputs, "config": config if isinstance(config, str) else None}
        self.store.write_json(self.store.last_job, told | {"encoding": self.parameters["encoding"]})

    def public(self, value: T) -> T:
        """The value as it may leave the run."""
        return masked(value) if self.settings.repair.mask_emails else value


def carrel_jobs(folder: str, options: dict[str, Any]) -> dict[str, Job]:
    """A job for each folder or archive in `folder`, by its corpus's name. `options` are the other arguments."""
    if is_url(folder):
        carrels = sorted(child.url for child in Remote.at(folder).children() if not child.is_file())
    elif Path(folder).is_dir():
        ours = Path(options.get("artifacts", DEFAULT_ARTIFACTS)).resolve()
        found = (path for path in Path(folder).iterdir() if not path.name.startswith(".") and path.resolve() != ours)
        carrels = sorted(str(path) for path in found if path.is_dir() or path.name.endswith(PACKED))
    else:
        raise UsageError(f"--each takes a folder of carrels, and {folder} is no folder")
    jobs: dict[str, Job] = {}
    for carrel in carrels:
        name, url = name_of([carrel]), options.get("publish")
        if name in jobs:
            raise UsageError(f"{jobs[name].inputs[0]} and {carrel} would both be the corpus {name}; move or rename one")
        own: dict[str, Any] = options | {"publish": url and f"{url.rstrip('/')}/{name}"}
        jobs[name] = Job.of([carrel], **own)
    if not jobs:
        raise UsageError(f"There is no carrel in {folder}")
    return jobs


def last_run(store: Store) -> dict[str, Any]:
    """The `inputs`, `config` and `encoding` of the corpus's last run, if there was one."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads(store.last_job.read_bytes()))
    return {}


def _absolute(place: AnyPath) -> str:
    """A URL is checked here, before it is stored or sent anywhere: it must hold no credential."""
    return Remote.at(str(place)).url if is_url(place) else str(Path(place).absolute())


def _place(stage: str) -> int:
    if stage not in STAGE_NAMES:
        raise UsageError(unknown(stage, STAGE_NAMES, "stage"))
    return STAGE_NAMES.index(stage)


def masked(value: Any) -> Any:
    """The value with no e-mail address in any of its strings."""
    if isinstance(value, dict):
        return {public_id(key): masked(item) for key, item in value.items()}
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


def listener() -> Progress:
    """A function, since Dask pickles the globals of a task, and cannot pickle a context variable."""
    return PROGRESS.get()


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
