"""A corpus's folder under artifacts/: where things are, and the lock that keeps runs apart."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lemmend.corpus.layout import EXPORTS, MANIFEST, RELEASES, current_export, export_folders
from lemmend.errors import LemmendError, UsageError

# Marks a folder as ours: we write in no other, and never read it as input.
MARKER = ".lemmend"
DEFAULT_ARTIFACTS = Path("artifacts")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.name = self.path.name
        self.exports = self.path / EXPORTS
        self.releases = self.path / RELEASES
        self.stages = self.path / "stages"
        self.halted = self.path / "halted"
        self.scratch = self.path / "scratch"
        self.unfinished = self.path / ".unfinished"
        self.next_export = self.unfinished / "export"
        self.last_job = self.path / "last-run.json"
        self.history = self.path / "history.jsonl"
        self.quarantine = self.path / "quarantine.json"

    @classmethod
    def named(cls, artifacts: Path, name: str) -> Store:
        if not name.strip(". ") or not name.isprintable() or re.search(r"[/\\]", name) or len(name.encode()) > 200:
            raise UsageError(f"{name!r} cannot be the name of a folder; choose another with --name")
        return cls(_local(artifacts) / name)

    @classmethod
    def every(cls, artifacts: Path) -> list[Store]:
        return [cls(marker.parent) for marker in sorted(_local(artifacts).glob(f"*/{MARKER}"))]

    @classmethod
    def chosen(cls, artifacts: Path, name: str | None) -> list[Store]:
        return cls.every(artifacts) if name is None else [cls.find(artifacts, name)]

    @classmethod
    def find(cls, artifacts: Path, name: str | None) -> Store:
        """The corpus of that name or, with no name, the only one."""
        stores = cls.every(artifacts)
        matches = [store for store in stores if name in (None, store.name)]
        if len(matches) == 1:
            return matches[0]
        if not stores:
            raise UsageError(f"There is no corpus under {artifacts}; start with `lemmend run`")
        raise UsageError(f"Say which corpus with --name: {artifacts} holds {', '.join(s.name for s in stores)}")

    def stage_tables(self, stage: str) -> Path:
        return self.stages / stage / "tables"

    def current(self) -> Path | None:
        return current_export(self.path)

    def publish(self, finished: Path) -> Path:
        """Make a finished folder the current export, in one rename."""
        self.exports.mkdir(exist_ok=True)
        number = max((int(path.name) for path in export_folders(self.path)), default=0) + 1
        return finished.rename(self.exports / f"{number:06}")

    def point_at(self, export: Path) -> None:
        link, fresh = self.path / "current", self.unfinished / "current"
        # The link is a convenience, and some file systems have none.
        with suppress(OSError):
            if link.is_symlink() or not link.exists():
                self.unfinished.mkdir(exist_ok=True)
                fresh.symlink_to(export.relative_to(self.path), target_is_directory=True)
                fresh.replace(link)

    @contextmanager
    def lock(self, on_wait: Callable[[], object] = lambda: None, wait: bool = True) -> Iterator[None]:
        """Wait until no other process works on this corpus. The system frees the lock if its holder dies."""
        self.path.mkdir(parents=True, exist_ok=True)
        if any(self.path.iterdir()) and not (self.path / MARKER).exists():
            raise UsageError(f"{self.path} holds files that are not lemmend's; choose another --artifacts or --name")
        (self.path / MARKER).touch()
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            if not wait:
                raise LemmendError(f"A run on {self.name} is under way") from None
            on_wait()
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def write_json(self, target: Path, value: Any) -> None:
        """Replace a small file in one step."""
        self.unfinished.mkdir(exist_ok=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = self.unfinished / target.name
        draft.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")
        draft.replace(target)


def _local(artifacts: Path) -> Path:
    if re.match(r"[A-Za-z][\w+.-]+:/", artifacts.as_posix()):
        raise UsageError("--artifacts must be a folder, not a URL. To upload each export, add --publish URL.")
    return artifacts


def read_manifest(folder: Path | None, name: str = MANIFEST) -> dict[str, Any]:
    """Empty if there is none, or if it is damaged."""
    try:
        manifest = json.loads((folder / name).read_bytes()) if folder else {}
    except (FileNotFoundError, ValueError):
        return {}
    return manifest if isinstance(manifest, dict) and manifest.keys() >= {"digest", "files", "inputs"} else {}


def corpus_root(inputs: Sequence[Path]) -> Path:
    """The input, or the folder that holds all inputs; the carrel for its pos/ or etc/."""
    path = Path(os.path.commonpath([os.path.normpath(path.absolute()) for path in inputs]))
    if path.parent.name == "etc" and path.suffix == ".db":
        path = path.parent
    return path.parent if path.name.lower() in ("pos", "etc") else path


def corpus_name(inputs: Sequence[Path]) -> str:
    path = corpus_root(inputs)
    name = path.name if path.is_dir() else re.sub(r"(\.[A-Za-z]+)?(\.gz)?$", "", path.name, count=1)
    return "".join(char if char.isprintable() and char != "\\" else "_" for char in name).strip(". ")[:50] or "corpus"
