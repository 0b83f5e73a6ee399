"""Which stored batch holds each document, as the document, the code and the settings are now."""

from __future__ import annotations

import platform
from collections import defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata

from lemmend.files import digest_of
from lemmend.settings import STAGE_NAMES
from lemmend.store import Store
from lemmend.store.batches import Batch, Selection, batch_folders

# The libraries that can change a table's bytes.
TABLE_LIBRARIES = ("pyarrow", "numpy", "ftfy")


@cache
def versions(*libraries: str) -> dict[str, str]:
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in libraries}


def signatures(hashes: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    """From the hashes of each stage's code and settings, one hash a stage that covers the stages before it too."""
    chained: dict[str, str] = {}
    last = digest_of(versions(*TABLE_LIBRARIES))
    for stage in STAGE_NAMES:
        last = chained[stage] = digest_of([last, hashes[stage]])
    return chained


def stored_batches(store: Store, stage: str, signature: str) -> list[Batch]:
    """The smallest first: where two hold a document the larger wins, so that the smaller can be freed."""
    found = filter(None, map(Batch.open, batch_folders(store, stage)))
    return sorted((batch for batch in found if batch.signature == signature), key=lambda batch: len(batch.documents))


def damaged(batches: list[Batch]) -> list[Batch]:
    with ThreadPoolExecutor(4) as pool:
        return [batch for batch, intact in zip(batches, pool.map(Batch.is_intact, batches), strict=True) if not intact]


def holders(batches: Iterable[Batch], keys: Mapping[str, str]) -> dict[str, Batch]:
    """For each document, a batch that has it as it is now and got it right."""
    return {
        doc_id: batch
        for batch in batches
        for doc_id in batch.documents.keys() - batch.faulty
        if keys.get(doc_id) == batch.documents[doc_id]
    }


def selection(held: Mapping[str, Batch], doc_ids: Iterable[str]) -> Selection:
    wanted: dict[Batch, list[str]] = defaultdict(list)
    for doc_id in doc_ids:
        wanted[held[doc_id]].append(doc_id)
    return list(wanted.items())
