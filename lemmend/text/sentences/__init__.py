"""The sentences stage: take out page furniture, find sentences and zones, restore case, and write the text."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from types import ModuleType

from lemmend.settings import RepairOptions
from lemmend.text.arrays import numbers
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.sentences import annotation, boundaries, furniture
from lemmend.text.sentences.text import sentence_table
from lemmend.text.sentences.zones import zones_of
from lemmend.text.shard import Shard

RULE_MODULES = (*furniture.RULE_MODULES, boundaries, *annotation.RULE_MODULES)


def draft_of(shard: Shard, options: RepairOptions) -> Draft:
    draft = Draft(shard, options)
    draft.cased = draft.cased | (numbers(shard.documents["source_text_use"]) == "used") & (
        "case-from-source" not in options.off
    )
    return draft


def rebuild(shard: Shard, options: RepairOptions, plugins: Sequence[ModuleType] = ()) -> Shard:
    draft = draft_of(shard, options)
    ledger = Ledger(draft)
    ledger.run(*furniture.RULE_MODULES, boundaries)
    zones = zones_of(draft)
    ledger.run(*annotation.RULE_MODULES)
    zones = ledger.finish(plugins, zones)

    strings = draft.words.array()
    tokens = draft.table(strings)
    return dataclasses.replace(ledger.recorded(shard, strings), tokens=tokens, sentences=sentence_table(tokens, zones))
