"""Find every document of the inputs."""

from __future__ import annotations

import errno
import itertools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from lemmend.settings import ReadOptions
from lemmend.store.parquet import plain_table
from lemmend.tasks.validate.faults import Fault, Unreadable, unopened
from lemmend.tasks.validate.finding import archives
from lemmend.tasks.validate.finding.carrel import Companions, companion_key
from lemmend.tasks.validate.finding.files import File, Walk, carrel_of, unpacked_name, worth_opening
from lemmend.tasks.validate.finding.scan import Scan, scan
from lemmend.tasks.validate.finding.scratch import Scratch
from lemmend.tasks.validate.reading.columns import check_settings
from lemmend.tasks.validate.reading.formats import other_format
from lemmend.tasks.validate.shards import read_shard
from lemmend.tasks.validate.source import Inventory, Source
from lemmend.text.emails import public_id
from lemmend.text.shard import Refusal

# Threads pay only where hashing outweighs the Python around it.
THREADED_BYTES = 50_000
NO_ACCESS = (errno.ENOENT, errno.EACCES, errno.EPERM, errno.ELOOP)
Result = TypeVar("Result")


def discover(inputs: Sequence[Path], options: ReadOptions, folder: Path, mask_ids: bool = True) -> Inventory:
    """`folder` keeps what was learnt, for the next call. `mask_ids` replaces ids that are e-mail addresses."""
    check_settings(options)
    walk = Walk(inputs)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        search = _Search(walk, Scratch(folder.absolute(), options), options)
        scans = search.scans(search.unpacked(walk.files))
        search.scratch.save()
        return search.inventory(scans, public_id if mask_ids else str)


class _Search:
    def __init__(self, walk: Walk, scratch: Scratch, options: ReadOptions) -> None:
        self.scratch, self.options = scratch, options
        self.skipped, self.unreadable = walk.skipped, walk.unreadable

    def _each(self, files: list[File], work: Callable[[File], Result]) -> list[Result]:
        """`work` on each file, in order; a file that cannot be read is noted and left out."""

        def guarded(file: File) -> Result | None:
            try:
                return work(file)
            except Unreadable as error:
                self.unreadable.append((file, error.fault))
            except OSError as error:
                if error.errno not in NO_ACCESS or error.filename != str(file.path):
                    raise
                self.unreadable.append((file, unopened("file", error)))
            return None

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
        try:
            started = [pool.submit(guarded, file) if file.size > THREADED_BYTES else None for file in files]
            results = [job.result() if job else guarded(file) for job, file in zip(started, files, strict=True)]
        finally:
            pool.shutdown(cancel_futures=True)
        return [result for result in results if result is not None]

    def unpacked(self, files: list[File]) -> list[File]:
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
            files = [member for members in self._each(packed, self._members) for member in members]
        return ready

    def _members(self, file: File) -> list[File]:
        members, skipped, fault = archives.unpack(file, self.scratch, self.options)
        if fault:
            self.unreadable.append((file, fault))
        else:
            self.skipped.extend(skipped)
        return members

    def scans(self, files: list[File]) -> list[Scan]:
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
                return Scan(file, file.sha256 or self.scratch.sha256(file.path))
            return scan(file, self.scratch, self.options)

        return self._each(files, look_at)

    def inventory(self, scans: list[Scan], public: Callable[[str], str]) -> Inventory:
        others = [found for found in scans if not found.contents and not found.file.damage]
        companions = Companions(others, self.options)
        candidates: list[Source] = []
        refused: list[Refusal] = []
        for found in scans:
            if found.contents and found.file.damage:
                label, fault = found.file.damage
                lost = [*(extent.doc_id for extent in found.contents.extents), *found.contents.faults]
                refused += [fault.refusal(doc_id, label) for doc_id in lost]
            elif found.contents:
                candidates += companions.sources(found)
                refused += [fault.refusal(doc_id, found.file.label) for doc_id, fault in found.contents.faults.items()]
        self.skipped += [found.file.label for found in others if found.file.place not in companions.used]
        refused = [replace(refusal, doc_id=public(refusal.doc_id)) for refusal in (*refused, *companions.refused)]
        candidates = [replace(s, doc_id=public(s.doc_id)) if public(s.doc_id) != s.doc_id else s for s in candidates]
        sources = self._one_for_each_id(candidates, refused)

        # A file of which no document is known stands for them all, under its own name.
        told = {refusal.file for refusal in refused}
        broken = [(file.label, fault) for file, fault in self.unreadable if file.label not in told and not file.damage]
        if not (sources or refused or broken):
            broken = [(label, other) for label in self.skipped if (other := other_format(unpacked_name(label)))]
        taken = {source.doc_id for source in sources} | {refusal.doc_id for refusal in refused}
        for label, fault in sorted(broken):
            stem = public(Path(unpacked_name(label)).stem)
            refused.append(fault.refusal(public(label) if stem in taken else stem, label))
            taken.add(stem)
        refused.sort(key=lambda refusal: (refusal.doc_id, refusal.file))
        return Inventory(sources, refused, sorted(set(self.skipped) - {label for label, _ in broken}))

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
                fault = Fault("duplicate-id", f"a different document in {rival} has the same id", source.extent.line)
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
