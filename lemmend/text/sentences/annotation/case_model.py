"""The case network, and the evidence that it weighs for each word that might have had capitals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, distinct, numbers, offsets, ranges
from lemmend.text.draft import Draft
from lemmend.text.genre import is_scientific
from lemmend.text.lexicon import word_list
from lemmend.text.models import UNIT, Context, Cue, magnitude, share
from lemmend.text.sentences.annotation import acronyms
from lemmend.text.sentences.annotation.case_screen import capital_odds, elsewhere, screen_context, step, verdict_cues
from lemmend.text.sentences.annotation.cues import Uses, in_document, initials, token_cues, word_cues
from lemmend.text.sentences.annotation.network import Network
from lemmend.text.sentences.annotation.spellings import listed_cases, look, parts_of
from lemmend.text.sentences.annotation.surnames import addressed
from lemmend.text.words import HAS_MARK, INFLECTED, Words

# A word passes the screen if its odds of a capital are better than about 1 to 33.
_LEAST_ODDS = -7 * UNIT // 2

# A name that ends in _ is the part's, not its token's.
CASE = Network(
    "case",
    classes=4,
    width=32,
    features={
        14: "rank_, rank-1, tag-1 tag tag+1",
        13: "stem, start, ending",
        12: """common+1, common-2, common+2, head, suffix_, sounds, end form, sibling, shape slot, usual_ support_,
        odds_ tag, dictionary_ classes_, name_ cited_, topic_ tag, whole slot, murine shape_ form, murine usual_,
        odds-1 initial-1 name-1, odds+1 name+1, topic-1 tag-1, topic+1 tag+1,
        left_pair, right_pair, style build, initial opens+1 space-1 space joinable,
        uses proper, determined beside_name, left_bond left_phrase, right_bond right_phrase,
        defined expansion plural early, genre names size, verdict others, others_likely all_uses,
        verdict-1 usually_before, verdict+1 usually_after, verdict-2 verdict+2, phrase_before phrase_after""",
        9: "opener, closer",
    },
)
_CHEMISTRY = word_list("chemistry_words")
# A word among so many first tokens is likely to be the document's subject.
_OPENING = 40
# A text of fewer tokens shows little of itself. It has no opening, and is taken to have the usual percentage of names.
_SHORT, _USUAL_NAMES = 200, 5


@dataclass
class Parts:
    """One row for each part of a token whose case is in doubt."""

    context: Context
    codes: Ints
    numbers: Ints
    uses: Uses


def _split(words: Words, tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """For each token how many parts it has, and for each part its code and its case in the whole's usual spelling."""
    marked = np.flatnonzero(words.mask(tokens) & words.having(HAS_MARK))
    strings = words.spell(marked)
    parts = list(map(parts_of, strings))
    size = len(words)
    counts, firsts = np.ones(size, np.intp), np.arange(size)
    counts[marked] = list(map(len, parts))
    firsts[marked] = size + offsets(counts[marked])[:-1]
    codes = np.concatenate([np.arange(size), words.codes([part for own in parts for part in own])])
    cases = np.concatenate(
        [np.zeros(size, np.intp), np.array([case for word in strings for case in listed_cases(word)], np.intp)]
    )
    rows = ranges(firsts.take(tokens), counts.take(tokens))
    return counts.take(tokens), codes.take(rows), cases.take(rows)


def _among(keys: Ints, others: Ints) -> Bools:
    return numbers(pc.is_in(keys, pa.array(others)))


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


def _document_cues(draft: Draft, places: Ints, uses: Uses, keys: Ints, defined: acronyms.Definitions) -> dict[str, Cue]:
    """What all the uses of each part in its document show."""
    words, tag = draft.words, draft.tag
    docs, codes = keys >> 32, keys & 0xFFFFFFFF
    forms = [form for word in draft.spell(defined.places) for form in (word, word.removesuffix("s"), word + "s")]
    initialisms = defined.places[defined.are_initials]
    plurals = np.flatnonzero((words.listed("level") > 50).take(codes) & words.having(INFLECTED).take(codes))
    singulars = words.find([word[:-1] * word.endswith("s") for word in words.spell(codes.take(plurals))])
    has_singular = np.zeros(len(keys), np.bool_)
    has_singular[plurals] = _among(in_document(docs.take(plurals), singulars), keys)
    cues = {
        "uses": np.minimum(magnitude(uses.sizes), 6),
        "proper": uses.share(tag.take(places) == tags.PROPN),
        "determined": uses.share(tag.take(places - 1) == tags.DET),
        "beside_name": uses.share((tag.take(places - 1) == tags.PROPN) | (tag.take(places + 1) == tags.PROPN)),
        "defined": _among(keys, in_document(np.repeat(draft.doc(defined.places), 3), words.find(forms)))
        + 2 * _among(keys, in_document(draft.doc(initialisms), draft.token.take(initialisms))),
        "plural": has_singular,
        "early": uses.total(places - draft.extents[:, 0].take(draft.doc(places)) < _OPENING).astype(np.bool_)
        & (draft.lengths.take(docs) > _SHORT),
    }
    cues |= {name: cue.take(docs) for name, cue in _genre_cues(draft).items()}
    return {name: cue.astype(np.uint32).take(uses.groups) for name, cue in cues.items()}


def _phrase_cues(draft: Draft, places: Ints, uses: Uses, odds: Ints) -> dict[str, Cue]:
    """On each side: how often, and in what share of its uses, a part has this same neighbour, as the words of a name
    do; and the screen's verdict on it there."""
    cues: dict[str, Cue] = {}
    sizes, own, inside = uses.sizes.take(uses.groups), odds.take(places), ~initials(draft).take(places)
    for side, way in (("left", -1), ("right", 1)):
        phrases = Uses(distinct(in_document(uses.groups, draft.token.take(places + way)))[0])
        together = phrases.sizes.take(phrases.groups)
        bond = np.minimum(magnitude(together) - 1, 3) * 4 + share(together, sizes) // 2
        cues[f"{side}_bond"] = bond * (together > 1)
        cues[f"{side}_phrase"] = elsewhere(phrases, own, inside, slice(None))
    return cues


def _part_cues(words: Words, codes: Ints) -> dict[str, Ints]:
    """What each part's spelling and the lexicon show."""
    which, present = distinct(codes)
    looks = words.values(look, present, (np.uint32, 6))
    cues = dict(zip(("form", "sounds", "stem", "start", "end", "ending"), looks.T, strict=True))
    cues |= {f"{name}_": values for name, values in word_cues(words, present).items()}
    cues |= {f"{name}_": words.trait(name).take(present) for name in ("suffix", "shape")}
    return {name: cue.take(which) for name, cue in cues.items()}


def _joinable(draft: Draft, places: Ints, by_word: dict[str, Ints]) -> Bools:
    """Which unfamiliar words would make a word with a neighbour, and so may be pieces of one."""
    rare = np.flatnonzero(by_word["support"].take(draft.token.take(places)) < 2)
    before, own, after = (draft.token.take(places.take(rare) + way) for way in (-1, 0, 1))
    joinable = np.zeros(len(places), np.bool_)
    joinable[rare] = draft.words.joins(before, own) | draft.words.joins(own, after)
    return joinable


def doubtful_parts(draft: Draft) -> Parts:
    words, by_word = draft.words, word_cues(draft.words)
    screened = screen_context(draft, by_word)
    odds, defined = capital_odds(draft, screened), acronyms.definitions(draft)
    # Every use of an unfamiliar word is weighed, so that all can be given one spelling.
    passed = (odds > _LEAST_ODDS) | defined.expansion | addressed(draft)
    rows = np.flatnonzero(passed.take(screened.places) | (screened["support"] < 2))
    counts, codes, whole = _split(words, draft.token.take(screened.places.take(rows)))
    rows, siblings, number = np.repeat(rows, counts), np.repeat(counts, counts), ranges(np.zeros_like(counts), counts)
    places = screened.places.take(rows)
    groups, keys = distinct(in_document(draft.doc(places), codes))
    uses, own = Uses(groups), _part_cues(words, codes)
    sibling = np.where(number > 0, np.roll(own["common_"], 1), np.roll(own["common_"], -1))
    by_place = {**own, **_document_cues(draft, places, uses, keys, defined)}
    by_place |= _phrase_cues(draft, places, uses, odds) | verdict_cues(draft, screened, odds, rows, by_word)
    by_place |= {
        "slot": np.minimum(number, 2) * 4 + np.minimum(siblings, 3),
        "whole": whole,
        "sibling": sibling * (siblings > 1),
        "left_pair": screened["left_pair"].take(rows),
        "right_pair": screened["right_pair"].take(rows),
        "joinable": _joinable(draft, places, by_word),
    }
    by_token = token_cues(draft) | {"expansion": defined.expansion, "verdict": step(odds)}
    return Parts(Context(draft, places, by_word, by_token, by_place), codes, number, uses)
