"""Inputs that are URLs: keep a local copy up to date, and read that."""

from __future__ import annotations

import contextlib
import json
import shutil
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from filelock import FileLock

from lemmend.corpus.remote import Remote, failures_named
from lemmend.errors import LemmendError, UsageError
from lemmend.files import digest_of
from lemmend.tasks.validate.faults import shown

# What file systems call the things that change whenever an object does.
VERSION_FIELDS = ("etag", "generation", "md5hash", "lastmodified", "last-modified", "last_modified", "mtime", "created")
# Downloads are recorded this many at a time, so that a broken transfer keeps what it had.
BATCH = 500


def mirror(url: str, folder: Path) -> Path:
    """Bring the copy of a prefix or an object in `folder` up to date, and give its path."""
    remote = Remote.at(url)
    name = remote.name.strip(".") or "input"
    files, incoming, index = folder / "files", folder / "incoming", folder / "versions.json"
    try:
        with failures_named(url):
            found = remote.system.info(remote.path)
            is_folder = found["type"] == "directory"
            listing = remote.system.find(remote.path, detail=True) if is_folder else {remote.path: found}
    except FileNotFoundError:
        raise UsageError(f"{url} does not exist") from None
    objects = _by_local_name(listing, remote, name)
    files.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        known: dict[str, str] = {}
        with contextlib.suppress(FileNotFoundError, ValueError):
            known = json.loads(index.read_bytes())

        def version(local: str) -> str | None:
            """Of the object and of our copy. None where either is unknown, and so the object must be fetched."""
            details, path = listing[objects[local]], files / local
            marks = [str(value) for field, value in sorted(details.items()) if field.lower() in VERSION_FIELDS]
            if not marks or not path.is_file():
                return None
            return digest_of([remote.url, marks, details["size"], path.stat().st_size, path.stat().st_mtime_ns])

        _remove_others(files, objects)
        versions = {local: known[local] for local in objects if local in known and known[local] == version(local)}
        stale = [local for local in objects if local not in versions]
        for batch in (stale[start : start + BATCH] for start in range(0, len(stale), BATCH)):
            shutil.rmtree(incoming, ignore_errors=True)
            incoming.mkdir()
            with failures_named(url, passing=()):
                remote.system.get(
                    [objects[local] for local in batch], [str(incoming / str(n)) for n in range(len(batch))]
                )
            for number, local in enumerate(batch):
                (files / local).parent.mkdir(parents=True, exist_ok=True)
                (incoming / str(number)).replace(files / local)
            versions |= {local: mark for local in batch if (mark := version(local))}
            index.write_text(json.dumps(versions))
    if not objects:
        (files / name).mkdir()
    return files / name


def _by_local_name(listing: dict[str, Any], remote: Remote, name: str) -> dict[str, str]:
    """Each object's key, under its path in the copy."""
    objects: dict[str, str] = {}
    for key, details in listing.items():
        if details["type"] == "directory" or key.endswith("/"):
            continue
        inner = key.removeprefix(remote.path).lstrip("/")
        # Windows' rules take both slashes for separators, so they find every way out.
        if ".." in PureWindowsPath(inner).parts or "\0" in inner or Path(inner).anchor:
            raise LemmendError(f"{remote} has the key {shown(inner)}, which leads outside it; rename that object")
        if objects.setdefault(str(PurePosixPath(name, inner)), key) != key:
            raise LemmendError(f"{remote} has two keys for the file {shown(inner)}; remove one")
    # Some tools mark a folder with an empty object of its name.
    folders = {str(parent) for local in objects for parent in PurePosixPath(local).parents}
    for local in objects.keys() & folders:
        if listing[objects.pop(local)]["size"]:
            raise LemmendError(f"{remote} has both a file and a folder {shown(local)}; rename one")
    return objects


def _remove_others(files: Path, objects: dict[str, str]) -> None:
    for path in sorted(files.rglob("*"), reverse=True):
        if not path.is_dir():
            if path.relative_to(files).as_posix() not in objects:
                path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()
