"""Science and other prose differ in their spacing, their sentences and their names, so the models ask which this is."""

from __future__ import annotations

from lemmend.text.arrays import Bools
from lemmend.text.draft import Draft
from lemmend.text.lexicon import word_list

_SCIENCE, _OTHER = word_list("science_markers"), word_list("narrative_markers")


def is_scientific(draft: Draft) -> Bools:
    return draft.derived(
        "scientific", lambda: (draft.mentions(_SCIENCE) - draft.mentions(_OTHER)) * 200 > draft.lengths
    )
