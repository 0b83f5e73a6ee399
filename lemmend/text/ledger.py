"""The one place where a draft's tokens change, so that no change goes unrecorded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from types import ModuleType

import numpy as np
import pyarrow as pa

from lemmend.text.arrays import Bools, Ints, codes_in, dictionary, encoded, joined, offsets, ranges, whole
from lemmend.text.changes import Breaks, Change, Lemmas, Piece, Replacements, Rewrite
from lemmend.text.draft import TAG_NAMES, Draft
from lemmend.text.emails import MASK
from lemmend.text.rules import RULES, Rule
from lemmend.text.shard import EDITS, REPLACED_COLUMNS
from lemmend.text.words import EDGE

FIELDS = ("token", "lemma", "sentence")
BREAK = "¶"


class Ledger:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._rules: list[Rule] = []
        self._edits: dict[str, list[Ints]] = defaultdict(list)
        self._replaced: dict[str, list[Ints]] = defaultdict(list)
        # Runs of tokens, as `before` and `after` show them. They are no words, and have codes from -1 down.
        self._runs: list[pa.Array] = []

    def run(self, *modules: ModuleType) -> None:
        """Run the rules of these modules, but for those that are switched off."""
        for module in modules:
            for rule in RULES.values():
                if rule.module == module.__name__ and rule.name not in self.draft.options.off:
                    self.apply(rule, rule.detect(self.draft))

    def apply(self, rule: Rule, change: Change) -> None:
        if isinstance(change, Lemmas):
            self._set_lemmas(rule, change)
        elif isinstance(change, Breaks):
            self._set_breaks(rule, change)
        else:
            self._replace(rule, change if isinstance(change, Replacements) else self._gather(change))

    def _gather(self, rewrites: Iterable[Rewrite]) -> Replacements:
        spans, reached = [], 0
        pieces: list[Piece] = []
        for start, end, new in sorted(rewrites, key=lambda rewrite: (rewrite[0], -rewrite[1])):
            if start >= reached:
                spans.append((start, end, len(new)))
                pieces += new
                reached = end
        token, lemma, tag, space = zip(*pieces, strict=True) if pieces else ((), (), (), ())
        starts, ends, counts = np.array(spans, np.intp).reshape(-1, 3).T
        codes = self.draft.words.codes
        return Replacements(
            starts, ends, counts, codes(token), codes(lemma), np.array(tag, np.int8), np.array(space, np.bool_)
        )

    def _permitted(self, rule: Rule, starts: Ints, ends: Ints) -> Bools:
        draft = self.draft
        permitted = np.ones(len(starts), np.bool_) if rule.any_language else draft.in_documents(starts, draft.english)
        if draft.options.protect and not rule.overrides_protection:
            protected = offsets(draft.each(draft.words.among(draft.options.protected)))
            permitted &= protected.take(ends) == protected.take(starts)
        return permitted

    def _record(self, rule: Rule, field: str, starts: Ints, lengths: Ints, before: Ints, after: Ints) -> None:
        draft, count = self.draft, len(starts)
        edit = {"rule": np.full(count, len(self._rules)), "field": np.full(count, FIELDS.index(field))}
        edit |= {"doc": draft.doc(starts), "origin": draft.origin.take(starts), "length": lengths}
        for name, values in (edit | {"before": before, "after": after}).items():
            self._edits[name].append(values)
        covered = ranges(starts, lengths)
        for name in ("origin", "token", "lemma", "tag", "xpos"):
            self._replaced[name].append(getattr(draft, name).take(covered))
        self._rules.append(rule)

    def _set_lemmas(self, rule: Rule, change: Lemmas) -> None:
        draft = self.draft
        kept = self._permitted(rule, change.places, change.places + 1) & (draft.lemma[change.places] != change.lemma)
        places, lemma = change.places[kept], change.lemma[kept]
        self._record(rule, "lemma", places, np.ones(len(places), np.intp), draft.lemma[places], lemma)
        draft.lemma[places] = lemma

    def _set_breaks(self, rule: Rule, change: Breaks) -> None:
        draft = self.draft
        places = change.places[self._permitted(rule, change.places, change.places)]
        broken, unbroken = (np.full(len(places), draft.words.code(mark)) for mark in (BREAK, ""))
        shown = (unbroken, broken) if change.opens else (broken, unbroken)
        self._record(rule, "sentence", places, np.zeros(len(places), np.intp), *shown)
        draft.opens[places] = change.opens

    def _replace(self, rule: Rule, change: Replacements) -> None:
        if not len(change.starts):
            return
        draft = self.draft
        change = change.only(self._permitted(rule, change.starts, change.ends))
        starts, lengths, counts = change.starts, change.ends - change.starts, change.counts
        covered = ranges(starts, lengths)
        if rule.secret:
            draft.token[covered] = draft.lemma[covered] = draft.words.code(MASK)
        before, after = self._shown(draft.token.take(covered), lengths), self._shown(change.token, counts)
        self._record(rule, "token", starts, lengths, before, after)
        new = starts if (lengths == 1).all() and (counts == 1).all() else self._splice(change)
        # A Penn tag no longer describes a token whose UPOS tag has changed.
        draft.xpos[new[draft.tag.take(new) != change.tag]] = -1
        draft.token[new], draft.lemma[new], draft.tag[new] = change.token, change.lemma, change.tag
        draft.changed()

    def _shown(self, codes: Ints, counts: Ints) -> Ints:
        """One code for each run of `counts` tokens."""
        if (counts == 1).all():
            return codes
        places, runs = encoded(joined(self.draft.words.array(codes), counts))
        earlier = sum(map(len, self._runs))
        self._runs.append(runs)
        return -1 - earlier - places

    def _splice(self, change: Replacements) -> Ints:
        """Make room for the new tokens, and give their places."""
        draft, starts, ends, counts = self.draft, change.starts, change.ends, change.counts
        removed = counts == 0
        for start, end in zip(starts[removed].tolist(), ends[removed].tolist(), strict=True):
            draft.opens[end] |= draft.opens[start] and draft.token[end] != EDGE
            draft.layout[end] = max(draft.layout[start], draft.layout[end])
        draft.space[starts[removed] - 1] |= draft.space[ends[removed] - 1]
        for column in (draft.space, draft.settled, draft.xpos):
            column[starts] = column[ends - 1]

        shift = counts - (ends - starts)
        firsts = starts + np.cumsum(shift) - shift
        kept = np.ones(len(draft), np.bool_)
        kept[ranges(starts + ~removed, ends - starts - ~removed)] = False
        if (counts > 1).any():
            copies = kept.astype(np.intp)
            copies[starts] = counts
            sources = np.repeat(np.arange(len(draft)), copies)
        for name in Draft.COLUMNS:
            column = getattr(draft, name)
            setattr(draft, name, column.take(sources) if (counts > 1).any() else column[kept])

        new = ranges(firsts, counts)
        inner = new != np.repeat(firsts + counts - 1, counts)
        draft.space[new[inner]], draft.settled[new[inner]] = change.space[inner], True
        draft.opens[new[inner] + 1], draft.layout[new[inner] + 1] = False, 0
        return new

    def table(self, strings: pa.Array) -> pa.Table:
        """The edits by document, each document's in the order in which they were made."""
        if not self._rules:
            return EDITS.empty_table()
        draft = self.draft
        edits = {name: np.concatenate(parts) for name, parts in self._edits.items()}
        order = np.argsort(edits["doc"], kind="stable")
        rows = ranges(offsets(edits["length"]).take(order), edits["length"].take(order))
        edits = {name: values.take(order) for name, values in edits.items()}
        old = {name: np.concatenate(parts).take(rows) for name, parts in self._replaced.items()}
        replaced = [
            *(column.take(old["origin"]) for column in draft.source.values()),
            dictionary(old["token"], strings),
            dictionary(old["lemma"], strings),
            dictionary(old["tag"], TAG_NAMES),
            dictionary(old["xpos"], draft.xpos_names),
        ]
        texts = pa.concat_arrays([strings, *self._runs])
        before, after = (
            np.where(edits[name] < 0, len(strings) + ~edits[name], edits[name]) for name in ("before", "after")
        )
        columns = {
            "doc_id": dictionary(edits["doc"], whole(draft.documents["doc_id"])),
            "stage": dictionary(np.zeros(len(order), np.int32), pa.array([self._rules[0].stage])),
            "rule": dictionary(edits["rule"], pa.array([rule.name for rule in self._rules])),
            "field": dictionary(edits["field"], pa.array(FIELDS)),
            "source_row": draft.source["source_row"].take(edits["origin"]),
            "before": dictionary(before, texts),
            "after": dictionary(after, texts),
            "replaced": pa.ListArray.from_arrays(
                offsets(edits["length"]), pa.StructArray.from_arrays(replaced, REPLACED_COLUMNS)
            ),
        }
        return pa.table(columns, schema=EDITS)


def appended(earlier: pa.Table, later: pa.Table, doc_ids: pa.ChunkedArray) -> pa.Table:
    """Two stages' edits as one ledger."""
    edits = pa.concat_tables([earlier, later]).unify_dictionaries().combine_chunks()
    return edits.take(np.argsort(codes_in(edits["doc_id"], doc_ids), kind="stable"))
