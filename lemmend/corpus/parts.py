"""An export one part at a time, for the commands that go through all of it."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from lemmend.corpus import Corpus
from lemmend.errors import LemmendError, UsageError
from lemmend.text.arrays import Bools, Ints, codes_in, numbers
from lemmend.text.shard import ZONES


class Part:
    """The files of the same number in `documents`, `tokens`, `sentences` and `edits`."""

    def __init__(self, corpus: Corpus, number: int) -> None:
        self.corpus, self.number = corpus, number

    def read(self, table: str, columns: Sequence[str], as_dictionary: Sequence[str] = ("doc_id",)) -> pa.Table:
        path = self.corpus.files(table)[self.number]
        try:
            with pq.ParquetFile(path, read_dictionary=[name for name in columns if name in as_dictionary]) as file:
                return file.read(columns)
        except (OSError, pa.ArrowInvalid) as error:
            raise damaged(f"{path} cannot be read ({error})") from None


def parts(corpus: Corpus) -> list[Part]:
    return [Part(corpus, number) for number in range(len(corpus.files("documents")))]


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
        if zone not in ZONES:
            raise UsageError(f"There is no zone {zone}; there are {', '.join(ZONES)}")
    return zones


def known_documents(corpus: Corpus, doc_ids: list[str]) -> list[str]:
    for doc_id in doc_ids:
        if not corpus.arrow("documents", ["doc_id"], doc_id).num_rows:
            raise no_such_document(corpus, doc_id)
    return doc_ids


def no_such_document(corpus: Corpus, doc_id: str) -> UsageError:
    for refusal in corpus.manifest["quarantine"]:
        if refusal["doc_id"] == doc_id:
            return UsageError(f"{doc_id} is in quarantine: {refusal['reason']}")
    ids = corpus.arrow("documents", ["doc_id"])["doc_id"].to_pylist()
    near = [name for name in ids if doc_id.lower() in name.lower()] or difflib.get_close_matches(doc_id, ids[:5000])
    return UsageError(f"The export has no document {doc_id}; it has {', '.join((near or ids)[:3])}, for example")
