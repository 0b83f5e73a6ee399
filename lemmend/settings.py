"""lemmend.toml: what users can set, checked before any work starts."""

from __future__ import annotations

import dataclasses
import difflib
import json
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from lemmend.errors import UsageError
from lemmend.expectations.suites import STAGES, Suite, extended, shipped_suites
from lemmend.tasks.features import FeatureOptions
from lemmend.tasks.text.options import RepairOptions
from lemmend.tasks.validate import ReadOptions

DEFAULT_FILE = Path("lemmend.toml")
KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}

Options = TypeVar("Options", ReadOptions, RepairOptions, FeatureOptions, "RunOptions")


@dataclass(frozen=True)
class RunOptions:
    """How a run is carried out. None of this bears on the tables."""

    # Worker processes: -1 is one for each core, up to eight; 0 works in the calling process.
    workers: int = -1
    # The address of a Dask scheduler.
    dask: str = ""
    keep_exports: int = 3

    def __post_init__(self) -> None:
        if self.workers < -1 or self.keep_exports < 1:
            raise UsageError("workers must be at least 0, or -1 for every core; keep_exports must be at least 1")


@dataclass(frozen=True)
class Settings:
    read: ReadOptions = field(default_factory=ReadOptions)
    repair: RepairOptions = field(default_factory=RepairOptions)
    features: FeatureOptions = field(default_factory=FeatureOptions)
    run: RunOptions = field(default_factory=RunOptions)
    suites: dict[str, Suite] = field(default_factory=shipped_suites)

    def recorded(self) -> dict[str, Any]:
        """The settings that bear on the tables, as `parse` takes them."""
        return {name: as_json(getattr(self, name)) for name in ("read", "repair", "features")}

    def overridden(self, encoding: str | None = None, workers: int | None = None, dask: str | None = None) -> Settings:
        def given(**values: Any) -> dict[str, Any]:
            return {key: value for key, value in values.items() if value is not None}

        read = _options(self.read, "read", given(encoding=encoding))
        return replace(self, read=read, run=_options(self.run, "run", given(workers=workers, dask=dask)))


def as_json(options: Any) -> dict[str, Any]:
    values: dict[str, Any] = json.loads(json.dumps(dataclasses.asdict(options), default=sorted, sort_keys=True))
    return values


def settings_file(config: Path | None) -> Path | None:
    """The file named, or else the working directory's own."""
    return config or (DEFAULT_FILE if DEFAULT_FILE.is_file() else None)


def load(config: Path | None) -> Settings:
    path = settings_file(config)
    if path is None:
        return Settings()
    try:
        return parse(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise UsageError(f"The settings in {error.filename} cannot be read: {error.strerror}") from None
    except (ValueError, UsageError) as error:
        raise UsageError(f"{path}: {error}") from None


def parse(values: Mapping[str, Any], folder: Path = Path()) -> Settings:
    """Settings from the tables of a lemmend.toml that lies in `folder`."""
    _refuse_unknown(values, ("read", "repair", "features", "run", "gates"), "section")
    if loose := [name for name, section in values.items() if not isinstance(section, Mapping)]:
        raise UsageError(f"{loose[0]} must be a section, as in [{loose[0]}]")
    return Settings(
        _options(ReadOptions(), "read", values.get("read", {})),
        _checked_repairs(_options(RepairOptions(), "repair", values.get("repair", {}))),
        _options(FeatureOptions(), "features", values.get("features", {})),
        _options(RunOptions(), "run", values.get("run", {})),
        _suites(values.get("gates", {}), folder),
    )


def _refuse_unknown(names: Collection[str], known: Collection[str], what: str) -> None:
    for name in sorted(names):
        if name not in known:
            close = difflib.get_close_matches(name, list(known), n=1)
            hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
            raise UsageError(f"{name!r} is no {what}. {hint}")


def _options(defaults: Options, section: str, values: Mapping[str, Any]) -> Options:
    _refuse_unknown(values, [entry.name for entry in dataclasses.fields(defaults)], f"setting of [{section}]")
    typed = {key: _like(getattr(defaults, key), value, f"{section}.{key}") for key, value in values.items()}
    try:
        return replace(defaults, **typed)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _like(default: Any, value: Any, key: str) -> Any:
    """The value in the type of its default."""
    kind = type(default)
    if kind is dict:
        if isinstance(value, Mapping) and all(isinstance(item, str) for item in value.values()):
            return dict(value)
        raise UsageError(f"{key} must be a table of strings; put a key with a dot or a space in quotes")
    if kind in (frozenset, tuple):
        if isinstance(value, list | tuple | set | frozenset) and all(isinstance(item, str) for item in value):
            return kind(value)
        raise UsageError(f"{key} must be a list of strings")
    if type(value) is kind or (kind is float and type(value) is int):
        return kind(value)
    raise UsageError(f"{key} must be {KINDS[kind]}")


def _checked_repairs(options: RepairOptions) -> RepairOptions:
    if options.off:
        from lemmend.tasks.text.catalogue import reasons

        _refuse_unknown(options.off, reasons(), "rule")
    for key, value in (*options.lemmas.items(), *options.joins.items()):
        if not key.strip() or not value.strip():
            raise UsageError("repair.lemmas and repair.joins cannot hold an empty word")
    return replace(
        options,
        protect=frozenset(word.lower() for word in options.protect),
        lemmas={word.lower(): lemma for word, lemma in options.lemmas.items()},
        joins={" ".join(words.lower().split()): token for words, token in options.joins.items()},
    )


def _suites(gates: Mapping[str, Any], folder: Path) -> dict[str, Suite]:
    _refuse_unknown(gates, STAGES, "stage")
    suites = shipped_suites()
    for stage, given in gates.items():
        if isinstance(given, str):
            suite = json.loads((folder / given).read_bytes())
            checks = _tables(suite.get("expectations") if isinstance(suite, dict) else None, f"expectations in {given}")
        else:
            checks = [_from_toml(check) for check in _tables(given, f"gates.{stage}")]
        suites[stage] = extended(suites[stage], json.loads(json.dumps(checks, default=str)))
    return suites


def _tables(value: Any, what: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise UsageError(f"{what} must be a list of checks")
    return value


def _from_toml(check: Mapping[str, Any]) -> dict[str, Any]:
    _refuse_unknown(check, ("name", "type", "kwargs", "description", "reason"), "key of a check")
    return {**check, "meta": {"name": check.get("name"), "reason": check.get("reason")}}
