"""The evidence that the case and the tag networks share. Every cue is a small whole number."""

from __future__ import annotations

import functools

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, offsets
from lemmend.text.draft import Draft
from lemmend.text.hashed_table import HashedTable
from lemmend.text.models import Cue, magnitude, share
from lemmend.text.senses import senses
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation.network import common_words
from lemmend.text.sentences.segments import ends_of
from lemmend.text.shard import ZONES
from lemmend.text.words import EDGE, ENDS_STOP, HAS_DIGIT, HAS_LETTER, OPENS_ALNUM, Words

# Two styles of writing beside those of the zones.
TITLE_STYLE, BYLINE_STYLE = len(ZONES), len(ZONES) + 1
# SCOWL's levels as grades from 0 to 6.
_GRADES = np.searchsorted((20, 35, 50, 60, 70, 80), np.arange(256))


@functools.cache
def _ranks() -> HashedTable:
    return HashedTable(common_words(), np.arange(len(common_words()), dtype=np.int32))


def word_cues(words: Words, codes: Ints | None = None) -> dict[str, Ints]:
    """For these strings, or all: which common word each is, and how the articles and the dictionaries have it."""
    chosen = slice(None) if codes is None else codes

    def listed(column: str) -> Ints:
        return words.listed(column)[chosen]

    hashes = words.trait("word")[chosen]
    rank, (topic, name) = _ranks().values(hashes), senses(hashes)
    counts = [listed(column).astype(np.int32) for column in ("lower", "title", "upper", "mixed")]
    lower, total, most = counts[0], functools.reduce(np.add, counts), functools.reduce(np.maximum, counts)
    level, name_level = (_GRADES.take(listed(column)) for column in ("level", "name_level"))
    cited, shape = listed("cited_capital"), words.trait("shape")[chosen]
    cues = {
        "rank": rank,
        # A rarer word is known by its shape.
        "common": np.where((rank > 0) & (rank < 3072), rank, 3072 + shape % 1021),
        "frequent": np.where((rank > 0) & (rank < 256), rank, 256 + shape % 251),
        "usual": (np.stack(counts).argmax(axis=0) + 1) * (total > 0) * 8 + share(most, total),
        # The log-odds of capitals, in steps of one half.
        "odds": np.clip(magnitude((total - lower + 1) ** 2 * 256 // (lower + 1) ** 2), 0, 17),
        "support": np.minimum(magnitude(total), 7),
        "dictionary": level * 8 + name_level,
        "cited": share(cited, cited + listed("cited_lower")) * 2 + (cited > 2),
        "classes": listed("classes"),
        "topic": topic,
        "name": name,
    }
    return {key: values.astype(np.uint32) for key, values in cues.items()}


def _by_token(draft: Draft, by_sentence: Ints | Bools) -> Ints:
    starts = np.flatnonzero(draft.opens)
    return np.repeat(np.append([0], by_sentence).astype(np.int8), np.diff(starts, prepend=0, append=len(draft)))


def styles(draft: Draft) -> Ints:
    """For every token its zone, or that it stands in the title or among the authors' names."""

    def find() -> Ints:
        # Keywords are front matter, but are written like prose.
        is_keywords = draft.is_among(np.flatnonzero(draft.opens), ("keywords", "key"))
        special = [zones.is_title(draft), zones.is_byline(draft), is_keywords]
        return _by_token(draft, np.select(special, [TITLE_STYLE, BYLINE_STYLE, zones.BODY], zones.zones_of(draft)))

    return draft.placed("styles", find)


def initials(draft: Draft) -> Bools:
    """Which tokens are the first word of a sentence, past opening quotes and a heading's number."""

    def find() -> Bools:
        starts = np.flatnonzero(draft.opens)
        numbered = draft.has(starts, HAS_DIGIT) & ~draft.has(starts, HAS_LETTER)
        is_heading = styles(draft).take(starts) == zones.HEADING
        places = starts + numbered * np.where(draft.is_among(starts + 1, ".)"), 2, is_heading)
        labels = starts[draft.is_among(starts, ["abstract"]) & draft.is_among(starts + 1, ":—")]
        places = np.concatenate([places, labels + 2])
        for _ in range(2):
            places += ~draft.has(places, OPENS_ALNUM) & (draft.token.take(places) != EDGE)
        is_initial = np.zeros(len(draft), np.bool_)
        is_initial[places[draft.has(places, HAS_LETTER)]] = True
        return is_initial

    return draft.placed("initials", find)


def _builds(draft: Draft) -> Ints:
    """For every token, its sentence's length, whether that has a verb, and whether it ends in a stop."""
    starts = np.flatnonzero(draft.opens)
    ends = ends_of(draft, starts)
    verbs = np.logical_or.reduceat((draft.tag == tags.VERB) | (draft.tag == tags.AUX), starts)
    return _by_token(draft, np.minimum(magnitude(ends - starts), 6) * 4 + verbs * 2 + draft.has(ends - 1, ENDS_STOP))


def token_cues(draft: Draft) -> dict[str, Cue]:
    return {"style": styles(draft), "initial": initials(draft), "build": draft.placed("builds", lambda: _builds(draft))}


def in_document(docs: Ints, codes: Ints) -> Ints:
    """One number for a string in a document."""
    return docs.astype(np.int64) << 32 | codes


class Uses:
    """Some tokens, numbered by the group that each is in."""

    def __init__(self, groups: Ints) -> None:
        self.groups, self.sizes = groups, np.bincount(groups)

    @classmethod
    def of(cls, draft: Draft, places: Ints) -> Uses:
        """The uses of one word in one document, in any case, are a group."""

        def find() -> Ints:
            # One use of each word stands for all in its document, and those are then numbered.
            lower, everywhere = draft.trait("lower").astype(np.intp), np.arange(len(draft))
            latest, chosen = np.empty(len(draft.words), np.intp), everywhere.copy()
            for start, end in draft.extents.tolist():
                latest[lower[start:end]] = everywhere[start:end]
                chosen[start:end] = latest.take(lower[start:end])
            return offsets(chosen == everywhere).astype(np.intp).take(chosen)

        return cls(draft.placed("uses", find).take(places))

    def total(self, values: Ints | Bools) -> Ints:
        """For each group, the sum of its tokens' values."""
        return np.bincount(self.groups, values, len(self.sizes)).astype(np.int32)

    def share(self, chosen: Bools) -> Ints:
        """For each group, the share of its tokens that are chosen."""
        return share(self.total(chosen), self.sizes)
