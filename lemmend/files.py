"""Hashing and copying whole files."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import shutil
from pathlib import Path
from typing import Any


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of(value: Any) -> str:
    """The hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and sha256_of(path) == sha256


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def copy_checked(source: Path, target: Path, sha256: str) -> None:
    """A copy and not a link, so that damage to one file never reaches the other."""
    shutil.copyfile(source, target)
    flush_to_disk(target)
    if not is_intact(target, sha256):
        raise OSError(errno.EIO, "The copy differs from what was written", str(target))
