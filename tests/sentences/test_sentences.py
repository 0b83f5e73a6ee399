from pathlib import Path

import pytest
from pyarrow import csv
from repairs import repaired, rules, text, texts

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


def pages(furniture, count=6):
    """A long text that the furniture for each page interrupts in mid-sentence."""
    nouns = iter(
        [
            "river",
            "forest",
            "market",
            "garden",
            "harbour",
            "village",
            "meadow",
            "castle",
            "bridge",
            "valley",
            "island",
            "tower",
        ]
    )
    adverbs = ("heavily", "mostly", "partly")
    filler = "the/DET farmers sold/VERB their/PRON grain at/ADP a/DET fair/ADJ price . | " * 25
    return "".join(
        f"{filler}the/DET {next(nouns)} depends/VERB {furniture(page)} {adverbs[page % 3]}/ADV on/ADP rain . | "
        for page in range(count)
    )


def test_page_numbers_in_sequence_are_taken_out():
    result = repaired(pages(lambda page: 41 + page))
    assert "The forest depends mostly on rain." in texts(result)
    edits = [edit for edit in result.edits.to_pylist() if edit["rule"] == "page-number"]
    assert [edit["before"] for edit in edits] == ["41", "42", "43", "44", "45", "46"]


def test_a_word_broken_by_a_page_number_is_mended():
    damaged = pages(lambda page: 41 + page).replace("depends/VERB 43 partly/ADV", "depends/VERB en43 tirely/ADV")
    assert "the market depends entirely on rain." in text(damaged)


@pytest.mark.parametrize("numbers", [lambda page: (7, 41, 12, 90, 3, 55)[page], lambda page: f"on figure {page + 1} ,"])
def test_numbers_without_a_sequence_of_pages_stay(numbers):
    assert not rules(repaired(pages(numbers))) & {"page-number", "running-head"}


def test_running_heads_are_taken_out():
    def head(page):
        return f"rural studies quarterly 2020 , page {page + 2} of 9"

    damaged = (
        pages(head)
        .replace("depends/VERB rural", "{} rural")
        .format(*["relies", "rests", "counts", "hinges", "turns", "leans"])
    )
    result = repaired(damaged)
    assert "running-head" in rules(result)
    assert "the forest rests mostly on rain." in " ".join(texts(result)).lower()
