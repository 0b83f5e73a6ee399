"""Parts of speech, mended to the conventions of Universal Dependencies once sentences and capitals stand."""

from __future__ import annotations

import unicodedata

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, numbers, offsets
from lemmend.text.changes import Tags
from lemmend.text.clean.links import is_link
from lemmend.text.draft import Draft
from lemmend.text.emails import MASK
from lemmend.text.lexicon import LOWER
from lemmend.text.models import UNIT, Context, Cue, magnitude, probability, share
from lemmend.text.rules import rule
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation.cues import TITLE_STYLE, Uses, initials, token_cues, word_cues
from lemmend.text.sentences.annotation.network import Network, lead
from lemmend.text.sentences.annotation.surnames import SURNAME_ODDS, addressed
from lemmend.text.shard import UPOS
from lemmend.text.words import EDGE, HAS_DIGIT, HAS_HYPHEN, HAS_LETTER, HAS_MARK

# The input's tagger saw lower case, and the capitals are our guess, or the source text's; or it saw the capitals.
GUESSED, PRINTED, SEEN = range(3)

# A quick look at every token, so that the dearer network sees only those whose tag may be wrong.
SCREEN = Network(
    "tag-screen",
    classes=2,
    width=8,
    features={
        14: "common tag, tag-1 tag tag+1",
        12: "tag case initial source, tag classes support, tag case-1 case+1, common-1, common+1",
    },
)
# A token passes the screen if the odds that its tag is wrong are better than about 1 to 55.
_LEAST_ODDS = -4 * UNIT

TAGGER = Network(
    "tags",
    classes=len(UPOS),
    width=32,
    features={
        14: "rank, frequent tag, frequent tag+1, frequent-1 tag, frequent frequent+1, common case, tag-1 tag tag+1",
        12: """common-1, common+1, suffix, suffix+1, shape case, tag source, tag case initial source,
        classes reduced tag, odds support, dictionary name, topic, tag-1 case-1 initial-1, tag+1 case+1,
        tag-2 case-2, tag+2 case+2, classes-1 classes+1, tag-3 tag+3, style build, capitals uses, proper nominal,
        initial capitals tag, ahead behind""",
        9: "frequent-2, frequent+2",
    },
)
# How far a new tag must lead the old, for each source of capitals; below that it is only suggested. A tagger that saw
# the capitals is right more often than one that did not.
_LEAST_LEAD = np.array([UNIT // 4, UNIT // 4, UNIT])
# In a document with capitals where only a few tags look wrong, and fewer than one in so many more, we would spoil as
# many as we mend. In a treebank about 1 in 150 looks wrong, and in spaCy's output 1 in 50.
_SLIPS, _WELL_TAGGED = 8, 100

# The `odds` cue of a word that has capitals in under a third of the articles.
_COMMON_WORD = 6
_NEVER = np.iinfo(np.int16).min
_SIGNS = tags.tag_set(tags.SYM, tags.PUNCT, tags.CCONJ)
_CLAUSE_MARKS = tags.tag_set(tags.VERB, tags.AUX, tags.PUNCT, tags.SCONJ, tags.ADP, tags.NO_TAG)
_MARKS = frozenset(".,;:!?()[]{}\"'“”‘’„«»‹›…—–-¿¡`")
# `3:1` and `4–7` have symbols, and `the dogs' tails` a particle.
_OTHER_USES = {tags.SYM: frozenset(":–-"), tags.PART: frozenset("'’")}


def given_tags(draft: Draft) -> Ints:
    """Every token's tag as it was before these rules."""
    return draft.placed("given tags", draft.tag.copy)


def _is_punctuation(word: str) -> bool:
    return _MARKS.issuperset(word)


def _is_no_word(word: str) -> bool:
    """Links, masked addresses and unknowable glyphs have the tags that their own rules gave them."""
    return word == MASK or bool(is_link(word)) or not word.isprintable() or "\ufffd" in word


def _is_operator(word: str) -> bool:
    return all(unicodedata.category(sign) in ("Sm", "Sc") and sign != "|" for sign in word)


def _punctuation(draft: Draft) -> Bools:
    """Which strings are nothing but punctuation marks."""
    return draft.words.matching(_is_punctuation, draft.words.having(HAS_MARK, HAS_LETTER | HAS_DIGIT))


@rule("punctuation-tag")
def punctuation_tag(draft: Draft) -> Tags:
    """A punctuation mark had the tag of a word: `[` was `X`."""
    places = np.flatnonzero(draft.each(_punctuation(draft)) & (given_tags(draft) != tags.PUNCT))
    tag = draft.tag.take(places)
    # A symbol of several marks is a face or an arrow.
    kept = (tag == tags.SYM) & (draft.trait("length").take(places) > 1)
    for other, marks in _OTHER_USES.items():
        kept |= (tag == other) & draft.is_among(places, marks)
    return Tags(places[~kept], np.full(np.count_nonzero(~kept), tags.PUNCT, np.int8))


def sources(draft: Draft) -> Ints:
    """For each document, where its capitals come from."""
    return np.where(numbers(draft.documents["cased"]), SEEN, np.where(draft.cased, PRINTED, GUESSED))


def screen_context(draft: Draft, by_word: dict[str, Ints], source: Ints) -> Context:
    """Every token of the English documents, but for punctuation and what is no word."""
    chosen = ~_punctuation(draft) & ~draft.words.matching(_is_no_word, draft.words.having(HAS_MARK))
    chosen[EDGE] = False
    places = draft.where(chosen)
    places = places[draft.in_documents(places, draft.english)]
    return Context(draft, places, by_word, token_cues(draft), {"source": source.take(draft.doc(places))})


def _clause_cues(draft: Draft, places: Ints) -> dict[str, Cue]:
    """On each side, the tag of the nearest verb, mark, conjunction or preposition, and how far off it is."""
    is_mark = _CLAUSE_MARKS.take(draft.tag)
    marks, earlier = np.flatnonzero(is_mark), offsets(is_mark)
    nearest = {"behind": marks.take(earlier.take(places) - 1), "ahead": marks.take(earlier.take(places + 1))}
    return {
        side: draft.tag.take(mark) * 4 + np.minimum(magnitude(np.abs(mark - places)), 3)
        for side, mark in nearest.items()
    }


def tagger_context(draft: Draft, by_word: dict[str, Ints], screened: Context, passed: Bools) -> Context:
    """The tokens that passed the screen, with what all the uses of each word in its document show."""
    everywhere, places = screened.places, screened.places.compress(passed)
    lower = draft.trait("lower")
    uses = Uses.of(draft, everywhere)
    inside, tag = ~initials(draft).take(everywhere), draft.tag.take(everywhere)
    counted = uses.total(inside)
    by_group = {
        "uses": np.minimum(magnitude(counted), 4),
        "capitals": share(uses.total(inside & (draft.trait("case").take(everywhere) != LOWER)), counted),
        "proper": uses.share(tag == tags.PROPN),
        "nominal": uses.share(tag == tags.NOUN),
    }
    groups = uses.groups.compress(passed)
    by_place: dict[str, Cue] = {name: cue.take(groups) for name, cue in by_group.items()}
    by_place |= {
        "source": screened["source"].compress(passed),
        "reduced": draft.words.trait("lower").take(draft.lemma.take(places)) != lower.take(places),
        **_clause_cues(draft, places),
    }
    return Context(draft, places, by_word, token_cues(draft), by_place)


def passes(screened: Context) -> Bools:
    odds = SCREEN.score(screened)
    passed: Bools = odds[:, 1] - odds[:, 0] > _LEAST_ODDS
    return passed


def _is_only_initial(context: Context) -> Bools:
    """Which common words open a sentence alone, while their document otherwise writes them in lower case."""
    is_common = (context["odds"] <= _COMMON_WORD) & (context["uses"] > 0) & (context["capitals"] == 0)
    found: Bools = is_common & (context["initial"] > 0) & (context["case+1"] == LOWER)
    return found


def _may_become(draft: Draft, context: Context, tag: Ints) -> Bools:
    """Whether each token can have this new tag. The teacher errs in these ways too often to be trusted."""
    places = context.places
    allowed: Bools = ~draft.has(places, HAS_LETTER | HAS_DIGIT) | (tag != tags.PUNCT)
    # `rule-based` is no form of a verb `rule-base`. GUM has a verb in `the United States`, but no user would count one.
    in_name = (context["tag"] == tags.PROPN) & (context["case"] != LOWER) & (context["initial"] == 0)
    allowed &= (tag != tags.VERB) | ~(draft.has(places, HAS_HYPHEN) | in_name)
    # A common word is a name only with a capital of its own, which a title or a heading does not show.
    is_plain = (context["case"] == LOWER) | np.isin(context["style"], (TITLE_STYLE, zones.HEADING))
    allowed &= (tag != tags.PROPN) | ~is_plain | (context["odds"] > _COMMON_WORD)
    if "restore-case" in draft.options.off:
        # Without its capital, a name looks like any other word.
        allowed &= (context["source"] != GUESSED) | (context["tag"] != tags.PROPN)
    return allowed


def _is_well_tagged(draft: Draft, source: Ints, wrong: Ints) -> Bools:
    """Which documents should keep their tags, given the places where those look wrong."""
    # Penn tags do not draw all the distinctions of UPOS.
    is_upos = numbers(draft.documents["tagset"]) == "upos"
    # A treebank has X for foreign words, which we take for names.
    wrong = wrong[draft.tag.take(wrong) != tags.X]
    found: Bools = (source == SEEN) & is_upos & ((draft.per_document(wrong) - _SLIPS) * _WELL_TAGGED < draft.lengths)
    return found


@rule("retag")
def retag(draft: Draft) -> Tags:
    """The tag does not fit the word, its capitals and its neighbours, by the conventions of Universal Dependencies.

    A document that came with capitals and UPOS tags and is well tagged, such as a treebank, keeps every tag.
    """
    given_tags(draft)
    by_word, source = word_cues(draft.words), sources(draft)
    screened = screen_context(draft, by_word, source)
    is_named = addressed(draft) & (draft.trait("case") != LOWER)
    is_sign = draft.trait("flags") & (HAS_LETTER | HAS_DIGIT) == 0
    is_operator = draft.each(draft.words.matching(_is_operator, draft.words.having(HAS_MARK, HAS_LETTER | HAS_DIGIT)))
    is_suspect = is_named | (is_sign & ~_SIGNS.take(draft.tag)) | (is_operator & (draft.tag != tags.SYM))
    context = tagger_context(draft, by_word, screened, passes(screened) | is_suspect.take(screened.places))
    scores = TAGGER.score(context)
    scores[:, tags.PROPN] += SURNAME_ODDS * is_named.take(context.places)
    # `•` is no noun, and `=` is nothing but a symbol.
    scores[np.ix_(is_sign.take(context.places), ~_SIGNS[: len(UPOS)])] = _NEVER
    scores[np.ix_(is_operator.take(context.places), np.arange(len(UPOS)) != tags.SYM)] = _NEVER
    scores[_is_only_initial(context), tags.PROPN] = _NEVER
    best = scores.argmax(axis=1)
    differs = (best != context["tag"]) & _may_become(draft, context, best)
    places, best, scores = context.places[differs], best[differs], scores[differs]
    gain = scores[np.arange(len(best)), best] - scores[np.arange(len(best)), draft.tag.take(places)]
    sure = gain >= _LEAST_LEAD.take(source).take(draft.doc(places))
    change = Tags(places, best.astype(np.int8), confidence=probability(lead(scores, best)), doubtful=~sure)
    return change.only(draft.in_documents(places, ~_is_well_tagged(draft, source, places[sure])))
