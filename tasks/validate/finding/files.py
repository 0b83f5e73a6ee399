"""The files of an input, and what their names say about them."""

from __future__ import annotations

import os
import posixpath
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lemmend.errors import UsageError
from lemmend.tasks.validate.faults import Fault, unopened

DATABASES = (".db", ".sqlite", ".sqlite3")
TEXT = (".pos", ".conllu", ".conll", ".tsv", ".tab", ".csv", ".txt", ".tokens", ".jsonl", ".ndjson")
TABLES = (*TEXT, ".xlsx", ".xlsm", ".parquet", ".feather", ".arrow", *DATABASES)
COMPRESSED = (".gz", ".bz2", ".xz")
ARCHIVES = (".zip", ".tar", ".tgz", *(".tar" + suffix for suffix in COMPRESSED))
CARREL_DATABASES = ("carrel.db", "reader.db")
CORPUS_MARK = ".lemmend"
SETTINGS = "lemmend.toml"


@dataclass(frozen=True, slots=True)
class File:
    path: Path  # where its bytes lie, which for a packed file is in the scratch folder
    label: str  # what the user is told
    place: str  # its path among all inputs, with forward slashes and without .gz
    size: int
    named: bool = False  # given by the user, rather than found in a folder
    sha256: str | None = None  # known for packed files
    archive: tuple[str, str] | None = None  # the label and hash of the file that it was packed in
    damage: tuple[str, Fault] | None = None  # the label and fault of the file that it was packed in, if that broke

    @property
    def name(self) -> str:
        return self.place.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]


def printable(name: str) -> str:
    """A file name whose bytes are not UTF-8 still has to go into messages and the manifest."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


class Walk:
    """Every file of the inputs, but for hidden folders and lemmend's own."""

    def __init__(self, inputs: Sequence[Path]) -> None:
        self.files: list[File] = []
        self.skipped: list[str] = []
        self.unreadable: list[tuple[File, Fault]] = []
        for number, given in enumerate(inputs):
            path = given.absolute()
            name = printable(path.name)
            try:
                if path.is_dir():
                    self._enter(path, f"{name}/" if len(inputs) > 1 else "", f"{number}/", {path.resolve()})
                elif path.is_file():
                    self.files.append(File(path, name, f"{number}/{name}", path.stat().st_size, named=True))
                else:
                    raise UsageError(f"{given} is no file or folder" if path.exists() else f"{given} does not exist")
            except PermissionError as error:
                raise UsageError(f"{given} cannot be opened: {error.strerror}") from None

    def _enter(self, folder: Path, label: str, place: str, above: set[Path]) -> None:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        if len(above) > 1 and any(entry.name == CORPUS_MARK for entry in entries):
            return
        for entry in (entry for entry in entries if entry.name != SETTINGS):
            name, path = printable(entry.name), Path(entry.path)
            try:
                status = entry.stat()
            except OSError:
                # A dead or forbidden link, say. It is refused later, if its name promises a table.
                status = None
            file = File(path, label + name, place + name, status.st_size if status else 0)
            if not (stat.S_ISDIR(status.st_mode) if status else entry.is_dir(follow_symlinks=False)):
                if status and not stat.S_ISREG(status.st_mode):
                    self.skipped.append(file.label)
                else:
                    self.files.append(file)
            elif is_hidden(entry.name) or path.resolve() in above:
                self.skipped.append(f"{file.label}/")
            else:
                try:
                    self._enter(path, f"{file.label}/", f"{file.place}/", above | {path.resolve()})
                except (PermissionError, FileNotFoundError) as error:
                    self.unreadable.append((file, unopened("folder", error)))


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "lost+found")


def unpacked_name(name: str) -> str:
    return posixpath.splitext(name)[0] if name.lower().endswith(COMPRESSED) else name


def carrel_of(folder: str) -> str:
    """The folder in which txt/, bib/ and index.csv would lie, for a table in `folder`."""
    parts = folder.split("/")
    inside = [at for at, part in enumerate(parts) if part.lower() in ("pos", "etc")]
    return "/".join(parts[: inside[-1]]) if inside else folder


def worth_opening(places: Iterable[str]) -> set[str]:
    """Those that may hold tokens, text or metadata.

    A carrel's database and zip only repeat its pos/ folder, and its cache/ has the original documents.
    """
    found: dict[str, tuple[str, str]] = {}
    for place in places:
        folder, _, name = place.rpartition("/")
        lower = name.lower()
        wanted = lower.endswith(ARCHIVES) or unpacked_name(lower).endswith((*TABLES, ".bib"))
        if wanted and not is_hidden(name):
            found[place] = folder, lower
    folders = {folder for folder, _ in found.values()}
    left_out = {folder for folder in folders if any(map(is_hidden, folder.split("/")))}
    carrels = {carrel_of(folder) for folder in folders if folder.rpartition("/")[2].lower() == "pos"}

    databases = {carrel_of(folder) for folder, name in found.values() if name in CARREL_DATABASES}
    originals = tuple(f"{carrel}/cache/".lower() for carrel in carrels | databases)
    left_out |= {folder for folder in folders if f"{folder}/".lower().startswith(originals)}

    def is_copy(folder: str, name: str) -> bool:
        if name in CARREL_DATABASES:
            return carrel_of(folder) in carrels or (name == "reader.db" and f"{folder}/carrel.db" in found)
        return name in ("study-carrel.zip", "index.zip", "reader.zip") and carrel_of(folder) in carrels

    return {place for place, (folder, name) in found.items() if folder not in left_out and not is_copy(folder, name)}
