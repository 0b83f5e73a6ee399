"""Hyphens inside a word: those that the Reader deleted at the end of a line, and those left behind there."""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.text import tags
from lemmend.text.arrays import Ints, distinct, numbers, run_starts
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.compounds import CLOSED, OPEN, UNUSED, hyphen_cases, hyphen_density
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases, Judge
from lemmend.text.clean.links import is_link
from lemmend.text.clean.pieces import in_use, piece
from lemmend.text.draft import Draft
from lemmend.text.lexicon import UNLISTED, lexicon, remembered
from lemmend.text.models import probability
from lemmend.text.morphology import lemma_of, likely_tag
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, ENDS_ALNUM, HAS_DIGIT, HAS_HYPHEN, HAS_LETTER, HAS_MARK, HAS_STOP, OPENS_ALNUM

LOST, STRAY = Judge("lost-hyphen"), Judge("stray-hyphen")

Halves = list[tuple[str, str]]

# A word that this many articles have is right as it stands, unless its own document hyphenates it.
_ESTABLISHED = 300
# A known word may end a new compound if this many articles have it; after an unknown part, if it ends this many.
_LEAST_ARTICLES, _LEAST_COMPOUNDS = 5, 10
# In half bits: some 60 articles, and four times as many.
_WIDESPREAD, _FAR_COMMONER = 13, 4
# In 2,000 words.
_HARDLY_ANY_HYPHENS = 8
# One odd hyphen may be the writer's: `re-cover`, `to-day`. It takes this many other plain cases to show damage.
_LEAST_OTHER_STRAYS = 2


def _takes_number(word: str) -> bool:
    """`2department` is an affiliation with its number; only some words take one, as `fold` does."""
    book = lexicon()
    return book.value("level", word) > 50 or any(f"{number}-{word}" in book.rows for number in range(1, 13))


@remembered
def _parts_of_compounds() -> tuple[dict[str, int], dict[str, int]]:
    """The commonest cut in the closed form of each listed compound; and how many compounds each common word ends."""
    book = lexicon()
    rows = np.flatnonzero(numbers(pc.count_substring(book.words, "-")) == 1)
    compounds = book.words.take(rows.take(np.argsort(book.columns["articles"].take(rows), kind="stable")))
    compounds = compounds.filter(pc.string_is_ascii(compounds))
    cuts = numbers(pc.find_substring(compounds, "-")).tolist()
    listed = dict(zip(pc.replace_substring(compounds, "-", "").to_pylist(), cuts, strict=True))
    common = book.columns["articles"] >= _LEAST_ARTICLES
    endings = zip(book.words.filter(common).to_pylist(), book.columns["hyphen_right"][common].tolist(), strict=True)
    return listed, dict(endings)


def _cuts_in_part(part: str) -> list[int]:
    book, (listed, endings) = lexicon(), _parts_of_compounds()
    articles = book.value("articles", part)
    if articles >= _ESTABLISHED or "/" in part:
        return []
    cuts = [cut] if (cut := listed.get(part)) else []
    if articles < 2 and book.value("level", part) > 70:
        for cut in range(1, len(part) - 2):
            if (compounds := endings.get(part[cut:])) is None:
                continue
            if compounds >= _LEAST_COMPOUNDS or part[cut - 1].isdigit() or (cut > 2 and part[:cut] in book.rows):
                cuts.append(cut)
    return cuts


def _cuts(word: str) -> tuple[int, ...]:
    """Where the lexicon could see a hyphen in this word."""
    cuts, start = [], 0
    for part in word.split("-"):
        for cut in _cuts_in_part(part):
            if not part[:cut].isdigit() or _takes_number(part[cut:]):
                cuts.append(start + cut)
        start += len(part) + 1
    return () if cuts and is_link(word) else tuple(cuts)


def _closed_forms(word: str) -> tuple[tuple[str, int], ...]:
    """What a hyphenated word becomes when it loses each of its hyphens."""
    return tuple((word[:cut] + word[cut + 1 :], cut) for cut, letter in enumerate(word[1:-1], 1) if letter == "-")


def lost_candidates(draft: Draft) -> tuple[Cases, Halves]:
    """The tokens that might have lost a hyphen between these halves. A token may stand several times."""
    words = draft.words
    plain = words.having(HAS_LETTER | OPENS_ALNUM) & (words.trait("length") > 2) & in_use(draft)
    plain &= words.having(HAS_HYPHEN, lacking=HAS_STOP) | ~words.having(HAS_MARK) | words.having(HAS_DIGIT | ENDS_ALNUM)
    plain &= words.trait("lower") == np.arange(len(plain))
    rare = plain & (words.listed("articles") < _ESTABLISHED)
    is_compound = words.matching(_parts_of_compounds()[0].__contains__, rare)
    is_new = ((words.listed("articles") < 2) & (words.listed("level") > 70)) | words.having(HAS_HYPHEN)
    listed = words.results(_cuts, is_compound | (rare & is_new))
    # Only a word's own document vouches for a hyphen that the lexicon does not see.
    shown: dict[tuple[int, int], set[int]] = defaultdict(set)
    hyphenated = words.results(_closed_forms, plain & words.having(HAS_HYPHEN))
    forms = [(code, *form) for code, its_forms in hyphenated.items() for form in its_forms]
    closed: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (code, _, cut), found in zip(forms, words.find([form for _, form, _ in forms]).tolist(), strict=True):
        if found and plain[found]:
            closed[code].append((found, cut))
    places = draft.where(words.mask(closed))
    for doc, code in set(zip(draft.doc(places).tolist(), draft.token.take(places).tolist(), strict=True)):
        for found, cut in closed[code]:
            shown[doc, found].add(cut)

    places = draft.where(words.mask([*listed, *(found for _, found in shown)]))
    # Only the Reader's lower-casing step deletes hyphens, and the source text shows where it did.
    places = places[~draft.in_documents(places, draft.cased) & ~draft.aligned.take(draft.origin.take(places))]
    # A word is cut once for each document that has it.
    which, keys = distinct(draft.doc(places).astype(np.int64) << 32 | draft.token.take(places))
    codes = keys & 0xFFFFFFFF
    own = [
        [(word[:cut], word[cut:]) for cut in sorted({*listed.get(code, ()), *shown.get((doc, code), ())})]
        for doc, code, word in zip((keys >> 32).tolist(), codes.tolist(), words.spell(codes), strict=True)
    ]
    places, halves = _each_case(places, list(map(own.__getitem__, which.tolist())))
    cases = hyphen_cases(draft, places, halves, CLOSED)
    more: dict[str, NDArray[Any]] = {"density": hyphen_density(draft, places)}
    # For a word that the lexicon lacks, the document's own habit is all there is to go by.
    habit = cases.cues["open_uses"] - cases.cues["closed_uses"] - cases.cues["repeats"]
    is_listed = words.trait("entry").take(draft.token.take(places)) > 0
    more |= {"habit": habit, "vouched": (habit > 0) & ~is_listed}
    # A word is hyphenated most where it describes a noun.
    more |= {f"tag{step:+}": draft.tag.take(places + step) for step in (-1, 0, 1)}
    more["before_noun"] = np.isin(more["tag+1"], (tags.NOUN, tags.PROPN))
    return dataclasses.replace(cases, cues={**cases.cues, **more}), halves


def _each_case(places: Ints, own: list[Halves]) -> tuple[Ints, Halves]:
    """Each place as often as it has pairs of halves, and those pairs."""
    return np.repeat(places, np.fromiter(map(len, own), np.intp)), list(itertools.chain.from_iterable(own))


def _best(cases: Cases, odds: Ints) -> Iterator[tuple[int, int, float]]:
    """For each token with a likely case, the likeliest: its row, its place and its probability."""
    order = np.lexsort((-odds, cases.places))
    rows = order[run_starts(cases.places.take(order))]
    rows = rows[odds.take(rows) >= LEAST_SUGGESTED]
    places, chances = cases.places.take(rows), probability(odds.take(rows))
    return zip(rows.tolist(), places.tolist(), chances.tolist(), strict=True)


def _at_syllables(word: str) -> Halves:
    """The halves on either side of each hyphen without which the parts beside it would be a word."""
    parts, book = word.split("-"), lexicon()
    return [
        ("-".join(parts[:at]), "-".join(parts[at:]))
        for at in range(1, len(parts))
        if min(len(parts[at - 1]), len(parts[at])) > 1
        and (whole := (parts[at - 1] + parts[at]).lower()).isalpha()
        and whole in book.rows
    ]


def stray_candidates(draft: Draft) -> tuple[Cases, Halves]:
    words = draft.words
    found = words.results(_at_syllables, words.having(HAS_HYPHEN | HAS_LETTER | OPENS_ALNUM, lacking=HAS_STOP))
    places = draft.where(words.mask(found))
    places, halves = _each_case(places, [found[code] for code in draft.token.take(places).tolist()])
    return hyphen_cases(draft, places, halves, OPEN), halves


@rule("stray-hyphen")
def stray_hyphen(draft: Draft) -> Iterator[Proposal]:
    """The lines were run together with their hyphens, all through the document: `di-rectly` is `directly`."""
    cases, halves = stray_candidates(draft)
    odds, _, others = STRAY.weigh(draft, cases)
    for row, place, chance in _best(cases, odds):
        doubtful = odds[row] < LEAST_ODDS or others[row] < _LEAST_OTHER_STRAYS
        yield Proposal(place, place + 1, [piece("".join(halves[row]), draft.tag.item(place))], chance, doubtful)


def _as_shown(draft: Draft, cases: Cases, odds: Ints) -> Ints:
    """What the document or the dictionary plainly shows outranks the model."""
    cues = cases.cues
    # Codes are left to the model, since writers spell them both ways: `trem1`, `trem-1`.
    is_term = (cues["closed"] == UNUSED) & (cues["level"] == UNLISTED) & draft.has(cases.places, ALPHA)
    is_vouched = is_term & (2 * cues["open_uses"] >= cues["repeats"] + cues["closed_uses"])
    # `nonstandard` stays unless this writer prefers the hyphen, and a word as widespread as `pretrained` even then.
    is_usual = (cues["preference"] < 0) & (cues["habit"] <= 0) & (cues["level"] < UNLISTED)
    is_widespread = (cues["closed"] >= _WIDESPREAD) & (cues["preference"] < _FAR_COMMONER)
    stays = (is_usual | is_widespread) & (cues["density"] > _HARDLY_ANY_HYPHENS)
    return np.select([is_vouched, stays], [np.maximum(odds, LEAST_ODDS), np.minimum(odds, LEAST_ODDS - 1)], odds)


@rule("lost-hyphen")
def lost_hyphen(draft: Draft) -> Iterator[Proposal]:
    """The Reader deletes a hyphen at the end of a line: `lowresource` is `low-resource`."""
    cases, halves = lost_candidates(draft)
    odds = _as_shown(draft, cases, LOST.weigh(draft, cases).odds)
    for row, place, chance in _best(cases, odds):
        word = "-".join(halves[row])
        last, tag = word.rpartition("-")[2], draft.tag.item(place)
        if last.isalpha() and tag != tags.PROPN:
            tag = likely_tag(last, tag)
            is_verb = word.partition("-")[0] in tags.PREFIXES and draft.tag[place] == tags.VERB
            tag = tag if tag in (tags.NOUN, tags.PROPN) or is_verb else tags.ADJ
        yield Proposal(place, place + 1, [Piece(word, lemma_of(word, tag), tag)], chance, odds[row] < LEAST_ODDS)
