"""Where and when an article appeared, as its front matter and its running heads say."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.features.groups import runs
from lemmend.tasks.features.text import Text
from lemmend.text.arrays import codes_in, joined, whole
from lemmend.text.sentences.bibliography import DOI, extract

# Later front matter is a stray running head, or a figure's own DOI.
_HEADS_READ, _SENTENCES_READ = 4, 80

_YEAR = r"(?:1[6-9]|20)\d\d"
_VOLUME = r"\bvol(?:ume)?[.:]? ?"
_ISSUE = r"\b(?:no|nr|number|issue|iss)[.:]? ?"
_NUMBER = r"\d{1,3}"
_GAP = r"[ ,.|;]*"
_PAGE = r"[:,] ?e?\d"
# Running heads reach the ledger as spaced tokens.
_LOOSE_SPACE = r" ([.,:;)])|(\() "
# A journal's web page names the newest issue, whatever article it shows.
_NAVIGATION = r"(?i)\b(?:current|latest|next|previous) issue\b[^\n]*"

# For each field, patterns from the surest down. `v` is the value.
_PATTERNS = {
    "issn": [r"\b[ep]?issn\b[^\d]{0,16}(?P<v>\d{4} ?[-–]? ?\d{3}[\dx])\b"],
    "volume": [
        rf"{_VOLUME}(?P<v>\d{{1,4}})\b",
        rf"\b{_YEAR}(?:\)|[;,]) ?(?P<v>{_NUMBER}) ?(?:\({_NUMBER}\))?{_PAGE}",
        rf"\b(?P<v>{_NUMBER}) ?\({_NUMBER}\){_PAGE}",
        rf"[a-z]\.? (?P<v>{_NUMBER}) \({_YEAR}\),? e?\d",
    ],
    "issue": [
        rf"{_VOLUME}\d{{1,4}}{_GAP}(?:{_ISSUE}|\()(?P<v>{_NUMBER})\b",
        rf"\b{_NUMBER} ?\((?P<v>{_NUMBER})\){_PAGE}",
        rf"\bissue:? (?P<v>{_NUMBER})\b",
    ],
    "year": [
        rf"{_VOLUME}\d{{1,4}}\b{_GAP}(?:(?:{_ISSUE}|\(){_NUMBER}\)?)?{_GAP}\(?(?:[a-z]{{3,9}}\.? )?"
        rf"(?P<v>{_YEAR})(?:$|[^\d–-])",
        rf"\b(?P<v>{_YEAR})(?:\)?{_GAP}{_VOLUME}\d|(?:\)|[;,]) ?{_NUMBER} ?(?:\({_NUMBER}\))?{_PAGE})",
        rf"\bpublished(?: online| on)?:? (?:\d\d?[ ./,]+|[a-z]{{3,9}}[ .,]+){{0,2}}(?P<v>{_YEAR})\b",
        rf"(?:©|\bcopyright\b)[ :©]*(?:the author ?\(?s?\)?[ .,]*)?(?P<v>{_YEAR})\b",
        rf"\((?P<v>{_YEAR})\)",
    ],
    "doi": [DOI],
}


def front_matter(text: Text, edits: pa.Table) -> dict[str, pa.Array]:
    front = text.in_zones("front") & (text.sentence_id <= _SENTENCES_READ)
    heads = np.flatnonzero(codes_in(edits["rule"], pa.array(["running-head"])) == 0)
    head_owners = codes_in(edits["doc_id"].take(heads), text.doc_ids)
    by_document = runs(head_owners)
    first_heads = np.arange(len(heads)) - by_document.spread(by_document.starts) < _HEADS_READ

    lines = [text.texts.filter(front), whole(edits["before"].take(heads[first_heads]).cast(pa.string()))]
    owners = np.concatenate([text.document_sentences.owners()[front], head_owners[first_heads]])
    counts = np.bincount(owners, minlength=len(text.doc_ids))
    matter = joined(pa.concat_arrays(lines).take(np.argsort(owners, kind="stable")), counts[counts > 0], "\n")
    for pattern, replacement in ((_NAVIGATION, ""), (r"\n", " "), (_LOOSE_SPACE, r"\1\2")):
        matter = pc.replace_substring_regex(matter, pattern, replacement)

    fields = {name: pc.coalesce(*(extract(matter, one) for one in patterns)) for name, patterns in _PATTERNS.items()}
    fields["issn"] = pa.array([_checked_issn(issn) for issn in fields["issn"].to_pylist()], pa.string())
    fields["year"] = fields["year"].cast(pa.int32())
    places = pa.array(np.cumsum(counts > 0) - 1, mask=counts == 0)
    return {name: values.take(places) for name, values in fields.items()}


def _checked_issn(written: str | None) -> str | None:
    if written is None:
        return None
    digits = written[:4] + written[-4:].upper()
    total = sum((8 - place) * "0123456789X".index(digit) for place, digit in enumerate(digits))
    return f"{digits[:4]}-{digits[4:]}" if total % 11 == 0 else None
