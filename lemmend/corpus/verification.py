"""Checking an export or a release against its checksums."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from lemmend.corpus.checksums import checksum_lines, hash_files, read_checksums
from lemmend.corpus.layout import CHECKSUMS, MANIFEST
from lemmend.corpus.location import Location
from lemmend.corpus.remote import Remote


@dataclass(frozen=True)
class Findings:
    files: int
    changed: list[str]
    missing: list[str]
    extra: list[str]

    @property
    def damaged(self) -> list[str]:
        return self.changed + self.missing

    @property
    def sound(self) -> bool:
        return not (self.damaged or self.extra)


def fingerprint(folder: Location) -> str:
    """One hash that stands for every file: that of SHA256SUMS."""
    return hash_files(folder, [CHECKSUMS])[CHECKSUMS]


def check_files(folder: Location) -> Findings:
    """The manifest vouches for the tables and SHA256SUMS for every file, so each also checks the other."""
    present = _entries(folder)
    listed = read_checksums(folder) if present.get(CHECKSUMS) else {}
    recorded = _recorded(folder) if present.get(MANIFEST) else None
    # Only names that the folder really has are opened, wherever a list may point.
    found = hash_files(folder, [name for name in {*listed, *(recorded or {})} if present.get(name)])

    manifest_is_sound = recorded is not None and listed.get(MANIFEST) == found.get(MANIFEST)
    expected = listed | (recorded or {}) if manifest_is_sound else (recorded or {}) | listed
    changed = {name for name in expected.keys() & present.keys() if found.get(name) != expected[name]}
    if recorded is None and MANIFEST in present:
        changed.add(MANIFEST)
    if CHECKSUMS in present and not (MANIFEST in listed and _lists_exactly(folder, expected)):
        changed.add(CHECKSUMS)
    names = {*expected, MANIFEST, CHECKSUMS}
    # Without its list, nothing says which other files belong.
    extra = [name for name in present if name not in names and (listed or "/" in name)]
    return Findings(len(names), sorted(changed), sorted(names - present.keys()), sorted(extra))


def _entries(folder: Location) -> dict[str, bool]:
    """Everything in the folder but real folders, and whether it can be read as a file."""
    if isinstance(folder, Remote):
        return dict.fromkeys(folder.file_names() if folder.can_list else _served(folder), True)
    entries = {}
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in (*files, *links)):
            entries[path.relative_to(folder).as_posix()] = path.is_file()
    return entries


def _served(folder: Remote) -> list[str]:
    """A web server lists nothing, so it is asked for each plain name in SHA256SUMS."""
    listed = read_checksums(folder) if (folder / CHECKSUMS).is_file() else {}
    names = {CHECKSUMS, MANIFEST, *listed}
    return [name for name in names if re.fullmatch(r"(\w+/)?\w[\w.-]*", name) and (folder / name).is_file()]


def _recorded(folder: Location) -> dict[str, str] | None:
    try:
        return {name: file["sha256"] for name, file in json.loads((folder / MANIFEST).read_bytes())["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def _lists_exactly(folder: Location, hashes: dict[str, str]) -> bool:
    return (folder / CHECKSUMS).read_bytes() == checksum_lines(hashes)
