"""A shard's corrections at work: where each belongs, and what it says to the edits that rules propose."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.anchors import Rows
from lemmend.text.arrays import Bools, Ints, codes_in, offsets
from lemmend.text.corrections import ACCEPT, APPLIED, REJECT, USER_RULE, Correction, of_documents
from lemmend.text.draft import Draft
from lemmend.text.emails import MASK
from lemmend.text.journal import Entries
from lemmend.text.rules import RULES, Rule

NO_PLACE = "the text around it is gone, or stands in several places"
NO_EDIT = "no rule makes this edit there"
NO_TEXT = "its `before` does not stand there"
MASKED = "an address stays masked; to mend a wrong mask, accept the row with the right text as `after`"
SWITCHED_OFF = f"{USER_RULE} is switched off"


def same(cell: str, text: str) -> bool:
    """Whether a cell shows this text. A spreadsheet saves `?` for a character that its encoding lacks."""
    cell, text = (unicodedata.normalize("NFC", " ".join(one.split())) for one in (cell, text))
    if cell == text or "?" not in cell or text.isascii():
        return cell == text
    return bool(re.fullmatch("".join(re.escape(one) if one.isascii() else rf"(?:{one}|\?\??)" for one in text), cell))


class Verdicts(NamedTuple):
    """For each edit that a rule proposes."""

    accepted: Bools
    rejected: Bools
    # Not to be made or suggested, as the curator has put something else there.
    displaced: Bools


class Curator:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.lists = of_documents(draft.documents)
        # Each correction that has a place, or needs none, with its document's number.
        self.live = [(doc, one) for doc, own in enumerate(self.lists) for one in own if one.found_row]
        self._masked: list[Ints] = []

    @cached_property
    def _keys(self) -> Ints:
        """One rising number for each incoming row's document and `source_row`."""
        docs = codes_in(self.draft.incoming["doc_id"], self.draft.documents["doc_id"])
        keys: Ints = docs.astype(np.int64) << 32 | self.draft.source["source_row"]
        return keys

    def hide(self, places: Ints) -> None:
        self._masked.append(self.draft.origin.take(places))

    def locate(self) -> None:
        """Find each correction's row. An anchor was made from an export, so addresses must have been masked."""
        if not any(self.lists):
            return
        masked = np.zeros(len(self._keys), np.bool_)
        for origins in self._masked:
            masked[origins] = True
        for doc, own in enumerate(self.lists):
            if own:
                start, end = np.searchsorted(self._keys, [doc << 32, (doc + 1) << 32]).tolist()
                tokens = self.draft.incoming["token"][start:end].cast(pa.string())
                rows = Rows(pc.if_else(masked[start:end], MASK, tokens))
                for correction in (one for one in own if not one.unfit):
                    self._locate(correction, rows)
                    if correction.found_row:
                        self.live.append((doc, correction))

    def _locate(self, correction: Correction, rows: Rows) -> None:
        row = max(correction.source_row, 1)
        if USER_RULE in self.draft.options.off:
            correction.outcome = SWITCHED_OFF
            return
        if correction.rule in RULES and RULES[correction.rule].secret:
            correction.before = MASK
            if correction.verdict == REJECT or MASK in correction.after:
                correction.outcome = MASKED if correction.verdict == REJECT else APPLIED
                return
        if correction.field == "language":
            row = 1
        elif correction.anchor:
            row = rows.by_anchor(correction.anchor, row)
        elif correction.words:
            row = rows.by_words(correction.words, correction.source_row)
        correction.found_row, correction.outcome = row, "" if row else NO_PLACE

    def waiting(self, verdict: str = ACCEPT) -> list[tuple[int, Correction]]:
        return [(doc, one) for doc, one in self.live if not one.outcome and one.verdict == verdict]

    def give_up(self) -> None:
        for verdict, reason in ((ACCEPT, NO_TEXT), (REJECT, NO_EDIT)):
            for _, correction in self.waiting(verdict):
                correction.outcome = reason

    def places(self, doc: int, row: int) -> range:
        """Where an input row's tokens stand: several if it was parted, none if it was removed or joined to another."""
        draft = self.draft
        # A rejoined sentence takes rows out of their order, but keeps a row's tokens together.
        order = draft.placed("by origin", lambda: np.argsort(draft.origin, kind="stable"))
        origins = draft.placed("sorted origins", lambda: draft.origin.take(order))
        incoming = np.searchsorted(self._keys, [doc << 32 | row, (doc << 32 | row) + 1]).astype(np.int32)
        first, beyond = np.searchsorted(origins, incoming).tolist()
        return range(order[first], order[first] + beyond - first) if beyond > first else range(0)

    def follow(self, doc: int, correction: Correction, field: str) -> None:
        """With no context to go by, a correction moves only to a text that stands once in its document."""
        draft, wanted = self.draft, correction.before.lower().split()
        if correction.anchor or correction.words or not wanted or field not in ("token", "lemma"):
            return
        start, end = draft.extents[doc].tolist()
        codes = draft.words.trait("lower").take(getattr(draft, field)[start:end])
        places = np.arange(len(codes) - len(wanted) + 1)
        for step, code in enumerate(draft.words.find(wanted).tolist()):
            places = places[codes.take(places + step) == code]
        if len(places) == 1:
            correction.found_row = int(draft.source["source_row"][draft.origin[start + places[0]]])

    def judge(self, rule: Rule, entries: Entries, spell: Callable[[int], str]) -> Verdicts:
        """What the corrections say to a rule's edits. Those that thereby come true are marked as applied."""
        count, starts, ends = len(entries.starts), entries.starts, entries.starts + entries.lengths
        verdicts = Verdicts(*np.zeros((3, count), np.bool_))
        if not self.live or not count or rule.secret or rule.name == USER_RULE:
            return verdicts
        verdicts.rejected[:] = self._held(entries)
        by_key = defaultdict(list)
        for doc, correction in self.live:
            if correction.field in ("", entries.field) and (correction.verdict == REJECT or not correction.outcome):
                if correction.rule == rule.name and not correction.outcome:
                    self.follow(doc, correction, entries.field)
                by_key[doc << 32 | correction.found_row].append(correction)
        keys = self._keys.take(self.draft.origin.take(starts))
        for at in np.flatnonzero(np.isin(keys, list(by_key))).tolist():
            for correction in by_key[keys[at]]:
                is_named = correction.rule == rule.name
                agrees = same(correction.after, spell(entries.after.item(at)))
                if not same(correction.before, spell(entries.before.item(at))):
                    continue
                # A rejected edit stays rejected when another rule proposes it.
                if (is_named or agrees) and correction.verdict == REJECT:
                    verdicts.rejected[at], correction.outcome = True, APPLIED
                elif is_named and not agrees:
                    verdicts.displaced[at] = True
                elif is_named and not (verdicts.displaced[at] or verdicts.rejected[at]):
                    verdicts.displaced[(starts < ends[at]) & (ends > starts[at])] = True
                    verdicts.accepted[at], verdicts.displaced[at], correction.outcome = True, False, APPLIED
                    # The rule that adds breaks would undo one that is taken out on the curator's word.
                    correction.holds = entries.field if entries.field == "sentence" else ""
        verdicts.accepted[verdicts.rejected] = False
        return verdicts

    def _held(self, entries: Entries) -> Bools:
        """Which edits would change what the curator has set."""
        # A move takes a break away.
        held, field = np.zeros(len(self.draft), np.bool_), "sentence" if entries.field == "order" else entries.field
        for doc, correction in self.live:
            if correction.holds == field:
                places = self.places(doc, correction.found_row)
                held[places.start : places.stop] = True
        passed = offsets(held)
        changed: Bools = passed.take(entries.starts + np.maximum(entries.lengths, 1)) > passed.take(entries.starts)
        return changed
