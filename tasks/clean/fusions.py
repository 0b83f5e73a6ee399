"""Words that ran together when a hyphen or a space was lost."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lemmend.tasks.arrays import Bools, Ints, ranges, run_starts
from lemmend.tasks.clean.hyphens import SUSPENDERS
from lemmend.tasks.clean.pieces import parted, piece
from lemmend.tasks.text import tags
from lemmend.tasks.text.changes import Piece, Rewrite
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.lexicon import UNLISTED, lexicon, word_hash
from lemmend.tasks.text.models import UNIT, Context, Model, magnitude
from lemmend.tasks.text.morphology import lemma_of, likely_tag
from lemmend.tasks.text.rules import rule
from lemmend.tasks.text.words import ALPHA, HAS_HYPHEN, HAS_LETTER, HAS_MARK, HAS_STOP, OPENS_ALNUM, Words, remembered

MODEL = Model(
    "lost-hyphen",
    """left, right, left_shape right_shape, left_length right_length, closed open, closed level, closed open own_uses,
    own_uses open_uses, open_uses closed, open_uses level, left_hyphens left_closed, right_hyphens right_closed,
    left_hyphens right_hyphens, left_articles right_articles, left_articles left_length, right_articles right_length,
    left_uses right_uses, own_uses closed, is_name closed, phrase closed, hyphen_before hyphen_after closed,
    tag tag+1, tag-1 tag, right_suffix tag+1, own_uses""",
    bits=16,
)
# A wrong hyphen is worse than a missed one.
LEAST_ODDS = UNIT

_SUSPENDED = re.compile(rf"(\w+?)({'|'.join(SUSPENDERS)})")
_GLUE_WORDS = tags.word_set("the of and in to for with that from is are was were by on as at this which we be has have")


def _rare(words: Words) -> Bools:
    """Strings that neither the dictionary nor several articles have."""
    rare: Bools = (
        (words.listed("level") == UNLISTED) & (words.listed("name_level") == UNLISTED) & (words.listed("articles") < 3)
    )
    return rare


@remembered
def _suspended(word: str) -> Sequence[Piece] | None:
    book = lexicon()
    head, hyphen, last = word.rpartition("-")
    found = _SUSPENDED.fullmatch(last)
    if not found or book.is_word(last, 80) or book.value("name_level", last) <= 60 or book.value("cited_capital", last):
        return None
    is_part = book.value("hyphen_left", found[1]) > 1 or any(map(str.isdigit, found[1])) or book.is_word(found[1], 50)
    first = f"{head}{hyphen}{found[1]}-"
    return (
        [Piece(first, first, tags.ADJ), piece(found[2])]
        if is_part or (len(found[1]) > 2 and found[2] == "and")
        else None
    )


@rule("lost-suspended-hyphen")
def lost_suspended_hyphen(draft: Draft) -> Iterator[Rewrite]:
    """The Reader deletes a hyphen with the space after it: `lowand middle-income` is `low- and middle-income`."""
    words, book = draft.words, lexicon()
    chosen = words.having(HAS_LETTER | OPENS_ALNUM, lacking=HAS_STOP) & (words.listed("articles") < 3)
    for rewrite in parted(draft, words.results(_suspended, chosen)):
        place, first = rewrite[0], rewrite[2][0].token[:-1]
        is_surely_part = first in tags.PREFIXES or first[-1].isdigit() or book.value("hyphen_left", first) >= 20
        if "-" in draft.text(place + 1) + draft.text(place + 2) or (
            is_surely_part and len(first) + first.isdigit() > 1
        ):
            yield rewrite


@remembered
def _spaced(word: str) -> Sequence[Piece] | None:
    book, lower = lexicon(), word.lower()
    if lower in book.rows:
        return None
    for cut in range(2, len(word) - 1):
        left, right = lower[:cut], lower[cut:]
        if (left in _GLUE_WORDS or right in _GLUE_WORDS) and _could_be_phrase(left, right):
            return [piece(word[:cut]), piece(word[cut:])]
    return None


def _could_be_phrase(left: str, right: str) -> bool:
    book = lexicon()
    other = right if left in _GLUE_WORDS else left
    if other in _GLUE_WORDS:
        return book.is_phrase(left, right)
    if (
        left == "the"
        and len(other) >= 4
        and book.value("upper", other) + book.value("cited_capital", other) > 0
        and book.form(other).isupper()
    ):
        return True
    # Short words are also prefixes and endings: `in` negates adjectives, and proteins end in it.
    if right in ("in", "on", "is", "as", "at", "to", "be") and (len(left) < 6 or right == "in"):
        return False
    if left in ("in", "be", "on") and likely_tag(right, tags.NOUN) in (tags.ADJ, tags.ADV):
        return False
    is_common = len(other) >= 4 and book.value("level", other) <= 35 and book.value("articles", other) >= 10
    return is_common and (book.is_phrase(left, right) or len(left + right) - len(other) > 2 or other.endswith("ing"))


@rule("lost-space")
def lost_space(draft: Draft) -> Iterator[Rewrite]:
    """A small word ran into its neighbour: `thegreater` is `the greater`. Compounds such as `dataset` stay."""
    words = draft.words
    rewrites = list(parted(draft, words.results(_spaced, words.having(ALPHA) & (words.trait("entry") == 0))))
    uses = draft.own_uses(np.array([start for start, _, _ in rewrites], np.intp))
    return (rewrite for rewrite, count in zip(rewrites, uses.tolist(), strict=True) if count == 1)


@remembered
def _cuts(word: str) -> tuple[int, ...]:
    """Where the lexicon could see a hyphen in this word."""
    book, cuts, start = lexicon(), [], 0
    rows = book.rows
    for part in word.split("-"):
        articles = book.value("articles", part)
        for cut in range(1, len(part)) if articles < 40 else ():
            left, right = part[:cut], part[cut:]
            if right not in rows and not right.isdigit():
                continue
            if f"{left}-{right}" in rows or (
                articles < 2
                and len(right) > 2
                and book.value("level", part) > 70
                and ((left in rows and cut > 2) or book.value("hyphen_right", right) >= 10 or left.isdigit())
                and book.value("articles", right) >= 5
            ):
                cuts.append(start + cut)
        start += len(part) + 1
    return tuple(cuts)


@remembered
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
    return (
        *(count.bit_length() for count in counts),
        *map(word_hash, (left, right, right[-2:])),
        *(min(len(part), 7) for part in (left, right)),
        *(part.isalpha() + 2 * part.isdigit() for part in (left, right)),
        book.value("level", left + right),
        book.value("name_level", left + right) < UNLISTED or book.value("cited_capital", left + right) > 0,
        "-" in word[:cut],
        "-" in word[cut:],
    )


_DESCRIBED = [
    "closed",
    "open",
    "left_articles",
    "left_hyphens",
    "left_closed",
    "right_articles",
    "right_hyphens",
    "right_closed",
    "left",
    "right",
    "right_suffix",
    "left_length",
    "right_length",
    "left_shape",
    "right_shape",
    "level",
    "is_name",
    "hyphen_before",
    "hyphen_after",
]


@dataclass
class Candidates:
    """Each place of `context` is a token that might be its entry of `hyphenated`; a token may stand several times."""

    context: Context
    hyphenated: list[str]


def candidates(draft: Draft) -> Candidates:
    words = draft.words
    plain = words.having(HAS_LETTER | OPENS_ALNUM, lacking=HAS_STOP) & (words.trait("length") > 2)
    plain &= words.having(HAS_HYPHEN) | ~words.having(HAS_MARK)
    plain &= words.trait("lower") == np.arange(len(plain))
    plain &= np.bincount(draft.index, minlength=len(plain)) > 0
    listed = {
        (code, cut)
        for code, cuts in words.results(_cuts, plain & (words.listed("articles") < 40)).items()
        for cut in cuts
    }
    closed = [
        form for forms in words.results(_closed_forms, plain & words.having(HAS_HYPHEN)).values() for form in forms
    ]
    closed_codes = words.find([form for form, _ in closed]).tolist()
    used = {(code, cut) for code, (_, cut) in zip(closed_codes, closed, strict=True) if code and plain[code]}
    readings = sorted(listed | used)
    codes = np.array([code for code, _ in readings], np.intp)
    texts = [(words.strings[code], cut) for code, cut in readings]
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
    reading = reading[kept]
    described = (
        np.array([_describe(*text) for text in texts], np.uint32).reshape(-1, len(_DESCRIBED)).take(reading, axis=0)
    )
    cues: dict[str, Ints] = dict(zip(_DESCRIBED, described.T, strict=True))
    cues |= {"own_uses": magnitude(own[kept]), "open_uses": magnitude(opened[kept])}
    cues |= {"left_uses": magnitude(left[kept]), "right_uses": magnitude(right[kept])}
    cues["phrase"] = lexicon().pairs(cues["left"].astype(np.uint32), cues["right"].astype(np.uint32)) >> 4
    return Candidates(Context(draft, places[kept], by_place=cues), [hyphenated[at] for at in reading.tolist()])


@rule("lost-hyphen")
def lost_hyphen(draft: Draft) -> Iterator[Rewrite]:
    """The Reader deletes a hyphen at the end of a line: `lowresource` is `low-resource`.

    A model weighs how the document and the lexicon write the whole and its parts.
    """
    found = candidates(draft)
    places, odds = found.context.places, MODEL.score(found.context)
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
