"""A job's input, and what the last export tells of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from lemmend.corpus.remote import is_url
from lemmend.errors import UsageError
from lemmend.files import digest_of
from lemmend.tasks import validate
from lemmend.tasks.run.job import Job, last_run, root_of
from lemmend.tasks.validate import Inventory
from lemmend.text.shard import Refusal


def find_inputs(job: Job, scratch: Path) -> Inventory:
    """Empty if any input is missing. A URL is first copied to `scratch`, as far as it has changed."""
    paths = [
        validate.mirror(given, scratch / "mirrors" / digest_of(given)[:16]) if is_url(given) else Path(given)
        for given in job.inputs
    ]
    if not all(path.exists() for path in paths):
        return Inventory([], [], [])
    return validate.discover(paths, job.settings.read, scratch / "readers", mask_ids=job.settings.repair.mask_emails)


def refusals(job: Job, inventory: Inventory, previous: Mapping[str, Any]) -> list[Refusal]:
    """What could not be read, with each document that a broken file or folder used to hold: those are not removed."""
    reason = "The file is no longer a token table."
    junk = (Refusal(file, file, None, "validate", "no-table", reason) for file in inventory.skipped)
    broken = {job.public(refusal.file): refusal for refusal in (*junk, *inventory.refused)}
    present = {found.doc_id for found in inventory.sources} | {found.doc_id for found in inventory.refused}
    waiting = [
        entry for entry in previous.get("quarantine", ()) if entry["doc_id"] in previous.get("quarantined_rows", ())
    ]
    held = {entry["doc_id"]: entry["file"] for entry in (*previous.get("inputs", ()), *waiting)} if broken else {}
    lost = []
    for doc_id in sorted(held.keys() - present):
        places = map(str, (PurePosixPath(held[doc_id]), *PurePosixPath(held[doc_id]).parents))
        if cause := next((broken[place] for place in places if place in broken), None):
            lost.append(replace(cause, doc_id=doc_id))
    # A refusal that is named after its file stands for the documents that were not known.
    files = {refusal.file for refusal in lost}
    named = [r for r in inventory.refused if r.doc_id in held or r.file not in files or r.doc_id not in r.file]
    return named + lost


def refuse_namesake(job: Job, then: Mapping[str, str], now: Mapping[str, str]) -> None:
    """Two folders called `data` must not replace each other's export. One that was only moved may go on."""
    earlier = last_run(job.store).get("inputs")
    if job.parameters["name"] is not None or not earlier or not then or then == now:
        return
    old, new = root_of(earlier), root_of(job.inputs)
    if old.resolve() != new.resolve() and (old.exists() or 2 * len(then.items() & now.items()) < len(then)):
        raise UsageError(
            f"The corpus {job.store.name} was made from {earlier[0]}, and this input lies elsewhere. If it is another "
            f"corpus, give it a --name of its own. If it is the same, confirm with --name {job.store.name}."
        )
