"""What speaks for a hyphen between two parts of a word: how the lexicon and the document write them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.text.arrays import Bools, Ints, distinct, offsets
from lemmend.text.clean.judge import Cases
from lemmend.text.clean.pieces import pair_uses, with_hyphen
from lemmend.text.clean.surprise import surprises
from lemmend.text.draft import Draft
from lemmend.text.keys import Spelt
from lemmend.text.lexicon import UNLISTED, lexicon
from lemmend.text.words import ALPHA, DIGITS, HAS_HYPHEN, HAS_LETTER, Words, ends_in

_ENDINGS = ("s", "ed", "ing", "ly")

# How the word in question stands in the draft.
APART, CLOSED, OPEN = range(3)
# The `shape` of a part that has only letters, and the count in half bits of a form that no article has.
LETTERS = UNUSED = 1


class Halves(NamedTuple):
    """What stands before and after some hyphens, such as `state-of` and `the-art`; and which pair each case has."""

    heads: pa.Array
    tails: pa.Array
    which: Ints

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]]) -> Halves:
        heads, tails = (pa.array([pair[side] for pair in pairs], pa.string()) for side in (0, 1))
        return cls(heads, tails, np.arange(len(pairs)))

    def joined(self, link: str, cases: Ints | slice = slice(None)) -> list[str]:
        words: list[str] = pc.binary_join_element_wise(self.heads, self.tails, link).take(self.which[cases]).to_pylist()
        return words


def _nearest_parts(words: Words, halves: pa.Array, is_head: bool) -> tuple[Ints, Bools]:
    """The code of each head's last part, or each tail's first; and whether it has other parts."""
    spelt = Spelt(halves)
    owners, starts, ends = spelt.parts()
    bounds = offsets(np.bincount(owners, minlength=len(halves)))
    rows = bounds[1:] - 1 if is_head else bounds[:-1]
    return words.read(spelt.slices(starts.take(rows), ends.take(rows))), np.diff(bounds) > 1


def _half_bits(column: str, entries: Ints) -> Ints:
    exponents: Ints = np.frexp((lexicon().columns[column].take(entries) + 1.0) ** 2)[1]
    return exponents


def _described(words: Words, lefts: Ints, rights: Ints, wholes: Ints, opened: Ints) -> dict[str, Ints]:
    """What the lexicon knows of each pair of parts. `closed` is `lowresource`, and `open` is `low-resource`."""
    columns, closed = lexicon().columns, words.trait("entry").take(wholes)
    cues = {"closed": _half_bits("articles", closed), "open": _half_bits("articles", opened)}
    for side, parts in {"left": lefts, "right": rights}.items():
        rows, flags = words.trait("entry").take(parts), words.trait("flags").take(parts)
        hyphens, compounds = _half_bits(f"hyphen_{side}", rows), _half_bits(f"closed_{side}", rows)
        # A part's leaning is how much more often it stands beside a hyphen than in a closed compound.
        own = {"hyphens": hyphens, "closed": compounds, "leaning": hyphens - compounds}
        own |= {"articles": _half_bits("articles", rows), "level": columns["level"].take(rows)}
        own |= {"length": words.trait("length").take(parts), "shape": flags & (ALPHA | DIGITS)}
        cues |= {f"{side}_{name}": cue for name, cue in own.items()}
    whole_bits, left_bits, right_bits = surprises(words, np.array([wholes, lefts, rights]))
    endings = list(ends_in(words.array(rights), _ENDINGS))
    return cues | {
        "leaning": cues["left_leaning"] + cues["right_leaning"],
        "preference": cues["open"] - cues["closed"],
        "level": columns["level"].take(closed),
        "is_name": (columns["name_level"].take(closed) < UNLISTED) | (columns["cited_capital"].take(closed) > 0),
        "gain": whole_bits - left_bits - right_bits,
        "right_ending": np.select(endings, list(range(len(_ENDINGS))), -1),
        "phrase": lexicon().pair_grades(words.trait("word").take(lefts), words.trait("word").take(rights)),
    }


def hyphen_cases(draft: Draft, places: Ints, halves: Halves, standing: Ints | int) -> Cases:
    """What speaks for a hyphen between each pair of halves."""
    words, docs, which = draft.words, draft.doc(places), halves.which
    written_lefts, has_more_before = _nearest_parts(words, halves.heads, is_head=True)
    written_rights, has_more_after = _nearest_parts(words, halves.tails, is_head=False)
    lefts, rights = words.trait("lower").take([written_lefts, written_rights])
    wholes = words.read(pc.binary_join_element_wise(words.array(lefts), words.array(rights), ""))
    hyphenated, entries = with_hyphen(words, lefts, rights)
    described = _described(words, lefts, rights, wholes, entries)
    described["left_case"], described["right_case"] = words.trait("case").take([written_lefts, written_rights])
    cues: dict[str, NDArray[Any]] = {name: cue.take(which) for name, cue in described.items()}

    codes = np.array([wholes, hyphenated, lefts, rights]).take(which, axis=1)
    closed, opened, left, right = np.split(draft.uses(np.tile(docs, 4), codes.ravel()), 4)
    opened = opened + pair_uses(draft, docs, codes[2], codes[3], 2)
    keys = codes[2].astype(np.int64) << 32 | codes[3]
    groups, _ = distinct(distinct(keys)[0] << 32 | docs)
    # The cases themselves are no evidence.
    for name, uses, form in (("closed_uses", closed, CLOSED), ("open_uses", opened, OPEN)):
        own = np.bincount(groups[np.broadcast_to(standing == form, len(groups))], minlength=len(groups)).take(groups)
        cues[name] = np.maximum(uses - own, 0)
    cues |= {
        "repeats": np.bincount(groups).take(groups),
        "left_uses": left,
        "right_uses": right,
        "hyphen_before": has_more_before.take(which) | draft.is_among(places - 1, "-"),
        "hyphen_after": has_more_after.take(which) | draft.is_among(places + 1 + (standing == APART), "-"),
    }
    # A prefix is a kind of its own: a writer who has `nonlinear` has `nonzero` too.
    return Cases(places, cues, keys, codes[2])


def hyphenated_places(draft: Draft) -> Ints:
    return draft.derived("hyphenated", lambda: draft.where(draft.words.having(HAS_HYPHEN | HAS_LETTER)))


def hyphen_density(draft: Draft, places: Ints) -> Ints:
    """How many words in 2,000 are hyphenated in each token's document. One with hardly any has lost them all."""
    hyphenated = draft.per_document(hyphenated_places(draft))
    # A short document counts as usual, with one in fifty.
    return ((hyphenated + 8) * 2000 // (draft.lengths + 400)).take(draft.doc(places))
