"""The right sentence starts and zones for the places of a draft."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from lemmend.text.alignment import align
from lemmend.text.arrays import Ints
from lemmend.text.draft import Draft
from lemmend.text.sentences.outline import FLOATS
from lemmend.text.shard import ZONES
from lemmend.text.words import ALPHA, HAS_LETTER, NUMERIC
from training.batches import Batch
from training.fitting import is_held_out
from training.pdf_units import units_of
from training.sequences import UNKNOWN

Unit = dict[str, Any]

# The zones, and the parts of the front matter that the opening's network tells apart.
PARTS = (*ZONES, "title", "byline", "affiliation")
_RUNNING_TEXT = [PARTS.index(part) for part in ("abstract", "body", "caption", "back")]
_BACK_MATTER = re.compile(
    r"(?i)acknowledg|funding|competing|conflicts? of|disclosure|declaration|abbreviations|contribut(?:ions|ors)$"
    r"|availability|consent for|supplementary|supporting info|publisher"
)
_LISTS = re.compile(r"(?i)references$|bibliography|further read|works cited")


def _typeset(units: list[Unit]) -> list[Unit]:
    """The XML calls all that stands under a heading `body`, also thanks and lists of books."""
    renamed, under = [], "body"
    for at, unit in enumerate(units):
        zone = {"item": "body", "row": "table"}.get(unit["zone"], unit["zone"])
        if zone == "heading":
            late = at * 2 > len(units) and _BACK_MATTER.search(unit["text"])
            under = "" if _LISTS.match(unit["text"]) else "back" if late else "body"
        elif zone == "front":
            zone = "affiliation" if at else "title"
        renamed.append({"text": unit["text"], "zone": under if zone == "body" else zone})
    return renamed


def _annotated(units: list[Unit], kind: str) -> list[Unit]:
    """A treebank has no zones. But in gum's genres whatever ends in a stop is body, and each text has its title."""
    zones = ["body" if kind == "gum" and re.search(r"[.?!][\W\d]*$", unit["text"]) else "" for unit in units]
    if not re.search(r"[.?!:]\W*$", units[0]["text"]):
        zones[0] = "title"
    return [{"text": unit["text"], "zone": zone} for unit, zone in zip(units, zones, strict=True)]


def zoned_units(batch: Batch) -> list[list[Unit]]:
    """Each document's whole text in print order. A zone that is none of PARTS is unknown."""
    if batch.kind == "pdf":
        return list(map(units_of, batch.extracted, batch.gold))
    if batch.kind in ("fold", "fields"):
        return list(map(_typeset, batch.units))
    return batch.units if batch.kind == "pages" else [_annotated(units, batch.kind) for units in batch.units]


@dataclass
class Parts:
    """For each place: 1 if a sentence starts there and 0 if not, and its index in PARTS. Either may be UNKNOWN."""

    opens: Ints
    part: Ints

    @classmethod
    def of(cls, draft: Draft, documents: list[list[Unit]]) -> Parts:
        parts = cls(*np.full((2, len(draft)), UNKNOWN, np.int8))
        for (start, end), units in zip(draft.extents.tolist(), documents, strict=True):
            found = align(
                pa.array(draft.spell(np.arange(start, end)), pa.string()), "\n".join(u["text"] for u in units)
            )
            own = np.searchsorted(np.cumsum([len(unit["text"]) + 1 for unit in units]), found.starts, "right")
            # A token that the text lacks, such as a masked address, goes with the one before it.
            own = own.take(np.maximum.accumulate(np.where(found.found, np.arange(len(own)), 0)))
            part = np.array([PARTS.index(u["zone"]) if u["zone"] in PARTS else UNKNOWN for u in units]).take(own)
            sentence = np.array([unit.get("sentence", at) for at, unit in enumerate(units)]).take(own)
            loose = np.array([unit.get("loose", False) for unit in units]).take(own)
            opens = sentence != np.roll(sentence, 1)
            unsure = loose & (part == np.roll(part, 1)) & (opens | (part != PARTS.index("table")))
            unsure |= (loose | np.roll(loose, 1)) & ((part == UNKNOWN) | (np.roll(part, 1) == UNKNOWN))
            unsure |= ~found.found | (opens & ~np.roll(found.found, 1))
            unsure &= ~(opens & found.found & (part == PARTS.index("heading")))
            parts.opens[start:end], parts.part[start:end] = np.where(unsure, UNKNOWN, opens), part
            parts.opens[start] = 1
        parts.set_off_labels(draft)
        return parts

    def doubt_stops(self, draft: Draft) -> None:
        """Sentences were found by their capitals, which misses `… in mice. (a) The …` and `… in mice. mRNA was …`"""
        words = draft.words
        plain = words.having(ALPHA) & (words.listed("level") <= 50) & (words.trait("length") > 3)
        after = draft.where(words.among(".")) + 1
        after = after[plain.take(draft.token.take(after - 2)) & (self.opens.take(after) == 0)]
        self.opens[after[np.isin(self.part.take(after), _RUNNING_TEXT) & draft.space.take(after - 1)]] = UNKNOWN

    def set_off_labels(self, draft: Draft) -> None:
        """`Figure 2. Map of the site` is one sentence. With no mark to join the label to the text, they are two."""
        labels = np.flatnonzero((self.opens == 1) & (self.part == PARTS.index("caption")))
        labels = labels[draft.is_among(labels, FLOATS)]
        numbers = labels + 1 + draft.is_among(labels + 1, ".")
        texts = numbers[draft.has(numbers, NUMERIC) & draft.space.take(numbers)] + 1
        self.opens[texts[draft.has(texts, HAS_LETTER)]] = 1
        self.opens[numbers[draft.has(numbers, NUMERIC) & draft.is_among(numbers + 1, ".")] + 2] = 0

    @classmethod
    def for_fitting(cls, draft: Draft, batch: Batch, documents: list[list[Unit]]) -> Parts:
        """With nothing known of the real documents that are held out."""
        parts = cls.of(draft, documents)
        if batch.kind not in ("craft", "gum"):
            parts.doubt_stops(draft)
        for (start, end), gold in zip(draft.extents.tolist(), batch.gold, strict=True):
            if batch.kind in ("pdf", "craft", "gum") and is_held_out(gold["id"]):
                parts.opens[start:end] = parts.part[start:end] = UNKNOWN
        return parts

    @property
    def zone(self) -> Ints:
        return np.where(self.part >= len(ZONES), ZONES.index("front"), self.part)
