"""Passages for a search index: runs of sentences, up to a given size, that never cross a section."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from lemmend.corpus.excerpt import Excerpt
from lemmend.corpus.output import Document
from lemmend.corpus.parts import in_any
from lemmend.text.arrays import Ints, encoded, run_starts

# Each of these zones is a section of its own, with or without a heading.
APART = ("front", "abstract", "back", "references")


class Sentence(NamedTuple):
    doc_id: str
    sentence_id: int
    section: str | None
    section_number: int
    paragraph: int
    words: list[str]


def as_passages(text: Excerpt, size: int) -> Iterator[Document]:
    titles = dict(zip(*text.part.read("documents", ["doc_id", "title"], ()).to_pydict().values(), strict=True))
    for doc_id, document in itertools.groupby(_sentences(text), attrgetter("doc_id")):
        sections = itertools.groupby(document, attrgetter("section_number"))
        found = (passage for _, section in sections for passage in _packed(section, size))
        lines = (_line(passage, number, titles[doc_id]) for number, passage in enumerate(found, 1))
        yield doc_id, memoryview("".join(lines).encode())


def _sentences(text: Excerpt) -> Iterator[Sentence]:
    places = text.sentences.select(["doc_id", "sentence_id", "section"]).to_pydict().values()
    texts = text.part.read("sentences", ["text"])[0].filter(text.chosen).to_pylist()
    sections = _section_numbers(text)[text.chosen].tolist()
    return map(Sentence._make, zip(*places, sections, text.paragraph.tolist(), map(str.split, texts), strict=True))


def _section_numbers(text: Excerpt) -> Ints:
    """For all of the part's sentences, since a heading that is left out still parts two sections of one name."""
    sentences = text.part.read("sentences", ["zone", "section"], ["zone", "section"])
    heading = in_any(sentences["zone"], ["heading"])
    apart = np.where(in_any(sentences["zone"], APART), encoded(sentences["zone"])[0], -1)
    opens = run_starts(encoded(sentences["section"])[0]) | run_starts(apart)
    return np.cumsum(opens | heading)


def _packed(section: Iterable[Sentence], size: int) -> Iterator[list[Sentence]]:
    """Fill each passage in turn. One that is half full ends with its paragraph, unless the next fits whole."""
    passage: list[Sentence] = []
    room = size
    for _, group in itertools.groupby(section, attrgetter("paragraph")):
        paragraph = list(group)
        if 2 * room <= size and sum(len(sentence.words) for sentence in paragraph) > room:
            yield passage
            passage, room = [], size
        for sentence in paragraph:
            for at in range(0, len(sentence.words), size):  # More than once only if it is longer than a passage.
                piece = sentence._replace(words=sentence.words[at : at + size])
                if len(piece.words) > room:
                    yield passage
                    passage, room = [], size
                passage.append(piece)
                room -= len(piece.words)
    if passage:
        yield passage


def _line(passage: list[Sentence], number: int, title: str | None) -> str:
    first, paragraphs = passage[0], itertools.groupby(passage, attrgetter("paragraph"))
    record = {
        "id": f"{first.doc_id}#{number}",
        "doc_id": first.doc_id,
        "title": title,
        "section": first.section,
        "first_sentence": first.sentence_id,
        "last_sentence": passage[-1].sentence_id,
        "text": "\n\n".join(" ".join(word for one in group for word in one.words) for _, group in paragraphs),
    }
    return json.dumps(record) + "\n"
