"""What earlier runs learnt about each file, so that an unchanged one costs next to nothing."""

from __future__ import annotations

import gzip
import json
import os
import re
import shutil
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lemmend.files import digest_of, sha256_of
from lemmend.settings import ReadOptions

INDEX = "index.json.gz"
OURS = re.compile(r"[0-9a-f]{32}")
# File times are as coarse as two seconds, so a file younger than this could change again and keep them.
SETTLED_NS = 3_000_000_000


class Scratch:
    """Values by key, each with an optional folder of files. Damaged entries are made anew, and unused ones go."""

    def __init__(self, folder: Path, options: ReadOptions) -> None:
        self.folder = folder
        code = [sha256_of(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
        self._salt = digest_of([code, repr(options)])
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._used: dict[str, tuple[Any, dict[str, str]]] = {}
        self._changed = False
        try:
            self._known = json.loads(gzip.decompress((folder / INDEX).read_bytes()))
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            self._known = {}

    def key(self, *parts: object) -> str:
        return digest_of([self._salt, parts])[:32]

    def sha256(self, path: Path) -> str:
        return str(self.of_file(path, sha256_of))

    def of_file(self, path: Path, learn: Callable[[Path], Any]) -> Any:
        """What `learn` finds in a file, remembered by the file's inode, size and times, as git does.

        Any write moves the change time, which no program can set back. Windows reports the creation time in its place.
        """
        status = path.stat()
        times = status.st_mtime_ns, status.st_ctime_ns
        if os.name != "posix" or time.time_ns() - max(times) < SETTLED_NS:
            return learn(path)
        key = self.key(learn.__name__, str(path), status.st_ino, status.st_size, times)
        if key in self._known:
            self._used[key] = self._known[key]
        else:
            self._used[key], self._changed = (learn(path), {}), True
        return self._used[key][0]

    def with_files(self, key: str, make: Callable[[Path], Any]) -> tuple[Any, dict[str, str]]:
        """The value, and the hash of each file that `make` left in the entry's folder."""
        folder = self.folder / key

        def hashes() -> dict[str, str]:
            return {path.name: self.sha256(path) for path in folder.glob("*")}

        with self._locks[key]:
            if key not in self._used:
                entry = self._known.get(key)
                if entry is None or (entry[1] and entry[1] != hashes()):
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir()
                    entry, self._changed = (make(folder), hashes()), True
                self._used[key] = entry
            value, files = self._used[key]
        return value, files

    def save(self) -> None:
        if self._changed or len(self._used) != len(self._known):
            draft = self.folder / f"{INDEX}.new"
            draft.write_bytes(gzip.compress(json.dumps(self._used).encode(), 1))
            draft.replace(self.folder / INDEX)
        for path in self.folder.iterdir():
            if OURS.fullmatch(path.name) and not self._used.get(path.name, (None, {}))[1]:
                shutil.rmtree(path, ignore_errors=True)
