"""Freezing the current export as a numbered, self-contained release."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from lemmend.corpus.changes import describe_changes
from lemmend.corpus.checksums import hash_files, read_checksums, write_checksums
from lemmend.corpus.comparison import compare, without_old_text
from lemmend.corpus.dataset import croissant, dataset_card
from lemmend.corpus.layout import CHECKSUMS, CORRECTIONS, MANIFEST, REPORT
from lemmend.corpus.licences import is_web_address, known_licence
from lemmend.corpus.reader import Corpus
from lemmend.corpus.verification import check_files, fingerprint
from lemmend.errors import LemmendError, UsageError
from lemmend.files import copy_checked, flush_to_disk
from lemmend.store import Store

# Every release that the corpus has issued, so that one is remembered when its folder has been moved away.
REGISTER = "releases.json"
# What a release says of itself. Each carries over to the next release.
DETAILS = ("license", "description", "url", "creator", "citation")

_VERSION = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._+-]{0,62}[A-Za-z0-9])?")

# The key `release` of a manifest. In the register it also has the release's `sha256`.
Record = dict[str, Any]
ReportWriter = Callable[[Path, dict[str, Any], Path], None]


@dataclass(frozen=True)
class ReleaseRequest:
    version: str
    accept_quarantine: bool = False
    # Release the last good export although a later run halted.
    last_good: bool = False
    # The path or URL of the release that this one follows, if it is no longer among the corpus's releases.
    previous: str | None = None
    details: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not _VERSION.fullmatch(self.version):
            raise UsageError(
                f"{self.version!r} cannot be a version: use letters, digits and . _ + -, as in 1.0.0 or 2027-01"
            )


def freeze(store: Store, request: ReleaseRequest, write_report: ReportWriter) -> Path:
    """The folder of the new release, which appears whole or not at all. The caller holds the store's lock."""
    named = _named_release(request.previous) if request.previous else None
    found = [Corpus(path.parent) for path in store.releases.glob(f"*/{MANIFEST}")] + ([named] if named else [])
    at_hand = {corpus.manifest["release"]["version"]: corpus for corpus in found if "release" in corpus.manifest}
    issued = _issued(store, at_hand)
    _refuse_used_version(store, request.version, issued)
    last = named.manifest["release"]["version"] if named else next(reversed(issued), "")
    previous = at_hand.get(last)
    if previous:
        _refuse_damaged(previous, issued[last])
    export = _releasable(store, request)
    record = _record(request, export, issued.get(last), max((one["number"] for one in issued.values()), default=0) + 1)

    draft = store.unfinished / "release"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        _assemble(draft, export, record, previous, write_report)
        store.releases.mkdir(exist_ok=True)
        folder = draft.rename(store.releases / request.version)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    store.write_json(store.path / REGISTER, [*issued.values(), record | {"sha256": fingerprint(folder)}])
    return folder


def _named_release(place: str) -> Corpus:
    corpus = Corpus(place)
    if "release" not in corpus.manifest:
        raise UsageError(f"{place} is an export, not a release")
    return corpus


def _issued(store: Store, at_hand: dict[str, Corpus]) -> dict[str, Record]:
    """By version, oldest first: the register, and any release that it lacks."""
    register = store.path / REGISTER
    try:
        records = {one["version"]: one for one in json.loads(register.read_bytes())} if register.exists() else {}
    except (ValueError, KeyError, TypeError):
        raise LemmendError(
            f"{register} is damaged. Restore it, or delete it and forget the releases that were moved away."
        ) from None
    for version in at_hand.keys() - records.keys():
        corpus = at_hand[version]
        sha256 = fingerprint(corpus.location) if (corpus.location / CHECKSUMS).is_file() else None
        records[version] = corpus.manifest["release"] | {"sha256": sha256}
    return dict(sorted(records.items(), key=lambda item: (item[1]["number"], item[1]["created"])))


def _refuse_used_version(store: Store, version: str, issued: dict[str, Record]) -> None:
    followed = [record["previous"]["version"] for record in issued.values() if record["previous"]]
    used = [*issued, *followed, *(path.name for path in store.releases.glob("*"))]
    # Some file systems ignore case.
    if version.lower() in map(str.lower, used):
        raise LemmendError(
            f"Release {version} of {store.name} exists, here or elsewhere, and a release never changes; "
            "choose a new version"
        )


def _refuse_damaged(previous: Corpus, record: Record) -> None:
    damage = check_files(previous.location).damaged
    if damage or fingerprint(previous.location) != record["sha256"]:
        raise LemmendError(
            f"The previous release, {previous.location}, is not as it was issued ({(damage or [CHECKSUMS])[0]}).\n"
            "Restore it, or name a sound copy with --previous"
        )


def _releasable(store: Store, request: ReleaseRequest) -> Corpus:
    current = store.current()
    if current is None:
        raise LemmendError(f"{store.name} has no export that passed the gates; start with `lemmend run`")
    if (store.halted / MANIFEST).exists() and not request.last_good:
        raise LemmendError(
            f"The last run halted (see {store.halted / REPORT}), so the export is older than the input.\n"
            "Mend that and run again, or release the older export with --last-good."
        )
    if damage := check_files(current).damaged:
        raise LemmendError(f"{current / damage[0]} is changed or missing; delete {current} and run again")
    export = Corpus(current)
    if (quarantine := export.manifest["quarantine"]) and not request.accept_quarantine:
        lines = [f"  {refusal['doc_id']}: {refusal['reason']}".replace("\n", " ") for refusal in quarantine[:10]]
        raise LemmendError(
            "\n".join([f"In quarantine, and so missing from the export: {len(quarantine):,}", *lines])
            + "\nMend the input and run again, or pass --accept-quarantine to release without them and list them."
        )
    return export


def _record(request: ReleaseRequest, export: Corpus, last: Record | None, number: int) -> Record:
    details = {key: request.details.get(key) or (last or {}).get(key) for key in DETAILS}
    if details["license"]:
        details["license"] = known_licence(details["license"])
    if details["url"] and not is_web_address(details["url"]):
        raise UsageError("release.url must be the corpus's public page, such as https://example.org/ponds")
    return {
        "version": request.version,
        "number": number,
        "created": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "previous": last and {"version": last["version"], "sha256": last["sha256"]},
        "accepted_quarantine": [refusal["doc_id"] for refusal in export.manifest["quarantine"]],
        **details,
    }


def _assemble(folder: Path, export: Corpus, record: Record, previous: Corpus | None, report: ReportWriter) -> None:
    wanted = {CORRECTIONS, *(f"{table}/{path.name}" for table in export.tables for path in export.files(table))}
    copied = {name: sha256 for name, sha256 in read_checksums(export.path).items() if name in wanted}
    for name, sha256 in copied.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        copy_checked(export.path / name, folder / name, sha256)

    manifest = {**export.manifest, "release": record}
    _write(folder / MANIFEST, manifest)
    corpus = Corpus(folder)
    report(folder / REPORT, manifest, folder)
    _write(folder / "README.md", dataset_card(corpus))
    _write(folder / "croissant.json", croissant(corpus))
    _write_changes(corpus, previous)

    written = [path.name for path in folder.iterdir() if path.is_file()]
    write_checksums(folder, copied | hash_files(folder, written))
    for name in (*written, CHECKSUMS):
        flush_to_disk(folder / name)


def _write_changes(corpus: Corpus, previous: Corpus | None) -> None:
    version, last = (corpus.manifest["release"][key] for key in ("version", "previous"))
    if previous:
        comparison = without_old_text(compare(previous, corpus, samples=0))
        _write(corpus.path / "changes.json", comparison)
        changes = f"Changes from {last['version']} to {version}\n\n{describe_changes(comparison, listed=None)}"
    elif last:
        changes = f"{version} follows {last['version']}, which was not at hand. `lemmend diff` compares the two.\n"
    else:
        changes = f"{version} is the first release.\n"
    _write(corpus.path / "CHANGES.txt", changes)


def _write(path: Path, content: str | dict[str, Any]) -> None:
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=1) + "\n").encode())
