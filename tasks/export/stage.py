"""The export stage. Each of its shards is one part of the per-document tables, but one sums the corpus-wide ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from attrs import frozen

from lemmend.corpus import database
from lemmend.corpus.layout import DOCUMENT_TABLES
from lemmend.expectations.metrics import measure_join, measure_shape, measure_tokens
from lemmend.expectations.tally import Tally, integers
from lemmend.files import copy_checked, flush_to_disk
from lemmend.store.batches import METRICS, PARTIAL, Batch, read_selected, whole_batch, writing_batch
from lemmend.store.parquet import read_table, write_table
from lemmend.tasks import features
from lemmend.tasks.features.stage import describe
from lemmend.tasks.stage import Outcome, Stage, Work
from lemmend.text.arrays import encoded
from lemmend.text.shard import Shard


def measure(tally: Tally, before: Shard, after: Shard) -> None:
    """`after` is as read back from the files."""
    measure_join(tally, after.tokens, measure_tokens(tally, after), after.sentences)
    tally.columns["edits"] = tally.count(tally.documents_of(after.edits))
    for table, count in (("tokens", "token_count"), ("sentences", "sentence_count"), ("edits", "edit_count")):
        tally.fault("lost_rows", tally.columns[table] - integers(after.documents[count]))


STAGE = Stage(
    name="export",
    options=lambda settings: settings.features,
    code=(Path(__file__).parent, Path(database.__file__)),
    measure=measure,
    tables=DOCUMENT_TABLES,
    final=DOCUMENT_TABLES,
    describe=describe,
)


def part_name(table: str, number: int) -> str:
    return f"{table}/part-{number:05}.parquet"


@frozen
class ExportWork(Work):
    folder: Path

    def isolating(self, attempt: Callable[[Work], Outcome], failure: type[Exception], check: str) -> Outcome:
        """Half a part is no part, so a failure here is the run's."""
        return attempt(self)


@frozen
class PartWork(ExportWork):
    """The documents of one numbered file in each per-document table."""

    number: int
    # The same part, from an earlier run.
    ready: Batch | None

    def perform(self) -> Outcome:
        batch, files = self.ready or self._assemble(), {}
        for table in STAGE.tables:
            name = part_name(table, self.number)
            files[name] = batch.files[table]
            (self.folder / table).mkdir(parents=True, exist_ok=True)
            copy_checked(batch.path(table), self.folder / name, files[name]["sha256"])
        return Outcome([batch], files=files)

    def _assemble(self) -> Batch:
        doc_ids, same = list(self.keys), whole_batch(self.stored)
        tally, repairs = Tally(doc_ids), []
        with writing_batch(self.store, STAGE.name) as writer:
            for name in STAGE.tables:
                if same:
                    writer.link(name, same)
                else:
                    writer.write(name, read_selected(self.stored, name, doc_ids), describe(name, self.settings))
            try:
                written = Shard(**{name: read_table(writer.path(name)) for name in STAGE.tables})
            except pa.ArrowInvalid:
                written = None
            tally.fault("unreadable_files", np.full(len(tally), written is None))
            if written and measure_shape(tally, written.tables()):
                STAGE.measure(tally, written, written)
                repairs = _count_repairs(written.edits)
            writer.write(METRICS, tally.table())
            return writer.commit(self.signature, self.keys, tally.faulty_ids(), repairs)


@frozen
class TotalsWork(ExportWork):
    """The corpus-wide tables, from the partial counts of every part."""

    parts: Sequence[Work]

    def perform(self) -> Outcome:
        def stream(name: str) -> Iterator[pa.Table]:
            stored = name if name == "documents" else PARTIAL + name
            return (read_selected(part.stored, stored, list(part.keys)) for part in self.parts)

        files, pieces, tokens = {}, Counter[str](), 0
        for table, piece in features.corpus_tables(stream, self.settings.features):
            name = part_name(table, pieces[table])
            pieces[table] += 1
            (self.folder / table).mkdir(parents=True, exist_ok=True)
            files[name] = write_table(piece, self.folder / name, describe(table, self.settings))
            flush_to_disk(self.folder / name)
            written = read_table(self.folder / name)  # A file that does not read back stops the run.
            if table == "vocabulary":
                tokens += pc.sum(written["count"]).as_py() or 0
        return Outcome(files=files, vocabulary_tokens=tokens)


def _count_repairs(edits: pa.Table) -> list[list[Any]]:
    (rules, names), (docs, _) = encoded(edits["rule"]), encoded(edits["doc_id"])
    repairs = []
    for code, name in enumerate(names.to_pylist()):
        rows = np.flatnonzero(rules == code)
        documents = 1 + np.count_nonzero(np.diff(docs[rows]))
        repairs.append([edits["stage"][int(rows[0])].as_py(), name, len(rows), int(documents)])
    return repairs
