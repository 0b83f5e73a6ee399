"""The sentences stage: take out page furniture, find sentences and zones, rejoin what is cut, and restore case."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from types import ModuleType

import numpy as np

from lemmend.settings import RepairOptions
from lemmend.text.arrays import Ints, run_starts
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.sentences import annotation, boundaries, furniture, interruptions, lines, zones
from lemmend.text.sentences.annotation.cues import styles
from lemmend.text.sentences.bibliography import reference_table, with_titles
from lemmend.text.sentences.text import sentence_table
from lemmend.text.shard import Shard

RULE_MODULES = (*furniture.RULE_MODULES, boundaries, interruptions, *annotation.RULE_MODULES)


def draft_of(shard: Shard, options: RepairOptions) -> Draft:
    draft = Draft(shard, options)
    draft.cased = draft.cased | lines.has_lines(draft) & ("case-from-source" not in options.off)
    return draft


def _inherited(draft: Draft, rows: Ints, values: Ints) -> Ints:
    """For each sentence, the value of the one that its first token was in when sentences started at `rows`."""
    return values.take(np.searchsorted(rows, draft.origin[draft.opens], "right") - 1)


def rebuild(shard: Shard, options: RepairOptions, plugins: Sequence[ModuleType] = ()) -> Shard:
    draft = draft_of(shard, options)
    ledger = Ledger(draft)
    ledger.run(*furniture.RULE_MODULES, boundaries)
    # The structure is found once, in the input's order, and each sentence is known by the row at which it starts.
    rows, zone, style = draft.origin[draft.opens], zones.zones_of(draft), styles(draft)[draft.opens]
    title_rows, byline_rows = rows[zones.is_title(draft)], rows[zones.is_byline(draft)]

    ledger.run(interruptions)
    lengths = np.diff(np.flatnonzero(draft.opens), prepend=0, append=len(draft))
    draft.placed("styles", lambda: np.repeat(np.append(np.int8(0), _inherited(draft, rows, style)), lengths))
    ledger.run(*annotation.RULE_MODULES)
    ledger.last_word(plugins)
    zone = _inherited(draft, rows, zone)
    ledger.finish(zone)
    # The user may have moved breaks, or given a supposed title another zone.
    title, byline = (
        np.isin(draft.origin[draft.opens], own) & (zone == zones.FRONT) for own in (title_rows, byline_rows)
    )

    strings = draft.words.array()
    tokens = draft.table(strings)
    set_apart = run_starts(zone) | np.isin(zone, (zones.HEADING, zones.REFERENCES)) | title | byline
    sentences = sentence_table(tokens, zone, lines.paragraph_numbers(draft, set_apart))
    shard = ledger.recorded(shard, strings)
    return dataclasses.replace(
        shard,
        documents=with_titles(shard.documents, sentences, title, byline),
        tokens=tokens,
        sentences=sentences,
        references=reference_table(sentences, zone == zones.REFERENCES),
    )
