"""The one place where a draft's tokens change, so that no change goes unrecorded."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from types import ModuleType

import numpy as np
import pyarrow as pa

from lemmend.text import answers
from lemmend.text.arrays import Bools, Ints, offsets, ranges, spliced
from lemmend.text.changes import KEEP, Breaks, Change, Lemmas, Moves, Replacements, Tags, Weighed, gathered
from lemmend.text.confidence import confidence_of
from lemmend.text.corrections import USER_REASON, USER_RULE, stored_in
from lemmend.text.curator import Curator
from lemmend.text.draft import TAG_NAMES, Draft
from lemmend.text.emails import MASK
from lemmend.text.genre import is_scientific
from lemmend.text.journal import Entries, Journal, appended
from lemmend.text.rules import Rule, rules_of
from lemmend.text.shard import BREAK, ZONES, Shard
from lemmend.text.words import EDGE

_FIELDS = {Lemmas: "lemma", Tags: "pos", Breaks: "sentence", Moves: "order"}
# How many tokens from each end of an interruption its edit shows.
_SHOWN = 4


def _curators_rule(stage: str) -> Rule:
    return Rule(USER_RULE, stage, USER_REASON, __name__, _nothing, any_language=True, overrides_protection=True)


def _nothing(draft: Draft) -> Change:
    return ()


class Ledger:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self._journal = Journal(draft)
        self._curator = Curator(draft)
        self._scientific = is_scientific(draft)

    def run(self, *modules: ModuleType, stage: str = "") -> None:
        """Run the rules of these modules, or those of one stage, but for any that are switched off."""
        for module in modules:
            for rule in rules_of(module):
                if rule.name not in self.draft.options.off and stage in ("", rule.stage):
                    self._run(rule)

    def _run(self, rule: Rule) -> None:
        with self.draft.read_only():
            change = rule.detect(self.draft)
            change = change if isinstance(change, Weighed) else list(change)
        self.apply(rule, change)
        field = _FIELDS.get(type(change), "token")
        # A curator's own breaks go in with the rules' breaks, as zones and capitals depend on them.
        due = [
            (doc, one)
            for doc, one in self._curator.waiting()
            if one.rule == rule.name or (not one.rule and answers.field_of(one) == field == "sentence")
        ]
        self._answer(rule.stage, due, field)

    def begin_corrections(self) -> None:
        """Once addresses are masked: find the corrections' rows, and make those that speak of the input as it is."""
        draft, curator = self.draft, self._curator
        curator.locate()
        if languages := answers.languages(curator):
            docs, english = np.array(list(languages)), np.array(list(languages.values()))
            self._note("clean", "language", draft.extents[docs, 0], ("other", "en"), draft.english[docs], english)
            draft.english[docs] = english
        own = [(doc, one) for doc, one in curator.waiting() if not one.rule and answers.field_of(one) != "sentence"]
        self._answer("clean", own)

    def last_word(self, plugins: Sequence[ModuleType]) -> None:
        """The user has it: plug-ins, then the corrections that are left."""
        self.run(*plugins, stage="sentences")
        if self._curator.live:
            for change in answers.answers(self._curator, self._curator.waiting(), is_last=True):
                self.apply(_curators_rule("sentences"), change)

    def finish(self, zones: Ints) -> None:
        """Put the curator's zones into those of the sentences, and give up on any correction that is still left."""
        draft, curator = self.draft, self._curator
        if chosen := answers.zones(curator, zones):
            sentences, new = np.array(list(chosen)), np.array(list(chosen.values()))
            self._note("sentences", "zone", np.flatnonzero(draft.opens)[sentences], ZONES, zones[sentences], new)
            zones[sentences] = new
        curator.give_up()

    def _answer(self, stage: str, waiting: answers.Waiting, field: str = "token") -> None:
        for change in answers.answers(self._curator, waiting, field) if waiting else ():
            self.apply(_curators_rule(stage), change)

    def _note(self, stage: str, field: str, places: Ints, names: Sequence[str], old: Ints | Bools, new: Ints) -> None:
        """Record a correction of something that is no part of the tokens."""
        codes, made = self._journal.coded(pa.array(names)), np.ones(len(places), np.bool_)
        entries = Entries(field, places, np.zeros(len(places), np.intp), codes.take(old), codes.take(new))
        self._journal.write(_curators_rule(stage), entries, np.ones(len(places)), made, ~made)

    def apply(self, rule: Rule, change: Change) -> None:
        if isinstance(change, Lemmas):
            self._set_lemmas(rule, change)
        elif isinstance(change, Tags):
            self._set_tags(rule, change)
        elif isinstance(change, Breaks):
            self._set_breaks(rule, change)
        elif isinstance(change, Moves):
            self._move(rule, change)
        else:
            self._replace(rule, change if isinstance(change, Replacements) else gathered(change, self.draft.words))

    def recorded(self, shard: Shard, strings: pa.Array) -> Shard:
        """The shard, with this ledger's edits and suggestions after those that it had, and its corrections' fate."""
        doc_ids = shard.documents["doc_id"]
        return dataclasses.replace(
            shard,
            documents=stored_in(shard.documents, self._curator.lists),
            edits=appended(shard.edits, self._journal.edits(strings), doc_ids),
            suggestions=appended(shard.suggestions, self._journal.suggestions(strings), doc_ids),
        )

    def _permitted(self, rule: Rule, starts: Ints, ends: Ints) -> Bools:
        draft = self.draft
        permitted = np.ones(len(starts), np.bool_) if rule.any_language else draft.in_documents(starts, draft.english)
        if draft.options.protect and not rule.overrides_protection:
            protected = offsets(draft.each(draft.words.among(draft.options.protected)))
            permitted &= protected.take(ends) == protected.take(starts)
        return permitted

    def _decide(self, rule: Rule, change: Weighed, entries: Entries) -> Bools:
        """Record each entry as an edit or a suggestion, unless it is vetoed. Says which are to be made."""
        count = len(entries.starts)
        claimed = np.full(count, np.nan) if change.confidence is None else change.confidence
        confidence = confidence_of(rule, claimed, self.draft.in_documents(entries.starts, self._scientific))
        doubtful = np.zeros(count, np.bool_) if change.doubtful is None else change.doubtful
        if not (rule.secret or rule.is_users):
            doubtful = doubtful | (confidence < self.draft.options.min_confidence)
        permitted = self._permitted(rule, entries.starts, entries.starts + entries.lengths)
        accepted, rejected, displaced = self._curator.judge(rule, entries, self._journal.spell)
        permitted &= ~rejected & ~displaced
        made, suggested = permitted & ~doubtful, permitted & doubtful & ~accepted & (not rule.secret)
        if rule.secret:
            entries = self._hidden(entries, made)
        self._journal.write(rule, entries, np.where(accepted, 1.0, confidence), made, suggested)
        # A rejection is recorded too, as an edit that changes nothing.
        if (by_curator := (accepted & ~made) | rejected).any():
            entries = entries._replace(after=np.where(rejected, entries.before, entries.after))
            self._journal.write(_curators_rule(rule.stage), entries, np.ones(count), by_curator, np.zeros_like(made))
        return made | accepted

    def _hidden(self, entries: Entries, made: Bools) -> Entries:
        """Put the mask over what a secret rule replaces, before the journal sees it."""
        draft, mask = self.draft, self.draft.words.code(MASK)
        covered = ranges(entries.starts[made], entries.lengths[made])
        draft.lemma[covered] = mask
        draft.respell(covered, np.full(len(covered), mask))
        self._curator.hide(covered)
        return entries._replace(before=self._journal.runs(np.full(entries.lengths.sum(), mask), entries.lengths))

    def _set_lemmas(self, rule: Rule, change: Lemmas) -> None:
        draft = self.draft
        change = change.only(draft.lemma[change.places] != change.lemma)
        places = change.places
        entries = Entries("lemma", places, np.ones(len(places), np.intp), draft.lemma[places], change.lemma, True)
        made = self._decide(rule, change, entries)
        draft.lemma[places[made]] = change.lemma[made]

    def _set_tags(self, rule: Rule, change: Tags) -> None:
        draft = self.draft
        change = change.only(draft.tag[change.places] != change.tag)
        places, names = change.places, self._journal.coded(TAG_NAMES)
        old, new, has_no_xpos = names[draft.tag[places]], names[change.tag], draft.xpos[places] < 0
        entries = Entries("pos", places, np.ones(len(places), np.intp), old, new, has_no_xpos)
        made = self._decide(rule, change, entries)
        self._retag(places[made], change.tag[made])
        draft.retagged()

    def _retag(self, places: Ints, tag: Ints) -> None:
        # A Penn tag no longer describes a token whose UPOS tag has changed.
        self.draft.xpos[places[self.draft.tag.take(places) != tag]] = -1
        self.draft.tag[places] = tag

    def _set_breaks(self, rule: Rule, change: Breaks) -> None:
        draft = self.draft
        change = change.only(draft.opens[change.places] != change.opens)
        places = change.places
        broken, unbroken = (np.full(len(places), code) for code in self._journal.coded(pa.array([BREAK, ""])))
        shown = (unbroken, broken) if change.opens else (broken, unbroken)
        made = self._decide(rule, change, Entries("sentence", places, np.zeros(len(places), np.intp), *shown))
        draft.opens[places[made]] = change.opens

    def _move(self, rule: Rule, change: Moves) -> None:
        draft, cuts, resumes, ends = self.draft, change.cuts, change.resumes, change.ends
        before, after = [], []
        for cut, resume in zip(cuts.tolist(), resumes.tolist(), strict=True):
            last, *between, first = draft.spell(np.arange(cut - 1, resume + 1))
            shown = between if len(between) <= 2 * _SHOWN else [*between[:_SHOWN], "…", *between[-_SHOWN:]]
            before.append(" ".join([last, BREAK, *shown, BREAK, first]))
            after.append(f"{last} {first}")
        old, new = (self._journal.coded(pa.array(texts, pa.string())) for texts in (before, after))
        lasts = np.stack([cuts - 1, ends - 1], axis=1)
        made = self._decide(
            rule, change, Entries("order", resumes, np.zeros(len(cuts), np.intp), old, new, pairs=lasts)
        )
        draft.opens[resumes[made]] = False
        draft.space[cuts[made] - 1] = ~draft.is_among(resumes[made], ",.;:)]")
        for places in zip(cuts[made], resumes[made], ends[made], strict=True):
            draft.swap(*places)

    def _replace(self, rule: Rule, change: Replacements) -> None:
        if not len(change.starts):
            return
        draft, lengths = self.draft, change.ends - change.starts
        before = self._journal.runs(draft.token.take(ranges(change.starts, lengths)), lengths)
        after = self._journal.runs(change.token, change.counts)
        simple = (lengths == 1) & (change.counts == 1) & (not rule.secret)
        old, new = change.starts[simple], offsets(change.counts)[:-1][simple]
        simple[simple] = (draft.lemma[old] == change.lemma[new]) & (draft.tag[old] == change.tag[new])
        made = self._decide(rule, change, Entries("token", change.starts, lengths, before, after, simple))
        if not made.any():
            return
        change = change if made.all() else change.only(made)
        for gaps, spaces in ((change.starts - 1, change.space_before), (change.ends - 1, change.space_after)):
            if spaces is not None:
                given = spaces.astype(np.int8) != KEEP
                draft.space[gaps[given]], draft.settled[gaps[given]] = spaces[given], True
        in_place = (lengths[made] == 1).all() and (change.counts == 1).all()
        new = change.starts if in_place else self._splice(change)
        self._retag(new, change.tag)
        draft.lemma[new] = change.lemma
        draft.respell(new, change.token)

    def _splice(self, change: Replacements) -> Ints:
        """Make room for the new tokens, and give their places.

        New tokens take over the start of their span's sentence or line, and the gap after it. Where there are none,
        the start passes to the next token.
        """
        draft, starts, ends, counts = self.draft, change.starts, change.ends, change.counts
        removed = counts == 0
        for start, end in zip(starts[removed].tolist(), ends[removed].tolist(), strict=True):
            if draft.token[end] != EDGE:
                draft.opens[end] |= draft.opens[start]
                draft.layout[end] = max(draft.layout[start], draft.layout[end])
        draft.space[starts[removed] - 1] |= draft.space[ends[removed] - 1]
        for column in (draft.space, draft.settled, draft.xpos):
            column[starts] = column[ends - 1]

        shift = counts - (ends - starts)
        firsts = starts + np.cumsum(shift) - shift
        new = ranges(firsts, counts)
        columns = spliced([getattr(draft, name) for name in Draft.COLUMNS], starts, ends, counts)
        for name, column in zip(Draft.COLUMNS, columns, strict=True):
            setattr(draft, name, column)
        draft.moved()

        inner = new != np.repeat(firsts + counts - 1, counts)
        draft.space[new[inner]], draft.settled[new[inner]] = change.space[inner], True
        draft.opens[new[inner] + 1], draft.layout[new[inner] + 1] = False, 0
        return new
