"""Features of each document. NaN here becomes null in the table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from lemmend.tasks.features.diversity import diversity
from lemmend.tasks.features.groups import Floats, Groups, ratio
from lemmend.tasks.features.readability import readability
from lemmend.tasks.features.sentences import Sentences
from lemmend.tasks.features.text import Text, tag_set
from lemmend.text.arrays import Bools, Ints, distinct
from lemmend.text.shard import UPOS


def document_counts(text: Text, sentences: Sentences, edits: Ints) -> dict[str, NDArray[Any]]:
    """Counts over all zones."""
    documents, tokens = text.document_sentences, text.document_tokens.sizes
    return {
        "sentence_count": documents.sizes,
        "token_count": tokens,
        "word_count": documents.sum(sentences.words),
        "character_count": documents.sum(sentences.characters),
        "citation_count": documents.sum(sentences.citations * ~text.in_zones("references")),
        "edit_count": edits,
        "edits_per_thousand_tokens": ratio(1000 * edits, tokens),
        "debris_share": ratio(documents.sum(text.sentence_tokens.sizes * sentences.debris), tokens),
    }


def prose_measures(text: Text, sentences: Sentences, prose: Bools) -> dict[str, NDArray[Any] | pa.Array]:
    """Measures of the prose alone. `prose` has a value for each token."""
    prose_sentences = text.document_sentences.at(np.flatnonzero(sentences.prose))
    sentence_lengths = sentences.words[sentences.prose]
    tags = prose_sentences.sum(sentences.tags[:, sentences.prose])
    tokens = tags.sum(axis=0)

    places = np.flatnonzero(prose & text.word)
    words = Groups(prose_sentences.sum(sentence_lengths))
    spelling = text.spelling.take(places)
    lengths = text.facts["length"].take(spelling)
    types, diversities = diversity(distinct(text.facts["folded_hash"])[0].take(spelling), words)
    content = tag_set("NOUN", "PROPN", "VERB", "ADJ", "ADV").take(text.tag.take(places))
    syllables = prose_sentences.sum(sentences.syllables[sentences.prose])
    return {
        "prose_sentence_count": prose_sentences.sizes,
        "prose_token_count": tokens,
        "prose_word_count": words.sizes,
        "prose_type_count": types,
        "prose_syllable_count": pa.array(syllables, mask=~text.english),
        **{f"sentence_length_{name}": value for name, value in prose_sentences.statistics(sentence_lengths).items()},
        **{f"word_length_{name}": value for name, value in words.statistics(lengths).items()},
        **{f"{tag.lower()}_share": share for tag, share in zip(UPOS, ratio(tags, tokens), strict=True)},
        "lexical_density": ratio(words.sum(content), words.sizes),
        **diversities,
        **readability(words, prose_sentences.sizes, lengths, text.facts["syllables"].take(spelling), text.english),
        "unknown_word_rate": _unknown_word_rate(text, words, spelling),
    }


def _unknown_word_rate(text: Text, words: Groups, spelling: Ints) -> Floats:
    """Words with a capital are left out, since names and acronyms are no sign of damage."""
    judged = text.facts["lower_case"] & text.facts["spelt"]
    unknown = judged & text.facts["unknown"]
    return ratio(words.count(unknown.take(spelling)), words.sum(judged.take(spelling)) * text.english)
