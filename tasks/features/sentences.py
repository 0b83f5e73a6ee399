"""Features of each sentence."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.settings import FeatureOptions
from lemmend.tasks.features.text import Text, tag_set
from lemmend.text.arrays import Bools, Ints, numbers, sorted_set
from lemmend.text.shard import UPOS
from lemmend.text.stop_words import matches

_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
_AUTHOR = r"(?:\p{Lu}[\pL'’-]*\p{Ll}|\p{Lu}{2,}|et al\.?)"
_PAGES = r"(?:[,:] ?(?:pp?\. ?)?\d+(?:[-–]\d+)?)*"
_CITATION = rf"\[ ?[1-9]\d{{0,2}}(?: ?[,;–-] ?\d{{1,3}})* ?\]|{_AUTHOR}(?: [(\[]|,? ){_YEAR}{_PAGES} ?[)\];]"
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
    tokens, forms = text.sentence_tokens, text.forms
    count = len(tokens)
    tags = np.bincount(text.tag * count + tokens.owners(), minlength=len(UPOS) * count).reshape(len(UPOS), count)
    words = tokens.sum(text.word)
    debris = _debris(text, words, has_verb=tags[tag_set("VERB", "AUX")].sum(axis=0) > 0)
    return Sentences(
        words=words,
        characters=numbers(pc.utf8_length(text.texts)),
        syllables=tokens.sum((forms.syllables * forms.word).take(text.form)),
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
    forms = text.forms
    kinds = (forms.plain, forms.symbol, forms.unknown, forms.fragment)
    plain, symbols, unknown, fragments = (text.sentence_tokens.sum(kind.take(text.form)) for kind in kinds)
    pieces = words + symbols
    tabular = (pieces >= 4) & (plain * np.where(has_verb, 4, 2) < pieces)
    strange = (plain >= 5) & (3 * unknown > 2 * plain)
    shredded = (fragments >= 10) & (3 * fragments > words)
    garbled = text.document_sentences.spread(text.english) & (strange | shredded)
    debris: Bools = text.in_zones("formula") | (plain == 0) | tabular | garbled
    return debris


def _citations(text: Text) -> Ints:
    lower = text.forms.lower
    cue = matches(lower, rf"\[|{_YEAR}", ~text.forms.spelt).take(text.form)
    candidates = sorted_set(text.sentence_of(np.flatnonzero(cue)))
    without_dates = pc.replace_substring_regex(text.texts.take(candidates), _DATE, "")
    citations = np.zeros(len(text.texts), np.int64)
    citations[candidates] = numbers(pc.count_substring_regex(without_dates, _CITATION))
    return citations
