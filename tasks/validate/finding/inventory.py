"""Find every document of the inputs."""

from __future__ import annotations

import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from lemmend.files import sha256_of
from lemmend.settings import ReadOptions
from lemmend.store.parquet import plain_table
from lemmend.tasks.validate.faults import Fault, Unreadable
from lemmend.tasks.validate.finding import archives
from lemmend.tasks.validate.finding.carrel import Companions, companion_key
from lemmend.tasks.validate.finding.files import File, carrel_of, unpacked_name, walk, worth_opening
from lemmend.tasks.validate.finding.scan import Scan, scan
from lemmend.tasks.validate.finding.scratch import Scratch
from lemmend.tasks.validate.shards import first_line, read_shard
from lemmend.tasks.validate.source import Inventory, Source
from lemmend.text.shard import Refusal

# Threads pay only where hashing outweighs the Python around it.
THREADED_BYTES = 50_000
Result = TypeVar("Result")


def discover(inputs: Sequence[Path], options: ReadOptions, scratch: Path) -> Inventory:
    """Every file is hashed on every call, so that only its content decides whether it changed."""
    scratch = scratch.absolute()
    search = _Search(options)
    files = list(walk(inputs, search.skipped))
    scratch.mkdir(parents=True, exist_ok=True)
    with FileLock(scratch / "lock"):
        scratch = Scratch(scratch, options)
        scans = search.scans(search.unpacked(files, scratch), scratch)
        scratch.save()
        return search.inventory(scans)


class _Search:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.skipped: list[str] = []
        self.unreadable: list[tuple[File, Fault]] = []

    def _each(self, files: list[File], work: Callable[[File], Result]) -> list[Result]:
        """`work` on each file, in order; a file that cannot be read is noted and left out."""

        def guarded(file: File) -> Result | None:
            try:
                return work(file)
            except Unreadable as error:
                self.unreadable.append((file, error.fault))
            except (FileNotFoundError, PermissionError) as error:
                if error.filename != str(file.path):
                    raise
                self.unreadable.append((file, Fault("unreadable", f"the file cannot be opened: {error.strerror}")))
            return None

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        try:
            started = [pool.submit(guarded, file) if file.size > THREADED_BYTES else None for file in files]
            results = [job.result() if job else guarded(file) for job, file in zip(started, files, strict=True)]
        finally:
            pool.shutdown(cancel_futures=True)
        return [result for result in results if result is not None]

    def unpacked(self, files: list[File], scratch: Scratch) -> list[File]:
        """The files that are worth opening, with each packed one replaced by what it holds."""
        ready: list[File] = []
        for depth in itertools.count():
            wanted = worth_opening(file.place for file in files)
            packed: list[File] = []
            for file in files:
                is_packed = archives.is_packed(file.place)
                if not (file.named or file.place in wanted) or (is_packed and depth == archives.MAX_DEPTH):
                    self.skipped.append(file.label)
                else:
                    (packed if is_packed else ready).append(file)
            if not packed:
                break
            files = []
            for members, skipped in self._each(packed, lambda file: archives.unpack(file, scratch, self.options)):
                files += members
                self.skipped += skipped
        return ready

    def scans(self, files: list[File], scratch: Scratch) -> list[Scan]:
        folders = {file.place.rpartition("/")[0] for file in files}
        carrels = {carrel for folder in folders if (carrel := carrel_of(folder)) != folder}

        def holds_no_tokens(file: File) -> bool:
            key, place = companion_key(file.place), file.place.lower()
            if (key and key[0] in carrels) or place.endswith(".bib"):
                return True
            # The Reader leaves empty lists all over a carrel; only in pos/ is an empty file a lost table.
            return not file.size and "/pos/" not in place and any(file.place.startswith(f"{c}/") for c in carrels)

        def look_at(file: File) -> Scan:
            if not file.named and holds_no_tokens(file):
                return Scan(file, file.sha256 or sha256_of(file.path))
            return scan(file, scratch, self.options)

        return self._each(files, look_at)

    def inventory(self, scans: list[Scan]) -> Inventory:
        others = [found for found in scans if not found.contents]
        companions = Companions(others, self.options)
        candidates: list[Source] = []
        refused: list[Refusal] = []
        for found in scans:
            if found.contents:
                candidates += companions.sources(found)
                refused += [fault.refusal(doc_id, found.file.label) for doc_id, fault in found.contents.faults.items()]
        refused += companions.refused
        self.skipped += [found.file.label for found in others if found.file.place not in companions.used]
        sources = self._one_for_each_id(candidates, refused)
        taken = {source.doc_id for source in sources} | {refusal.doc_id for refusal in refused}
        for file, fault in sorted(self.unreadable, key=lambda item: item[0].place):
            stem = Path(unpacked_name(file.name)).stem
            refused.append(fault.refusal(file.label if stem in taken else stem, file.label))
            taken.add(stem)
        refused.sort(key=lambda refusal: (refusal.doc_id, refusal.file))
        return Inventory(sources, refused, sorted(self.skipped))

    def _one_for_each_id(self, candidates: list[Source], refused: list[Refusal]) -> list[Source]:
        """Of copies, the best-described is kept. Of different documents under one id, none is."""
        spoilt = {refusal.doc_id: refusal.file for refusal in refused}
        candidates.sort(key=lambda source: (source.doc_id, not source.text, not source.metadata, source.fingerprint))
        sources, copied = [], set[str]()
        for doc_id, group in itertools.groupby(candidates, lambda source: source.doc_id):
            first, *others = group
            if doc_id not in spoilt and all(self._same(first, other) for other in others):
                sources.append(first)
                copied.update(other.file for other in others)
                continue
            for source in (first, *others):
                rival = spoilt.get(doc_id) or (others[0] if source is first else first).file
                fault = Fault("duplicate-id", f"a different document in {rival} has the same id", first_line(source))
                refused.append(fault.refusal(doc_id, source.file))
        self.skipped += copied - {source.file for source in sources} - {refusal.file for refusal in refused}
        return sources

    def _same(self, one: Source, other: Source) -> bool:
        if one.extent.sha256 == other.extent.sha256:
            return True
        if one.extent.rows != other.extent.rows:
            return False
        (first, faults), (second, _) = (read_shard([source], self.options) for source in (one, other))
        return not faults and bool(plain_table(first.tokens).equals(plain_table(second.tokens)))
