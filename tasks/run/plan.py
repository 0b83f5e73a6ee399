"""What a run has to do, found by comparing the input and the settings with what earlier runs left."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

from lemmend import __version__
from lemmend.corpus import corrections
from lemmend.corpus.checksums import hash_files, read_checksums
from lemmend.corpus.layout import CHECKSUMS, CORRECTIONS, MANIFEST, REPORT
from lemmend.corpus.reader import Corpus
from lemmend.errors import LemmendError, UsageError
from lemmend.expectations.suites import suites_for
from lemmend.files import digest_of
from lemmend.settings import STAGE_NAMES
from lemmend.store import cache, prune, read_manifest
from lemmend.store.batches import Batch, batch_files
from lemmend.tasks.pipeline import stage_hashes
from lemmend.tasks.run.inputs import find_inputs, refusals, refuse_namesake
from lemmend.tasks.run.job import Job
from lemmend.tasks.run.progress import listener
from lemmend.tasks.stage import keys_of
from lemmend.tasks.validate import Source

# In bytes of input; the usual shard has about 350,000 tokens.
SHARD_LEAST, SHARD_SLACK, SHARD_MOST = 12_000_000, 4_000_000, 20_000_000
DOCUMENT_OVERHEAD = 1_000

# Checks that a document can fail through no fault in its content.
CHANGED_WHILE_READ, WORKER_DIED, SHRUNK = "changed-while-read", "worker-died", "not-shrunk"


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


class Plan:
    """Make it under the corpus's lock. With `verify`, stored files are trusted only after hashing them.

    A `dry` plan changes nothing but its `scratch` folder.
    """

    def __init__(self, job: Job, verify: bool = True, scratch: Path | None = None, dry: bool = False) -> None:
        self.job, self.verify, self.dry = job, verify, dry
        self._batches: dict[str, list[Batch]] = {}
        self.current = job.store.current()
        self.previous = read_manifest(self.current)
        self.known = {entry["doc_id"]: entry["fingerprint"] for entry in self.previous.get("inputs", ())}
        self.suites = suites_for(job.settings)
        self.stages = stage_hashes(job.settings)
        self.signatures = cache.signatures(self.stages)

        self.inventory = find_inputs(job, scratch or job.store.scratch)
        repair = job.settings.repair
        self.corrections = corrections.read(repair.corrections, repair.mask_emails) if repair.corrections else {}
        self.keys = keys_of(self.inventory.sources, self.corrections)
        sources = [(source.doc_id, source.file, self.keys[source.doc_id]) for source in self.inventory.sources]
        findings: list[object] = [
            sources,
            [astuple(refusal) for refusal in self.inventory.refused],
            self.inventory.skipped,
        ]
        findings.append(sorted(self.corrections))
        policy = [self.suites, job.settings.run.max_failed_share]
        self.digest = digest_of([findings, self.signatures, policy, job.store.name, __version__])

        self.refused = refusals(job, self.inventory, self.previous)
        present = self.keys.keys() | {refusal.doc_id for refusal in self.refused}
        self.removed = [doc_id for doc_id in self.known if doc_id not in present]
        self.total = len(self.keys) + len(self.refused)
        if not self.total and not self.known:
            skipped = f"; skipped: {', '.join(self.inventory.skipped[:5])}" if self.inventory.skipped else ""
            raise UsageError(f"There is no token table in {', '.join(job.inputs)}{skipped}")
        refuse_namesake(job, self.known, {source.doc_id: source.fingerprint for source in self.inventory.sources})
        if not dry:
            job.remember()

    @cached_property
    def accepted_rows(self) -> dict[str, int]:
        """The rows that each document had when it was last exported."""
        rows: dict[str, int] = dict(self.previous.get("quarantined_rows", {}))
        with suppress(LemmendError):  # A damaged export is about to be replaced.
            if self.current:
                documents = Corpus(self.current).arrow("documents", ["doc_id", "input_rows"])
                rows |= zip(*documents.to_pydict().values(), strict=True)
        return rows

    def batches(self, stage: str) -> list[Batch]:
        """The stage's stored batches that this run may use."""
        if stage not in self._batches:
            found = cache.stored_batches(self.job.store, stage, self.signatures[stage])
            damaged = cache.damaged(found) if self.verify else []
            if damaged and not self.dry:
                listener().note(f"Artifacts of {stage} that were damaged are made anew: {len(damaged)}")
                prune.remove([path for batch in damaged for path in batch_files(batch.folder)])
            self._batches[stage] = [] if stage in self.job.redo else [b for b in found if b not in damaged]
        return self._batches[stage]

    def holders(self, stage: str) -> dict[str, Batch]:
        return cache.holders(self.batches(stage), self.keys)

    @cached_property
    def export_is_whole(self) -> bool:
        export = self.current
        if export is None or not all(
            (export / name).is_file() for name in (CHECKSUMS, REPORT, *self.previous["files"])
        ):
            return False
        names = [MANIFEST, REPORT, *self.previous["files"], *(path.name for path in export.glob(CORRECTIONS))]
        return not self.verify or hash_files(export, names) == read_checksums(export)

    @cached_property
    def up_to_date(self) -> bool:
        again = (CHANGED_WHILE_READ, WORKER_DIED, *([SHRUNK] if self.job.allow_shrink else []))
        unlucky = any(entry["check"] in again for entry in self.previous.get("quarantine", ()))
        wanted = self.job.stages == STAGE_NAMES and not self.job.redo
        return wanted and self.previous.get("digest") == self.digest and not unlucky and self.export_is_whole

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
