"""The vertical format of Sketch Engine and the Corpus Workbench: a token a line, between XML tags."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.corpus.excerpt import BREAKS, Excerpt, each_word
from lemmend.corpus.output import Document, by_document, joined
from lemmend.text.arrays import codes_in, numbers

DESCRIBED_BY = ("title", "author", "date", "year")


def as_vertical(text: Excerpt) -> Iterator[Document]:
    tokens, sentences = text.tokens, text.sentences
    word, tag, lemma = (each_word(tokens[name], _escaped) for name in ("token", "pos", "lemma"))
    glued = ~numbers(tokens["space_after"]) & ~np.roll(numbers(tokens["token_id"]) == 1, -1)
    words = joined(word, "\t", tag, "\t", lemma, pc.if_else(glued, "\n<g/>\n", "\n"))

    documents = text.part.read("documents", ["doc_id", *DESCRIBED_BY, "metadata"], ())
    heads = pa.array(map(_opening, documents.to_pylist())).take(codes_in(sentences["doc_id"], documents["doc_id"]))
    known = text.paragraph >= 0
    lines = joined(
        pc.if_else(text.opens_document, heads, ""),
        pc.if_else(text.opens_paragraph & known, joined('<p id="', pa.array(text.paragraph), '">\n'), ""),
        *('<s id="', sentences["sentence_id"], '" zone="', sentences["zone"]),
        *('" section="', each_word(sentences["section"], _quotable), '">\n', text.per_sentence(words), "</s>\n"),
        pc.if_else(np.roll(text.opens_paragraph, -1) & known, "</p>\n", ""),
        pc.if_else(np.roll(text.opens_document, -1), "</doc>\n", ""),
    )
    return by_document(sentences["doc_id"], lines)


def _escaped(strings: pa.Array) -> pa.Array:
    strings = pc.replace_substring_regex(strings, rf"[\x00-\x1f{BREAKS}]+", " ")
    for mark, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        strings = pc.replace_substring(strings, mark, entity)
    return strings


def _quotable(strings: pa.Array) -> pa.Array:
    return pc.replace_substring(_escaped(strings), '"', "&quot;")


def _opening(document: dict[str, Any]) -> str:
    """The Workbench takes only a-z, 0-9 and _ in an attribute's name, and no digit at its start."""
    given: dict[str, Any] = {name: document[name] for name in DESCRIBED_BY} | json.loads(document["metadata"] or "{}")
    attributes = {"id": document["doc_id"]}
    for key, value in given.items():
        name = re.sub(r"[^a-z0-9]+|^(?=\d)|^$", "_", key.lower())
        while name in attributes:
            name += "_"
        if value not in (None, ""):
            attributes[name] = str(value)
    values = _quotable(pa.array(attributes.values())).to_pylist()
    return "<doc" + "".join(f' {name}="{value}"' for name, value in zip(attributes, values, strict=True)) + ">\n"
