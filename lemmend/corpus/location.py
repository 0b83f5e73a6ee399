"""From what a user names, a path or a URL, to the folder of one export or release."""

from __future__ import annotations

import json
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from lemmend.corpus.layout import CHECKSUMS, EXPORTS, MANIFEST, RELEASES, current_export
from lemmend.corpus.remote import Remote, is_url
from lemmend.errors import LemmendError, UsageError

Location = Path | Remote


def locate(export: str | PathLike[str] | Remote) -> Location:
    """The folder itself, even if damaged, or the current export of a corpus's folder."""
    folder = export if isinstance(export, Remote) else Remote.at(str(export)) if is_url(export) else Path(export)
    if (folder / MANIFEST).is_file() or (folder / CHECKSUMS).is_file():
        return folder
    if found := latest(folder):
        return found
    raise UsageError(f"{export} is no export or release: {_why_not(folder)}")


def _why_not(folder: Location) -> str:
    if isinstance(folder, Path):
        if not folder.is_dir():
            return "name the folder, and not a file" if folder.exists() else "it does not exist"
        if corpora := [str(path) for path in sorted(folder.iterdir()) if current_export(path)]:
            return f"name a corpus in it, such as {corpora[0]}"
    return f"it has no {MANIFEST}"


def manifest_of(folder: Location) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(manifest["format_version"], int):
            return manifest
    except FileNotFoundError:
        raise UsageError(f"{folder} is no export, or not a whole one: it has no {MANIFEST}") from None
    except (ValueError, KeyError, TypeError):
        pass
    raise LemmendError(f"{folder / MANIFEST} is damaged, or is not lemmend's")


def published_exports(corpus: Remote) -> list[Remote]:
    """Newest first; also those whose upload is under way or broke off."""
    folders = [folder for folder in (corpus / EXPORTS).children() if folder.name.isdecimal()]
    return sorted(folders, key=lambda folder: -int(folder.name))


def latest(corpus: Location) -> Location | None:
    """The newest whole export or, where only releases were published, the last of those."""
    if isinstance(corpus, Path):
        export: Location | None = current_export(corpus)
    else:
        export = next((folder for folder in published_exports(corpus) if (folder / MANIFEST).is_file()), None)
    return export or _last_release(corpus / RELEASES)


def _last_release(releases: Location) -> Location | None:
    folders: Iterable[Location] = releases.glob("*") if isinstance(releases, Path) else releases.children()
    whole = [folder for folder in folders if (folder / MANIFEST).is_file()]
    return max(whole, key=lambda folder: manifest_of(folder).get("release", {}).get("number", 0), default=None)
