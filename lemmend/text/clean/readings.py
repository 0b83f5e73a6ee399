"""Other ways to read a run of tokens, such as `computer` for `compu ter`, and what speaks for each."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from lemmend.text.arrays import Bools, Ints, distinct, offsets, ranges, sorted_set
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases
from lemmend.text.clean.pieces import pair_uses, pairings, with_hyphen
from lemmend.text.clean.surprise import listed_surprises, surprises
from lemmend.text.draft import Draft
from lemmend.text.lexicon import lexicon
from lemmend.text.models import magnitude, probability
from lemmend.text.words import ALPHA, EDGE, HAS_DIGIT

_LISTED = ("level", "name_level", "lower", "cited_capital")
# A document's own words count as if it had this many more tokens.
_SHORT = 3000


class Options(NamedTuple):
    """As `Readings`, for strings. `owners` has their codes, in rising order, each once for every way to read it."""

    owners: Ints
    counts: Ints
    codes: Ints
    kinds: Ints
    damage: Ints


@dataclass
class Readings:
    """The tokens from each start up to its end might be `count` other words, whose codes lie end to end in `codes`."""

    starts: Ints
    ends: Ints
    counts: Ints
    codes: Ints
    kinds: Ints
    # How surprising the damage itself would be, in bits.
    damage: Ints

    @classmethod
    def of_words(cls, draft: Draft, places: Ints, options: Options) -> Readings:
        """Each of these tokens might be any of the options for its string."""
        tokens, rows = pairings(draft.token.take(places), options.owners)
        unplaced = cls(options.owners, options.owners, *options[1:]).take(rows)
        return replace(unplaced, starts=places.take(tokens), ends=places.take(tokens) + 1)

    def take(self, rows: Ints) -> Readings:
        counts = self.counts.take(rows)
        codes = self.codes.take(ranges(offsets(self.counts).take(rows), counts))
        spans = self.starts.take(rows), self.ends.take(rows)
        return Readings(*spans, counts, codes, self.kinds.take(rows), self.damage.take(rows))


class _Side:
    """The old or the new words of some readings."""

    def __init__(self, draft: Draft, readings: Readings, codes: Ints, counts: Ints) -> None:
        self.codes, self.counts, self._firsts = codes, counts, offsets(counts)[:-1]
        self.docs = np.repeat(draft.doc(readings.starts), counts)
        self.bits = surprises(draft.words, codes)
        self._words, self._lasts = draft.words, self._firsts + counts - 1
        hashes, grades = draft.words.trait("word"), lexicon().pair_grades
        own = hashes.take(codes)
        self.first, self.last = own.take(self._firsts), own.take(self._lasts)
        self.left = grades(hashes.take(draft.token.take(readings.starts - 1)), self.first).astype(np.int32)
        self.right = grades(self.last, hashes.take(draft.token.take(readings.ends))).astype(np.int32)
        inner = grades(own, np.roll(own, -1)).astype(np.int32)
        inner[self._lasts] = inner.max(initial=0)
        self.inner = self.over(np.minimum, inner) * (counts > 1)

    def over(self, combine: np.ufunc, values: Ints) -> Ints:
        combined: Ints = combine.reduceat(values.astype(np.int64), self._firsts)
        return combined

    def cues(self, uses: Ints) -> dict[str, Ints]:
        """Of the first word, the last and the rarest; and how familiar the pairs are, inside and at either end."""
        words, bounds = self._words, offsets(self.counts)
        rarest = self.over(np.maximum, self.bits.astype(np.int64) << 32 | np.arange(len(self.codes))) & 0xFFFFFFFF
        cues = {"count": self.counts, "inner": self.inner, "left": self.left, "right": self.right}
        for name, rows in {"first": bounds[:-1], "last": bounds[1:] - 1, "rarest": rarest}.items():
            cues[f"{name}_bits"], cues[f"{name}_length"] = self.bits[rows], words.trait("length")[self.codes[rows]]
        cues |= {column: words.listed(column).take(self.codes.take(rarest)) for column in _LISTED}
        # Writers differ on compounds: `multi scale`, `heatmap`.
        for columns, rows in (
            (("hyphen_left", "closed_left"), bounds[:-1]),
            (("hyphen_right", "closed_right"), bounds[1:] - 1),
        ):
            cues |= {column: words.listed(column).take(self.codes.take(rows)) for column in columns}
        return cues | {"uses": uses.take(rarest)}


def _best_cover(starts: Ints, ends: Ints, worth: Ints) -> Ints:
    """The rows of the spans that lie apart and are worth most together: of `t h e r e d`, `the red` and not `there`.

    Most spans meet no other. For the rest, in the order of their ends, `best[n]` is the most that the first n can give:
    either what the first n - 1 give, or the n-th's worth and the best of those that end before it.
    """
    order = np.lexsort((starts, ends))
    order = order[worth.take(order) > 0]
    starts, ends = starts.take(order), ends.take(order)
    overlaps = np.append(np.minimum.accumulate(starts[::-1])[::-1][1:] < ends[:-1], False)[: len(order)]
    overlaps[1:] |= ends[:-1] > starts[1:]
    rows, stops = order[overlaps], ends[overlaps].tolist()
    earlier = [bisect.bisect_right(stops, start) for start in starts[overlaps].tolist()]
    best, chosen = [0], []
    for before, value in zip(earlier, worth.take(rows).tolist(), strict=True):
        best.append(max(best[-1], best[before] + value))
    at = len(rows)
    while at:
        if best[at] > best[at - 1]:
            chosen.append(at - 1)
        at = earlier[at - 1] if best[at] > best[at - 1] else at - 1
    return np.concatenate([order[~overlaps], rows.take(np.array(chosen, np.intp))])


class _Comparison:
    """The tokens as they stand against each reading of them."""

    def __init__(self, draft: Draft, readings: Readings, uses: Ints | None = None) -> None:
        """`uses` is how often its document has each old word and then each new one, if that has been counted."""
        self.draft, self.readings, lengths = draft, readings, readings.ends - readings.starts
        self._covered = ranges(readings.starts, lengths)
        self.old = _Side(draft, readings, draft.words.trait("lower").take(draft.token.take(self._covered)), lengths)
        self.new = _Side(draft, readings, readings.codes, readings.counts)
        old, new = self.old, self.new
        if uses is None:
            uses = draft.uses(np.append(old.docs, new.docs), np.append(old.codes, new.codes))
        self._uses = uses
        # The document vouches for a word by using it where it is not in question.
        which, _ = distinct(old.docs.astype(np.int64) << 32 | old.codes)
        in_question = np.bincount(sorted_set(which << 32 | self._covered) >> 32).take(which)
        self.old_uses, self.new_uses = uses[: len(which)] - in_question, uses[len(which) :]
        self.own_gain = self._own_bits(old, self.old_uses) - self._own_bits(new, self.new_uses) - readings.damage
        self.fit = new.left + new.right - old.left - old.right
        # How many bits likelier the reading is, roughly.
        self.worth = self.own_gain + self.fit // 2 + new.inner - old.inner

    def take(self, rows: Ints) -> _Comparison:
        """With only these readings in question."""
        olds, news = (ranges(offsets(side.counts).take(rows), side.counts.take(rows)) for side in (self.old, self.new))
        uses = self._uses.take(np.append(olds, len(self.old.codes) + news))
        return _Comparison(self.draft, self.readings.take(rows), uses)

    def _own_bits(self, side: _Side, uses: Ints) -> Ints:
        own = magnitude(self.draft.lengths + _SHORT).take(side.docs) + 1 - magnitude(uses)
        return side.over(np.add, np.where(uses > 0, np.minimum(side.bits, own), side.bits))

    def cases(self) -> Cases:
        draft, readings, old, new, words = self.draft, self.readings, self.old, self.new, self.draft.words
        keys = old.first.astype(np.int64) << 31 ^ old.last.astype(np.int64) << 16 ^ new.first ^ old.counts
        groups, _ = distinct(distinct(keys)[0] << 32 | draft.doc(readings.starts))
        cues = {f"old_{name}": cue for name, cue in old.cues(self.old_uses).items()}
        cues |= {f"new_{name}": cue for name, cue in new.cues(self.new_uses).items()}
        cues |= {"own_gain": self.own_gain, "fit": self.fit, "worth": self.worth, "damage": readings.damage}
        cues["gain"] = old.over(np.add, old.bits) - new.over(np.add, new.bits) - readings.damage
        cues["repeats"] = np.bincount(groups).take(groups)
        cues["has_digit"] = draft.has(readings.starts, HAS_DIGIT).view(np.int8)
        # Initials and commas mark a name, and lone letters a formula.
        for name, places in {"before": readings.starts - 1, "after": readings.ends}.items():
            codes = words.trait("lower").take(draft.token.take(places))
            cues[f"{name}_bits"] = listed_surprises().take(words.trait("entry").take(codes))
            cues[f"{name}_length"] = words.trait("length").take(codes) * draft.has(places, ALPHA)
        return Cases(readings.starts, cues | self._as_two_words(), keys, readings.kinds)

    def _as_two_words(self) -> dict[str, Ints]:
        """How the document and the lexicon write the first two pieces, of whichever side has more."""
        draft, old, new = self.draft, self.old, self.new
        both = np.concatenate([old.codes, new.codes, [EDGE]])
        firsts = np.where(old.counts > 1, offsets(old.counts)[:-1], len(old.codes) + offsets(new.counts)[:-1])
        lefts, rights = both.take(firsts), both.take(firsts + 1) * (old.counts != new.counts)
        docs, (compounds, entries) = draft.doc(self.readings.starts), with_hyphen(draft.words, lefts, rights)
        return {
            "phrase_uses": pair_uses(draft, docs, lefts, rights, 1),
            "compound_uses": draft.uses(docs, compounds),
            "compound_articles": lexicon().columns["articles"].take(entries),
        }


def likeliest(draft: Draft, readings: Readings) -> tuple[Readings, Cases]:
    """Of readings that overlap, the likeliest; and what speaks for each of those."""
    every = _Comparison(draft, readings)
    rows = _best_cover(readings.starts, readings.ends, every.worth)
    chosen = every.take(rows.take(np.argsort(readings.starts.take(rows))))
    return chosen.readings, chosen.cases()


def proposals(
    draft: Draft,
    readings: Readings,
    odds: Ints,
    pieces: Callable[[Draft, int, int, list[str]], Sequence[Piece]],
    allowed: Bools | None = None,
) -> Iterator[Proposal]:
    """The readings with enough odds. `pieces` makes the new tokens from a span and its words in lower case."""
    rows = np.flatnonzero(odds >= LEAST_SUGGESTED)
    doubtful = odds < LEAST_ODDS if allowed is None else (odds < LEAST_ODDS) | ~allowed
    bounds = offsets(readings.counts)
    for row, chance in zip(rows.tolist(), probability(odds.take(rows)).tolist(), strict=True):
        start, end = readings.starts.item(row), readings.ends.item(row)
        new = draft.words.spell(readings.codes[bounds[row] : bounds[row + 1]])
        yield Proposal(start, end, pieces(draft, start, end, new), chance, doubtful.item(row))
