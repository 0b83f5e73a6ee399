"""UPOS tags as small integers, and the closed classes of English words that rules refer to."""

from __future__ import annotations

import numpy as np

from lemmend.text.arrays import Bools
from lemmend.text.shard import UPOS

ADJ, ADP, ADV, AUX, CCONJ, DET, INTJ, NOUN, NUM, PART, PRON, PROPN, PUNCT, SCONJ, SYM, VERB, X = range(len(UPOS))
NO_TAG = len(UPOS)


def tag_set(*tags: int) -> Bools:
    """A table to index with tags."""
    chosen = np.zeros(NO_TAG + 1, np.bool_)
    chosen[list(tags)] = True
    return chosen


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = {
    word: tag
    for tag, words in {
        DET: "the a an this these those each every any some no both all another",
        ADP: "of in on at by for with from to into as between among during through over under after before "
        "without about",
        CCONJ: "and or but nor",
        SCONJ: "that if because while although whether than when where",
        PRON: "we it they he she i you our its their his her my your which who there them him us me",
        AUX: "is are was were be been has have had can could may might will would should must do does did",
        PART: "not",
        ADV: "also however only then thus very more most",
    }.items()
    for word in words.split()
}

PREFIXES = word_set(
    "anti auto bi bio co counter cross de dis down extra fine hyper hypo inter intra macro meta micro mid mis mono "
    "multi nano neo non out over poly post pre pro pseudo re self semi sub super trans tri ultra un under up"
)

# Words that name the number after them.
LABELS = word_set(
    "figure figures fig figs table tables tab equation equations eq eqs section sections sec sect chapter chapters ch "
    "part appendix scheme step stage phase experiment study group model case example theorem lemma definition "
    "algorithm question item day week type grade level class rule article act scene book canto verse psalm exercise "
    "lesson note ref refs no nos vol volume issue pp p file video movie box panel lane line round trial task"
)
