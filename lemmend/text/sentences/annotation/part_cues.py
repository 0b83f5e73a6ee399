"""What holds for every use of a part of a word in one document: its letters, its uses there, and the genre."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, numbers
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.keys import Spelt, as_strings
from lemmend.text.lexicon import lexicon, word_list
from lemmend.text.models import magnitude, share
from lemmend.text.sentences.annotation.acronyms import Definitions
from lemmend.text.sentences.annotation.cues import Uses, in_document, word_cues
from lemmend.text.sentences.annotation.formulas import FORMULA
from lemmend.text.sentences.annotation.spellings import FAMILIAR_ARTICLES
from lemmend.text.words import INFLECTED, Words

_CHEMISTRY = word_list("chemistry_words")
# A word among so many first tokens is likely to be the document's subject.
_OPENING = 40
# A text of fewer tokens shows little of itself. It has no opening, and is taken to have the usual percentage of names.
_SHORT, _USUAL_NAMES = 200, 5
# Each byte as a vowel, a consonant, a digit, the start of a letter with an accent, or something else.
_KINDS = {"a": b"aeiouy", "b": b"bcdfghjklmnpqrstvwxz", "0": b"0123456789", "'": bytes(range(0xC3, 0xC9))}
_SOUNDS = np.array([ord(next((kind for kind in _KINDS if byte in _KINDS[kind]), "?")) for byte in range(256)], np.uint8)
# Of a longer part's sounds, only the first three and the last two count.
_ALL_SOUNDS = 6


def _letter_cues(letters: Spelt) -> dict[str, Ints]:
    """Hashes of each part's first and last letters, and of its sounds, which tell a word from an acronym."""
    sounds, starts, ends = Spelt(as_strings(_SOUNDS.take(letters.text), letters.bounds)), letters.starts, letters.ends
    third, last_two = np.minimum(starts + 3, ends), np.maximum(ends - 2, starts)
    first_sounds = sounds.keys(starts, np.where(ends - starts <= _ALL_SOUNDS, ends, third))
    keys = {
        "start": letters.keys(starts, third),
        "end": letters.keys(last_two, ends),
        "ending": letters.keys(np.maximum(ends - 4, starts), ends),
        "sounds": first_sounds + np.uint64(3) * sounds.keys(last_two, ends),
    }
    return {name: (key >> np.uint64(32)).astype(np.uint32) for name, key in keys.items()}


def _made_of(words: Words, codes: Ints, letters: Spelt) -> Ints:
    """1 for a part that reads as a chemical formula, and 2 for an unknown one that is two familiar words in one."""
    book, starts, ends = lexicon(), letters.starts, letters.ends
    is_formula = words.containing(f"^(?:{FORMULA.pattern})$", words.mask(codes)).take(codes)
    # Each word has at least three letters.
    owners, cuts = letters.cuts(starts + 2, (ends - 2) * (words.trait("entry").take(codes) == 0))
    halves = letters.keys(starts.take(owners), cuts), letters.keys(cuts, ends.take(owners))
    left, right = (book.columns["articles"].take(book.find(half)) >= FAMILIAR_ARTICLES for half in halves)
    kinds = is_formula.astype(np.int8)
    kinds[owners[left & right]] = 2
    return kinds


def _genre_cues(draft: Draft) -> dict[str, Ints]:
    """For each document: its field, how full of names it is, and its length."""
    lengths = np.maximum(draft.lengths, 1)
    names = draft.per_document(np.flatnonzero(draft.tag == tags.PROPN))
    is_chemical = draft.mentions(_CHEMISTRY) * 300 > lengths
    # By convention a mouse gene is Pax6, and a human one PAX6.
    mice, humans = draft.mentions(("mouse", "mice")), draft.mentions(("human", "patients"))
    return {
        "genre": is_scientific(draft) + 2 * is_chemical,
        "murine": (mice * 1000 > lengths) * (1 + (mice > humans) + (mice > 4 * humans)),
        "names": magnitude((names * 100 + _USUAL_NAMES * _SHORT) // (lengths + _SHORT)),
        "size": np.clip(magnitude(lengths), 10, 13),
    }


def _among(keys: Ints, others: Ints) -> Bools:
    return numbers(pc.is_in(keys, pa.array(others)))


def _definition(draft: Draft, keys: Ints, defined: Definitions) -> Ints:
    """1 where the document defines the part, its singular or its plural as an acronym; 3 where as mere initials."""
    forms = [form for word in draft.spell(defined.places) for form in (word, word.removesuffix("s"), word + "s")]
    acronyms = in_document(np.repeat(draft.doc(defined.places), 3), draft.words.find(forms))
    kinds: Ints = _among(keys, acronyms) + 2 * _among(keys, acronyms[::3][defined.are_initials])
    return kinds


def _has_singular(words: Words, keys: Ints, docs: Ints, codes: Ints) -> Bools:
    """Which rare parts end in `s`, and stand in their document without it too."""
    plurals = np.flatnonzero((words.listed("level").take(codes) > 50) & words.having(INFLECTED).take(codes))
    singulars = words.find([word[:-1] * word.endswith("s") for word in words.spell(codes.take(plurals))])
    found = np.zeros(len(keys), np.bool_)
    found[plurals] = _among(in_document(docs.take(plurals), singulars), keys)
    return found


def part_cues(draft: Draft, places: Ints, uses: Uses, keys: Ints, defined: Definitions) -> dict[str, Ints | Bools]:
    """A value for each group of `uses`, whose tokens are at `places`. `keys` has its document and its part."""
    words, docs, codes = draft.words, keys >> 32, keys & 0xFFFFFFFF
    before, tag, after = (draft.tag.take(places + offset) for offset in (-1, 0, 1))
    is_early = places - draft.extents[:, 0].take(docs).take(uses.groups) < _OPENING
    which, present = distinct(codes)
    letters = Spelt(words.array(present))
    return {
        **word_cues(words, codes),
        **{name: cue.take(which) for name, cue in _letter_cues(letters).items()},
        **{name: cue.take(docs) for name, cue in _genre_cues(draft).items()},
        "made_of": _made_of(words, present, letters).take(which),
        "defined": _definition(draft, keys, defined),
        "plural": _has_singular(words, keys, docs, codes),
        "early": (uses.count(is_early) > 0) & (draft.lengths.take(docs) > _SHORT),
        "uses": np.minimum(magnitude(uses.sizes), 6),
        "proper": share(uses.count(tag == tags.PROPN), uses.sizes),
        "determined": share(uses.count(before == tags.DET), uses.sizes),
        "beside_name": share(uses.count((before == tags.PROPN) | (after == tags.PROPN)), uses.sizes),
    }
