"""What the sentences say of publications: the document's own title and authors, and the works that it cites."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.text.arrays import Bools, codes_in, dictionary, encoded, run_starts, whole
from lemmend.text.emails import MASK
from lemmend.text.shard import REFERENCES

# A DOI ends at its last digit or the short suffix after that, even where a PDF's text runs on into the next word.
DOI = r"\b(?P<v>10\.\d{4,9}/[^\s\"]*\d(?:[^\s\"]?[a-z]{1,2}\b|\.[a-z]{3}\b|-[w-z])?)"

_YEAR = r"(?P<v>1[5-9]\d\d|20\d\d)[a-z]?"
# From the surest down. A volume, a page or a title may look like a year too.
_YEARS = (
    rf"\((?:[A-Za-z]+\.? )?{_YEAR}[),]",
    rf"[.,] {_YEAR}(?:[;.,:] ?|$| [A-Za-z]{{3}}\b)",
    rf"(?:^|[^\d:–-]){_YEAR}\b",
)
_LINKS = r"(?i)\S*(?:https?:|www\.|\b10\.\d{4,9}/|arxiv:)\S*|\b(?:accessed|retrieved)\b.*"
_NUMBER = r"^[\[(]?(?P<v>\d{1,3})(?:[\]).]| )"

_NO_NAME = re.compile(
    rf"(?i)^(?:prepared |written )?by\b|{re.escape(MASK)}|\([^)]*\)|\b(?:md|ph\.?d|[mb]sc?|mph|rn)[a-h]?\b"
)
_BETWEEN_NAMES = re.compile(r"(?i)[^\w\s.'’‐‑\u0300-\u036f-]|\d|\band\b| \. ")


def extract(texts: pa.Array, pattern: str) -> pa.Array:
    """The group `v` of the pattern's first match in each text, in any case, or null."""
    return pc.struct_field(pc.extract_regex(texts, f"(?i){pattern}"), "v")


def reference_table(sentences: pa.Table, listed: Bools) -> pa.Table:
    """`number` is the one that an entry is printed with or, if it has none, its place among the document's entries."""
    docs, doc_ids = encoded(sentences["doc_id"])
    docs, texts = docs[listed], whole(sentences["text"]).filter(pa.array(listed))
    rows = np.arange(len(docs))
    places = rows + 1 - np.maximum.accumulate(rows * run_starts(docs))
    number = pc.coalesce(extract(texts, _NUMBER).cast(pa.int32()), pa.array(places, pa.int32()))
    plain = pc.replace_substring_regex(texts, _LINKS, "")
    year = pc.coalesce(*(extract(plain, pattern) for pattern in _YEARS)).cast(pa.int32())
    return pa.table([dictionary(docs, doc_ids), number, texts, year, extract(texts, DOI)], schema=REFERENCES)


def author_names(byline: str) -> str:
    """`Ana Silva1*, Bo Chen 2 and C. Diaz b` gives `Ana Silva; Bo Chen; C. Diaz`."""
    pieces = _BETWEEN_NAMES.split(_NO_NAME.sub(",", byline))
    names = (re.sub(r" [a-hA-H]$", "", " ".join(piece.split()).strip(". ")) for piece in pieces)
    return "; ".join(name for name in names if len(name) > 2)


def with_titles(documents: pa.Table, sentences: pa.Table, titles: Bools, bylines: Bools) -> pa.Table:
    """The documents, with `title` and `author` from their own text where no metadata gave them."""
    docs, texts = codes_in(sentences["doc_id"], documents["doc_id"]), whole(sentences["text"])
    for name, chosen, between, tidy in (("title", titles, " ", _title), ("author", bylines, ", ", author_names)):
        found = [""] * len(documents)
        for doc, text in zip(docs[chosen].tolist(), texts.filter(pa.array(chosen)).to_pylist(), strict=True):
            found[doc] += between + text
        own = pa.array([tidy(text.removeprefix(between)) or None for text in found], documents[name].type)
        documents = documents.set_column(documents.column_names.index(name), name, pc.coalesce(documents[name], own))
    return documents


def _title(text: str) -> str:
    """Without the marks of its footnotes."""
    return text.rstrip("*∗†‡☆ ")
