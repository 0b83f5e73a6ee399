"""What a run has to do, found by comparing the input and the settings with what earlier runs left."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

from lemmend import __version__
from lemmend.corpus.checksums import CHECKSUMS, hash_files, read_checksums
from lemmend.errors import UsageError
from lemmend.expectations.suites import suites_for
from lemmend.files import digest_of
from lemmend.flows.job import Job
from lemmend.flows.retries import with_retries
from lemmend.flows.signatures import signatures, stage_hashes
from lemmend.store import MANIFEST, REPORT, read_manifest
from lemmend.store.cache import SHARD_STAGES, Cache
from lemmend.tasks import validate
from lemmend.tasks.validate import Inventory, Source

# In bytes of input; the usual shard has about 350,000 tokens.
SHARD_LEAST, SHARD_SLACK, SHARD_MOST = 12_000_000, 4_000_000, 20_000_000
DOCUMENT_OVERHEAD = 1_000

CHANGED_WHILE_READ, WORKER_DIED = "changed-while-read", "worker-died"


def cut(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """The sources in shards. Where a shard ends is drawn from the ids, so a change moves few other documents."""
    shard: list[Source] = []
    size = 0
    for source in sources:
        weight = source.size + DOCUMENT_OVERHEAD
        if shard and size + weight > SHARD_MOST:
            yield shard
            shard, size = [], 0
        shard.append(source)
        size += weight
        if size >= SHARD_LEAST and zlib.crc32(source.doc_id.encode()) % SHARD_SLACK < weight:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def check_inputs(job: Job) -> None:
    """A missing input is a slip of the user's, unless the corpus had one before: then the run halts."""
    for path in job.inputs:
        if not path.exists() and not job.store.current():
            raise UsageError(f"{path} does not exist")


class Plan:
    """Make it under the corpus's lock. With `verify`, stored files are trusted only after hashing them."""

    def __init__(self, job: Job, verify: bool = True, scratch: Path | None = None) -> None:
        self.job = job
        self.verify = verify
        self.current = job.store.current()
        self.previous = read_manifest(self.current)
        self.missing_inputs = [path for path in job.inputs if not path.exists()]
        self.inventory = Inventory([], [], [])
        if not self.missing_inputs:
            folder = scratch or job.store.scratch
            self.inventory = with_retries(lambda: validate.discover(job.inputs, job.settings.read, folder))
        self.stages = stage_hashes(job.settings)
        self.signatures = signatures(self.stages)
        sources = [(source.doc_id, source.file, source.fingerprint) for source in self.inventory.sources]
        findings = [sources, [astuple(refusal) for refusal in self.inventory.refused], self.inventory.skipped]
        self.digest = digest_of([findings, self.signatures, suites_for(job.settings), job.store.name, __version__])
        self.known = {entry["doc_id"]: entry["fingerprint"] for entry in self.previous.get("inputs", ())}
        present = {s.doc_id for s in self.inventory.sources} | {r.doc_id for r in self.inventory.refused}
        self.removed = [doc_id for doc_id in self.known if doc_id not in present]
        self.total = len(self.inventory.sources) + len(self.inventory.refused)
        if not self.total and not self.known:
            skipped = f"; skipped: {', '.join(self.inventory.skipped[:5])}" if self.inventory.skipped else ""
            raise UsageError(f"There is no token table in {', '.join(map(str, job.inputs))}{skipped}")

    @cached_property
    def cache(self) -> Cache:
        fingerprints = {source.doc_id: source.fingerprint for source in self.inventory.sources}
        return Cache(self.job.store, self.signatures, fingerprints, self.verify)

    @cached_property
    def starts(self) -> dict[str, list[Source]]:
        """The documents to redo, by the stage at which they start."""
        starts: dict[str, list[Source]] = {stage: [] for stage in SHARD_STAGES}
        for source in self.inventory.sources:
            if stage := self.cache.first_missing(source.doc_id):
                starts[stage].append(source)
        return starts

    @cached_property
    def export_is_whole(self) -> bool:
        export = self.current
        if export is None or not all(
            (export / name).is_file() for name in (CHECKSUMS, REPORT, *self.previous["files"])
        ):
            return False
        names = [MANIFEST, REPORT, *self.previous["files"]]
        return not self.verify or hash_files(export, names) == read_checksums(export)

    @cached_property
    def up_to_date(self) -> bool:
        unlucky = any(e["check"] in (CHANGED_WHILE_READ, WORKER_DIED) for e in self.previous.get("quarantine", ()))
        return self.previous.get("digest") == self.digest and not unlucky and self.export_is_whole

    @property
    def alarm(self) -> str | None:
        """Why the input looks more like an accident than an update."""
        if not self.total:
            return "The input is missing or has no documents now. Is its drive mounted?"
        if 2 * len(self.removed) > len(self.known) and not self.job.allow_shrink:
            return (
                f"{len(self.removed)} of the {len(self.known)} documents of the last export are gone from the input. "
                "If that is meant, confirm with --allow-shrink. If this is another corpus, give it a --name."
            )
        return None
