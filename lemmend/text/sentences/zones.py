"""The part that each sentence plays. Only a document that shows itself to be an article gets an article's parts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lemmend.text import tags
from lemmend.text.arrays import Bools, Ints
from lemmend.text.clean.links import is_doi
from lemmend.text.draft import Draft
from lemmend.text.sentences.outline import LATEST_ABSTRACT, SECTION_WORDS, section_numbers
from lemmend.text.sentences.references import HEADINGS, in_references
from lemmend.text.shard import ZONES
from lemmend.text.tags import word_set
from lemmend.text.words import ALPHA, EDGE, ENDS_ALNUM, ENDS_STOP, HAS_DIGIT, HAS_LETTER, HAS_STOP, NUMERIC

FRONT, ABSTRACT, HEADING, BODY, CAPTION, FORMULA, BACK, REFERENCES, TABLE = range(len(ZONES))

_BACK_MATTER = word_set(
    "acknowledgments acknowledgements acknowledgment acknowledgement funding competing conflict conflicts "
    "disclosure disclosures declarations declaration abbreviations contributions contributors"
)
_BACK_OPENERS = word_set("author authors supplementary supporting publisher")
_IMPRINT = word_set(
    "received accepted revised published copyright © license licence issn doi correspondence editor [email]"
)
_FLOATS = word_set("figure fig table scheme chart plate listing")
_OPERATORS = "=+−×∑∏∫√∈≤≥≈∂⋅∗^_|{}"
_LONGEST_ABSTRACT = 600


@dataclass
class Sentences:
    """A draft's sentences, by their first places and the places after their last."""

    draft: Draft
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, draft: Draft) -> Sentences:
        starts = np.flatnonzero(draft.opens)
        ends = np.minimum(np.append(starts[1:], len(draft)), draft.extents[draft.doc(starts), 1])
        return cls(draft, starts, ends)

    def count(self, chosen: Bools) -> Ints:
        """How many chosen tokens each sentence has; the padding must not be chosen."""
        return np.add.reduceat(chosen.view(np.int8), self.starts, dtype=np.int32)

    def latest(self, chosen: Bools) -> Ints:
        """For each sentence, the number of the last chosen one in its document up to itself, or -1."""
        latest = np.maximum.accumulate(np.where(chosen, np.arange(len(chosen)), -1))
        docs = self.draft.doc(self.starts)
        return np.where((latest >= 0) & (docs.take(latest) == docs), latest, -1)


def _is_caption(draft: Draft, starts: Ints) -> Bools:
    number = starts + 1 + draft.is_among(starts + 1, ".")
    after = draft.tag.take(number + 1)
    is_subject = (
        (after == tags.VERB)
        | (after == tags.AUX)
        | (after == tags.ADV)
        | draft.is_among(number + 1, [*",(", "and", "shows"])
    )
    numbered = draft.has(number, HAS_DIGIT) | draft.is_among(number, ("i", "ii", "iii", "iv", "v", "vi"))
    is_caption: Bools = draft.is_among(starts, _FLOATS) & numbered & ~is_subject
    return is_caption


def _is_heading(sentences: Sentences, verbs: Ints, words: Ints) -> Bools:
    draft, starts, ends = sentences.draft, sentences.starts, sentences.ends
    lengths = ends - starts
    unstopped = draft.has(ends - 1, ENDS_ALNUM) | draft.is_among(ends - 1, ")")
    wordy = (words * 3 >= lengths * 2 - 4) & (words > 0)
    continues = draft.token.take(ends) != EDGE
    numbered = np.isin(starts, section_numbers(draft)) & (lengths <= 20) & (unstopped | (verbs == 0))
    named = draft.is_among(starts, SECTION_WORDS | _BACK_MATTER | {"abstract", *HEADINGS}) & (lengths <= 2)
    is_heading: Bools = numbered | (
        continues & (named | (unstopped & wordy & (lengths <= 18) & (verbs <= 1) & ~draft.has(ends - 2, ENDS_STOP)))
    )
    return is_heading


def _mark_opening(sentences: Sentences, zones: Ints, first: int, last: int, marks: dict[str, Bools]) -> None:
    """Mark an article's front matter and abstract, among its sentences from `first` up to `last`."""

    def find(mark: str, start: int) -> int:
        found = np.flatnonzero(marks[mark][start:last])
        return start + int(found[0]) if len(found) else last

    label = find("abstract", first)
    abstract = label if label < last else find("prose", first)
    if abstract == last:
        return
    zones[first:abstract] = FRONT
    limit = min(int(np.searchsorted(sentences.starts, sentences.starts[abstract] + _LONGEST_ABSTRACT)), last)
    text = min(find("prose", abstract) + 1, last)
    keywords, introduction = find("keywords", text), find("introduction", text)
    end = min(keywords, introduction)
    if end >= limit:
        if label == last:
            return
        end = min(find("heading", text + 1), limit)
    zones[abstract:end] = np.where(zones[abstract:end] == HEADING, HEADING, ABSTRACT)
    if keywords == end < last:
        zones[end : introduction if introduction <= end + 8 and introduction < last else end + 1] = FRONT


def find_zones(sentences: Sentences) -> Ints:
    draft, starts, ends = sentences.draft, sentences.starts, sentences.ends
    if not len(starts):
        return np.zeros(0, np.int8)
    lengths, docs = ends - starts, draft.doc(starts)
    verbs = sentences.count((draft.tag == tags.VERB) | (draft.tag == tags.AUX))
    words = sentences.count(draft.each(draft.words.having(HAS_LETTER) & (draft.words.trait("length") > 1)))
    operators = sentences.count(draft.each(draft.words.among(_OPERATORS)))
    listed = sentences.count(in_references(draft)) * 2 > lengths
    heading = _is_heading(sentences, verbs, words)
    caption = _is_caption(draft, starts)
    # A label on its own takes the next sentence with it, and so does any caption its lettered panels.
    panel = draft.is_among(starts, "(") & draft.is_among(starts + 1, "abcdefgh") & draft.is_among(starts + 2, ")")
    caption[1:] |= caption[:-1] & (lengths[:-1] <= 4) & (docs[1:] == docs[:-1])
    caption |= panel & np.append(caption, False).take(sentences.latest(~panel))
    formula = (operators >= 2) & (words * 3 < lengths) & (operators * 8 > lengths)
    zones = np.select([listed, caption, formula, heading], [REFERENCES, CAPTION, FORMULA, HEADING], BODY).astype(
        np.int8
    )

    title = starts + draft.has(starts, NUMERIC)
    title += draft.is_among(title, ".")
    marks = {
        "abstract": draft.is_among(starts, ["abstract"])
        & ((zones == HEADING) | ~draft.has(starts + 1, ALPHA) | (lengths > 12)),
        "keywords": draft.is_among(starts, ("keywords", "keyword"))
        | (draft.is_among(starts, ("key", "index")) & draft.is_among(starts + 1, ("words", "terms"))),
        "introduction": draft.is_among(title, ["introduction"]) | np.isin(starts, section_numbers(draft)),
        "heading": zones == HEADING,
        "prose": (verbs >= 2) & (words * 3 > lengths * 2) & (lengths > 12) & draft.has(ends - 1, ENDS_STOP),
    }
    early = starts - draft.extents[docs, 0] < LATEST_ABSTRACT
    marks["abstract"] &= early
    imprints = sentences.count(
        draft.each(draft.words.among(_IMPRINT) | draft.words.matching(is_doi, draft.words.having(HAS_STOP | HAS_DIGIT)))
    )
    imprint = (imprints > marks["prose"]) & (starts - draft.extents[docs, 0] < 2 * LATEST_ABSTRACT) & ~listed
    imprint &= (verbs <= 2 * imprints) & (imprints * 40 > lengths)
    marks["prose"] &= ~imprint & ~(sentences.count(draft.each(draft.words.among(("license", "licence")))) > 0)
    marks["introduction"] |= (
        marks["heading"]
        & draft.is_among(title, ["background"])
        & (sentences.latest(marks["abstract"]) < np.arange(len(starts)) - 3)
    )

    def in_document(chosen: Bools) -> Ints:
        return np.bincount(docs[chosen], minlength=draft.document_count)

    sections = in_document(marks["heading"] & draft.is_among(title, SECTION_WORDS))
    signs = (
        (in_document(marks["abstract"]) > 0) * 2
        + (in_document(listed) > 0)
        + (sections >= 2)
        + (in_document(marks["keywords"] & early) > 0)
    )
    signs += in_document(imprint) > 0
    is_article = (signs >= 2) & draft.english
    for doc in np.flatnonzero(is_article).tolist():
        first, last = np.searchsorted(
            starts, draft.extents[doc, 0] + np.array([0, LATEST_ABSTRACT + _LONGEST_ABSTRACT])
        )
        _mark_opening(sentences, zones, first, min(last, int(np.searchsorted(docs, doc, "right"))), marks)

    zones[imprint & ~marks["abstract"] & is_article.take(docs)] = FRONT
    labelled = (
        (zones == HEADING)
        | draft.is_among(starts + 1, ":")
        | draft.is_among(starts + 2, ":")
        | draft.is_among(starts + 3, ":")
    )
    back = labelled & (draft.is_among(title, _BACK_MATTER | _BACK_OPENERS) | draft.is_among(title + 1, _BACK_MATTER))
    back |= draft.is_among(title, ["data"]) & draft.is_among(title + 1, ["availability"])
    extents = draft.extents[docs]
    back = (back & ((starts - extents[:, 0]) * 2 > extents[:, 1] - extents[:, 0])) | (zones == REFERENCES)
    in_back = np.append(back, False).take(sentences.latest(back | (zones == HEADING) | (zones == CAPTION)))
    zones[in_back & (zones == BODY) & is_article.take(docs)] = BACK
    zones[~draft.english.take(docs)] = BODY
    return zones


def zones_of(draft: Draft) -> Ints:
    """Each sentence's zone, as its place in ZONES."""
    return draft.derived("zones", lambda: find_zones(Sentences.of(draft)))


def is_title(draft: Draft) -> Bools:
    """Which sentences are their document's title."""
    starts = np.flatnonzero(draft.opens)
    found: Bools = (zones_of(draft) == FRONT) & (draft.token.take(starts - 1) == EDGE)
    return found


def is_byline(draft: Draft) -> Bools:
    """Which sentences name their document's authors."""
    return (zones_of(draft) == FRONT) & np.roll(is_title(draft), 1)
