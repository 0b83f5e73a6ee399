"""What speaks for a hyphen between two parts of a word: how the lexicon and the document write them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lemmend.text.arrays import Ints, distinct
from lemmend.text.clean.judge import Cases
from lemmend.text.clean.pieces import pair_uses
from lemmend.text.clean.surprise import surprise
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, case_class, lexicon, word_hash
from lemmend.text.words import HAS_HYPHEN, HAS_LETTER

_ENDINGS = ("s", "ed", "ing", "ly")

# How the word in question stands in the draft.
APART, CLOSED, OPEN = range(3)
# The `shape` of a part that has only letters, and the count in half bits of a form that no article has.
LETTERS = UNUSED = 1


def _described(wholes: list[str], hyphenated: list[str], lefts: list[str], rights: list[str]) -> dict[str, Ints]:
    """What the lexicon knows of each pair of parts. `closed` is `lowresource`, and `open` is `low-resource`."""
    book = lexicon()

    def each(function: Callable[[str], int], words: Iterable[str]) -> Ints:
        return np.fromiter(map(function, words), np.int64, len(lefts))

    def entries(words: Iterable[str]) -> Ints:
        return np.fromiter(map(book.rows.get, words, itertools.repeat(0)), np.intp, len(lefts))

    def half_bits(column: str, rows: Ints) -> Ints:
        exponents: Ints = np.frexp((book.columns[column].take(rows) + 1.0) ** 2)[1]
        return exponents

    closed, opened = entries(wholes), entries(hyphenated)
    cues = {"closed": half_bits("articles", closed), "open": half_bits("articles", opened)}
    for side, parts in {"left": lefts, "right": rights}.items():
        rows = entries(parts)
        hyphens, compounds = half_bits(f"hyphen_{side}", rows), half_bits(f"closed_{side}", rows)
        # A part's leaning is how much more often it stands beside a hyphen than in a closed compound.
        own = {"hyphens": hyphens, "closed": compounds, "leaning": hyphens - compounds, "length": each(len, parts)}
        own |= {"articles": half_bits("articles", rows), "level": book.columns["level"].take(rows)}
        own["shape"] = each(str.isalpha, parts) + 2 * each(str.isdigit, parts)
        cues |= {f"{side}_{name}": cue for name, cue in own.items()} | {side: each(word_hash, parts)}
    is_name = (book.columns["name_level"].take(closed) < UNLISTED) | (book.columns["cited_capital"].take(closed) > 0)
    endings = [np.fromiter(map(str.endswith, rights, itertools.repeat(ending)), np.bool_) for ending in _ENDINGS]
    return cues | {
        "leaning": cues["left_leaning"] + cues["right_leaning"],
        "preference": cues["open"] - cues["closed"],
        "level": book.columns["level"].take(closed),
        "is_name": is_name.astype(np.int8),
        "gain": each(surprise, wholes) - each(surprise, lefts) - each(surprise, rights),
        "right_ending": np.select(endings, list(range(len(_ENDINGS))), -1),
    }


def hyphen_cases(draft: Draft, places: Ints, halves: Sequence[tuple[str, str]], standing: Ints | int) -> Cases:
    """What speaks for a hyphen between each pair of halves, such as `state-of` and `the-art`."""
    words, docs, known = draft.words, draft.doc(places), dict.fromkeys(halves)
    which = np.fromiter(map({pair: at for at, pair in enumerate(known)}.__getitem__, halves), np.intp, len(halves))
    written_lefts = [head.rpartition("-")[2] for head, _ in known]
    written_rights = [tail.partition("-")[0] for _, tail in known]
    lefts, rights = list(map(str.lower, written_lefts)), list(map(str.lower, written_rights))
    wholes = list(map(str.__add__, lefts, rights))
    hyphenated = list(map("-".join, zip(lefts, rights, strict=True)))
    described = _described(wholes, hyphenated, lefts, rights)
    cues: dict[str, NDArray[Any]] = {name: cue.take(which) for name, cue in described.items()}

    codes = np.array([words.find(forms).take(which) for forms in (wholes, hyphenated, lefts, rights)])
    closed, opened, left, right = np.split(draft.uses(np.tile(docs, 4), codes.ravel()), 4)
    opened = opened + pair_uses(draft, docs, codes[2], codes[3], 2)
    hashes = cues.pop("left"), cues.pop("right")
    keys = hashes[0] << 31 ^ hashes[1]
    groups, _ = distinct(distinct(keys)[0] << 32 | docs)
    # The cases themselves are no evidence.
    for name, uses, form in (("closed_uses", closed, CLOSED), ("open_uses", opened, OPEN)):
        own = np.bincount(groups[np.broadcast_to(standing == form, len(groups))], minlength=len(groups)).take(groups)
        cues[name] = np.maximum(uses - own, 0)
    in_chain = [np.array(["-" in pair[side] for pair in known], np.bool_).take(which) for side in (0, 1)]
    cues |= {
        "repeats": np.bincount(groups).take(groups),
        "left_uses": left,
        "right_uses": right,
        "hyphen_before": in_chain[0] | draft.is_among(places - 1, "-"),
        "hyphen_after": in_chain[1] | draft.is_among(places + 1 + (standing == APART), "-"),
        "phrase": lexicon().pair_grades(hashes[0].astype(np.uint32), hashes[1].astype(np.uint32)),
    }
    for name, side in (("left_case", written_lefts), ("right_case", written_rights)):
        cues[name] = np.fromiter(map(case_class, side), np.intp).take(which)
    # A prefix is a kind of its own: a writer who has `nonlinear` has `nonzero` too.
    return Cases(places, cues, keys, hashes[0])


def hyphen_density(draft: Draft, places: Ints) -> Ints:
    """How many words in 2,000 are hyphenated in each token's document. One with hardly any has lost them all."""
    hyphenated = draft.per_document(draft.where(draft.words.having(HAS_HYPHEN | HAS_LETTER)))
    # A short document counts as usual, with one in fifty.
    return ((hyphenated + 8) * 2000 // (draft.lengths + 400)).take(draft.doc(places))
