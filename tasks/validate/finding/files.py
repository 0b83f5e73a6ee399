"""The files of an input, and what their names say about them."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lemmend.errors import UsageError

DATABASES = (".db", ".sqlite", ".sqlite3")
TABLES = (".pos", ".conllu", ".conll", ".tsv", ".tab", ".csv", ".txt", ".parquet", ".feather", ".arrow", *DATABASES)
COMPRESSED = (".gz", ".bz2", ".xz")
ARCHIVES = (".zip", ".tar", ".tgz", *(".tar" + suffix for suffix in COMPRESSED))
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

    @property
    def name(self) -> str:
        return self.place.rpartition("/")[2]

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]


def printable(name: str) -> str:
    """A file name whose bytes are not UTF-8 still has to go into messages and the manifest."""
    return name if name.isascii() else name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def walk(inputs: Sequence[Path], skipped: list[str]) -> Iterator[File]:
    """Every file of the inputs, but for hidden folders and lemmend's own."""
    for number, given in enumerate(inputs):
        path = given.absolute()
        name = printable(path.name)
        if path.is_dir():
            prefix = f"{name}/" if len(inputs) > 1 else ""
            for label, entry in _entries(path, "", {path.resolve()}, skipped):
                size = entry.stat().st_size if entry.is_file() else 0
                yield File(Path(entry.path), prefix + label, f"{number}/{label}", size)
        elif path.is_file():
            yield File(path, name, f"{number}/{name}", path.stat().st_size, named=True)
        else:
            raise UsageError(f"{given} is no file or folder" if path.exists() else f"{given} does not exist")


def _entries(folder: Path, prefix: str, seen: set[Path], skipped: list[str]) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    if prefix and any(entry.name == CORPUS_MARK for entry in entries):
        return
    for entry in entries:
        if entry.name == SETTINGS:
            continue
        label = prefix + printable(entry.name)
        if entry.is_file():
            yield label, entry
        elif entry.is_dir():
            path = Path(entry.path)
            if is_hidden(entry.name) or path.resolve() in seen:
                skipped.append(f"{label}/")
            else:
                yield from _entries(path, f"{label}/", seen | {path.resolve()}, skipped)
        elif not Path(entry.path).exists():
            yield label, entry  # a dead link, which is refused if its name promises a table
        else:
            skipped.append(label)


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "lost+found")


def unpacked_name(name: str) -> str:
    return posixpath.splitext(name)[0] if name.lower().endswith(COMPRESSED) else name


def carrel_of(folder: str) -> str:
    """The folder in which txt/, bib/ and metadata.csv would lie, for a table in `folder`."""
    parts = folder.split("/")
    inside = [at for at, part in enumerate(parts) if part.lower() in ("pos", "etc")]
    return "/".join(parts[: inside[-1]]) if inside else folder


def worth_opening(places: Iterable[str]) -> set[str]:
    """Those that may hold tokens, text or metadata. A carrel's database and zip only repeat its pos/ folder."""
    found: dict[str, tuple[str, str]] = {}
    for place in places:
        folder, _, name = place.rpartition("/")
        lower = name.lower()
        wanted = lower.endswith(ARCHIVES) or unpacked_name(lower).endswith((*TABLES, ".bib"))
        if wanted and not is_hidden(name):
            found[place] = folder, lower
    folders = {folder for folder, _ in found.values()}
    hidden = {folder for folder in folders if any(map(is_hidden, folder.split("/")))}
    carrels = {carrel_of(folder) for folder in folders if folder.rpartition("/")[2].lower() == "pos"}

    def is_copy(folder: str, name: str) -> bool:
        if name in ("carrel.db", "reader.db"):
            return carrel_of(folder) in carrels or (name == "reader.db" and f"{folder}/carrel.db" in found)
        return name in ("study-carrel.zip", "index.zip", "reader.zip") and carrel_of(folder) in carrels

    return {place for place, (folder, name) in found.items() if folder not in hidden and not is_copy(folder, name)}
