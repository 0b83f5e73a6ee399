"""Words, numbers and units that stray spaces took apart."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from lemmend.tasks.arrays import Bools
from lemmend.tasks.clean.pieces import piece
from lemmend.tasks.text import tags
from lemmend.tasks.text.changes import Piece, Rewrite
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.lexicon import lexicon
from lemmend.tasks.text.morphology import is_name
from lemmend.tasks.text.rules import rule
from lemmend.tasks.text.tags import word_set
from lemmend.tasks.text.words import ALPHA, DIGITS, HAS_CAPITAL, NUMERIC, Words

_LIGATURES = word_set("ff fi fl ffi ffl")
_UNITS = word_set(
    "g kg mg μg µg ng pg l ml μl µl dl m km cm mm μm µm nm s ms min h hr day mol mmol μmol µmol u iu ha m2 m3 cm2 cm3"
)


@rule("user-join", any_language=True, overrides_protection=True)
def user_join(draft: Draft) -> Iterator[Rewrite]:
    """The settings give this run of tokens as one."""
    for run, token in draft.options.joins.items():
        parts = run.split()
        places = draft.where(draft.words.among(parts[:1]))
        for step, part in enumerate(parts[1:], 1):
            places = places[draft.is_among(places + step, [part])]
        for place in places.tolist():
            written = "".join(map(draft.text, range(place, place + len(parts))))
            spelt = written if written.lower() == token else token
            yield place, place + len(parts), [piece(spelt, draft.tag.item(place + len(parts) - 1))]


def _stand_alone(words: Words) -> Bools:
    """Strings that are words or names in their own right."""
    level, articles, length = words.listed("level"), words.listed("articles"), words.trait("length")
    long = (length > 3) & ((level <= 60) | (articles >= 8) | (words.listed("name_level") <= 50))
    short = (length <= 3) & (((level <= 35) & (length == 3)) | (words.listed("lower") >= 150))
    found: Bools = (long | short) & ((length > 1) | words.among("ai"))
    return found


@rule("split-word")
def split_word(draft: Draft) -> Iterator[Rewrite]:
    """A space fell inside a word: `compu ter` is `computer`. Phrases of real words, such as `may be`, stay.

    The whole must be a common word or one that the document uses, and some part must be no word, here or anywhere.
    """
    words, book = draft.words, lexicon()
    fragments = draft.where(words.having(ALPHA) & ~_stand_alone(words))
    pairs = np.concatenate([fragments[draft.has(fragments - 1, ALPHA)] - 1, fragments[draft.has(fragments + 1, ALPHA)]])
    pairs = np.unique(pairs[~draft.has(pairs + 1, HAS_CAPITAL)])
    lower = words.trait("lower")
    lefts, rights = (words.spell(lower.take(draft.token.take(pairs + step))) for step in (0, 1))
    wholes = list(map(str.__add__, lefts, rights))
    in_shard = words.find(wholes) > 0
    in_lexicon = np.fromiter(map(book.rows.__contains__, wholes), np.bool_, len(wholes))
    triples = fragments[
        draft.is_among(fragments, _LIGATURES) & draft.has(fragments - 1, ALPHA) & draft.has(fragments + 1, ALPHA)
    ]
    spans = [(start, start + 2) for start in pairs[in_shard | in_lexicon].tolist()]
    spans += [(middle - 1, middle + 2) for middle in triples.tolist()]
    if not spans:
        return

    starts, ends = np.array(spans).T
    texts = ["".join(map(draft.text, range(*span))) for span in spans]
    whole_uses = draft.uses(draft.doc(starts), words.find([text.lower() for text in texts]))
    part_uses = np.split(draft.own_uses(np.concatenate([starts, ends - 1])), 2)
    hashes = words.trait("word")
    familiar = book.pairs(hashes.take(draft.token.take(starts)), hashes.take(draft.token.take(starts + 1))) > 0
    alone = _stand_alone(words)
    for at, ((start, end), text) in enumerate(zip(spans, texts, strict=True)):
        word, parts = text.lower(), [draft.text(place).lower() for place in range(start, end)]
        articles = book.value("articles", word)
        if end - start == 3 or parts[0] in _LIGATURES or parts[-1] in _LIGATURES:
            joins = book.is_word(word, 60) and len(word) > 3
        elif not draft.space[start]:
            joins = word in ("id", "wed")
        else:
            edges = zip((start, end - 1), (parts[0], parts[-1]), (part_uses[0][at], part_uses[1][at]), strict=True)
            scraps = [
                _is_scrap(part, uses, articles, whole_uses[at])
                for place, part, uses in edges
                if not alone[draft.token[place]]
            ]
            is_common = book.value("level", word) <= 50 or articles >= 5 or whole_uses[at] >= 2
            joins = (
                is_common and len(word) >= 5 and not familiar[at] and _is_broken(word, parts, scraps, whole_uses[at])
            )
        if joins:
            yield start, end, [piece(text, draft.tag.item(end - 1))]


def _is_scrap(part: str, uses: int, whole_articles: int, whole_uses: int) -> bool:
    """Whether a part is too rare, in general and in its document, to be meant on its own."""
    book = lexicon()
    return uses <= max(2, whole_uses) and book.value("articles", part) <= max(whole_articles // 4, 1) and len(part) > 1


def _is_broken(word: str, parts: list[str], scraps: list[bool], whole_uses: int) -> bool:
    book = lexicon()
    # `Xiao Ming` and `Xiaoming` are both right, as are `multi scale` and `multiscale`.
    is_personal_name = is_name(word) and not book.value("lower", word) and book.form(word) in ("", word.capitalize())
    if parts[0] in tags.PREFIXES or (
        is_personal_name and book.value("name_level", word) > 50 and book.value("articles", word) < 10
    ):
        return False
    return any(scraps) or (
        len(scraps) == 2 and min(map(len, parts)) > 1 and (whole_uses > 0 or book.value("articles", word) >= 10)
    )


@rule("split-number", any_language=True)
def split_number(draft: Draft) -> Iterator[Rewrite]:
    """A space fell inside a number: `0 . 05` is `0.05`, and `12 , 000` is `12,000`."""
    numbers = draft.where(draft.words.having(DIGITS))
    numbers = numbers[
        draft.has(numbers + 2, DIGITS) & draft.is_among(numbers + 1, ".,") & ~draft.is_among(numbers - 1, "-–/:")
    ]
    for place in numbers.tolist():
        text = "".join(map(draft.text, range(place, place + 3)))
        if re.fullmatch(r"0\.(?:0\d+|\d\d+)|[1-9]\d{0,2},000", text) and draft.text(place + 3) != ".":
            yield place, place + 3, [Piece(text, text, tags.NUM)]


@rule("split-unit")
def split_unit(draft: Draft) -> Iterator[Rewrite]:
    """A unit is one token: `° c` is `°c`, and `mg / kg` is `mg/kg`."""
    words = draft.words
    signs = draft.where(words.among("°˚◦"))
    micros = draft.where(words.among("μµ"))
    micros = micros[draft.is_among(micros + 1, ("m", "l", "g", "s", "mol")) & draft.has(micros - 1, NUMERIC)]
    slashes = draft.where(words.among("/"))
    slashes = slashes[
        draft.is_among(slashes - 1, _UNITS) & draft.is_among(slashes + 1, _UNITS) & ~draft.space.take(slashes)
    ]
    spans = [(place, place + 2) for place in (*signs[draft.is_among(signs + 1, "cf")].tolist(), *micros.tolist())]
    for start, end in spans + [(place - 1, place + 2) for place in slashes.tolist()]:
        text = "".join(map(draft.text, range(start, end)))
        yield start, end, [Piece(text, text.lower(), tags.NOUN)]
