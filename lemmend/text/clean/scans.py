"""Letters that character recognition misread or dropped. Only a document with several plain cases is touched."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import ne

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.judge import PLAIN, Cases, Judge
from lemmend.text.clean.pieces import in_use, piece
from lemmend.text.clean.readings import Options, Readings, likeliest, proposals
from lemmend.text.clean.surprise import COMMON_BITS, familiar_rows, listed_surprises, surprises
from lemmend.text.draft import Draft
from lemmend.text.keys import KeyTable, Spelt
from lemmend.text.lexicon import LOWER, lexicon, list_lines, remembered
from lemmend.text.rules import rule
from lemmend.text.words import ALPHA, HAS_HYPHEN, HAS_LETTER, Words

MISREAD = Judge("misread-letter")
DROPPED = Judge("lost-letter")

# Each printed shape with one that it may be read as.
CONFUSIONS = [(printed, read) for printed, *shapes in map(str.split, list_lines("confusions")) for read in shapes]
ANY_LETTER, SEVERAL, IN_YEAR = range(3)
# The surprise of one confusion of like shapes, and of any other letter in a letter's place.
_CONFUSION_BITS, _ANY_LETTER_BITS = 4, 9
# Shorter words lie too close together for more than one plain confusion.
_LONG = 6
# A word this common is not doubted; and one this common is likely to show a scan's damage.
_SURE_BITS, _EVERYDAY_BITS = 12, 16
# A string that this many articles have is no misreading to start from.
_RARE = 2
# A document shows its damage by this many distinct plain cases, and by one in this many tokens.
_LEAST_CASES, _MOST_TOKENS_A_CASE = 3, 1000

_VERBS = tags.tag_set(tags.AUX, tags.VERB)
_ALIKE = bytes.maketrans(b"bcu01i!|/tf5", b"henollllllss")
_DIGITS = str.maketrans("lio", "110")
_YEAR = re.compile(r"1[5-9]\d\d|20[0-2]\d")


def _outline(word: str) -> bytes:
    """The same for words that look alike: `tbe` and `the`, `govemment` and `government`."""
    return word.replace("rn", "m").replace("li", "h").encode().translate(_ALIKE)


@remembered
def _familiar_words(most_bits: int) -> frozenset[str]:
    return frozenset(lexicon().words.take(familiar_rows(most_bits)).to_pylist())


class _Neighbours:
    """Finds which of some words differ from a string in one letter: `problem` for `prohlem`.

    One wrong letter leaves either the even or the odd letters whole, and few words share those.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._by_even: dict[str, list[str]] = {}
        self._by_odd: dict[str, list[str]] = {}
        for word in words:
            self._by_even.setdefault(word[::2], []).append(word)
            self._by_odd.setdefault(word[1::2], []).append(word)

    def of(self, word: str) -> list[str]:
        """In the order of the wrong letter's place."""
        found = []
        for other in (*self._by_even.get(word[::2], ()), *self._by_odd.get(word[1::2], ())):
            # With another last letter it is as often a fragment, or a word of another language.
            if len(other) == len(word) and other[-1] == word[-1] and sum(map(ne, word, other)) == 1:
                found.append(other)
        return sorted(found, key=lambda other: list(map(ne, word, other)).index(True)) if found else found


@remembered
def _everyday_words() -> tuple[frozenset[bytes], _Neighbours]:
    """Their outlines, and the long ones."""
    book, rows = lexicon(), familiar_rows(_EVERYDAY_BITS)
    everyday = book.words.take(rows[book.columns["level"].take(rows) <= 35]).to_pylist()
    outlines = frozenset(_outline(word) for word in everyday if len(word) > 3 or word in tags.FUNCTION_WORDS)
    return outlines, _Neighbours(word for word in everyday if len(word) >= _LONG)


def _looks_misread(token: str) -> bool:
    word, (outlines, long_words) = token.lower(), _everyday_words()
    if len(word) > 2 and (_outline(word) in outlines or ("~" in word[2:] and word[:2].isalpha())):
        return True
    return len(word) >= _LONG and bool(long_words.of(word))


def _shows_damage(draft: Draft, places: Ints, least: int) -> Bools:
    """Which documents have enough distinct words among these tokens."""
    _, pairs = distinct(draft.doc(places).astype(np.int64) << 32 | draft.token.take(places))
    counts = np.bincount(pairs >> 32, minlength=draft.document_count)
    shown: Bools = (counts >= least) & (counts * _MOST_TOKENS_A_CASE >= draft.lengths)
    return shown


@remembered
def _long_common_words() -> _Neighbours:
    return _Neighbours(word for word in sorted(_familiar_words(COMMON_BITS - 1)) if len(word) >= _LONG - 1)


@remembered
def _confusions_by_start() -> dict[str, list[tuple[str, str, int]]]:
    found = defaultdict(list)
    for kind, (printed, read) in enumerate(CONFUSIONS, IN_YEAR + 1):
        found[read[0]].append((printed, read, kind))
    return found


def _unconfused(word: str) -> Iterator[tuple[str, int]]:
    """The word with one confusion undone, and which that was."""
    confusions = _confusions_by_start()
    for at, letter in enumerate(word):
        for printed, read, kind in confusions.get(letter, ()):
            if word.startswith(read, at):
                yield word[:at] + printed + word[at + len(read) :], kind


def _misreadings(token: str) -> list[tuple[str, int, int]]:
    """The words that this might be, each with the kind of damage and its surprise."""
    word, common = token.lower(), _familiar_words(COMMON_BITS + 2)
    if _YEAR.fullmatch(year := word.translate(_DIGITS)) and sum(map(str.isdigit, word)) > 1:
        return [(year, IN_YEAR, _CONFUSION_BITS)]
    once = dict(_unconfused(word))
    found = {new: (kind, _CONFUSION_BITS) for new, kind in once.items() if new in common}
    if word not in common and _LONG - 1 <= len(word) <= 3 * _LONG:
        found = dict.fromkeys(_long_common_words().of(word), (ANY_LETTER, _ANY_LETTER_BITS)) | found
        twice = (new for near in once for new, _ in _unconfused(near) if new in common)
        found = found or dict.fromkeys(twice, (SEVERAL, 2 * _CONFUSION_BITS))
        farthest = (new for near in once if len(near) > _LONG for new in _long_common_words().of(near))
        found = found or dict.fromkeys(farthest, (SEVERAL, _CONFUSION_BITS + _ANY_LETTER_BITS))
    return [(new, kind, bits) for new, (kind, bits) in found.items()]


def _options(words: Words, chosen: Bools) -> Options:
    found = [(code, *one) for code, own in words.results(_misreadings, chosen).items() for one in own]
    codes = words.codes([new for _, new, _, _ in found])
    owners, kinds, damage = np.array([(code, *rest) for code, _, *rest in found], np.intp).reshape(-1, 3).T
    kept = (kinds == IN_YEAR) | (surprises(words, codes) < surprises(words, words.trait("lower").take(owners)))
    return Options(*(values[kept] for values in (owners, np.ones_like(owners), codes, kinds, damage)))


def _doubted(draft: Draft) -> Bools:
    words = draft.words
    doubted = words.having(HAS_LETTER, lacking=HAS_HYPHEN) & (words.trait("length") > 1) & in_use(draft)
    return doubted & (listed_surprises().take(words.trait("entry")) > _SURE_BITS)


def odd_tokens(draft: Draft) -> tuple[Bools, Bools]:
    """The search for misread letters is slow, so a quick look finds the odd strings, and the documents with several."""
    words = draft.words
    is_rare = (words.listed("level") > 70) & (words.listed("articles") < _RARE) & (words.trait("length") > 2)
    odd = words.matching(_looks_misread, _doubted(draft) & is_rare)
    return odd, _shows_damage(draft, draft.where(odd), _LEAST_CASES - 1)


def misread_candidates(draft: Draft, documents: Bools, chosen: Bools | None = None) -> tuple[Readings, Cases]:
    places = draft.where((_doubted(draft) if chosen is None else chosen) & documents.any())
    places = places[draft.in_documents(places, documents)]
    options = _options(draft.words, draft.words.mask(draft.token.take(places)))
    return likeliest(draft, Readings.of_words(draft, places, options))


def _respelt(draft: Draft, place: int, _: int, new: list[str]) -> list[Piece]:
    old = draft.text(place)
    cased = new[0].upper() if old.isupper() and len(old) > 1 else new[0].capitalize() if old.istitle() else new[0]
    return [piece(cased, draft.tag.item(place))]


def _damaged(draft: Draft, judge: Judge, cases: Cases, telling: Bools) -> tuple[Ints, Bools]:
    """The cases' odds, and which documents have enough plain ones among those that tell."""
    odds, alone, _ = judge.weigh(draft, cases)
    return odds, _shows_damage(draft, cases.places[(alone >= PLAIN) & telling], _LEAST_CASES)


@rule("misread-letter")
def misread_letter(draft: Draft) -> Iterator[Proposal]:
    """The document was scanned, and a letter was read as one of like shape: `tbe` is `the`, and `l923` is `1923`."""
    odd, suspect = odd_tokens(draft)
    if not suspect.any():
        return
    _, cases = misread_candidates(draft, suspect, odd)
    suspect = draft.per_document(cases.places[MISREAD.alone.score(cases.cues) >= PLAIN]) > 0
    if not suspect.any():
        return
    readings, cases = misread_candidates(draft, suspect)
    # A slip of the typist's finger is no sign of a scan.
    odds, scanned = _damaged(draft, MISREAD, cases, readings.kinds != ANY_LETTER)
    rows = np.flatnonzero(draft.in_documents(readings.starts, scanned))
    yield from proposals(draft, readings.take(rows), odds.take(rows), _respelt)
    bars = draft.where(draft.words.among("|") & scanned.any())
    bars = bars[draft.in_documents(bars, scanned) & draft.has(bars - 1, ALPHA) & _VERBS.take(draft.tag.take(bars + 1))]
    for place, cased in zip(bars.tolist(), draft.in_documents(bars, draft.cased).tolist(), strict=True):
        # A table's rule is a bar too, so the verb must be one that follows `I`.
        if lexicon().is_phrase("i", verb := draft.text(place + 1)) and not verb.endswith(("ing", "is")):
            yield Proposal(place, place + 1, [Piece("I" if cased else "i", "i", tags.PRON)])


@remembered
def _beheaded() -> KeyTable:
    """The common words without their first letters."""
    spelt = Spelt(lexicon().words.take(familiar_rows(COMMON_BITS - 2)))
    return KeyTable(np.unique(spelt.keys(spelt.starts + 1, spelt.ends)))


def _after_its_letter(draft: Draft, places: Ints) -> Ints:
    """Those of these tokens that would be a common word with the last letter of the word before."""
    common = _familiar_words(COMMON_BITS - 2)
    places = places[draft.has(places - 1, ALPHA)]
    wholes = (left[-1] + right for left, right in zip(draft.spell(places - 1), draft.spell(places), strict=True))
    return places[
        np.array([word in common and (len(word) > 2 or word in tags.FUNCTION_WORDS) for word in wholes], np.bool_)
    ]


def dropped_places(draft: Draft) -> Ints:
    words = draft.words
    possible = words.having(ALPHA) & (words.trait("case") == LOWER) & (_beheaded().find(words.trait("key")) > 0)
    # Most are everyday words, such as `he` after `that`, and only the rest can show the damage.
    telling = _after_its_letter(
        draft, draft.where(possible & (words.listed("level") > 35) & (words.trait("length") > 2))
    )
    suspect = _shows_damage(draft, telling, _LEAST_CASES - 1)
    places = draft.where(possible & suspect.any())
    return _after_its_letter(draft, places[draft.in_documents(places, suspect)])


def dropped_candidates(draft: Draft, places: Ints) -> tuple[Readings, Cases]:
    new = draft.words.codes(
        [left[-1] + right for left, right in zip(draft.spell(places - 1), draft.spell(places), strict=True)]
    )
    ones = np.ones(len(places), np.intp)
    return likeliest(draft, Readings(places, places + 1, ones, new, ones, 0 * ones))


@rule("lost-letter")
def lost_letter(draft: Draft) -> Iterator[Proposal]:
    """All through the document, a word lost its first letter where the word before ends in the same: `syntactic hoice`
    is `syntactic choice`."""
    if not len(places := dropped_places(draft)):
        return iter(())
    readings, cases = dropped_candidates(draft, places)
    odds, damaged = _damaged(draft, DROPPED, cases, readings.kinds > 0)
    rows = np.flatnonzero(draft.in_documents(readings.starts, damaged))
    return proposals(draft, readings.take(rows), odds.take(rows), _respelt)
