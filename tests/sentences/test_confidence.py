"""Confidence means what it says, on documents whose right text is known."""

import pytest

from evaluation.sets import GOLD
from training.confidence import tenths, verdicts
from training.verdicts import RightText

RIGHT = ["The low-resource model was trained at NASA in May.", "(It ran) for a week on the greater part of 45 texts."]
GIVEN = "the lowresource mo del was trained at nasa in may . ( it ran ) for a 19 week on thegreater part of 45 texts ."


def test_confidence_finds_the_wrong_edits_and_foretells_their_number():
    edits = verdicts(GOLD)
    claimed, right, in_lowest_fifth = tenths(edits)
    assert len(edits) > 500
    # Twice what chance would give. The set has under a hundred wrong edits, so the share is rough.
    assert in_lowest_fifth > 0.4
    assert abs(claimed.mean() - right.mean()) < 0.05
    assert abs(claimed[:2].mean() - right[:2].mean()) < 0.15


@pytest.mark.parametrize(
    ("row", "field", "before", "right", "wrong"),
    [
        (2, "token", "lowresource", "low-resource", "low resource"),
        (3, "token", "mo del", "model", "mo-del"),
        (8, "token", "nasa", "NASA", "Nasa"),
        (21, "token", "thegreater", "the greater", "the-greater"),
        (12, "sentence", "", "¶", ""),
        (13, "sentence", "¶", "", "¶"),
    ],
)
def test_the_judge_tells_a_right_edit_from_a_wrong_one(row, field, before, right, wrong):
    text = RightText({"unit": "sentence", "units": [{"text": one} for one in RIGHT]}, GIVEN.split())
    edit = {"source_row": row, "field": field, "before": before}
    assert [text.judge(edit | {"after": after}) for after in (right, wrong)] == [True, False]


def test_the_judge_tells_a_page_number_from_a_real_one():
    text = RightText({"unit": "sentence", "units": [{"text": one} for one in RIGHT]}, GIVEN.split())
    removals = [
        {"source_row": row, "field": "token", "before": one, "after": ""} for row, one in ((18, "19"), (24, "45"))
    ]
    assert list(map(text.judge, removals)) == [True, False]
