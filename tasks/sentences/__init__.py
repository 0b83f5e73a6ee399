"""The sentences stage: take out page furniture, find sentences and zones, restore case, and write the text."""

from __future__ import annotations

import dataclasses

from lemmend.tasks.arrays import numbers
from lemmend.tasks.sentences import boundaries, case, page_numbers, running_heads
from lemmend.tasks.sentences.text import sentence_table
from lemmend.tasks.sentences.zones import zones_of
from lemmend.tasks.shard import Shard
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.ledger import Ledger, appended
from lemmend.tasks.text.options import RepairOptions

FURNITURE = (running_heads, page_numbers)
RULE_MODULES = (*FURNITURE, boundaries, case)


def draft_of(shard: Shard, options: RepairOptions) -> Draft:
    draft = Draft(shard, options)
    draft.cased = draft.cased | (numbers(shard.documents["source_text_use"]) == "used") & (
        "case-from-source" not in options.off
    )
    return draft


def rebuild(shard: Shard, options: RepairOptions) -> Shard:
    draft = draft_of(shard, options)
    ledger = Ledger(draft)
    ledger.run(*FURNITURE, boundaries)
    zones = zones_of(draft)
    ledger.run(case)

    strings = draft.words.array()
    tokens = draft.table(strings)
    edits = appended(shard.edits, ledger.table(strings), shard.documents["doc_id"])
    return dataclasses.replace(shard, tokens=tokens, edits=edits, sentences=sentence_table(tokens, zones))
