"""The case network, and the evidence that it weighs for each word that might have had capitals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lemmend.text.arrays import Ints, distinct, offsets, ranges
from lemmend.text.draft import Draft
from lemmend.text.lexicon import LOWER, lexicon
from lemmend.text.models import UNIT, Context
from lemmend.text.sentences.annotation import acronyms
from lemmend.text.sentences.annotation.case_screen import capital_odds, is_word, pairs, step, verdict_cues
from lemmend.text.sentences.annotation.cues import Uses, in_document, token_cues, word_cues
from lemmend.text.sentences.annotation.network import Evidence, Network, Source
from lemmend.text.sentences.annotation.part_cues import part_cues
from lemmend.text.sentences.annotation.spellings import cases_of, parts_of
from lemmend.text.sentences.annotation.surnames import addressed
from lemmend.text.words import HAS_MARK, Words

# A word passes the screen if its odds of a capital are better than 1 to 20.
_LEAST_ODDS = -3 * UNIT
# The `support` cue of a word that two articles or more have.
FAMILIAR = 2

CASE = Network(
    "case",
    classes=4,
    width=32,
    part="""rank/14, start/13, ending/13, sounds, end form made_of, usual support, odds topic, dictionary classes,
    name cited, murine shape form made_of, murine usual, defined plural early, genre names size, uses proper,
    determined beside_name""",
    use="""rank-1/14, tag-1 tag tag+1/14, common+1, common-2, head, opener/9, closer/9, shape slot, whole slot,
    odds tag, odds-1 initial-1 name-1, odds+1 name+1, topic-1 tag-1, topic+1 tag+1, left_pair/8, right_pair/8,
    style build, initial opens+1 space-1 space long_form, verdict others, others_likely all_uses, verdict-1 verdict+1,
    verdict-2 verdict+2, phrase_before phrase_after""",
)


@dataclass
class Parts:
    """One row for each part of a token whose case is in doubt."""

    evidence: Evidence
    places: Ints
    codes: Ints
    # Which part of its token each is, from 0.
    numbers: Ints
    uses: Uses
    # The number of the long form that each stands in, or 0.
    long_form: Ints


def _usual_cases(words: Words, codes: Ints, counts: Ints) -> Ints:
    """For each part of these words, 1 + its case class in the whole's usual spelling, or 0 if no article has that."""
    usual = word_cues(words, codes)["usual"] >> 3
    cases, raised = np.repeat(np.minimum(usual, 1 + LOWER), counts).astype(np.intp), usual > 1 + LOWER
    forms = lexicon().forms.take(words.trait("entry").take(codes[raised])).to_pylist()
    for first, count, form in zip(offsets(counts)[:-1][raised].tolist(), counts[raised].tolist(), forms, strict=True):
        if len(own := cases_of(form)) == count:
            cases[first : first + count] += own
    return cases


def _split(words: Words, tokens: Ints) -> tuple[Ints, Ints, Ints]:
    """For each token how many parts it has, and for each part its code and its usual case within that token.

    A table has a row for each string as a whole, and then rows for the parts of the strings with marks.
    """
    marked = np.flatnonzero(words.mask(tokens) & words.having(HAS_MARK))
    parts, size = list(map(parts_of, words.spell(marked))), len(words)
    counts, firsts = np.ones(size, np.intp), np.arange(size)
    counts[marked] = list(map(len, parts))
    firsts[marked] = size + offsets(counts[marked])[:-1]
    codes = np.concatenate([np.arange(size), words.codes([part for own in parts for part in own])])
    cases = np.concatenate([np.zeros(size, np.intp), _usual_cases(words, marked, counts[marked])])
    rows = ranges(firsts.take(tokens), counts.take(tokens))
    return counts.take(tokens), codes.take(rows), cases.take(rows)


def doubtful_parts(draft: Draft) -> Parts:
    by_word, defined = word_cues(draft.words), acronyms.definitions(draft)
    odds, in_long_form = capital_odds(draft, by_word), defined.long_form > 0
    # Every use of an unfamiliar word is weighed, so that all can be given one spelling.
    passed = (odds > _LEAST_ODDS) | in_long_form | addressed(draft) | draft.each(by_word["support"] < FAMILIAR)
    places = np.flatnonzero(passed & is_word(draft))
    places = places[draft.in_documents(places, draft.english & ~draft.cased)]
    counts, codes, whole = _split(draft.words, draft.token.take(places))
    places, numbers = np.repeat(places, counts), ranges(np.zeros_like(counts), counts)

    groups, keys = distinct(in_document(draft.doc(places), codes))
    uses = Uses(groups)
    by_part = part_cues(draft, places, uses, keys, defined)
    by_place = {
        "slot": np.minimum(numbers, 2) * 4 + np.repeat(np.minimum(counts, 3), counts),
        "whole": whole,
        "odds": by_part["odds"].take(groups),
        "left_pair": pairs(draft).take(places - 1),
        "right_pair": pairs(draft).take(places),
        **verdict_cues(draft, places, odds, by_word),
    }
    by_token = token_cues(draft) | {"long_form": in_long_form, "verdict": step(odds)}
    evidence = {"part": Source(by_part, groups), "use": Source(Context(draft, places, by_word, by_token, by_place))}
    return Parts(evidence, places, codes, numbers, uses, defined.long_form.take(places))
