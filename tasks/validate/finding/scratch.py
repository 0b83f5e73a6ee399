"""What earlier runs learnt about a file's content, so that an unchanged file costs only its hash."""

from __future__ import annotations

import gzip
import hashlib
import json
import re
import shutil
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lemmend.files import sha256_of
from lemmend.settings import ReadOptions

INDEX = "index.json.gz"
OURS = re.compile(r"[0-9a-f]{32}")


class Scratch:
    """Values by key, each with an optional folder of files. Damaged entries are made anew, and unused ones go."""

    def __init__(self, folder: Path, options: ReadOptions) -> None:
        self.folder = folder
        code = [sha256_of(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
        self._salt = hashlib.sha256(repr((code, options)).encode()).hexdigest()
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._used: dict[str, tuple[Any, dict[str, str]]] = {}
        self._changed = False
        try:
            self._known = json.loads(gzip.decompress((folder / INDEX).read_bytes()))
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            self._known = {}

    def key(self, *parts: object) -> str:
        return hashlib.sha256(ascii((self._salt, parts)).encode()).hexdigest()[:32]

    def value(self, key: str, make: Callable[[], Any]) -> Any:
        """For an answer that needs no files."""
        if key in self._known:
            self._used[key] = self._known[key]
        else:
            self._used[key], self._changed = (make(), {}), True
        return self._used[key][0]

    def with_files(self, key: str, make: Callable[[Path], Any]) -> tuple[Any, dict[str, str]]:
        """The value, and the hash of each file that `make` left in the entry's folder."""
        folder = self.folder / key
        with self._locks[key]:
            if key not in self._used:
                entry = self._known.get(key)
                if entry is None or (entry[1] and entry[1] != _hashes(folder)):
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir()
                    entry, self._changed = (make(folder), _hashes(folder)), True
                self._used[key] = entry
            value, hashes = self._used[key]
        return value, hashes

    def save(self) -> None:
        if self._changed or len(self._used) != len(self._known):
            draft = self.folder / f"{INDEX}.new"
            draft.write_bytes(gzip.compress(json.dumps(self._used).encode(), 1))
            draft.replace(self.folder / INDEX)
        for path in self.folder.iterdir():
            if OURS.fullmatch(path.name) and not self._used.get(path.name, (None, {}))[1]:
                shutil.rmtree(path, ignore_errors=True)


def _hashes(folder: Path) -> dict[str, str]:
    return {path.name: sha256_of(path) for path in folder.glob("*")}
