"""Science and other prose differ in their spacing, their sentences and their names, so the models ask which this is."""

from __future__ import annotations

from lemmend.tasks.arrays import Bools
from lemmend.tasks.text.draft import Draft
from lemmend.tasks.text.tags import word_set

_SCIENCE = word_set(
    "data results analysis using figure fig table observed shown respectively method methods model significant al "
    "values sample samples obtained compared"
)
_OTHER = word_set("he she his her him you your my me said")


def is_scientific(draft: Draft) -> Bools:
    def judge() -> Bools:
        science, other = (draft.per_document(draft.where(draft.words.among(words))) for words in (_SCIENCE, _OTHER))
        scientific: Bools = (science - other) * 200 > draft.lengths
        return scientific

    return draft.derived("scientific", judge)
