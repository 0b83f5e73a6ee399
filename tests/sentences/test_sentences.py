from pathlib import Path

import pytest
from pyarrow import csv
from repairs import repaired, texts

import lemmend

SAMPLE = Path(lemmend.__file__).parent / "sample" / "pos"


@pytest.fixture(scope="module")
def article():
    options = csv.ParseOptions(delimiter="\t", quote_char=False)
    return lemmend.repair(csv.read_csv(SAMPLE / "counting-words.pos", parse_options=options)).sentences.to_pylist()


@pytest.mark.parametrize(
    ("damaged", "right"),
    [
        (
            "smith/PROPN et/X al/X . | ( 2004 ) found/VERB this/PRON in/ADP fig . | 3 . | we/PRON agree/VERB .",
            ["smith et al. (2004) found this in fig. 3.", "we agree."],
        ),
        (
            "this/PRON was/AUX shown/VERB before/ADV | [ 12 ] . it/PRON is/AUX true/ADJ .",
            ["this was shown before [12].", "it is true."],
        ),
        ("“ run/VERB ! ” | she/PRON cried/VERB . | we/PRON ran/VERB .", ["“run!” she cried.", "we ran."]),
        (
            "we/PRON used/VERB eq . | 7 in/ADP sect . | 2 for/ADP this/PRON .",
            ["we used eq. 7 in sect. 2 for this."],
        ),
        (
            "which/PRON is/AUX a/DET fruit ? | a. leek b. plum c. yam",
            ["which is a fruit?", "a. leek", "b. plum", "c. yam"],
        ),
        (
            "we/PRON grew/VERB a. niger , b. cereus and/CCONJ c. albicans on/ADP agar .",
            ["we grew a. niger, b. cereus and c. albicans on agar."],
        ),
        (
            "the/DET judge cited/VERB title 28 of/ADP the/DET u.s.c . | § 1331"
            " and/CCONJ fed . | r. evid . | 702 in/ADP her/PRON order .",
            ["the judge cited title 28 of the u.s.c. § 1331 and fed. r. evid. 702 in her order."],
        ),
        (
            "the/DET loan was/AUX repaid/VERB . | 29 . | the/DET bank then/ADV closed/VERB the/DET account .",
            ["the loan was repaid.", "29. the bank then closed the account."],
        ),
        ("it/PRON is/AUX at/ADP www.example . | org/a_b now/ADV .", ["it is at www.example.org/a_b now."]),
    ],
)
def test_boundaries(damaged, right):
    assert [sentence.lower() for sentence in texts(repaired(damaged))] == right


def test_an_article_gets_zones_and_sections(article):
    def found(words):
        return next((row["zone"], row["section"]) for row in article if words in row["text"].lower())

    assert found("issn") == ("front", None)
    assert found("this note follows")[0] == "abstract"
    assert found("1. introduction") == ("heading", "1. Introduction")
    assert found("a justified line") == ("body", "2.1. Split words")
    assert found("principle of least effort") == ("references", "References")
    assert [row["text"][:3] for row in article if row["zone"] == "references"] == ["[1]", "[2]"]


def test_a_story_is_all_body():
    story = " | ".join(["the/DET old/ADJ man walked/VERB to/ADP the/DET sea and/CCONJ watched/VERB it/PRON ."] * 30)
    assert set(repaired(story).sentences["zone"].to_pylist()) == {"body"}


def test_case_is_restored():
    damaged = (
        "the/DET quick/ADJ visual/ADJ inspection ( qvi ) was/AUX built/VERB in/ADP france/PROPN "
        "from/ADP dna samples . | "
        "i/PRON think/VERB that/SCONJ the/DET qvi is/AUX sound/ADJ ."
    )
    assert texts(repaired(damaged)) == [
        "The quick visual inspection (QVI) was built in France from DNA samples.",
        "I think that the QVI is sound.",
    ]


def test_chemical_formulas_get_their_elements_capitals():
    result = repaired("the/DET aqueous/ADJ solution of/ADP na2moo4 and/CCONJ pdcl2 gave/VERB the/DET metal oxide .")
    assert texts(result) == ["The aqueous solution of Na2MoO4 and PdCl2 gave the metal oxide."]


def test_cased_input_keeps_its_case():
    assert texts(repaired("eBay sold dna kits to Anna in france .")) == ["eBay sold dna kits to Anna in france."]
