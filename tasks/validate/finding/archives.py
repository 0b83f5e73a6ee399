"""Unpack files into the scratch folder. Members get numbers for names, so none can lead outside it."""

from __future__ import annotations

import bz2
import errno
import gzip
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO

from lemmend.files import sha256_of
from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import CHANGED, Unreadable, over_limit
from lemmend.tasks.validate.finding.files import ARCHIVES, COMPRESSED, File, printable, unpacked_name, worth_opening
from lemmend.tasks.validate.finding.scratch import Scratch

OPENERS: dict[str, Callable[[BinaryIO], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError)
# Token tables shrink about tenfold. What swells far more, to a real size, is refused without unpacking the rest.
MAX_RATIO = 200
ANY_RATIO_BYTES = 256 << 20
MAX_DEPTH = 3

Members = Iterator[tuple[str, IO[bytes] | None]]


def is_packed(name: str) -> bool:
    return name.lower().endswith((*ARCHIVES, *COMPRESSED))


def unpack(file: File, scratch: Scratch, options: ReadOptions) -> tuple[list[File], list[str]]:
    """The files inside that are worth opening, and the labels of the others."""
    sha256 = file.sha256 or sha256_of(file.path)

    def make(folder: Path) -> list[tuple[str, int | None]]:
        try:
            members = _extract(file, folder, options)
        except (*DAMAGE, OSError) as error:
            # The decompressors report bad bytes as an OSError too, but only the system's own errors have a number.
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            raise Unreadable("damaged-file", f"the file is damaged or cut off ({type(error).__name__})") from None
        if sha256_of(file.path) != sha256:
            raise Unreadable(*CHANGED)
        return members

    key = scratch.key("unpack", sha256, file.name)
    members, hashes = scratch.with_files(key, make)
    files, skipped = [], []
    for number, (name, size) in enumerate(members):
        label = f"{file.label}/{name}" if name else file.label
        place = f"{file.place}/{name}" if name else unpacked_name(file.place)
        if size is None:
            skipped.append(label)
        else:
            path, archive = scratch.folder / key / str(number), file.archive or (file.label, sha256)
            files.append(File(path, label, place, size, file.named and not name, hashes[path.name], archive))
    return files, skipped


def _extract(file: File, folder: Path, options: ReadOptions) -> list[tuple[str, int | None]]:
    members: list[tuple[str, int | None]] = []
    with file.path.open("rb") as packed:
        budget = _Budget(packed, options)
        for name, stream in _members(packed, file.name.lower(), budget):
            size = None
            if stream:
                with (folder / str(len(members))).open("wb") as out:
                    while data := stream.read(1 << 20):
                        budget.spend(len(data))
                        out.write(data)
                    size = out.tell()
            members.append((name, size))
    return members


class _Budget:
    def __init__(self, packed: BinaryIO, options: ReadOptions) -> None:
        self.packed, self.options, self.spent = packed, options, 0

    def check(self, size: int) -> None:
        if size > self.options.max_unpacked_bytes:
            raise Unreadable(*over_limit("unpacked, the file", "max_unpacked_bytes", self.options))

    def spend(self, size: int) -> None:
        self.spent += size
        self.check(self.spent)
        if self.spent > max(ANY_RATIO_BYTES, MAX_RATIO * self.packed.tell()):
            reason = f"the file unpacks to more than {MAX_RATIO} times its size; unpack it yourself if that is right"
            raise Unreadable("too-large", reason)


def _member_name(name: str) -> str:
    return printable(posixpath.normpath("/" + name.replace("\\", "/")).lstrip("/")) or "_"


def _members(packed: BinaryIO, name: str, budget: _Budget) -> Members:
    """Each member's name and, if it is wanted, its bytes. The content of a compressed file has no name."""
    if name.endswith(".zip"):
        yield from _zip_members(packed, budget)
        return
    opener = OPENERS.get(posixpath.splitext(name)[1])
    stream = opener(packed) if opener else packed
    if not name.endswith(ARCHIVES):
        yield "", stream
        return
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            inner = _member_name(member.name)
            if member.isfile() and worth_opening([inner]):
                yield inner, archive.extractfile(member)
            elif not member.isdir():
                budget.check(budget.spent + member.size)
                budget.spent += member.size
                yield inner, None
        # tarfile takes an archive that stops between two members for a whole one.
        if archive.fileobj.tell() < archive.offset + tarfile.BLOCKSIZE:
            raise EOFError


def _zip_members(packed: BinaryIO, budget: _Budget) -> Members:
    with zipfile.ZipFile(packed) as archive:
        members = [(_member_name(member.filename), member) for member in archive.infolist() if not member.is_dir()]
        wanted = worth_opening(f"0/{name}" for name, _ in members)
        budget.check(sum(member.file_size for name, member in members if f"0/{name}" in wanted))
        for name, member in members:
            if f"0/{name}" not in wanted:
                yield name, None
            elif member.flag_bits & 1:
                raise Unreadable("format", "the archive needs a password; unpack it first")
            else:
                with archive.open(member) as stream:
                    yield name, stream
