"""Freezing the current export as a numbered, self-contained release."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lemmend.corpus import Corpus
from lemmend.corpus.changes import describe_changes
from lemmend.corpus.checksums import CHECKSUMS, hash_files, write_checksums
from lemmend.corpus.comparison import compare
from lemmend.corpus.dataset import croissant, dataset_card
from lemmend.corpus.layout import MANIFEST, REPORT
from lemmend.corpus.verification import check_files, fingerprint, locate
from lemmend.errors import LemmendError, UsageError
from lemmend.files import copy_checked, flush_to_disk
from lemmend.store import Store

ReportWriter = Callable[[Path, dict[str, Any], Path], None]
_VERSION = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._+-]{0,62}[A-Za-z0-9])?")


@dataclass(frozen=True)
class ReleaseOptions:
    accept_quarantine: bool = False
    # Release the last good export although a later run halted.
    last_good: bool = False
    # The release that this one follows, if it is no longer among the corpus's releases.
    previous: Path | None = None
    license: str | None = None
    description: str | None = None


def freeze(store: Store, version: str, options: ReleaseOptions, write_report: ReportWriter) -> Path:
    """The release appears whole or not at all."""
    if not _VERSION.fullmatch(version):
        raise UsageError(f"{version!r} cannot be a version: use letters, digits and . _ + -, as in 1.0.0 or 2027-01")
    previous = _previous(store, version, options)
    export = _releasable(store, options)
    draft = store.unfinished / "release"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        _assemble(draft, export, previous, version, options, write_report)
        store.releases.mkdir(exist_ok=True)
        return draft.rename(store.releases / version)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _previous(store: Store, version: str, options: ReleaseOptions) -> Corpus | None:
    taken = {path.name.lower() for path in store.releases.glob("*")}
    folders = [options.previous] if options.previous else [path.parent for path in store.releases.glob(f"*/{MANIFEST}")]
    earlier = [Corpus(locate(folder)) for folder in folders]
    if options.previous and "release" not in earlier[0].manifest:
        raise UsageError(f"{options.previous} is an export, not a release")
    records = {corpus: corpus.manifest["release"] for corpus in earlier if "release" in corpus.manifest}
    if version.lower() in taken | {record["version"].lower() for record in records.values()}:
        raise LemmendError(
            f"Release {version} of {store.name} exists, and a release never changes; choose a new version"
        )
    latest = max(records, key=lambda corpus: (records[corpus]["number"], records[corpus]["created"]), default=None)
    if latest and (damage := check_files(latest.path).damaged):
        raise LemmendError(
            f"The previous release, {latest.path}, is damaged ({damage[0]}).\n"
            "Restore it, or name a sound copy with --previous"
        )
    return latest


def _releasable(store: Store, options: ReleaseOptions) -> Corpus:
    current = store.current()
    if current is None:
        raise LemmendError(f"{store.name} has no export that passed the gates; start with `lemmend run`")
    if (store.halted / MANIFEST).exists() and not options.last_good:
        raise LemmendError(
            f"The last run halted (see {store.halted / REPORT}), so the export is older than the input.\n"
            "Mend that and run again, or release the older export with --last-good."
        )
    if damage := check_files(current).damaged:
        raise LemmendError(f"{current / damage[0]} is changed or missing; delete {current} and run again")
    export = Corpus(current)
    if (quarantine := export.manifest["quarantine"]) and not options.accept_quarantine:
        lines = [f"  {refusal['doc_id']}: {refusal['reason']}".replace("\n", " ") for refusal in quarantine[:10]]
        raise LemmendError(
            "\n".join([f"In quarantine, and so missing from the export: {len(quarantine):,}", *lines])
            + "\nMend the input and run again, or pass --accept-quarantine to release without them and list them."
        )
    return export


def _assemble(
    folder: Path,
    export: Corpus,
    previous: Corpus | None,
    version: str,
    options: ReleaseOptions,
    write_report: ReportWriter,
) -> None:
    hashes = {name: file["sha256"] for name, file in export.manifest["files"].items()}
    for table in export.tables:
        (folder / table).mkdir(parents=True)
        for path in export.files(table):
            name = f"{table}/{path.name}"
            copy_checked(path, folder / name, hashes[name])

    earlier = previous.manifest["release"] if previous else {"number": 0}
    record = {
        "version": version,
        "number": earlier["number"] + 1,
        "created": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "previous": previous and {"version": earlier["version"], "sha256": fingerprint(previous.path)},
        "accepted_quarantine": [refusal["doc_id"] for refusal in export.manifest["quarantine"]],
        "license": options.license,
        "description": options.description,
    }
    manifest = {**export.manifest, "release": record}
    _write(folder / MANIFEST, manifest)
    corpus = Corpus(folder)
    write_report(folder / REPORT, manifest, folder)
    _write(folder / "README.md", dataset_card(corpus))
    _write(folder / "croissant.json", croissant(corpus))
    if previous:
        comparison = compare(previous, corpus)
        _write(folder / "changes.json", comparison)
        changes = f"Changes from {earlier['version']} to {version}\n\n{describe_changes(comparison, listed=None)}"
    else:
        changes = f"{version} is the first release.\n"
    _write(folder / "CHANGES.txt", changes)

    written = [path.name for path in folder.iterdir() if path.is_file()]
    write_checksums(folder, hashes | hash_files(folder, written))
    for name in (*written, CHECKSUMS):
        flush_to_disk(folder / name)


def _write(path: Path, content: str | dict[str, Any]) -> None:
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=1) + "\n").encode())
