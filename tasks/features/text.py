"""A shard as integer codes, which every family of features reads."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.tasks.features.groups import Groups
from lemmend.tasks.features.hashes import hashed
from lemmend.tasks.features.words import facts
from lemmend.text.arrays import Bools, Ints, codes_in, dictionary, encoded, numbers, whole
from lemmend.text.shard import UPOS, ZONES, Shard
from lemmend.text.stop_words import folded


def tag_set(*tags: str) -> Bools:
    """A table from a tag's code to whether it is one of these."""
    return np.isin(UPOS, tags)


class Text:
    def __init__(self, shard: Shard) -> None:
        tokens, sentences = shard.tokens, shard.sentences
        self.doc_ids = whole(shard.documents["doc_id"]).cast(pa.string())
        self.english: Bools = numbers(pc.equal(shard.documents["language"].cast(pa.string()), "en"))

        # One value a sentence.
        self.texts = whole(sentences["text"]).cast(pa.string())
        self.zone = codes_in(sentences["zone"], pa.array(ZONES))
        self.sentence_id: Ints = numbers(sentences["sentence_id"])

        # One value a token. NumPy would widen narrower codes again at every look-up.
        spelling, self.spellings = encoded(tokens["token"])
        lemma, self.lemmas = encoded(tokens["lemma"])
        self.spelling, self.lemma = spelling.astype(np.intp), lemma.astype(np.intp)
        self.tag = codes_in(tokens["pos"], pa.array(UPOS)).astype(np.intp)
        self.folded_spellings, self.lemma_hashes = folded(self.spellings), hashed(self.lemmas)
        self.facts = facts(self.spellings, self.folded_spellings)
        self.word = self.each("word")
        self.opens_sentence: Bools = numbers(tokens["token_id"]) == 1

        self.sentence_tokens = Groups(np.diff(np.flatnonzero(self.opens_sentence), append=len(tokens)))
        self.document_sentences = self.by_document(sentences)
        self.document_tokens = Groups(self.document_sentences.sum(self.sentence_tokens.sizes))
        self.document = self.document_tokens.owners()

    def each(self, fact: str, tokens: Ints | None = None) -> NDArray[Any]:
        """A fact about the spelling of these tokens, or of all."""
        return self.facts[fact].take(self.spelling if tokens is None else self.spelling.take(tokens))

    def by_document(self, table: pa.Table) -> Groups:
        return Groups(np.bincount(codes_in(table["doc_id"], self.doc_ids), minlength=len(self.doc_ids)))

    def in_zones(self, *zones: str) -> Bools:
        """Which sentences stand in these zones."""
        return np.isin(ZONES, zones).take(self.zone)

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.sentence_tokens.ends, tokens, side="right")

    def partial(self, documents: Ints, **columns: object) -> pa.Table:
        return pa.table({"doc_id": dictionary(documents, self.doc_ids), **columns})
