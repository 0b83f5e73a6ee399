"""Hyphens inside a word: those that the Reader deleted at the end of a line, and those left behind there."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, numbers, ranges, run_starts
from lemmend.text.changes import Piece, Proposal
from lemmend.text.clean.compounds import CLOSED, OPEN, UNUSED, Halves, hyphen_cases, hyphen_density, hyphenated_places
from lemmend.text.clean.judge import LEAST_ODDS, LEAST_SUGGESTED, Cases, Judge
from lemmend.text.clean.links import links
from lemmend.text.clean.pieces import in_use, pairings, piece
from lemmend.text.draft import Draft
from lemmend.text.keys import Keys, Spelt, hyphenated, key_of, scales
from lemmend.text.lexicon import LOWER, UNLISTED, lexicon, remembered
from lemmend.text.models import probability
from lemmend.text.morphology import lemma_of, likely_tag
from lemmend.text.rules import rule
from lemmend.text.words import (
    ALPHA,
    EDGE,
    ENDS_ALNUM,
    HAS_DIGIT,
    HAS_HYPHEN,
    HAS_LETTER,
    HAS_MARK,
    HAS_STOP,
    LONGEST_WORD,
    OPENS_ALNUM,
    Words,
)

LOST, STRAY = Judge("lost-hyphen"), Judge("stray-hyphen")

# A word that this many articles have is right as it stands, unless its own document hyphenates it.
_ESTABLISHED = 300
# A known word may end a new compound if this many articles have it; after an unknown part, if it ends this many.
_LEAST_ARTICLES, _LEAST_COMPOUNDS = 5, 10
# Unless its document shows one, no hyphen is looked for in a word that is closed this many times as often as not, nor
# before an ending that closes this many times as many compounds: `however`, `-ness`.
_FAR_MORE, _MOSTLY = 6, 3
# Compounds that stand within this many tokens of each other may be built alike.
_NEARBY = 12
# In half bits: some 60 articles, and four times as many.
_WIDESPREAD, _FAR_COMMONER = 13, 4
# In 2,000 words.
_HARDLY_ANY_HYPHENS = 8
# One odd hyphen may be the writer's: `re-cover`, `to-day`. It takes this many other plain cases to show damage.
_LEAST_OTHER_STRAYS = 2
# A word's cuts are kept as the bits of one number, so it has none past this many bytes.
_FARTHEST_CUT = 63


def _takes_number(keys: Keys, rows: Ints) -> Bools:
    """`2department` is an affiliation with its number; only some words take one, as `fold` does."""
    book, small = lexicon(), [str(number) for number in range(1, 13)]
    numerals = np.array(list(map(key_of, small)), np.uint64), scales(np.array(list(map(len, small))))
    compounds = book.find(hyphenated(*numerals, keys[:, None]).ravel()).reshape(-1, len(small))
    takes: Bools = (book.columns["level"].take(rows) > 50) | compounds.any(axis=1)
    return takes


def _cuts(words: pa.Array) -> Keys:
    """Where the lexicon could see a hyphen in each word. Bit 3 stands for the cut after three bytes: `low|resource`.

    One cut of a part is that of the commonest listed compound. A new part may also be cut before a known ending.
    """
    book, spelt = lexicon(), Spelt(words)
    articles, level = book.columns["articles"], book.columns["level"]
    owners, starts, ends = spelt.parts()
    entries = book.find(spelt.keys(starts, ends))
    is_open = (articles.take(entries) < _ESTABLISHED) & (spelt.count(spelt.text == ord("/"), starts, ends) == 0)
    is_new = (articles.take(entries) < 2) & (level.take(entries) > 70)
    parts, cuts = spelt.cuts(starts, np.where(is_open, ends, starts))
    starts, ends = starts.take(parts), ends.take(parts)
    lefts, rights = spelt.keys(starts, cuts), spelt.keys(cuts, ends)

    compounds = book.find(hyphenated(lefts, scales(cuts - starts), rights))
    listed = np.flatnonzero(compounds)
    listed = listed[np.lexsort((-listed, -articles.take(compounds.take(listed)).astype(np.int32), parts.take(listed)))]
    listed = listed[run_starts(parts.take(listed))]
    closed = articles.take(entries.take(parts.take(listed)))
    listed = listed[closed // _FAR_MORE <= articles.take(compounds.take(listed))]

    rows = np.flatnonzero(is_new.take(parts))
    endings = book.find(rights.take(rows))
    kept = np.flatnonzero(articles.take(endings) >= _LEAST_ARTICLES)
    kept = kept[spelt.lengths(cuts[rows[kept]], ends[rows[kept]]) > 2]
    rows, endings = rows.take(kept), endings.take(kept)
    hyphens, compounds = (book.columns[name].take(endings) for name in ("hyphen_right", "closed_right"))
    is_likely = (hyphens >= _LEAST_COMPOUNDS) | ((cuts - starts > 2).take(rows) & (book.find(lefts.take(rows)) > 0))
    is_likely = (is_likely & (compounds // _MOSTLY <= hyphens)) | spelt.digits.take(cuts.take(rows) - 1)

    rows = np.append(listed, rows[is_likely])
    after_number = rows[spelt.count(~spelt.digits, starts.take(rows), cuts.take(rows)) == 0]
    numbered = rights.take(after_number)
    rows = np.setdiff1d(rows, after_number[~_takes_number(numbered, book.find(numbered))])
    owners = owners.take(parts.take(rows))
    bits, found = cuts.take(rows) - spelt.starts.take(owners), np.zeros(len(words), np.uint64)
    np.bitwise_or.at(found, owners, (bits <= _FARTHEST_CUT).astype(np.uint64) << bits.astype(np.uint64))
    return found


def _hyphens(spelt: Spelt) -> tuple[Ints, Ints, Ints, Ints]:
    """Each hyphen: whose it is, where the part before it starts, where it stands, and where the next part ends."""
    owners, starts, ends = spelt.parts()
    rows = np.flatnonzero(owners[1:] == owners[:-1])
    return owners.take(rows), starts.take(rows), ends.take(rows), ends.take(rows + 1)


def _closed(spelt: Spelt, starts: Ints, hyphens: Ints, ends: Ints) -> Keys:
    """The keys of these stretches without those hyphens."""
    return spelt.keys(starts, hyphens) + scales(hyphens - starts) * spelt.keys(hyphens + 1, ends)


def _shown_cuts(words: Words, plain: Bools) -> tuple[Ints, Ints, Ints]:
    """The strings that the shard has with a hyphen too, where that stands, and the hyphenated string."""
    codes = np.flatnonzero(plain & words.having(HAS_HYPHEN))
    spelt = Spelt(words.array(codes))
    owners, _, hyphens, _ = _hyphens(spelt)
    starts, ends = spelt.starts.take(owners), spelt.ends.take(owners)
    closed = words.find_keys(_closed(spelt, starts, hyphens, ends))
    kept = plain.take(closed) & (hyphens + 1 < ends)
    return closed[kept], (hyphens - starts)[kept], codes.take(owners[kept])


def _halves(words: Words, codes: Ints, cuts: Ints, gap: int) -> Halves:
    """Each string's bytes before its cut, and those from `gap` after it."""
    which, pairs = distinct(codes.astype(np.int64) << 32 | cuts)
    spelt = Spelt(words.array(pairs >> 32))
    cuts = spelt.starts + (pairs & 0xFFFFFFFF)
    return Halves(spelt.slices(spelt.starts, cuts), spelt.slices(cuts + gap, spelt.ends), which)


def _may_have_lost(draft: Draft, places: Ints) -> Bools:
    """Only the Reader's lower-casing step deletes hyphens, and the source text shows where it did."""
    return ~draft.in_documents(places, draft.cased) & ~draft.aligned.take(draft.origin.take(places))


def _possible_cuts(draft: Draft) -> tuple[Ints, Ints]:
    """Places, each as often as its token has cuts, and those cuts."""
    words = draft.words
    plain = words.having(HAS_LETTER | OPENS_ALNUM) & (words.trait("length") > 2) & in_use(draft)
    plain &= words.having(HAS_HYPHEN, lacking=HAS_STOP) | ~words.having(HAS_MARK) | words.having(HAS_DIGIT | ENDS_ALNUM)
    plain &= (words.trait("case") == LOWER) & (words.trait("length") <= LONGEST_WORD)
    rare = plain & (words.listed("articles") < _ESTABLISHED) & ~links(words)
    codes = np.flatnonzero(rare)
    bits = words.table(_cuts, codes, "<u8")
    rows, cuts = np.divmod(np.flatnonzero(np.unpackbits(bits[bits > 0].view(np.uint8), bitorder="little")), 64)
    listed = codes[bits > 0].take(rows), cuts, np.full(len(cuts), EDGE)
    options = np.concatenate([listed, _shown_cuts(words, plain)], axis=1)
    codes, cuts, shown_by = options.take(np.lexsort(options[::-1]), axis=1)

    places = draft.where(words.mask(codes))
    places = places[_may_have_lost(draft, places)]
    tokens, rows = pairings(draft.token.take(places), codes)
    places, cuts, shown_by = places.take(tokens), cuts.take(rows), shown_by.take(rows)
    kept = run_starts(places) | run_starts(cuts)
    # Only a word's own document vouches for a hyphen that the lexicon does not see.
    shown = np.flatnonzero(kept & (shown_by != EDGE))
    kept[shown] = draft.uses(draft.doc(places.take(shown)), shown_by.take(shown)) > 0
    return places[kept], cuts[kept]


def lost_candidates(draft: Draft) -> tuple[Cases, Halves]:
    """The tokens that might have lost a hyphen between these halves. A token may stand several times."""
    words, (places, cuts) = draft.words, _possible_cuts(draft)
    halves = _halves(words, draft.token.take(places), cuts, 0)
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


def _best(cases: Cases, odds: Ints, halves: Halves, link: str) -> Iterator[tuple[int, int, str, float]]:
    """For each token with a likely case, the likeliest: its row, its place, the new word and its probability."""
    rows = np.flatnonzero(odds >= LEAST_SUGGESTED)
    rows = rows[np.lexsort((-odds.take(rows), cases.places.take(rows)))]
    rows = rows[run_starts(cases.places.take(rows))]
    places, chances = cases.places.take(rows), probability(odds.take(rows))
    return zip(rows.tolist(), places.tolist(), halves.joined(link, rows), chances.tolist(), strict=True)


def stray_candidates(draft: Draft) -> tuple[Cases, Halves]:
    """The hyphens without which the parts beside them would be a word, and no rarer one."""
    words, book = draft.words, lexicon()
    chosen = words.having(HAS_HYPHEN | HAS_LETTER | OPENS_ALNUM, lacking=HAS_STOP)
    codes = np.flatnonzero(chosen & (words.trait("length") <= LONGEST_WORD))
    spelt = Spelt(pc.ascii_lower(words.array(codes)))
    owners, starts, hyphens, ends = _hyphens(spelt)
    entries = book.find(_closed(spelt, starts, hyphens, ends))
    opened, articles = book.find(spelt.keys(starts, ends)), book.columns["articles"]
    kept = numbers(pc.utf8_is_alpha(book.words.take(entries))) & (articles.take(opened) <= articles.take(entries))
    kept &= np.minimum(spelt.lengths(starts, hyphens), spelt.lengths(hyphens + 1, ends)) > 1
    codes, cuts = codes.take(owners[kept]), (hyphens - spelt.starts.take(owners))[kept]
    places = draft.where(words.mask(codes))
    tokens, rows = pairings(draft.token.take(places), codes)
    halves = _halves(words, codes.take(rows), cuts.take(rows), 1)
    return hyphen_cases(draft, places.take(tokens), halves, OPEN), halves


@rule("stray-hyphen")
def stray_hyphen(draft: Draft) -> Iterator[Proposal]:
    """The lines were run together with their hyphens, all through the document: `di-rectly` is `directly`."""
    cases, halves = stray_candidates(draft)
    odds, _, others = STRAY.weigh(draft, cases)
    for row, place, word, chance in _best(cases, odds, halves, ""):
        doubtful = odds[row] < LEAST_ODDS or others[row] < _LEAST_OTHER_STRAYS
        yield Proposal(place, place + 1, [piece(word, draft.tag.item(place))], chance, doubtful)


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


def _by_analogy(draft: Draft) -> Iterator[tuple[int, str]]:
    """Unknown strings with the head of one compound nearby and the tail of another: `bper` by `b-loc` and `i-per`."""
    words, places = draft.words, hyphenated_places(draft)
    which, codes = distinct(draft.token.take(places))
    spelt = Spelt(words.array(codes))
    owners, starts, hyphens, ends = _hyphens(spelt)
    rows = np.where(np.bincount(owners, minlength=len(codes)) == 1, np.searchsorted(owners, np.arange(len(codes))), -1)
    places, rows = (values[rows.take(which) >= 0] for values in (places, rows.take(which)))
    firsts = np.searchsorted(places, places - _NEARBY)
    counts = np.searchsorted(places, places + _NEARBY, "right") - firsts
    places, heads, tails = np.repeat(places, counts), np.repeat(rows, counts), rows.take(ranges(firsts, counts))
    keys = spelt.keys(starts, hyphens).take(heads), spelt.keys(hyphens + 1, ends).take(tails)
    closed = words.find_keys(keys[0] + scales(hyphens - starts).take(heads) * keys[1])
    kept = np.flatnonzero((words.having(ALPHA) & (words.trait("entry") == 0)).take(closed) & (heads != tails))
    around = (places.take(kept)[:, None] + np.arange(-_NEARBY, _NEARBY + 1)).clip(0, len(draft) - 1)
    found, steps = np.nonzero(draft.token.take(around) == closed.take(kept)[:, None])
    targets, kept = around[found, steps], kept.take(found)
    allowed = _may_have_lost(draft, targets) & (draft.doc(targets) == draft.doc(places.take(kept)))
    for place, head in zip(targets[allowed].tolist(), heads.take(kept[allowed]).tolist(), strict=True):
        word, size = draft.text(place).encode(), hyphens[head] - starts[head]
        yield place, (word[:size] + b"-" + word[size:]).decode()


@remembered
def _compound(word: str, given: int) -> Piece:
    last, tag = word.rpartition("-")[2], given
    if last.isalpha() and given != tags.PROPN:
        tag = likely_tag(last, given)
        is_verb = word.partition("-")[0] in tags.PREFIXES and given == tags.VERB
        tag = tag if tag in (tags.NOUN, tags.PROPN) or is_verb else tags.ADJ
    return Piece(word, lemma_of(word, tag), tag)


@rule("lost-hyphen")
def lost_hyphen(draft: Draft) -> Iterator[Proposal]:
    """The Reader deletes a hyphen at the end of a line: `lowresource` is `low-resource`."""
    cases, halves = lost_candidates(draft)
    odds = _as_shown(draft, cases, LOST.weigh(draft, cases).odds)
    found = {
        place: (word, chance, odds[row] < LEAST_ODDS) for row, place, word, chance in _best(cases, odds, halves, "-")
    }
    for place, word in _by_analogy(draft):
        if place not in found or found[place][2]:
            found[place] = word, probability(np.array(LEAST_ODDS)).item(), False
    for place, (word, chance, doubtful) in found.items():
        yield Proposal(place, place + 1, [_compound(word, draft.tag.item(place))], chance, doubtful)
