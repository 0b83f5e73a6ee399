"""What each column of an export means."""

from __future__ import annotations

from lemmend.tasks.features import COLUMNS as FEATURE_COLUMNS

_DOC_ID = {"doc_id": "The document's id."}
_SENTENCE_ID = {"sentence_id": "The sentence's number in its document, from 1."}

CORE_COLUMNS = {
    "tokens": {
        **_DOC_ID,
        **_SENTENCE_ID,
        "token_id": "The token's number in its sentence, from 1.",
        "token": "The repaired token.",
        "lemma": "The repaired lemma.",
        "pos": "The Universal Dependencies part of speech.",
        "xpos": "The input's own tag, such as a Penn tag; null where the input gave a Universal Dependencies tag.",
        "space_after": "True if a space follows the token in the sentence's text.",
        "source_row": "The token's row in its input document, from 1; the first row of a joined token. "
        "It falls back after a rejoined sentence.",
        "source_sid": "The sentence number that the input gave that row.",
        "source_tid": "The token number that the input gave that row.",
    },
    "sentences": {
        **_DOC_ID,
        **_SENTENCE_ID,
        "text": "The sentence: exactly its tokens, joined by space_after.",
        "zone": "The kind of text: front, abstract, heading, body, caption, formula, table, back or references.",
        "section": "The heading that the sentence stands under; null if there is none.",
        "paragraph_id": "The paragraph's number in its document, from 1; null where the input shows none.",
    },
    "documents": {
        **_DOC_ID,
        "source_sha256": "SHA-256 of the document's input.",
        "input_rows": "Rows in the input table.",
        "tagset": "The input's tags: upos or penn.",
        "author": "The authors, from bib/ or metadata.csv, or else from the first lines, parted by semicolons.",
        "title": "The title, from bib/ or metadata.csv, or else from the first lines.",
        "date": "The date, as bib/ or metadata.csv gives it.",
        "metadata": "The other columns of bib/ and metadata.csv, as a JSON object.",
        "language": "en, or other for a document that got no English repairs.",
        "cased": "False if the input was in lower case, so that its case was restored.",
        "source_text_use": "What became of the text in txt/: none was there, it was used, or it was a mismatch.",
        "corrections": "The curator's corrections as a JSON list, each with its outcome; null if there are none.",
    },
    "edits": {
        **_DOC_ID,
        "stage": "The stage that made the change: clean or sentences.",
        "rule": "The name of the rule that made it.",
        "field": "What changed: token, lemma, pos, sentence (a break), order (a rejoined sentence), zone or language.",
        "source_row": "The row of the input document at which it starts.",
        "before": "What stood there; several tokens are joined by spaces.",
        "after": "What the rule put there; empty for a removal.",
        "replaced": "The tokens as the rule found them; empty if it changed just one field of one token, or a break.",
        "confidence": "How likely the edit is to be right, from 0 to 1.",
    },
    "suggestions": {
        **_DOC_ID,
        "rule": "The name of the rule that found the repair too doubtful to make.",
        "source_row": "The row of the input document at which it would start.",
        "before": "What stood there; several tokens are joined by spaces.",
        "after": "What the rule would put there; empty for a removal.",
        "confidence": "How likely the repair is to be right, from 0 to 1.",
        "field": "What would change: token, lemma, pos, sentence for a sentence break, or order.",
    },
    "references": {
        **_DOC_ID,
        "number": "The number that the entry is printed with or else its place among the document's entries, from 1.",
        "text": "The entry's text.",
        "year": "The year of publication; null if the entry shows none.",
        "doi": "The entry's DOI; null if it shows none.",
    },
}


def descriptions(table: str) -> dict[str, str]:
    return CORE_COLUMNS.get(table, {}) | FEATURE_COLUMNS.get(table, {})
