"""SHA256SUMS, in the form that `sha256sum -c` reads."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lemmend.corpus.layout import CHECKSUMS
from lemmend.corpus.location import Location


def hash_files(folder: Location, names: Iterable[str]) -> dict[str, str]:
    def sha256(name: str) -> tuple[str, str]:
        with (folder / name).open("rb") as file:
            return name, hashlib.file_digest(file, "sha256").hexdigest()

    with ThreadPoolExecutor() as threads:
        return dict(threads.map(sha256, names))


def write_checksums(folder: Path, hashes: Mapping[str, str]) -> None:
    (folder / CHECKSUMS).write_bytes(checksum_lines(hashes))


def checksum_lines(hashes: Mapping[str, str]) -> bytes:
    return "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes)).encode()


def read_checksums(folder: Location) -> dict[str, str]:
    lines = (folder / CHECKSUMS).read_bytes().decode(errors="replace").splitlines()
    return {line[66:]: line[:64] for line in lines if line[64:66] == "  "}
