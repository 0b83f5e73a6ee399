"""Documents as the case and tag rules meet them, with each token's right spelling and tag."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from lemmend.text import sentences
from lemmend.text.alignment import align
from lemmend.text.arrays import Bools, Ints
from lemmend.text.draft import Draft
from lemmend.text.ledger import Ledger
from lemmend.text.lexicon import use_lexicon
from lemmend.text.sentences import boundaries
from lemmend.text.sentences.annotation.cues import styles
from lemmend.text.shard import Shard
from lemmend.text.words import ENDS_STOP
from training.batches import OPTIONS, Batch, Truth
from training.fitting import is_held_out
from training.structure import without_furniture
from training.teacher import Taught

UNKNOWN = -1


@dataclass
class Lesson:
    """A batch whose sentences stand. Its arrays have a value for each place of its draft."""

    kind: str
    shard: Shard
    lexicon: Path
    style: Ints
    # "" where the token is not in the right text, or its document is held out.
    spelling: pa.Array
    opens: Bools
    tag: Ints
    # The tag that a carrel with capitals would have.
    cased_tag: Ints

    def draft(self) -> Draft:
        use_lexicon(self.lexicon)
        draft = sentences.draft_of(self.shard, OPTIONS)
        # The zones are dear to find again.
        draft.placed("styles", self.style.copy)
        return draft


def _tags(draft: Draft, batch: Batch, taught: dict[tuple[str, str], Taught]) -> Ints:
    """Two rows: the right tags, and those of a carrel with capitals."""
    found = np.full((2, len(draft)), UNKNOWN, np.int8)
    for (start, end), document in zip(draft.extents.tolist(), batch.gold, strict=True):
        if own := taught.get((batch.kind, document["id"])):
            text = "\n".join(unit["text"] for unit in document["units"])
            aligned = align(draft.words.array(draft.token[start:end]), text)
            spans = list(zip(aligned.starts.tolist(), aligned.ends.tolist(), strict=True))
            for row, by_span in zip(found, own, strict=True):
                row[start:end] = np.where(aligned.found, [by_span.get(span, UNKNOWN) for span in spans], UNKNOWN)
    return found


def lessons(batches: Iterator[Batch], taught: dict[tuple[str, str], Taught]) -> Iterator[Lesson]:
    for batch in batches:
        draft = without_furniture(batch.cleaned)
        Ledger(draft).run(boundaries)
        truth = Truth.of(draft, batch)
        opens = truth.opens
        if batch.kind == "pdf":
            # Its units are paragraphs, so any stop may end a sentence.
            opens = opens | np.roll(draft.trait("flags") & ENDS_STOP != 0, 1)
        names = [document["id"] for document in batch.gold]
        # These are kept for measuring how sure the rules may be.
        unseen = draft.in_documents(np.arange(len(draft)), np.array([is_held_out(name) for name in names]))
        unseen &= batch.kind in ("pdf", "gum", "craft")
        known = (truth.found & ~unseen).tolist()
        spelling = pa.array([word * is_known for word, is_known in zip(truth.spelling, known, strict=True)])
        tokens = draft.table(draft.words.array())
        shard = dataclasses.replace(batch.shard, documents=batch.cleaned.documents, tokens=tokens)
        tag, cased_tag = _tags(draft, batch, taught)
        tag[unseen] = UNKNOWN
        yield Lesson(batch.kind, shard, batch.lexicon, styles(draft), spelling, opens, tag, cased_tag)
