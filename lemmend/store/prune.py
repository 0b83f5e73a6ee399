"""Freeing space. Files are removed one by one, by names that we gave them, so nobody else's is ever touched."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lemmend.corpus.layout import CHECKSUMS, CORRECTIONS, MANIFEST, REPORT, export_folders
from lemmend.settings import STAGE_NAMES
from lemmend.store import Store, cache, read_manifest
from lemmend.store.batches import batch_files, batch_folders

# An export's manifest takes this name first, so that a half-removed one is neither taken for whole nor forgotten.
DOOMED = ".removed-manifest.json"
PART_NAME = re.compile(r"\w+/part-\d+\.parquet")


def old_exports(store: Store, keep: int) -> list[Path]:
    folders = export_folders(store.path)
    kept = [folder for folder in folders if (folder / MANIFEST).is_file()][-keep:]
    files = []
    for folder in folders:
        if folder not in kept and (manifest := read_manifest(folder) or read_manifest(folder, DOOMED)):
            parts = filter(PART_NAME.fullmatch, manifest["files"])
            files += [folder / name for name in (MANIFEST, *parts, CORRECTIONS, REPORT, CHECKSUMS, DOOMED)]
    return files


def halt_record(store: Store) -> list[Path]:
    return [store.halted / name for name in (MANIFEST, REPORT, CHECKSUMS, DOOMED)]


def dead_batches(store: Store) -> list[Path]:
    """The files of batches that serve neither the current export nor a run that halted after it."""
    needed = set()
    for manifest in filter(None, (read_manifest(store.current()), read_manifest(store.halted))):
        keys = {entry["doc_id"]: entry["fingerprint"] + entry.get("corrections", "") for entry in manifest["inputs"]}
        exported = {file["sha256"] for file in manifest["files"].values()}
        failed = {(entry["doc_id"], keys.get(entry["doc_id"])) for entry in manifest["quarantine"]}
        for stage, signature in cache.signatures(manifest["stages"]).items():
            batches = cache.stored_batches(store, stage, signature)
            if stage == "export":
                needed |= {part.folder for part in batches if part.files["documents"]["sha256"] in exported}
            else:
                needed |= {batch.folder for batch in set(cache.holders(batches, keys).values())}
            # What a stage got wrong stays for inspection.
            needed |= {b.folder for b in batches if any((id_, b.documents[id_]) in failed for id_ in b.faulty)}
    return [path for path in all_batches(store) if path.parent not in needed]


def all_batches(store: Store) -> list[Path]:
    return [path for stage in STAGE_NAMES for folder in batch_folders(store, stage) for path in batch_files(folder)]


def stage_tables(store: Store) -> list[Path]:
    """What runs that stopped after a stage have left."""
    return [path for stage in STAGE_NAMES for path in store.stage_tables(stage).glob("*/part-*.parquet")]


def files_under(folder: Path) -> list[Path]:
    """For the two folders that hold nothing but our working files."""
    return [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]


def bytes_in(files: Sequence[Path]) -> int:
    """A file that has several of these names counts once."""
    found = [path.stat() for path in files if path.is_file()]
    return sum({(stat.st_dev, stat.st_ino): stat.st_size for stat in found}.values())


def remove(files: Sequence[Path]) -> None:
    """These files, in order, and then the folders that they leave empty."""
    for path in files:
        with suppress(FileNotFoundError):
            if path.name == MANIFEST:
                path.replace(path.with_name(DOOMED))
            else:
                path.unlink()
    for folder in sorted({path.parent for path in files}, reverse=True):
        with suppress(OSError):
            folder.rmdir()
