"""Features of each sentence."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.text import Text, tag_set
from lemmend.tasks.features.words import YEAR
from lemmend.text.arrays import Bools, Ints, numbers
from lemmend.text.shard import UPOS

_AUTHOR = r"(?:\p{Lu}[\pL'’-]*\p{Ll}|\p{Lu}{2,}|et al\.?)"
_PAGES = r"(?:[,:] ?(?:pp?\. ?)?\d+(?:[-–]\d+)?)*"
_CITATION = rf"\[ ?[1-9]\d{{0,2}}(?: ?[,;–-] ?\d{{1,3}})* ?\]|{_AUTHOR}(?: [(\[]|,? ){YEAR}{_PAGES} ?[)\];]"
_DATE = (
    r"\b(?:Jan|Febr)uary \d|\b(?:March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber) \d"
    r"|\b(?:Spring|Summer|Autumn|Fall|Winter|In|Since|From|Until|By) \d"
)


@dataclass(frozen=True)
class Sentences:
    words: Ints
    characters: Ints
    syllables: Ints
    citations: Ints
    tags: Ints  # a row for each tag
    debris: Bools
    prose: Bools


def measure_sentences(text: Text, options: FeatureOptions) -> Sentences:
    tokens = text.sentence_tokens
    count = len(tokens)
    tags = np.bincount(text.tag * count + tokens.owners(), minlength=len(UPOS) * count).reshape(len(UPOS), count)
    words = tokens.sizes - tokens.count(~text.word)
    debris = _debris(text, words, has_verb=tags[tag_set("VERB", "AUX")].sum(axis=0) > 0)
    return Sentences(
        words=words,
        characters=numbers(pc.utf8_length(text.texts)),
        syllables=tokens.sum(text.each("syllables") * text.word),
        citations=_citations(text),
        tags=tags,
        debris=debris,
        prose=text.in_zones(*options.prose_zones) & ~debris & (words > 0),
    )


def sentence_columns(text: Text, sentences: Sentences) -> dict[str, pa.Array]:
    def counts(values: Ints, mask: Bools | None = None) -> pa.Array:
        return pa.array(values.astype(np.int32), mask=mask)

    return {
        "token_count": counts(text.sentence_tokens.sizes),
        "word_count": counts(sentences.words),
        "character_count": counts(sentences.characters),
        "syllable_count": counts(sentences.syllables, text.document_sentences.spread(~text.english)),
        "citation_count": counts(sentences.citations),
        "debris": pa.array(sentences.debris),
        "prose": pa.array(sentences.prose),
        **{f"{tag.lower()}_count": counts(row) for tag, row in zip(UPOS, sentences.tags, strict=True)},
    }


def _debris(text: Text, words: Ints, has_verb: Bools) -> Bools:
    """Formulas, and sentences made mostly of numbers, symbols or, in English, strings that are no words.

    A verb buys leeway, so that a sentence which reports statistics stays prose.
    """
    count = text.sentence_tokens.count
    plain = text.sentence_tokens.sizes - count(~text.each("plain"))
    symbols, unknown, fragments = (count(text.each(kind)) for kind in ("symbol", "unknown", "fragment"))
    pieces = words + symbols
    tabular = (pieces >= 4) & (plain * np.where(has_verb, 4, 2) < pieces)
    strange = (plain >= 5) & (3 * unknown > 2 * plain)
    shredded = (fragments >= 10) & (3 * fragments > words)
    garbled = text.document_sentences.spread(text.english) & (strange | shredded)
    debris: Bools = text.in_zones("formula") | (plain == 0) | tabular | garbled
    return debris


def _citations(text: Text) -> Ints:
    candidates = np.flatnonzero(text.sentence_tokens.count(text.each("cites")))
    without_dates = pc.replace_substring_regex(text.texts.take(candidates), _DATE, "")
    citations = np.zeros(len(text.texts), np.int64)
    citations[candidates] = numbers(pc.count_substring_regex(without_dates, _CITATION))
    return citations
