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
from typing import Any, BinaryIO

from lemmend.files import sha256_of
from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import CHANGED, Fault, Unreadable, over_limit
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

Members = Iterator[tuple[str, Any]]


def is_packed(name: str) -> bool:
    return name.lower().endswith((*ARCHIVES, *COMPRESSED))


def unpack(file: File, scratch: Scratch, options: ReadOptions) -> tuple[list[File], list[str], Fault | None]:
    """The files inside that are worth opening, the labels of the others, and the fault at which unpacking broke off.

    What came before a fault is kept, only to name the documents that are lost.
    """
    sha256 = file.sha256 or scratch.sha256(file.path)

    def make(folder: Path) -> tuple[list[tuple[str, bool]], Fault | None]:
        members: list[tuple[str, bool]] = []
        fault = None
        try:
            _extract(file, folder, members, options)
        except (*DAMAGE, OSError) as error:
            # The decompressors report bad bytes as an OSError too, but only the system's own errors have a number.
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise
            fault = Fault("damaged-file", f"the file is damaged or cut off ({type(error).__name__})")
        if sha256_of(file.path) != sha256:
            raise Unreadable(*CHANGED)
        return members, fault

    key = scratch.key("unpack", sha256, file.name)
    (members, broken), hashes = scratch.with_files(key, make)
    fault = Fault(*broken) if broken else None
    archive, damage = file.archive or (file.label, sha256), file.damage or (fault and (file.label, fault))
    files, skipped = [], []
    for number, (name, wanted) in enumerate(members):
        label = f"{file.label}/{name}" if name else file.label
        place = f"{file.place}/{name}" if name else unpacked_name(file.place)
        if wanted:
            path, named = scratch.folder / key / str(number), file.named and not name
            files.append(File(path, label, place, path.stat().st_size, named, hashes[path.name], archive, damage))
        else:
            skipped.append(label)
    return files, skipped, fault


def _extract(file: File, folder: Path, members: list[tuple[str, bool]], options: ReadOptions) -> None:
    with file.path.open("rb") as packed:
        budget = _Budget(packed, options)
        for number, (name, stream) in enumerate(_members(packed, file.name.lower(), budget)):
            members.append((name, stream is not None))
            if stream:
                with (folder / str(number)).open("wb") as out:
                    while data := stream.read1(1 << 16):
                        budget.spend(len(data))
                        out.write(data)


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
