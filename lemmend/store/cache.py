"""Which stored batch holds each document, as the document, the code and the settings are now."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from lemmend.expectations.suites import STAGES
from lemmend.store import Store
from lemmend.store.batches import Batch, Origin, batch_folders

SHARD_STAGES = STAGES[:-1]


class Cache:
    def __init__(
        self, store: Store, signatures: Mapping[str, str], fingerprints: Mapping[str, str], verify: bool = False
    ) -> None:
        self.fingerprints = fingerprints
        self.holders: dict[str, dict[str, Batch]] = {stage: {} for stage in SHARD_STAGES}
        # Parts of exports, by their documents and those documents' fingerprints.
        self.parts: dict[tuple[tuple[str, str], ...], Batch] = {}
        self.damaged: list[Batch] = []
        found = [(stage, Batch.open(folder)) for stage in STAGES for folder in batch_folders(store, stage)]
        self.batches = [(stage, batch) for stage, batch in found if batch and batch.signature == signatures[stage]]
        # Where two batches hold a document the larger wins, so that the smaller can be freed.
        self.batches.sort(key=lambda entry: len(entry[1].documents))
        with ThreadPoolExecutor(4) as pool:
            verdicts = list(pool.map(lambda entry: not verify or entry[1].is_intact(), self.batches))
        for (stage, batch), intact in zip(self.batches, verdicts, strict=True):
            if not intact:
                self.damaged.append(batch)
            elif stage != "export":
                self.add(stage, batch, without=set(batch.faulty))
            elif not batch.faulty:
                self.parts[tuple(batch.documents.items())] = batch

    def add(self, stage: str, batch: Batch, without: Collection[str] = ()) -> None:
        for doc_id, fingerprint in batch.documents.items():
            if self.fingerprints.get(doc_id) == fingerprint and doc_id not in without:
                self.holders[stage][doc_id] = batch

    def first_missing(self, doc_id: str) -> str | None:
        """The stage from which the document must be redone."""
        return next((stage for stage in SHARD_STAGES if doc_id not in self.holders[stage]), None)

    def origin(self, stage: str, doc_ids: Sequence[str]) -> Origin:
        wanted: dict[Batch, list[str]] = defaultdict(list)
        for doc_id in doc_ids:
            wanted[self.holders[stage][doc_id]].append(doc_id)
        return list(wanted.items())
