"""Checking an export or a release against its checksums."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path

from lemmend.corpus.checksums import CHECKSUMS, checksum_lines, hash_files, read_checksums
from lemmend.corpus.layout import MANIFEST, current_export
from lemmend.errors import UsageError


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


def locate(export: Path) -> Path:
    """The folder itself, even if damaged, or the current export of a corpus's folder."""
    if (export / MANIFEST).exists() or (export / CHECKSUMS).exists():
        return export
    if current := current_export(export):
        return current
    raise UsageError(f"{export} is no export or release: it has neither {MANIFEST} nor {CHECKSUMS}")


def fingerprint(folder: Path) -> str:
    """One hash that stands for every file: that of SHA256SUMS."""
    return hash_files(folder, [CHECKSUMS])[CHECKSUMS]


def check_files(folder: Path) -> Findings:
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


def _entries(folder: Path) -> dict[str, bool]:
    """Everything in the folder but real folders, and whether it can be read as a file."""
    entries = {}
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in (*files, *links)):
            entries[path.relative_to(folder).as_posix()] = path.is_file()
    return entries


def _recorded(folder: Path) -> dict[str, str] | None:
    try:
        return {name: file["sha256"] for name, file in json.loads((folder / MANIFEST).read_bytes())["files"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def _lists_exactly(folder: Path, hashes: dict[str, str]) -> bool:
    return (folder / CHECKSUMS).read_bytes() == checksum_lines(hashes)
