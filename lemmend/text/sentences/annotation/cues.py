"""The evidence that the case and the tag networks share. Every cue is a small whole number."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints, numbers
from lemmend.text.draft import Draft
from lemmend.text.hashed_table import HashedTable
from lemmend.text.keys import keys_of
from lemmend.text.lexicon import LOWER, MIXED, TITLE, UPPER, lexicon
from lemmend.text.models import magnitude, share
from lemmend.text.senses import senses
from lemmend.text.sentences import zones
from lemmend.text.sentences.annotation.network import Source, common_words
from lemmend.text.sentences.segments import ends_of
from lemmend.text.shard import ZONES
from lemmend.text.words import EDGE, ENDS_STOP, HAS_DIGIT, HAS_LETTER, OPENS_ALNUM, Words, word_hashes

# Two styles of writing beside those of the zones.
TITLE_STYLE, BYLINE_STYLE = len(ZONES), len(ZONES) + 1
# SCOWL's levels as grades from 0 to 6.
_GRADES = np.searchsorted((20, 35, 50, 60, 70, 80), np.arange(256))
_SMALL_CUES = ("topic", "name", "usual", "odds", "support", "dictionary", "cited", "classes", "form")
_KNOWN = np.dtype([("rank", "u2"), *((name, "u1") for name in _SMALL_CUES)])


@functools.cache
def _ranks() -> HashedTable:
    return HashedTable(common_words(), np.arange(len(common_words()), dtype=np.int32))


def _known_cues(lower: pa.Array) -> NDArray[Any]:
    """How the articles and the dictionaries have each word.

    rank        its place among the common words, or 0
    topic, name WordNet's kind of thing, as a common noun and as a name
    usual       (1 + its commonest case class) * 8 + that class's share, or 0 if no article has it
    odds        the log-odds of capitals, in steps of one half
    support     how many articles have it, as a magnitude
    dictionary  its grades in SCOWL, in lower case and with a capital
    cited       the share of capitals in references
    classes     WordNet's parts of speech
    form        the case class of its commonest spelling with capitals
    """
    hashes, rows, cues = word_hashes(lower), lexicon().find(keys_of(lower)), np.zeros(len(lower), _KNOWN)

    def listed(column: str) -> Ints:
        return lexicon().columns[column].take(rows).astype(np.int32)

    counts, cited = [listed(column) for column in ("lower", "title", "upper", "mixed")], listed("cited_capital")
    total, most = functools.reduce(np.add, counts), functools.reduce(np.maximum, counts)
    cues["rank"], (cues["topic"], cues["name"]) = _ranks().values(hashes), senses(hashes)
    cues["usual"] = (np.stack(counts).argmax(axis=0) + 1) * (total > 0) * 8 + share(most, total)
    cues["odds"] = np.clip(magnitude((total - counts[LOWER] + 1) ** 2 * 256 // (counts[LOWER] + 1) ** 2), 0, 17)
    cues["support"] = np.minimum(magnitude(total), 7)
    cues["dictionary"] = _GRADES.take(listed("level")) * 8 + _GRADES.take(listed("name_level"))
    cues["cited"] = share(cited, cited + listed("cited_lower")) * 2 + (cited > 2)
    cues["classes"] = listed("classes")
    forms = lexicon().forms.take(rows)
    kinds = [pc.equal(forms, ""), pc.utf8_is_upper(forms), pc.equal(forms, pc.utf8_capitalize(forms))]
    cues["form"] = np.select(list(map(numbers, kinds)), [LOWER, UPPER, TITLE], MIXED)
    return cues


def word_cues(words: Words, codes: Ints | None = None) -> dict[str, Ints]:
    """What is known of these strings, or of all."""
    chosen = slice(None) if codes is None else codes
    known = words.table(_known_cues, words.trait("lower")[chosen], _KNOWN)
    cues: dict[str, Ints] = {name: known[name].astype(np.uint32) for name in _KNOWN.names or ()}
    cues |= {name: words.trait(name)[chosen] for name in ("shape", "case")}
    # Past the commonest 3,072 words, or 256, a word is known by its shape.
    rank, shape = cues["rank"], cues["shape"]
    cues["common"] = np.where((rank > 0) & (rank < 3072), rank, 3072 + shape % 1021)
    cues["frequent"] = np.where((rank > 0) & (rank < 256), rank, 256 + shape % 251)
    return cues


def neighbours(draft: Draft, by_word: dict[str, Ints]) -> dict[str, Source]:
    """For a screen, which scores every token: the cues of its word, and of the words before and after it."""
    shifts = {"word": 0, "before": 1, "after": -1}
    return {name: Source(by_word, np.roll(draft.index, shift)) for name, shift in shifts.items()}


def tag_triples(draft: Draft) -> Ints:
    """For every token, one number for its tag and those on either side."""
    tag, count = draft.tag.astype(np.uint16), tags.NO_TAG + 1
    triples: Ints = (np.roll(tag, 1) * count + tag) * count + np.roll(tag, -1)
    return triples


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


def token_cues(draft: Draft) -> dict[str, NDArray[Any]]:
    return {"style": styles(draft), "initial": initials(draft), "build": draft.placed("builds", lambda: _builds(draft))}


def in_document(docs: Ints, codes: Ints) -> Ints:
    """One number for a string in a document."""
    return docs.astype(np.int64) << 32 | codes


class Uses:
    """Some tokens, numbered by the group that each is in."""

    def __init__(self, groups: Ints) -> None:
        self.groups, self.sizes = groups, np.bincount(groups)

    @classmethod
    def of(cls, draft: Draft) -> Uses:
        """All the tokens. The uses of one word in one document, in any case, are a group."""

        def find() -> Ints:
            lower, groups = draft.trait("lower").astype(np.intp), np.zeros(len(draft), np.intp)
            latest, count = np.empty(len(draft.words), np.intp), 1
            for start, end in draft.extents.tolist():
                # Each word's last use overwrites its others, which picks the distinct words without a sort.
                own, places = lower[start:end], np.arange(end - start)
                latest[own] = places
                present = own[latest.take(own) == places]
                latest[present] = count + np.arange(len(present))
                groups[start:end], count = latest.take(own), count + len(present)
            return groups

        return cls(draft.placed("uses", find))

    def total(self, values: Ints | Bools) -> Ints:
        """For each group, the sum of its tokens' values."""
        return np.bincount(self.groups, values, len(self.sizes)).astype(np.int32)

    def count(self, chosen: Bools) -> Ints:
        """For each group, how many of its tokens are chosen."""
        return np.bincount(self.groups.take(np.flatnonzero(chosen)), minlength=len(self.sizes))
