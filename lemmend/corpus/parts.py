"""An export one part at a time, for the commands that go through all of it."""

from __future__ import annotations

import difflib
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lemmend.corpus.reader import Corpus
from lemmend.errors import LemmendError, UsageError
from lemmend.text.arrays import Bools, Ints, codes_in, numbers, whole
from lemmend.text.shard import ZONES

# Two more names that `--zone` takes.
PROSE, EVERYWHERE = "prose", "all"

T = TypeVar("T")


class PartFiles:
    """The files of the same number in `documents`, `tokens`, `sentences` and `edits`."""

    def __init__(self, corpus: Corpus, number: int) -> None:
        self.corpus, self.number = corpus, number

    def read(self, table: str, columns: Sequence[str], as_dictionary: Sequence[str] = ("doc_id",)) -> pa.Table:
        """A column that the file lacks, as one of an older format may, is all null."""
        path = self.corpus.file(f"{table}/part-{self.number:05}.parquet")
        try:
            with pq.ParquetFile(path, read_dictionary=[name for name in columns if name in as_dictionary]) as file:
                found, rows = file.read(columns, use_threads=False), file.metadata.num_rows
        except (OSError, pa.ArrowInvalid) as error:
            raise damaged(f"{path} cannot be read ({error})") from None
        return pa.table({name: found[name] if name in found.column_names else pa.nulls(rows) for name in columns})


def parts(corpus: Corpus) -> list[PartFiles]:
    return [PartFiles(corpus, number) for number in range(len(corpus.files("documents")))]


@lru_cache(maxsize=1)
def document_ids(corpus: Corpus) -> pa.ChunkedArray:
    """A chunk for each part. Kept, since opening a file of a hundred columns is most of a quick command's work."""
    return pa.chunked_array([whole(part.read("documents", ["doc_id"], ())[0]) for part in parts(corpus)])


def each_part(corpus: Corpus, work: Callable[[PartFiles], T]) -> Iterator[T]:
    """The result for each part, in order. Threads work only a few parts ahead, so memory stays bounded."""
    threads = min(os.cpu_count() or 1, 4)
    with ThreadPoolExecutor(threads) as pool:
        started: deque[Future[T]] = deque()
        for part in parts(corpus):
            started.append(pool.submit(work, part))
            if len(started) > threads:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def in_zones(sentences: pa.Table, zones: Sequence[str]) -> Bools:
    """Which sentences stand in these zones; all do if none is named."""
    if not zones or EVERYWHERE in zones:
        return np.ones(len(sentences), np.bool_)
    return in_any(sentences["zone"], zones) | (PROSE in zones and numbers(sentences["prose"]))


def sentence_rows(tokens: pa.Table) -> Ints:
    """For each token of a part, its sentence's row in that part's `sentences`."""
    return np.cumsum(numbers(tokens["token_id"]) == 1, dtype=np.int32) - 1


def in_any(column: pa.ChunkedArray, values: Sequence[str]) -> Bools:
    wanted: Bools = codes_in(column, pa.array(values, pa.string())) >= 0
    return wanted


def damaged(what: str) -> LemmendError:
    return LemmendError(f"{what}; `lemmend verify` checks the whole export")


def known_zones(given: Sequence[str]) -> list[str]:
    zones = [zone for item in given for zone in item.split(",")]
    for zone in zones:
        if zone not in (*ZONES, PROSE, EVERYWHERE):
            raise UsageError(f"There is no zone {zone}; there are {', '.join(ZONES)}, {PROSE} and {EVERYWHERE}")
    return zones


def known_documents(corpus: Corpus, doc_ids: Sequence[str]) -> Bools:
    """Which documents have these ids; all do if none is named."""
    ids = document_ids(corpus)
    if missing := set(doc_ids).difference(ids.to_pylist()):
        raise no_such_document(corpus, min(missing))
    return in_any(ids, doc_ids) | (not doc_ids)


def no_such_document(corpus: Corpus, doc_id: str) -> UsageError:
    for refusal in corpus.manifest["quarantine"]:
        if refusal["doc_id"] == doc_id:
            return UsageError(f"{doc_id} is in quarantine: {refusal['reason']}")
    ids = corpus.arrow("documents", ["doc_id"])["doc_id"].to_pylist()
    near = [name for name in ids if doc_id.lower() in name.lower()] or difflib.get_close_matches(doc_id, ids[:5000])
    return UsageError(f"The export has no document {doc_id}; it has {', '.join((near or ids)[:3])}, for example")
