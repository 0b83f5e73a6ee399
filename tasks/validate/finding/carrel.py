"""Join each document to the source text and metadata that lie beside its table."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator

from lemmend.settings import ReadOptions
from lemmend.tasks.validate.faults import NoTable, Unreadable, over_limit
from lemmend.tasks.validate.finding import metadata
from lemmend.tasks.validate.finding.files import carrel_of
from lemmend.tasks.validate.finding.metadata import Record
from lemmend.tasks.validate.finding.scan import Scan
from lemmend.tasks.validate.reading.lines import decode
from lemmend.tasks.validate.reading.spool import Extent
from lemmend.tasks.validate.source import Source, SourceText
from lemmend.text.shard import Refusal

# The Reader's name until May 2023, and since. Where both are there, the later one's values count.
CATALOGUES = ("metadata.csv", "index.csv")
# Ids are looked up among the files that were found, and never made into paths.
Key = tuple[str, str, str]


def companion_key(place: str) -> Key | None:
    """(carrel, kind, id) for a source text, a bib record or a catalogue."""
    folder, _, name = place.rpartition("/")
    if name.lower() in CATALOGUES:
        return folder, "catalogue", name.lower()
    carrel, _, kind = folder.rpartition("/")
    stem, _, suffix = name.rpartition(".")
    return (carrel, kind.lower(), metadata.composed(stem)) if kind.lower() == suffix.lower() in ("txt", "bib") else None


class Companions:
    """The files that hold no tokens. Those that no document asks for, and so are not `used`, count as skipped."""

    def __init__(self, others: list[Scan], options: ReadOptions) -> None:
        self.options = options
        self.files = {key: scan for scan in others if (key := companion_key(scan.file.place))}
        self.used: set[str] = set()
        self.refused: list[Refusal] = []
        self._catalogues: dict[Key, dict[str, Record]] = {}

    def sources(self, scan: Scan) -> Iterator[Source]:
        assert scan.contents
        folder = scan.file.place.rpartition("/")[0]
        carrel = carrel_of(folder) if self.files else folder
        stored = {record.get("id"): metadata.tidy(record.items()) for record in scan.contents.records}
        alone = len(scan.contents.extents) == 1
        for extent in scan.contents.extents:
            known_as = (extent.doc_id, scan.file.stem) if alone and self.files else (extent.doc_id,)
            names = tuple(map(metadata.composed, known_as))
            if source := self._source(scan, extent, carrel, names, stored.get(extent.doc_id, {})):
                yield source

    def _find(self, carrel: str, kind: str, names: tuple[str, ...]) -> Scan | None:
        for name in names:
            if found := self.files.get((carrel, kind, name)):
                self.used.add(found.file.place)
                return found
        return None

    def _source(
        self, table: Scan, extent: Extent, carrel: str, names: tuple[str, ...], record: Record
    ) -> Source | None:
        text, bib = self._find(carrel, "txt", names), self._find(carrel, "bib", names)
        parts = [part for part in (table, text, bib) if part]
        for part in parts[1:]:
            try:
                if part.file.size > self.options.max_document_bytes:
                    raise Unreadable(*over_limit("the file", "max_document_bytes", self.options))
                if part is bib:
                    record = record | metadata.from_bib(decode(part.file.path.read_bytes(), self.options))
            except Unreadable as error:
                self.refused.append(error.fault.refusal(extent.doc_id, part.file.label))
                return None
        for key in ((carrel, "catalogue", name) for name in CATALOGUES):
            catalogue = self._catalogue(key)
            if listed := next((catalogue[name] for name in names if name in catalogue), None):
                record = record | listed
                parts.append(self.files[key])
        fingerprint = extent.sha256
        if text or record:
            fingerprint = hashlib.sha256(json.dumps([fingerprint, text and text.sha256, record]).encode()).hexdigest()
        return Source(
            doc_id=extent.doc_id,
            file=table.file.label,
            fingerprint=fingerprint,
            hashes=dict(part.file.archive or (part.file.label, part.sha256) for part in parts),
            path=table.spool or table.file.path,
            extent=extent,
            text=SourceText(text.file.path, text.file.label, text.sha256) if text else None,
            metadata=record,
        )

    def _catalogue(self, key: Key) -> dict[str, Record]:
        if key not in self._catalogues and (found := self.files.get(key)):
            self._catalogues[key] = {}
            try:
                self._catalogues[key] = metadata.from_csv(decode(found.file.path.read_bytes(), self.options))
            except NoTable:
                return {}
            except Unreadable as error:
                self.refused.append(error.fault.refusal(found.file.label, found.file.label))
            self.used.add(found.file.place)
        return self._catalogues.get(key, {})
