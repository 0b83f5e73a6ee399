"""lemmend.toml: what users can set, checked before any work starts. docs/settings.md describes each setting."""

from __future__ import annotations

import codecs
import dataclasses
import difflib
import importlib.util
import json
import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_type_hints

from pydantic import AfterValidator, ConfigDict, Field, StrictBool, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from lemmend.errors import UsageError

DEFAULT_FILE = Path("lemmend.toml")

Zone = Literal["front", "abstract", "heading", "body", "caption", "formula", "back", "references", "table"]
StageName = Literal["validate", "clean", "sentences", "features", "export"]
Severity = Literal["critical", "warning", "info", "filter"]
STAGE_NAMES: tuple[StageName, ...] = get_args(StageName)


def _codec(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is no known encoding; try utf-8, cp1252 or utf-16") from None
    return codecs.lookup(name).name


def _spaced(words: str) -> str:
    if not words.strip():
        raise ValueError("it cannot hold an empty word")
    return " ".join(words.split())


Words = Annotated[str, AfterValidator(_spaced)]
LowerWords = Annotated[Words, AfterValidator(str.lower)]
Count = Annotated[int, Field(ge=1, strict=True)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
CLOSED = ConfigDict(extra="forbid")


@dataclass(frozen=True, config=CLOSED)
class ReadOptions:
    encoding: Annotated[str, AfterValidator(_codec)] = "utf-8"
    # The input's own name for a column of ours: {"token": "wordform"}.
    columns: dict[str, str] = field(default_factory=dict)
    max_document_tokens: Count = 10_000_000
    max_document_bytes: Count = 1_000_000_000
    max_token_characters: Count = 250_000
    max_unpacked_bytes: Count = 50_000_000_000


@dataclass(frozen=True, config=CLOSED)
class RepairOptions:
    # Names of rules that must not run.
    off: frozenset[str] = frozenset()
    # Words that no rule may join, part, respell, recase or give another lemma. One with capitals is spelt so.
    protect: frozenset[str] = frozenset()
    # The lemma for a word in lower case.
    lemmas: dict[LowerWords, Words] = field(default_factory=dict)
    # The token for a run of tokens, written in lower case with single spaces: {"data set": "dataset"}.
    joins: dict[LowerWords, Words] = field(default_factory=dict)
    mask_emails: StrictBool = True
    # A less confident repair is only suggested.
    min_confidence: Share = 0.0
    # A CSV file of a curator's verdicts.
    corrections: str = ""

    @property
    def protected(self) -> frozenset[str]:
        return frozenset(word.lower() for word in self.protect)


@dataclass(frozen=True, config=CLOSED)
class FeatureOptions:
    # The zones whose sentences count as prose.
    prose_zones: Annotated[frozenset[Zone], Field(min_length=1)] = frozenset({"abstract", "body"})
    # Words added to the built-in stop list.
    stop_words: frozenset[str] = frozenset()
    # How many keywords a document keeps by each of the two scores.
    keywords: Count = 20
    # How often a noun phrase must occur in the corpus to be listed.
    min_term_count: Count = 2
    # The share of five-word runs that two documents must have in common to be near duplicates.
    near_duplicate: Annotated[float, Field(ge=0.5, le=1, strict=True)] = 0.8


@dataclass(frozen=True, config=CLOSED)
class RunOptions:
    """How a run is carried out. None of this bears on the tables."""

    # Worker processes: -1 is one for each core, up to eight; 0 works in the calling process.
    workers: Annotated[int, Field(ge=-1, strict=True)] = -1
    # The address of a Dask scheduler.
    dask: str = ""
    keep_exports: Count = 3
    # The share of failed documents past which a run halts. Unset, it is a tenth, and one may always fail.
    max_failed_share: Share | None = None
    # Apprise URLs, which hold credentials.
    notify: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True, config=CLOSED)
class ReleaseOptions:
    """What a release says of itself."""

    url: str = ""
    creator: str = ""
    license: str = ""
    citation: str = ""


@dataclass(frozen=True, config=CLOSED)
class PluginOptions:
    # Python files with the user's own rules and columns. The settings may name them as modules.
    modules: tuple[str, ...] = ()


@dataclass(frozen=True, config=CLOSED)
class Check:
    """A user's own expectation for a gate."""

    type: str
    kwargs: dict[str, Any]
    name: str | None = None
    description: str | None = None
    reason: str | None = None
    severity: Severity = "critical"


@dataclass(frozen=True, config=CLOSED)
class Settings:
    read: ReadOptions = field(default_factory=ReadOptions)
    repair: RepairOptions = field(default_factory=RepairOptions)
    features: FeatureOptions = field(default_factory=FeatureOptions)
    run: RunOptions = field(default_factory=RunOptions)
    release: ReleaseOptions = field(default_factory=ReleaseOptions)
    plugins: PluginOptions = field(default_factory=PluginOptions)
    gates: dict[StageName, list[Check]] = field(default_factory=dict)

    def recorded(self) -> dict[str, Any]:
        """The settings that bear on the tables, as `parse` takes them."""
        recorded = {name: as_json(getattr(self, name)) for name in ("read", "repair", "features")}
        recorded["repair"]["corrections"] = Path(self.repair.corrections).name  # A manifest holds no path.
        return recorded

    def overridden(self, encoding: str | None = None, workers: int | None = None, dask: str | None = None) -> Settings:
        values = dataclasses.asdict(self)
        for section, key, value in (("read", "encoding", encoding), ("run", "workers", workers), ("run", "dask", dask)):
            if value is not None:
                values[section][key] = value
        return parse(values)


_VALIDATOR = TypeAdapter(Settings)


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
    if isinstance(gates := values.get("gates"), Mapping):
        files = {stage: folder / own for stage, own in gates.items() if isinstance(own, str)}
        saved = {stage: checks_of(json.loads(path.read_bytes())) for stage, path in files.items()}
        values = {**values, "gates": {**gates, **saved}}
    try:
        parsed = _VALIDATOR.validate_python(dict(values))
    except ValidationError as error:
        raise UsageError(_in_words(error.errors()[0])) from None
    if corrections := parsed.repair.corrections:
        repair = dataclasses.replace(parsed.repair, corrections=str((folder / corrections).absolute()))
        parsed = dataclasses.replace(parsed, repair=repair)
    modules = tuple(_module_file(name, folder) for name in parsed.plugins.modules)
    return dataclasses.replace(parsed, plugins=PluginOptions(modules))


def _module_file(name: str, folder: Path) -> str:
    """A file beside the settings, or else a module that Python can import."""
    for file in (folder / name, folder / f"{name.replace('.', '/')}.py"):
        if file.is_file():
            return str(file.absolute())
    with suppress(ImportError, ValueError):
        if (found := importlib.util.find_spec(name)) and found.origin:
            return found.origin
    raise UsageError(f"plugins.modules: there is no {name} beside the settings, and no such module")


def checks_of(suite: Any) -> list[dict[str, Any]]:
    """The checks of a suite as Great Expectations saves it."""

    def filled(value: Any) -> Any:
        if not isinstance(value, dict) or "$PARAMETER" not in value:
            return value
        if (name := value["$PARAMETER"]) not in (given := suite.get("suite_parameters") or {}):
            raise UsageError(f"A check uses the parameter {name}, which the suite's `suite_parameters` lacks")
        return given[name]

    try:
        return [
            {key: check[key] for key in ("type", "kwargs", "description", "severity") if check.get(key) is not None}
            | {key: (check.get("meta") or {}).get(key) for key in ("name", "reason")}
            | {"kwargs": {key: filled(value) for key, value in check["kwargs"].items()}}
            for check in suite["expectations"]
        ]
    except (TypeError, KeyError, AttributeError):
        raise UsageError("A suite needs a list of `expectations`") from None


def _in_words(error: Mapping[str, Any]) -> str:
    place = [str(part) for part in error["loc"] if not isinstance(part, int) and part != "[key]"]
    if error["type"] != "unexpected_keyword_argument":
        problem = error["msg"].removeprefix("Value error, ").replace("Input", "it").replace("valid frozenset", "list")
        return f"{'.'.join(place)}: {problem.partition(' or an instance')[0]}"
    if len(place) == 1:
        return unknown(place[0], list(get_type_hints(Settings)), "section")
    if place[0] == "gates":
        return unknown(place[-1], list(get_type_hints(Check)), "key of a check")
    return unknown(place[-1], list(get_type_hints(get_type_hints(Settings)[place[0]])), f"setting of [{place[0]}]")


def unknown(name: str, known: Collection[str], what: str) -> str:
    """What to tell someone who wrote a name that is not among the known ones."""
    close = difflib.get_close_matches(name, list(known), n=1)
    hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
    return f"{name!r} is no {what}. {hint}"
