"""Parts of speech, mended to the conventions of Universal Dependencies once sentences and capitals stand."""

from __future__ import annotations

import unicodedata

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, numbers, offsets
from lemmend.text.changes import Tags
from lemmend.text.clean.links import links
from lemmend.text.draft import REACH, Draft
from lemmend.text.emails import MASK
from lemmend.text.lexicon import LOWER
from lemmend.text.models import UNIT, Context, Cue, magnitude, probability, share
from lemmend.text.rules import rule
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation.cues import (
    TITLE_STYLE,
    Uses,
    initials,
    neighbours,
    tag_triples,
    token_cues,
    word_cues,
)
from lemmend.text.sentences.annotation.network import Evidence, Network, Source, lead
from lemmend.text.sentences.annotation.surnames import SURNAME_ODDS, addressed
from lemmend.text.shard import UPOS
from lemmend.text.words import EDGE, HAS_DIGIT, HAS_HYPHEN, HAS_LETTER, HAS_MARK, UNUSUAL

# The input's tagger saw lower case, and the capitals are our guess, or the source text's; or it saw the capitals.
GUESSED, PRINTED, SEEN = range(3)

# A quick look at every token, so that the dearer network sees only those whose tag it may change.
SCREEN = Network(
    "tag-screen",
    classes=2,
    width=8,
    word="common case, classes support, odds case",
    before="common, case/2",
    after="common, case/2",
    token="common tag/14, tags/13, tag case initial source",
)
# A token passes the screen if the odds that the tagger would change its tag are better than 1 to 20.
_LEAST_ODDS = -3 * UNIT

TAGGER = Network(
    "tags",
    classes=len(UPOS),
    width=32,
    token="""rank/14, frequent tag/14, frequent tag+1/14, frequent-1 tag/14, common case/14, tag-1 tag tag+1/14,
    common-1, common+1, suffix, suffix+1, shape case, tag case initial source, classes reduced tag, odds support,
    dictionary name, topic/6, tag-1 case-1 initial-1, tag+1 case+1, tag-2 case-2, tag+2 case+2, classes-1 classes+1,
    style build, capitals uses, proper nominal, ahead behind, frequent-2/9, frequent+2/9""",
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
# The tags that a word, a sign and an operator cannot have: `•` is no noun, and `=` is nothing but a symbol.
_RULED_OUT = np.stack([tags.tag_set(), ~tags.tag_set(tags.SYM, tags.PUNCT, tags.CCONJ), ~tags.tag_set(tags.SYM)])
_CLAUSE_MARKS = tags.tag_set(tags.VERB, tags.AUX, tags.PUNCT, tags.SCONJ, tags.ADP, tags.NO_TAG)
_MARKS = frozenset(".,;:!?()[]{}\"'“”‘’„«»‹›…—–-¿¡`")
# `3:1` and `4–7` have symbols, and `the dogs' tails` a particle.
_OTHER_USES = {tags.SYM: frozenset(":–-"), tags.PART: frozenset("'’")}


def given_tags(draft: Draft) -> Ints:
    """Every token's tag as it was before these rules."""
    return draft.placed("given tags", draft.tag.copy)


def _is_punctuation(word: str) -> bool:
    return _MARKS.issuperset(word)


def _is_unreadable(word: str) -> bool:
    return not word.isprintable() or "\ufffd" in word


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
    kept = (tag == tags.SYM) & (draft.words.trait("length").take(draft.token.take(places)) > 1)
    for other, marks in _OTHER_USES.items():
        kept |= (tag == other) & draft.is_among(places, marks)
    return Tags(places[~kept], np.full(np.count_nonzero(~kept), tags.PUNCT, np.int8))


def sources(draft: Draft) -> Ints:
    """For each document, where its capitals come from."""
    return np.where(numbers(draft.documents["cased"]), SEEN, np.where(draft.cased, PRINTED, GUESSED))


def taggable(draft: Draft) -> Bools:
    """Which tokens are no punctuation. Links, masks and unknowable glyphs keep the tags that their own rules gave."""
    words = draft.words
    chosen = ~_punctuation(draft) & ~links(words) & ~words.matching(_is_unreadable, words.having(HAS_MARK | UNUSUAL))
    chosen[[EDGE, *words.find([MASK])]] = False
    return draft.each(chosen)


def screen_evidence(draft: Draft, by_word: dict[str, Ints], source: Ints) -> Evidence:
    cues = {
        "common": draft.each(by_word["common"]),
        "case": draft.trait("case"),
        "tag": draft.tag,
        "tags": tag_triples(draft),
        "initial": initials(draft),
        # Each document's tokens, and the padding after them.
        "source": np.repeat(np.append(0, source).astype(np.int8), np.append(REACH, draft.lengths + REACH)),
    }
    return {**neighbours(draft, by_word), "token": Source(cues)}


def _clause_cues(draft: Draft, places: Ints) -> dict[str, Cue]:
    """On each side, the tag of the nearest verb, mark, conjunction or preposition, and how far off it is."""
    is_mark = _CLAUSE_MARKS.take(draft.tag)
    marks, earlier = np.flatnonzero(is_mark), offsets(is_mark)
    nearest = {"behind": marks.take(earlier.take(places) - 1), "ahead": marks.take(earlier.take(places + 1))}
    return {
        side: draft.tag.take(mark) * 4 + np.minimum(magnitude(np.abs(mark - places)), 3)
        for side, mark in nearest.items()
    }


def tagger_context(draft: Draft, by_word: dict[str, Ints], source: Ints, places: Ints) -> Context:
    """These tokens, with what all the uses of each word in its document show."""
    uses, is_initial, lower = Uses.of(draft), initials(draft), draft.words.trait("lower")
    groups = uses.groups.take(places)
    sizes, inside = uses.sizes.take(groups), (uses.sizes - uses.count(is_initial)).take(groups)
    by_place: dict[str, Cue] = {
        "uses": np.minimum(magnitude(inside), 4),
        "capitals": share(uses.count((draft.trait("case") != LOWER) & ~is_initial).take(groups), inside),
        "proper": share(uses.count(draft.tag == tags.PROPN).take(groups), sizes),
        "nominal": share(uses.count(draft.tag == tags.NOUN).take(groups), sizes),
        "source": source.take(draft.doc(places)),
        "reduced": lower.take(draft.lemma.take(places)) != lower.take(draft.token.take(places)),
        **_clause_cues(draft, places),
    }
    return Context(draft, places, by_word, token_cues(draft), by_place)


def passes(draft: Draft, by_word: dict[str, Ints], source: Ints) -> Bools:
    odds = SCREEN.score(screen_evidence(draft, by_word, source))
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
    is_named = addressed(draft) & (draft.trait("case") != LOWER)
    # The row of _RULED_OUT for each string.
    kinds = draft.words.having(0, lacking=HAS_LETTER | HAS_DIGIT).astype(np.int8)
    kinds += draft.words.matching(_is_operator, draft.words.having(HAS_MARK, lacking=HAS_LETTER | HAS_DIGIT))
    kind = draft.each(kinds)
    is_suspect = is_named | _RULED_OUT.take(kind * (tags.NO_TAG + 1) + draft.tag)
    places = np.flatnonzero((passes(draft, by_word, source) | is_suspect) & taggable(draft))
    context = tagger_context(draft, by_word, source, places[draft.in_documents(places, draft.english)])
    scores = TAGGER.score({"token": Source(context)})
    scores[:, tags.PROPN] += SURNAME_ODDS * is_named.take(context.places)
    scores[_RULED_OUT[:, : len(UPOS)].take(kind.take(context.places), axis=0)] = _NEVER
    scores[_is_only_initial(context), tags.PROPN] = _NEVER
    best = scores.argmax(axis=1)
    differs = (best != context["tag"]) & _may_become(draft, context, best)
    places, best, scores = context.places[differs], best[differs], scores[differs]
    gain = scores[np.arange(len(best)), best] - scores[np.arange(len(best)), draft.tag.take(places)]
    sure = gain >= _LEAST_LEAD.take(source).take(draft.doc(places))
    change = Tags(places, best.astype(np.int8), confidence=probability(lead(scores, best)), doubtful=~sure)
    return change.only(draft.in_documents(places, ~_is_well_tagged(draft, source, places[sure])))
