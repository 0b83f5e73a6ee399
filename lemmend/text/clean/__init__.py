"""The clean stage: repair characters, words and lemmas, and record each change."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from types import ModuleType

import numpy as np
import pyarrow as pa

from lemmend.settings import RepairOptions
from lemmend.text.clean import (
    addresses,
    characters,
    contractions,
    dropped_hyphens,
    hyphens,
    lemmas,
    links,
    lost_hyphens,
    lost_spaces,
    markup,
    punctuation,
    quantities,
    quotes,
    scans,
    source_text,
    splits,
)
from lemmend.text.clean.language import survey
from lemmend.text.clean.spacing import restore_spacing
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.shard import Shard
from lemmend.text.words import EDGE

BEFORE_SPACING = (source_text, markup, characters, quotes)
AFTER_SPACING = (
    *(links, punctuation, splits, hyphens, quantities, dropped_hyphens),
    *(lost_spaces, lost_hyphens, scans, lemmas),
)
RULE_MODULES = (addresses, contractions, *BEFORE_SPACING, *AFTER_SPACING)


def clean(shard: Shard, options: RepairOptions, plugins: Sequence[ModuleType] = ()) -> Shard:
    draft = Draft(shard, options)
    ledger = Ledger(draft)
    survey(draft)
    ledger.run(addresses)
    ledger.begin_corrections()
    ledger.run(contractions)
    source_text_use = source_text.read_source_texts(draft, shard.documents["source_text"].to_pylist())
    ledger.run(*BEFORE_SPACING)
    restore_spacing(draft)
    ledger.run(*AFTER_SPACING)
    ledger.run(*plugins, stage="clean")

    documents = shard.documents.drop_columns("source_text")
    documents = addresses.masked_metadata(documents) if options.mask_emails else documents
    documents = documents.append_column("language", pa.array(np.where(draft.english, "en", "other"), pa.string()))
    documents = documents.append_column("cased", pa.array(draft.cased))
    documents = documents.append_column("source_text_use", pa.array(source_text_use, pa.string()))
    strings = draft.words.array()
    tokens = draft.table(strings).append_column("break_before", pa.array(draft.layout[draft.token != EDGE]))
    return ledger.recorded(dataclasses.replace(shard, documents=documents, tokens=tokens), strings)
