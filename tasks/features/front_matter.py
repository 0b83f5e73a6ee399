"""Where and when an article appeared, as its front matter says."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lemmend.tasks.features.strings import joined
from lemmend.tasks.features.text import Text

_YEAR = r"(?:1[6-9]|20)\d\d"
_VOLUME = r"\bvol(?:ume)? ?[.:]? ?"
_ISSUE = r"\b(?:no|nr|number|issue|iss) ?[.:]? ?"
_SHORT = r"\d{1,3}"

# For each field, patterns from the surest down. `v` is the value.
_PATTERNS = {
    "issn": [r"\b[ep]?issn\b[^\d]{0,16}(?P<v>\d{4} ?[-–]? ?\d{3}[\dx])\b"],
    "volume": [
        rf"{_VOLUME}(?P<v>\d{{1,4}})\b",
        rf"\b{_YEAR}\)?[;,]? ?(?P<v>{_SHORT}) ?(?:\({_SHORT}\))?: ?e?\d",
        rf"\b(?P<v>{_SHORT}) ?\({_SHORT}\) ?[:,] ?e?\d",
        rf"\pL\.? (?P<v>{_SHORT}) \({_YEAR}\),? e?\d",
    ],
    "issue": [
        rf"{_VOLUME}\d{{1,4}}[ ,.|;]*(?:{_ISSUE}|\()(?P<v>{_SHORT})\b",
        rf"\b{_SHORT} ?\((?P<v>{_SHORT})\) ?[:,] ?e?\d",
        rf"\bissue:? (?P<v>{_SHORT})\b",
    ],
    "year": [
        rf"{_VOLUME}\d{{1,4}}\b[ ,.|;]*(?:(?:{_ISSUE}|\(){_SHORT}\)?)?"
        rf"[ ,.|;(]*(?:\pL+\.? )?(?P<v>{_YEAR})(?:$|[^\d–-])",
        rf"\b(?P<v>{_YEAR})\)?[ ,.|;]*(?:{_VOLUME}\d|{_SHORT} ?(?:\({_SHORT}\))?: ?e?\d)",
        rf"\bpublished(?: online| on)?:? (?:\d\d?[ ./]+|\pL{{3,9}}[ .,]+){{0,2}}(?P<v>{_YEAR})\b",
        rf"(?:©|\bcopyright\b)[ :©]*(?:the author\(?s?\)?[ .,]*)?(?P<v>{_YEAR})\b",
        rf"\((?P<v>{_YEAR})\)",
    ],
    "doi": [r"\b(?P<v>10\.\d{4,9}/[^\s\"]*[\pL\pN])"],
}


def front_matter(text: Text) -> dict[str, pa.Array]:
    front = text.in_zones("front")
    sentences = text.document_sentences.sum(front)
    has_front = sentences > 0
    matter = joined(text.texts.filter(front), sentences[has_front])
    fields = {name: pc.coalesce(*(_extract(matter, one) for one in patterns)) for name, patterns in _PATTERNS.items()}
    fields["issn"] = pa.array([_checked_issn(issn) for issn in fields["issn"].to_pylist()], pa.string())
    fields["year"] = fields["year"].cast(pa.int32())
    places = pa.array(np.cumsum(has_front) - 1, mask=~has_front)
    return {name: values.take(places) for name, values in fields.items()}


def _extract(matter: pa.Array, pattern: str) -> pa.Array:
    return pc.struct_field(pc.extract_regex(matter, f"(?i){pattern}"), "v")


def _checked_issn(written: str | None) -> str | None:
    if written is None:
        return None
    digits = written[:4] + written[-4:].upper()
    total = sum((8 - place) * "0123456789X".index(digit) for place, digit in enumerate(digits))
    return f"{digits[:4]}-{digits[4:]}" if total % 11 == 0 else None
