import pytest
from features.described import corpus


def defined(text):
    return [(row["short_form"], row["long_form"]) for row in corpus({"doc": text})["abbreviations"]]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We measured dissolved organic carbon ( DOC ) daily .", "DOC", "dissolved organic carbon"),
        ("We trained long short-term memory ( LSTM ) models .", "LSTM", "long short-term memory"),
        ("Both use support vector machines ( SVMs ; see below ) .", "SVMs", "support vector machines"),
        ("It joined the Association of Pond Keepers ( APK ) .", "APK", "Association of Pond Keepers"),
        ("We ran an analysis of variance ( ANOVA ) .", "ANOVA", "analysis of variance"),
        ("We took the sea surface salinity ( SSS ) .", "SSS", "sea surface salinity"),
        ("We used ILL ( interlibrary loan ) often .", "ILL", "interlibrary loan"),
        ("we used pond water quality ( pwq ) .", "pwq", "pond water quality"),
        ("It holds interleukin 6 ( IL-6 ) .", "IL-6", "interleukin 6"),
    ],
)
def test_definitions_are_found(text, short, long):
    assert defined(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "The samples came from Ohio ( USA ) .",
        "The pond was dry ( see below ) .",
        "It ended ; new land ( ENL ) .",
        "The DNA ( kept in a dark and cold room ) broke .",
        "( DOC ) rose .",
        "@references Lind A. Dissolved organic carbon ( DOC ) .",
        "Carbon rose (",
    ],
)
def test_other_brackets_define_nothing(text):
    assert defined(text) == []


def test_a_definition_is_listed_once_with_its_uses():
    text = "Ponds vary . | Water level ( WL ) fell . | WL rose . | The water level ( WL ) held ."
    rows = corpus({"a": text, "b": "WL fell ."})["abbreviations"]
    assert rows == [{"doc_id": "a", "sentence_id": 2, "short_form": "WL", "long_form": "Water level", "count": 3}]
