"""Every column that this stage adds: what it means and, for a number, the range that it must lie in."""

from __future__ import annotations

from typing import NamedTuple

from lemmend.text.shard import UPOS


class Column(NamedTuple):
    description: str
    bounds: tuple[float | None, float | None] | None = None


def _from(lowest: float, description: str) -> Column:
    return Column(description, (lowest, None))


def _share(description: str) -> Column:
    return Column(description, (0, 1))


_DOC_ID = Column("The document's id.")

_TABLES = {
    "sentences": {
        "token_count": _from(1, "Tokens in the sentence."),
        "word_count": _from(0, "Tokens with a letter or digit, other than clitics, links and masked addresses."),
        "character_count": _from(0, "Unicode characters in the text, spaces included."),
        "syllable_count": _from(0, "Syllables in the words; null unless the document is English."),
        "citation_count": _from(0, "Citation marks: each [3] or [4, 7-9], and each author with a year."),
        "debris": Column("True for a table, a formula or garbled text."),
        "prose": Column("True if the sentence is in a prose zone and is not debris."),
        **{f"{tag.lower()}_count": _from(0, f"Tokens tagged {tag}.") for tag in UPOS},
    },
    "documents": {
        "issn": Column("The journal's ISSN, from the front matter, if its check digit is right."),
        "volume": Column("The volume, from the front matter."),
        "issue": Column("The issue, from the front matter."),
        "year": Column("The year of publication, from the front matter.", (1600, 2099)),
        "doi": Column("The first DOI in the front matter or the running heads."),
        "sentence_count": _from(0, "Sentences in all zones."),
        "token_count": _from(0, "Tokens in all zones."),
        "word_count": _from(0, "Words in all zones."),
        "character_count": _from(0, "Characters of the sentences in all zones."),
        "citation_count": _from(0, "Citation marks outside the references."),
        "edit_count": _from(0, "Rows in the edits table."),
        "edits_per_thousand_tokens": _from(0, "1000 × edit_count / token_count."),
        "debris_share": _share("The share of tokens that stand in debris sentences."),
        "prose_sentence_count": _from(0, "Prose sentences."),
        "prose_token_count": _from(0, "Tokens in prose."),
        "prose_word_count": _from(0, "Words in prose."),
        "prose_type_count": _from(0, "Distinct words in prose, ignoring case."),
        "prose_syllable_count": _from(0, "Syllables in prose; English only."),
        "sentence_length_mean": _from(1, "Mean words in a prose sentence."),
        "sentence_length_median": _from(1, "Median words in a prose sentence."),
        "sentence_length_std": _from(0, "Population standard deviation of the words in a prose sentence."),
        "word_length_mean": _from(1, "Mean letters and digits in a prose word."),
        "word_length_median": _from(1, "Median letters and digits in a prose word."),
        "word_length_std": _from(0, "Population standard deviation of the letters and digits in a prose word."),
        **{f"{tag.lower()}_share": _share(f"The share of prose tokens tagged {tag}.") for tag in UPOS},
        "lexical_density": _share("The share of prose words tagged NOUN, PROPN, VERB, ADJ or ADV."),
        "ttr": _share("Type-token ratio: distinct prose words / prose words."),
        "mattr": _share("Mean type-token ratio over every window of 50 prose words; null under 50 words."),
        "mtld": _from(1, "Measure of textual lexical diversity at 0.72, both ways; null under 50 prose words."),
        "yule_k": Column("Yule's K: 10000 × (Σ frequency² − words) / words², over prose.", (0, 10_000)),
        "flesch_reading_ease": Column("Flesch reading ease of the prose; English only.", (None, 121.23)),
        "flesch_kincaid_grade": _from(-3.41, "Flesch-Kincaid grade level of the prose; English only."),
        "gunning_fog": _from(0.39, "Gunning fog index of the prose; English only."),
        "smog": _from(3.12, "SMOG grade of the prose; English only, and null under 3 sentences."),
        "automated_readability_index": _from(-16.23, "Automated readability index of the prose; English only."),
        "coleman_liau_index": _from(-39.53, "Coleman-Liau index of the prose; English only."),
        "lix": _from(1, "LIX: words per sentence + the percentage of words over 6 letters, in prose."),
        "rix": _from(0, "RIX: words over 6 letters per sentence, in prose."),
        "repetition_rate": _share("The share of five-word runs in prose that repeat an earlier one."),
        "unknown_word_rate": _share("The share of lower-case prose words that the lexicon lacks; English only."),
        "text_sha256": Column("SHA-256 of the sentences' text in UTF-8, each followed by a line feed."),
        "annotation_digest": Column("A digest of the tokens, lemmas, tags, sentence breaks, zones and sections."),
    },
    "vocabulary": {
        "lemma": Column("The lemma, exactly as in the tokens table."),
        "pos": Column("The Universal Dependencies part of speech."),
        "count": _from(1, "Tokens with this lemma and tag, in all zones."),
        "document_count": _from(1, "Documents that have such a token."),
        "prose_count": _from(0, "Such tokens in prose."),
        "prose_document_count": _from(0, "Documents that have such a token in prose."),
        "stop": Column("True if the lemma is on the stop list, an initial, a number, a link or punctuation."),
    },
    "keywords": {
        "doc_id": _DOC_ID,
        "lemma": Column("The lemma in lower case: a noun, name, verb or adjective that is no stop word."),
        "count": _from(1, "Its uses in this document's prose."),
        "document_count": _from(1, "Documents that use it in prose."),
        "tf_idf": _share("count × (ln((1 + documents) / (1 + document_count)) + 1), scaled to unit length."),
        "tf_idf_rank": _from(1, "Its place in the document by tf_idf; null if it is not among the best."),
        "log_likelihood": Column("G² against the other documents; negative if rarer here, null if there are none."),
        "log_likelihood_rank": _from(1, "Its place in the document by log_likelihood; null if not among the best."),
    },
    "terms": {
        "term": Column("A noun phrase of two to six words in lower case, with its last word as a lemma."),
        "count": _from(1, "Its uses in English prose."),
        "document_count": _from(1, "Documents that use it."),
    },
    "abbreviations": {
        "doc_id": _DOC_ID,
        "sentence_id": _from(1, "The sentence that first defines it."),
        "short_form": Column("The abbreviation."),
        "long_form": Column("What it stands for, as the document writes it."),
        "count": _from(1, "Tokens of the document that equal the short form."),
    },
    "duplicates": {
        "doc_id": _DOC_ID,
        "duplicate_of": Column("The first document, in order of id, found to have the same or nearly the same text."),
        "kind": Column("exact if the two texts are the same, else near."),
        "similarity": _share("MinHash estimate of the Jaccard similarity of their five-word runs; 1 if exact."),
    },
}

COLUMNS = {table: {name: column.description for name, column in columns.items()} for table, columns in _TABLES.items()}

# Inclusive; None is no bound. Null stands for an undefined value, and no value is NaN or infinite.
RANGES = {
    table: {name: column.bounds for name, column in columns.items() if column.bounds}
    for table, columns in _TABLES.items()
}
