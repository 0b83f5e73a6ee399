"""What speaks for a hyphen between two parts of a word: how the lexicon and the document write them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lemmend.text.arrays import Ints, distinct
from lemmend.text.clean.judge import Cases
from lemmend.text.clean.pieces import pair_uses
from lemmend.text.clean.surprise import surprise
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, case_class, lexicon, remembered, word_hash
from lemmend.text.words import HAS_HYPHEN, HAS_LETTER

# `closed` is `lowresource` and `open` is `low-resource`. A part's `leaning` is how much more often it stands beside a
# hyphen than in a closed compound.
_DESCRIBED = """closed open left_articles left_hyphens left_closed right_articles right_hyphens right_closed
    left_leaning right_leaning leaning preference left_level right_level level is_name gain left_length right_length
    left_shape right_shape right_ending left right"""
_ENDINGS = ("s", "ed", "ing", "ly")

# How the word in question stands in the draft.
APART, CLOSED, OPEN = range(3)


@remembered
def _describe(left: str, right: str) -> tuple[int, ...]:
    book, whole = lexicon(), left + right
    counts = (
        book.value("articles", whole),
        book.value("articles", f"{left}-{right}"),
        *(book.value(column, left) for column in ("articles", "hyphen_left", "closed_left")),
        *(book.value(column, right) for column in ("articles", "hyphen_right", "closed_right")),
    )
    # In halves of a bit.
    bits = [((count + 1) ** 2).bit_length() for count in counts]
    leanings = bits[3] - bits[4], bits[6] - bits[7]
    return (
        *bits,
        *leanings,
        sum(leanings),
        bits[1] - bits[0],
        *(book.value("level", part) for part in (left, right, whole)),
        book.value("name_level", whole) < UNLISTED or book.value("cited_capital", whole) > 0,
        surprise(whole) - surprise(left) - surprise(right),
        len(left),
        len(right),
        *(part.isalpha() + 2 * part.isdigit() for part in (left, right)),
        next((at for at, ending in enumerate(_ENDINGS) if right.endswith(ending)), -1),
        *map(word_hash, (left, right)),
    )


def hyphen_cases(draft: Draft, places: Ints, halves: Sequence[tuple[str, str]], standing: Ints | int) -> Cases:
    """What speaks for a hyphen between each pair of halves, such as `state-of` and `the-art`."""
    words, docs, known = draft.words, draft.doc(places), dict.fromkeys(halves)
    which = np.fromiter(map({pair: at for at, pair in enumerate(known)}.__getitem__, halves), np.intp, len(halves))
    written = [(head.rpartition("-")[2], tail.partition("-")[0]) for head, tail in known]
    parts = [(left.lower(), right.lower()) for left, right in written]
    names = _DESCRIBED.split()
    described = np.array([_describe(*pair) for pair in parts], np.int64).reshape(-1, len(names)).take(which, axis=0)
    cues: dict[str, Ints] = dict(zip(names, described.T, strict=True))

    forms = [form for left, right in parts for form in (left + right, f"{left}-{right}", left, right)]
    codes = words.find(forms).reshape(-1, 4).take(which, axis=0).T
    closed, opened, left, right = np.split(draft.uses(np.tile(docs, 4), codes.ravel()), 4)
    opened = opened + pair_uses(draft, docs, codes[2], codes[3], 2)
    hashes = cues.pop("left"), cues.pop("right")
    keys = hashes[0] << 31 ^ hashes[1]
    groups, _ = distinct(distinct(keys)[0] << 32 | docs)
    # The cases themselves are no evidence.
    for name, uses, form in (("closed_uses", closed, CLOSED), ("open_uses", opened, OPEN)):
        own = np.bincount(groups[np.broadcast_to(standing == form, len(groups))], minlength=len(groups)).take(groups)
        cues[name] = np.maximum(uses - own, 0)
    in_chain = (
        np.array([("-" in head, "-" in tail) for head, tail in known], np.bool_).reshape(-1, 2).take(which, axis=0)
    )
    cues |= {
        "repeats": np.bincount(groups).take(groups),
        "left_uses": left,
        "right_uses": right,
        "hyphen_before": in_chain[:, 0] | draft.is_among(places - 1, "-"),
        "hyphen_after": in_chain[:, 1] | draft.is_among(places + 1 + (standing == APART), "-"),
        "phrase": lexicon().pair_grades(hashes[0].astype(np.uint32), hashes[1].astype(np.uint32)),
    }
    cases = np.array([list(map(case_class, pair)) for pair in written], np.intp).reshape(-1, 2).take(which, axis=0)
    cues |= {"left_case": cases[:, 0], "right_case": cases[:, 1]}
    # A prefix is a kind of its own: a writer who has `nonlinear` has `nonzero` too.
    return Cases(places, cues, keys, hashes[0])


def hyphen_density(draft: Draft, places: Ints) -> Ints:
    """How many words in 2,000 are hyphenated in each token's document. One with hardly any has lost them all."""
    hyphenated = draft.per_document(draft.where(draft.words.having(HAS_HYPHEN | HAS_LETTER)))
    # A short document counts as usual, with one in fifty.
    return ((hyphenated + 8) * 2000 // (draft.lengths + 400)).take(draft.doc(places))
