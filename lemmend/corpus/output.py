"""Write documents as text files, whole or not at all, and over nothing that the user has."""

from __future__ import annotations

import hashlib
import re
import sys
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.reader import Corpus
from lemmend.errors import UsageError
from lemmend.terminal import printable
from lemmend.text.arrays import encoded, run_starts, whole

MAX_NAME_BYTES = 200
# Separators and Windows' forbidden characters; a start that hides a file or makes it an option; Windows' devices.
UNSAFE = re.compile(r'[/\\:*?"<>|]|^[.~ -]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).', re.IGNORECASE)

Document = tuple[str, memoryview]


class Form(NamedTuple):
    suffix: str
    header: bytes = b""  # at the top of each file
    between: bytes = b""  # between the documents of one file


def joined(*pieces: pa.Array | pa.ChunkedArray | str) -> pa.LargeStringArray:
    """Each row's pieces, end to end. Numbers become text."""
    text = [(pa.scalar(piece) if isinstance(piece, str) else piece).cast(pa.large_string()) for piece in (*pieces, "")]
    return whole(pc.binary_join_element_wise(*text))


def by_document(doc_ids: pa.Array | pa.ChunkedArray, lines: pa.LargeStringArray) -> Iterator[Document]:
    if not len(lines):
        return
    docs, ids = encoded(doc_ids)
    starts = np.flatnonzero(run_starts(docs))
    bounds = np.frombuffer(lines.buffers()[1], np.int64)[lines.offset + np.append(starts, len(lines))].tolist()
    data = memoryview(lines.buffers()[2])
    for place, doc_id in enumerate(ids.take(docs[starts]).to_pylist()):
        yield doc_id, data[bounds[place] : bounds[place + 1]]


def no_formula(text: str) -> str:
    """The text as a CSV cell that no spreadsheet runs."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _escaped(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())


def file_stems(doc_ids: Iterable[str]) -> dict[str, str]:
    """For each id a name that is one harmless path component, and its own even where case is ignored."""
    stems, taken = {}, set()
    for doc_id in doc_ids:
        stem = UNSAFE.sub(lambda match: _escaped(match[0]), doc_id)
        if not stem.isprintable():
            stem = "".join(char if char.isprintable() else _escaped(char) for char in stem)
        while (key := unicodedata.normalize("NFC", stem).casefold()) in taken or len(stem.encode()) > MAX_NAME_BYTES:
            start = stem.encode()[: MAX_NAME_BYTES - 13].decode(errors="ignore")
            stem = f"{start}~{hashlib.sha256((doc_id + stem).encode()).hexdigest()[:12]}"
        taken.add(key)
        stems[doc_id] = stem
    return stems


@contextmanager
def _draft(corpus: Corpus, folder: Path, names: Iterable[str], force: bool) -> Iterator[Path]:
    """A hidden folder whose files move into `folder` once all are written."""
    if folder.resolve().is_relative_to(corpus.path):
        raise UsageError(f"{folder} is inside the export, which must stay as it is")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder")
    folder.mkdir(parents=True, exist_ok=True)
    if not force and any(folder.iterdir()):
        for path in (folder / name for name in names):
            if path.exists() or path.is_symlink():
                raise UsageError(f"{path} exists; name another place, or replace it with --force")
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as name:
        yield Path(name)
        for path in list(Path(name).iterdir()):
            path.replace(folder / path.name)


def write_folder(corpus: Corpus, documents: Iterable[Document], folder: Path, form: Form, force: bool) -> int:
    """One file a document. Gives their number."""
    stems = file_stems(corpus.arrow("documents", ["doc_id"])["doc_id"].to_pylist())
    count = 0
    with _draft(corpus, folder, (stem + form.suffix for stem in stems.values()), force) as draft:
        for doc_id, data in documents:
            with (draft / (stems[doc_id] + form.suffix)).open("wb") as out:
                out.writelines((form.header, data))
            count += 1
    return count


def write_file(corpus: Corpus, documents: Iterable[Document], path: Path, form: Form, force: bool) -> int:
    count = 0
    with _draft(corpus, path.parent, [path.name], force) as draft, (draft / path.name).open("wb") as out:
        out.write(form.header)
        for _, data in documents:
            out.writelines((form.between if count else b"", data))
            count += 1
    return count


def write_stdout(documents: Iterable[Document], form: Form) -> None:
    def write(data: bytes | memoryview) -> None:
        if sys.stdout.isatty():
            sys.stdout.write(re.sub(r"[^\t\n]+", lambda cell: printable(cell[0]), str(data, "utf-8")))
        else:
            sys.stdout.buffer.write(data)

    write(form.header)
    for number, (_, data) in enumerate(documents):
        write(form.between if number else b"")
        write(data)
