"""Science and other prose differ in their spacing, their sentences and their names, so the models ask which this is."""

from __future__ import annotations

from lemmend.text.arrays import Bools
from lemmend.text.draft import Draft
from lemmend.text.tags import word_set

_SCIENCE = word_set(
    "data results analysis using figure fig table observed shown respectively method methods model significant al "
    "values sample samples obtained compared"
)
_OTHER = word_set("he she his her him you your my me said")


def is_scientific(draft: Draft) -> Bools:
    return draft.derived(
        "scientific", lambda: (draft.mentions(_SCIENCE) - draft.mentions(_OTHER)) * 200 > draft.lengths
    )
