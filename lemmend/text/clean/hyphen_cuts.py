"""The places in a word where a hyphen may be missing, or be too many. A cut is a count of bytes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Bools, Ints, distinct, numbers, ranges, run_starts
from lemmend.text.clean.compounds import Halves, hyphenated_places
from lemmend.text.clean.links import links
from lemmend.text.clean.pieces import in_use, pairings
from lemmend.text.draft import Draft
from lemmend.text.keys import Keys, Spelt, hyphenated, key_of, scales
from lemmend.text.lexicon import LOWER, lexicon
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

# Unless its own document hyphenates it, a word is right as it stands if this many articles have it, or this many times
# as many as have it with a hyphen.
_ESTABLISHED, _FAR_MORE = 300, 6
# A known word may end a new compound if this many articles have it; after an unknown part, if it ends this many.
_LEAST_ARTICLES, _LEAST_COMPOUNDS = 5, 10
# An ending such as `less` takes no hyphen: it closes this many times as many compounds as it hyphenates.
_MOSTLY = 3
# Compounds that stand within this many tokens of each other may be built alike.
_NEARBY = 12
# A word's cuts are kept as the bits of one number.
_CUT_BITS = 64
_NUMERALS = [str(number) for number in range(1, 13)]


def _listed(spelt: Spelt, starts: Ints, cuts: Ints, ends: Ints, closed: Ints) -> Ints:
    """For each part, the row of the cut that makes the commonest listed compound. `closed` articles have it uncut."""
    keys = hyphenated(spelt.keys(starts, cuts), scales(cuts - starts), spelt.keys(cuts, ends))
    entries = lexicon().find(keys)
    rows = np.flatnonzero(entries > 0)
    opened = lexicon().columns["articles"].take(entries.take(rows)).astype(np.int32)
    order = np.lexsort((-rows, -opened, starts.take(rows)))
    rows, opened = rows.take(order), opened.take(order)
    best: Ints = rows[run_starts(starts.take(rows)) & (closed.take(rows) // _FAR_MORE <= opened)]
    return best


def _before_ending(spelt: Spelt, starts: Ints, cuts: Ints, ends: Ints) -> Ints:
    """The rows of the cuts before a known word that may end a new compound."""
    book = lexicon()
    endings = book.find(spelt.keys(cuts, ends))
    rows = np.flatnonzero(book.columns["articles"].take(endings) >= _LEAST_ARTICLES)
    starts, cuts, ends, endings = (values.take(rows) for values in (starts, cuts, ends, endings))
    hyphens, closed = (book.columns[name].take(endings) for name in ("hyphen_right", "closed_right"))
    follows_word = (cuts - starts > 2) & (book.find(spelt.keys(starts, cuts)) > 0)
    is_likely = ((hyphens >= _LEAST_COMPOUNDS) | follows_word) & (closed // _MOSTLY <= hyphens)
    likely: Ints = rows[(is_likely | spelt.digits.take(cuts - 1)) & (spelt.lengths(cuts, ends) > 2)]
    return likely


def _takes_number(keys: Keys) -> Bools:
    """`2department` is an affiliation with its number; only some words take one, as `fold` does."""
    book, sizes = lexicon(), np.array(list(map(len, _NUMERALS)))
    numbered = hyphenated(np.array(list(map(key_of, _NUMERALS)), np.uint64), scales(sizes), keys[:, None])
    is_listed = book.find(numbered.ravel()).reshape(numbered.shape).any(axis=1)
    takes: Bools = is_listed | (book.columns["level"].take(book.find(keys)) > 50)
    return takes


def _cut_bits(words: pa.Array) -> Keys:
    """Where the lexicon could see a hyphen in each word. Bit 3 stands for the cut after three bytes: `low|resource`."""
    book, spelt = lexicon(), Spelt(words)
    owners, starts, ends = spelt.parts()
    entries = book.find(spelt.keys(starts, ends))
    articles, level = (book.columns[name].take(entries) for name in ("articles", "level"))
    is_doubted = (articles < _ESTABLISHED) & (spelt.count(spelt.text == ord("/"), starts, ends) == 0)
    parts, cuts = spelt.cuts(starts, np.where(is_doubted, ends, starts))
    starts, ends = starts.take(parts), ends.take(parts)
    new = np.flatnonzero(((articles < 2) & (level > 70)).take(parts))
    new = new.take(_before_ending(spelt, starts.take(new), cuts.take(new), ends.take(new)))
    rows = np.append(_listed(spelt, starts, cuts, ends, articles.take(parts)), new)

    starts, cuts, ends, owners = starts.take(rows), cuts.take(rows), ends.take(rows), owners.take(parts.take(rows))
    kept = spelt.count(~spelt.digits, starts, cuts) > 0
    kept[~kept] = _takes_number(spelt.keys(cuts[~kept], ends[~kept]))
    cuts, bits = cuts - spelt.starts.take(owners), np.zeros(len(words), np.uint64)
    np.bitwise_or.at(bits, owners, (kept & (cuts < _CUT_BITS)).astype(np.uint64) << cuts.astype(np.uint64))
    return bits


def _hyphens(spelt: Spelt) -> tuple[Ints, Ints, Ints, Ints]:
    """Each hyphen: whose it is, where the part before it starts, where it stands, and where the next part ends."""
    owners, starts, ends = spelt.parts()
    rows = np.flatnonzero(owners[1:] == owners[:-1])
    return owners.take(rows), starts.take(rows), ends.take(rows), ends.take(rows + 1)


def _closed(spelt: Spelt, starts: Ints, hyphens: Ints, ends: Ints) -> Keys:
    """The keys of these stretches without those hyphens."""
    return spelt.keys(starts, hyphens) + scales(hyphens - starts) * spelt.keys(hyphens + 1, ends)


def _by_lexicon(words: Words, plain: Bools) -> tuple[Ints, Ints]:
    """Strings, each as often as it has cuts, and those cuts."""
    codes = np.flatnonzero(plain & (words.listed("articles") < _ESTABLISHED) & ~links(words))
    bits = words.table(_cut_bits, codes, "<u8")
    set_bits = np.flatnonzero(np.unpackbits(bits[bits > 0].view(np.uint8), bitorder="little"))
    return codes[bits > 0].take(set_bits // _CUT_BITS), set_bits % _CUT_BITS


def _by_example(words: Words, plain: Bools) -> tuple[Ints, Ints, Ints]:
    """The strings that the shard has with a hyphen too, where that stands, and the hyphenated string."""
    codes = np.flatnonzero(plain & words.having(HAS_HYPHEN))
    spelt = Spelt(words.array(codes))
    owners, _, hyphens, _ = _hyphens(spelt)
    starts, ends = spelt.starts.take(owners), spelt.ends.take(owners)
    closed = words.find_keys(_closed(spelt, starts, hyphens, ends))
    kept = plain.take(closed) & (hyphens + 1 < ends)
    return closed[kept], (hyphens - starts)[kept], codes.take(owners[kept])


def _halves(draft: Draft, places: Ints, cuts: Ints, gap: int) -> Halves:
    """Each token's bytes before its cut, and those from `gap` after it."""
    which, pairs = distinct(draft.token.take(places).astype(np.int64) << 32 | cuts)
    spelt = Spelt(draft.words.array(pairs >> 32))
    cuts = spelt.starts + (pairs & 0xFFFFFFFF)
    return Halves(spelt.slices(spelt.starts, cuts), spelt.slices(cuts + gap, spelt.ends), which)


def _may_have_lost(draft: Draft, places: Ints) -> Bools:
    """Only the Reader's lower-casing step deletes hyphens, and the source text shows where it did."""
    return ~draft.in_documents(places, draft.cased) & ~draft.aligned.take(draft.origin.take(places))


def possible(draft: Draft) -> tuple[Ints, Halves]:
    """The tokens that might have lost a hyphen between these halves. A token may stand several times."""
    words = draft.words
    plain = words.having(HAS_LETTER | OPENS_ALNUM) & (words.trait("length") > 2) & in_use(draft)
    plain &= words.having(HAS_HYPHEN, lacking=HAS_STOP) | ~words.having(HAS_MARK) | words.having(HAS_DIGIT | ENDS_ALNUM)
    plain &= (words.trait("case") == LOWER) & (words.trait("length") <= LONGEST_WORD)
    codes, cuts = _by_lexicon(words, plain)
    options = np.concatenate([(codes, cuts, np.full(len(cuts), EDGE)), _by_example(words, plain)], axis=1)
    codes, cuts, examples = options.take(np.lexsort(options[::-1]), axis=1)

    places = draft.where(words.mask(codes))
    places = places[_may_have_lost(draft, places)]
    tokens, rows = pairings(draft.token.take(places), codes)
    places, cuts, examples = places.take(tokens), cuts.take(rows), examples.take(rows)
    kept = run_starts(places) | run_starts(cuts)
    # An example counts in its own document alone.
    shown = np.flatnonzero(kept & (examples != EDGE))
    kept[shown] = draft.uses(draft.doc(places.take(shown)), examples.take(shown)) > 0
    return places[kept], _halves(draft, places[kept], cuts[kept], 0)


def by_analogy(draft: Draft) -> Iterator[tuple[int, str]]:
    """Unknown strings with the head of one compound nearby and the tail of another: `bper` by `b-loc` and `i-per`."""
    words, places = draft.words, hyphenated_places(draft)
    places = places[words.containing("^[^-]+-[^-]+$", words.having(HAS_HYPHEN)).take(draft.token.take(places))]
    spelt = Spelt(words.array(draft.token.take(places)))
    _, starts, hyphens, ends = _hyphens(spelt)
    # Each compound is paired with each that stands near it.
    firsts = np.searchsorted(places, places - _NEARBY)
    counts = np.searchsorted(places, places + _NEARBY, "right") - firsts
    heads, tails = np.repeat(np.arange(len(places)), counts), ranges(firsts, counts)
    head_keys, tail_keys = spelt.keys(starts, hyphens).take(heads), spelt.keys(hyphens + 1, ends).take(tails)
    closed = words.find_keys(head_keys + scales(hyphens - starts).take(heads) * tail_keys)
    kept = (words.having(ALPHA) & (words.trait("entry") == 0)).take(closed)
    kept &= draft.token.take(places.take(heads)) != draft.token.take(places.take(tails))
    kept &= draft.doc(places.take(heads)) == draft.doc(places.take(tails))
    heads, closed = heads[kept], closed[kept]

    around = (places.take(heads)[:, None] + np.arange(-_NEARBY, _NEARBY + 1)).clip(0, len(draft) - 1)
    is_found = draft.token.take(around) == closed[:, None]
    found, heads = around[is_found], heads.take(np.nonzero(is_found)[0])
    kept = _may_have_lost(draft, found) & (draft.doc(found) == draft.doc(places.take(heads)))
    for place, cut in zip(found[kept].tolist(), (hyphens - starts).take(heads[kept]).tolist(), strict=True):
        word = draft.text(place).encode()
        yield place, (word[:cut] + b"-" + word[cut:]).decode()


def at_syllables(draft: Draft) -> tuple[Ints, Halves]:
    """The hyphens without which the parts beside them would be a word, and no rarer one."""
    words, book = draft.words, lexicon()
    chosen = words.having(HAS_HYPHEN | HAS_LETTER | OPENS_ALNUM, lacking=HAS_STOP)
    codes = np.flatnonzero(chosen & (words.trait("length") <= LONGEST_WORD))
    spelt = Spelt(pc.ascii_lower(words.array(codes)))
    owners, starts, hyphens, ends = _hyphens(spelt)
    closed, opened = book.find(_closed(spelt, starts, hyphens, ends)), book.find(spelt.keys(starts, ends))
    kept = book.columns["articles"].take(opened) <= book.columns["articles"].take(closed)
    kept &= numbers(pc.utf8_is_alpha(book.words.take(closed)))
    kept &= np.minimum(spelt.lengths(starts, hyphens), spelt.lengths(hyphens + 1, ends)) > 1
    codes, cuts = codes.take(owners[kept]), (hyphens - spelt.starts.take(owners))[kept]
    places = hyphenated_places(draft)
    tokens, rows = pairings(draft.token.take(places), codes)
    return places.take(tokens), _halves(draft, places.take(tokens), cuts.take(rows), 1)
