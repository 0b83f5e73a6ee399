"""Hyphens inside a word, which the Reader deletes where they fall at the end of a line."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Ints, ranges, run_starts
from lemmend.text.changes import Piece, Rewrite
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, lexicon, remembered, word_hash
from lemmend.text.models import UNIT, Context, Model, magnitude
from lemmend.text.morphology import lemma_of, likely_tag
from lemmend.text.rules import rule
from lemmend.text.words import (
    ENDS_ALNUM,
    HAS_DIGIT,
    HAS_HYPHEN,
    HAS_LETTER,
    HAS_MARK,
    HAS_STOP,
    OPENS_ALNUM,
)

MODEL = Model(
    "lost-hyphen",
    """left, right, left_shape right_shape, left_length right_length, closed open, closed level,
    closed open own_uses, own_uses open_uses, open_uses closed, open_uses level, left_hyphens left_closed,
    right_hyphens right_closed, left_hyphens right_hyphens, left_articles right_articles,
    left_articles left_length, right_articles right_length, left_uses right_uses, own_uses closed, is_name closed,
    phrase closed, hyphen_before hyphen_after closed, tag tag+1, tag-1 tag, right_suffix tag+1, own_uses,
    left_leaning closed, right_leaning closed, leaning closed level, left_leaning right_leaning,
    left_level right_level closed, density, density own_uses, density closed open, density leaning,
    left_uses left_articles, length closed""",
    bits=17,
)
# Training loses more hyphens than line ends do, and a wrong hyphen is worse than a missed one.
LEAST_ODDS = UNIT
_PREFIX_HASHES = [word_hash(prefix) for prefix in tags.PREFIXES - {"self", "cross"}]


def _takes_number(word: str) -> bool:
    book = lexicon()
    return book.value("level", word) > 50 or any(f"{number}-{word}" in book.rows for number in (1, 2, 3, 6, 12))


@remembered
def _parts_of_compounds() -> tuple[dict[str, list[int]], dict[str, int]]:
    """The cuts in the closed form of each listed compound; and how many compounds each common word ends."""
    book, listed = lexicon(), defaultdict(list)
    for word in book.words.filter(pc.match_substring(book.words, "-")).to_pylist():
        left, _, right = word.partition("-")
        if left and "-" not in right and (right in book.rows or right.isdigit()):
            listed[left + right].append(len(left))
    common = book.columns["articles"] >= 5
    endings = zip(book.words.filter(common).to_pylist(), book.columns["hyphen_right"][common].tolist(), strict=True)
    return listed, dict(endings)


def _cuts(word: str) -> tuple[int, ...]:
    """Where the lexicon could see a hyphen in this word."""
    book, (listed, endings), cuts, start = lexicon(), _parts_of_compounds(), [], 0
    for part in word.split("-"):
        articles = book.value("articles", part) + 300 * ("/" in part)
        found = list(listed.get(part, ())) if articles < 300 else []
        if articles < 2 and book.value("level", part) > 70:
            for cut in [cut for cut in range(1, len(part) - 2) if part[cut:] in endings]:
                left = part[:cut]
                if (cut > 2 and left in book.rows) or endings[part[cut:]] >= 10 or left[-1].isdigit():
                    found.append(cut)
        # `2department` is an affiliation with its number; only some words take one, as `fold` does.
        cuts += [start + cut for cut in found if not part[:cut].isdigit() or _takes_number(part[cut:])]
        start += len(part) + 1
    return tuple(cuts)


def _closed_forms(word: str) -> tuple[tuple[str, int], ...]:
    """What a hyphenated word becomes when it loses each of its hyphens."""
    return tuple((word[:cut] + word[cut + 1 :], cut) for cut, letter in enumerate(word[1:-1], 1) if letter == "-")


@remembered
def _describe(word: str, cut: int) -> tuple[int, ...]:
    book = lexicon()
    left, right = word[:cut].rpartition("-")[2], word[cut:].partition("-")[0]
    counts = (
        book.value("articles", left + right),
        book.value("articles", f"{left}-{right}"),
        *(book.value(column, left) for column in ("articles", "hyphen_left", "closed_left")),
        *(book.value(column, right) for column in ("articles", "hyphen_right", "closed_right")),
    )
    bits = [count.bit_length() for count in counts]
    leanings = 16 + bits[3] - bits[4], 16 + bits[6] - bits[7]
    return (
        *bits,
        *leanings,
        sum(leanings),
        *(book.value("level", part) for part in (left, right)),
        len(left + right),
        *map(word_hash, (left, right, right[-2:])),
        *(min(len(part), 7) for part in (left, right)),
        *(part.isalpha() + 2 * part.isdigit() for part in (left, right)),
        book.value("level", left + right),
        book.value("name_level", left + right) < UNLISTED or book.value("cited_capital", left + right) > 0,
        "-" in word[:cut],
        "-" in word[cut:],
    )


_DESCRIBED = """closed open left_articles left_hyphens left_closed right_articles right_hyphens right_closed
    left_leaning right_leaning leaning left_level right_level length left right right_suffix left_length right_length
    left_shape right_shape level is_name hyphen_before hyphen_after"""


@dataclass
class Candidates:
    """Each place of `context` is a token that might be its entry of `hyphenated`; a token may stand several times."""

    context: Context
    hyphenated: list[str]


def candidates(draft: Draft) -> Candidates:
    words = draft.words
    plain = words.having(HAS_LETTER | OPENS_ALNUM) & (words.trait("length") > 2)
    plain &= words.having(HAS_HYPHEN, lacking=HAS_STOP) | ~words.having(HAS_MARK) | words.having(HAS_DIGIT | ENDS_ALNUM)
    plain &= words.trait("lower") == np.arange(len(plain))
    plain &= np.bincount(draft.index, minlength=len(plain)) > 0
    listed = {
        (code, cut)
        for code, cuts in words.results(_cuts, plain & (words.listed("articles") < 300)).items()
        for cut in cuts
    }
    closed = [
        form for forms in words.results(_closed_forms, plain & words.having(HAS_HYPHEN)).values() for form in forms
    ]
    closed_codes = words.find([form for form, _ in closed]).tolist()
    used = {(code, cut) for code, (_, cut) in zip(closed_codes, closed, strict=True) if code and plain[code]}
    readings = sorted(listed | used)
    codes = np.array([code for code, _ in readings], np.intp)
    texts = [(words[code], cut) for code, cut in readings]
    hyphenated = [f"{word[:cut]}-{word[cut:]}" for word, cut in texts]

    places = draft.where(words.mask(codes.tolist()))
    # Only the Reader's lower-casing step deletes hyphens, and the source text shows where it did.
    places = places[~draft.in_documents(places, draft.cased) & ~draft.aligned.take(draft.origin.take(places))]
    first, last = (np.searchsorted(codes, draft.token.take(places), side) for side in ("left", "right"))
    reading, places = ranges(first, last - first), np.repeat(places, last - first)
    parts = (
        [word[:cut].rpartition("-")[2] for word, cut in texts],
        [word[cut:].partition("-")[0] for word, cut in texts],
    )
    asked = np.concatenate([found.take(reading) for found in (codes, *map(words.find, (hyphenated, *parts)))])
    own, opened, left, right = np.split(draft.uses(np.tile(draft.doc(places), 4), asked), 4)
    # Another document's hyphen is no evidence here.
    kept = (opened > 0) | np.array([found in listed for found in readings], np.bool_).take(reading)
    reading, names = reading[kept], _DESCRIBED.split()
    described = np.array([_describe(*text) for text in texts], np.uint32).reshape(-1, len(names)).take(reading, axis=0)
    cues: dict[str, Ints] = dict(zip(names, described.T, strict=True))
    cues |= {"own_uses": magnitude(own[kept]), "open_uses": magnitude(opened[kept])}
    cues |= {"left_uses": magnitude(left[kept]), "right_uses": magnitude(right[kept])}
    hyphens = np.bincount(draft.doc(draft.where(words.having(HAS_HYPHEN | HAS_LETTER))), minlength=draft.document_count)
    density = magnitude((hyphens + 8) * 2000 // (draft.lengths + 400))
    cues["density"] = density.take(draft.doc(places[kept]))
    cues["phrase"] = lexicon().pairs(cues["left"].astype(np.uint32), cues["right"].astype(np.uint32)) >> 4
    return Candidates(Context(draft, places[kept], by_place=cues), [hyphenated[at] for at in reading.tolist()])


@rule("lost-hyphen")
def lost_hyphen(draft: Draft) -> Iterator[Rewrite]:
    """The Reader deletes a hyphen at the end of a line: `lowresource` is `low-resource`.

    A model weighs how the document and the lexicon write the whole and its parts.
    """
    found = candidates(draft)
    places, odds = found.context.places, MODEL.score(found.context)
    # Where the closed form is in use too, as `noninvasive` is, only the document's own habit can decide.
    cues = found.context
    in_use = ((cues["closed"] > 1) | (cues["level"] <= 80)) & (cues["open"] < cues["closed"] + 3)
    in_use |= (draft.tag.take(places) == tags.VERB) & np.isin(cues["left"], _PREFIX_HASHES)
    is_standard = (cues["closed"] >= cues["open"]) & (cues["level"] <= 80)
    stays_closed = is_standard | (in_use & (cues["open_uses"] <= cues["own_uses"]))
    # A document with hardly any hyphens has lost them all.
    odds[stays_closed & (cues["density"] > 3)] = 0
    is_unlisted = (cues["closed"] == 0) & (cues["level"] > 80)
    plain = ((cues["open"] > cues["closed"] + 5) & (cues["level"] > 70)) | (
        is_unlisted & (cues["open_uses"] > cues["own_uses"])
    )
    odds[plain] = np.maximum(odds[plain], LEAST_ODDS + 1)
    order = np.lexsort((-odds, places))
    best = order[run_starts(places.take(order))]
    for at in best[odds.take(best) > LEAST_ODDS].tolist():
        place, word = places.item(at), found.hyphenated[at]
        last, tag = word.rpartition("-")[2], draft.tag.item(place)
        if last.isalpha() and tag != tags.PROPN:
            tag = likely_tag(last, tag)
            is_verb = word.partition("-")[0] in tags.PREFIXES and draft.tag[place] == tags.VERB
            tag = tag if tag in (tags.NOUN, tags.PROPN) or is_verb else tags.ADJ
        yield place, place + 1, [Piece(word, lemma_of(word, tag), tag)]
