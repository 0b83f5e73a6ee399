"""What a run is asked to do."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from attrs import frozen

import lemmend
from lemmend import plugins
from lemmend.corpus.remote import Remote, is_url
from lemmend.errors import UsageError
from lemmend.settings import STAGE_NAMES, Settings, load, parse, settings_file, unknown
from lemmend.store import DEFAULT_ARTIFACTS, Store, corpus_name, corpus_root
from lemmend.tasks.run.progress import listener
from lemmend.text.emails import mask_addresses, public_id

SAMPLE = Path(lemmend.__file__).with_name("sample")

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
