"""What a stage is, and how it works on a shard: load it, change it, measure it, and store it as a batch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from lemmend.errors import UsageError
from lemmend.expectations.metrics import measure_shape
from lemmend.expectations.tally import Tally
from lemmend.settings import Settings, StageName
from lemmend.store import Store
from lemmend.store.batches import METRICS, PARTIAL, Batch, Selection, read_selected, whole_batch, writing_batch
from lemmend.tasks.export.columns import descriptions
from lemmend.tasks.validate import Source
from lemmend.text.corrections import Correction, digest
from lemmend.text.shard import Refusal, Shard

STAGE_ERROR = "stage-error"
# After so many documents fail one by one with none passing, the fault is the stage's and not theirs.
MOST_ERRORS_IN_A_ROW = 25

Corrections = Mapping[str, Sequence[Correction]]


def keys_of(sources: Iterable[Source], corrections: Corrections) -> dict[str, str]:
    """For each document, what stands for all that is its own: its content, and a curator's corrections to it."""
    return {source.doc_id: source.fingerprint + digest(corrections.get(source.doc_id, ())) for source in sources}


# What tasks take and give is made with attrs: Prefect would search a dataclass, document by document, for futures.
@frozen
class Outcome:
    """What became of one or more shards."""

    batches: list[Batch] = Factory(list)
    refused: list[Refusal] = Factory(list)
    # Set when the stage fails whatever it is given.
    breakdown: str | None = None
    # For the export: each file that was written, as the manifest lists it, and the tokens that the vocabulary counts.
    files: dict[str, dict[str, Any]] = Factory(dict)
    vocabulary_tokens: int = 0

    def __add__(self, later: Outcome) -> Outcome:
        return Outcome(
            self.batches + later.batches,
            self.refused + later.refused,
            self.breakdown or later.breakdown,
            self.files | later.files,
            self.vocabulary_tokens + later.vocabulary_tokens,
        )


@frozen
class Work:
    """A shard that is due for a stage: some documents, and the batches in which the stage before left them."""

    stage: Stage
    signature: str
    installation: dict[str, str]
    store: Store
    settings: Settings
    sources: Sequence[Source]
    stored: Selection
    corrections: Corrections

    @property
    def keys(self) -> dict[str, str]:
        return keys_of(self.sources, self.corrections)

    def only(self, sources: Sequence[Source]) -> Work:
        ids = {source.doc_id for source in sources}
        stored = [(batch, [doc_id for doc_id in wanted if doc_id in ids]) for batch, wanted in self.stored]
        return evolve(self, sources=sources, stored=[(batch, wanted) for batch, wanted in stored if wanted])

    def perform(self) -> Outcome:
        return self.isolating(_perform, Exception, STAGE_ERROR)

    def isolating(self, attempt: Callable[[Work], Outcome], failure: type[Exception], check: str) -> Outcome:
        """Attempt the work. Where it fails, attempt each half, until the documents to blame stand alone."""
        outcome, waiting, in_a_row = Outcome(), [self] if self.sources else [], 0
        while waiting and not outcome.breakdown:
            some = waiting.pop()
            try:
                outcome, in_a_row = outcome + attempt(some), 0
            except (OSError, UsageError):  # No document is to blame for the disk or the settings.
                raise
            except failure as error:
                if middle := len(some.sources) // 2:
                    waiting += [some.only(some.sources[middle:]), some.only(some.sources[:middle])]
                    continue
                reason, (source,), in_a_row = _reason(self, error), some.sources, in_a_row + 1
                refusal = Refusal(source.doc_id, source.file, None, self.stage.name, check, reason)
                outcome += Outcome([], [refusal], reason if in_a_row == MOST_ERRORS_IN_A_ROW else None)
        return outcome


def load_stored(work: Work) -> tuple[Shard, list[Refusal]]:
    names = work.stored[0][0].tables
    return Shard(**{name: read_selected(work.stored, name, list(work.keys)) for name in names}), []


def describe_columns(table: str, settings: Settings) -> dict[str, str]:
    return descriptions(table)


@frozen
class Stage:
    """A stage, whole. Its gate's suite is expectations/<name>.json."""

    name: StageName
    # The settings and the code that its result depends on, besides those of the stages before.
    options: Callable[[Settings], Any]
    code: tuple[Path, ...]
    # Counts what the gate judges, from the shard before and after.
    measure: Callable[[Tally, Shard, Shard], None]
    # The tables that it leaves, and those of them that no later stage changes.
    tables: tuple[str, ...]
    final: tuple[str, ...] = ()
    change: Callable[[Shard, Settings], Shard] = lambda shard, settings: shard
    load: Callable[[Work], tuple[Shard, list[Refusal]]] = load_stored
    describe: Callable[[str, Settings], dict[str, str]] = describe_columns


def _perform(work: Work) -> Outcome:
    stage = work.stage
    before, refused = stage.load(work)
    refused_ids = {refusal.doc_id for refusal in refused}
    keys = {doc_id: key for doc_id, key in work.keys.items() if doc_id not in refused_ids}
    if not keys:
        return Outcome(refused=refused)
    after, tally = stage.change(before, work.settings), Tally(list(keys))
    well_formed = measure_shape(tally, after.tables())
    if not well_formed and not tally.faulty.all():
        raise ValueError("some documents are missing")
    with writing_batch(work.store, stage.name) as writer:
        if well_formed:
            stage.measure(tally, before, after)
            earlier = whole_batch(work.stored)
            for name in stage.tables:
                table, final = getattr(after, name), name in stage.final
                if earlier and table is getattr(before, name) and name in earlier.final:
                    writer.link(name, earlier)
                else:
                    writer.write(name, table, stage.describe(name, work.settings) if final else None)
            for name, table in after.partials.items():
                writer.write(PARTIAL + name, table)
        writer.write(METRICS, tally.table())
        return Outcome([writer.commit(work.signature, keys, tally.faulty_ids())], refused)


def _reason(work: Work, error: Exception) -> str:
    reason = f"The {work.stage.name} stage failed on it, with {type(error).__name__}: {error}"
    reason = reason.replace(str(work.store.path), "…")
    # Cut at a space, so that no half of an e-mail address slips past the mask.
    return reason[:300].rpartition(" ")[0] if len(reason) > 300 else reason
