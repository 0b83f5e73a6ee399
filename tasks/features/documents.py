"""Features of each document. NaN here becomes null in the table."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lemmend.tasks.features.diversity import diversity
from lemmend.tasks.features.groups import Floats, Groups, ratio
from lemmend.tasks.features.readability import readability
from lemmend.tasks.features.sentences import Sentences
from lemmend.tasks.features.text import Text, tag_set
from lemmend.text.arrays import Bools, Ints, numbers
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
    forms = text.forms
    prose_sentences = text.document_sentences.where(sentences.prose)
    sentence_lengths = sentences.words[sentences.prose]
    tags = prose_sentences.sum(sentences.tags[:, sentences.prose])
    tokens = tags.sum(axis=0)

    places = np.flatnonzero(prose & text.word)
    words = Groups(prose_sentences.sum(sentence_lengths))
    form = text.form.take(places)
    lengths = forms.length.take(form)
    types, diversities = diversity(form, words)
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
        **readability(words, prose_sentences.sizes, lengths, forms.syllables.take(form), text.english),
        "unknown_word_rate": _unknown_word_rate(text, words, text.spelling.take(places)),
    }


def _unknown_word_rate(text: Text, words: Groups, spelling: Ints) -> Floats:
    """Words with a capital are left out, since names and acronyms are no sign of damage."""
    forms = text.forms
    judged = numbers(pc.utf8_is_lower(text.spellings)) & forms.spelt[forms.codes]
    unknown = judged & forms.unknown[forms.codes]
    return ratio(words.sum(unknown.take(spelling)), words.sum(judged.take(spelling)) * text.english)
