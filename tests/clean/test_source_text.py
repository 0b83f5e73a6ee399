import dataclasses

import pyarrow as pa
import pytest
from tables import shard, write

import lemmend
from lemmend.settings import RepairOptions
from lemmend.text.clean import clean

TOKENS = (
    "results | the qzx team met/VERB in little rock to study/VERB infrared light and a sunlit , bluegreen lake "
    "( area = 5 ) near the old harbour wall ."
)
SOURCE = """Results

The QzX team met in Little Rock to study infra-
red light and a sunlit, blue-
green lake (area =5) near the old harbour wall.
"""


def test_a_matching_text_is_used_and_another_is_not(tmp_path, make_export):
    write(tmp_path / "pos", {"matching": TOKENS, "other": TOKENS})
    (tmp_path / "txt").mkdir()
    (tmp_path / "txt" / "matching.txt").write_text(SOURCE)
    (tmp_path / "txt" / "other.txt").write_text("Quite another text, about nothing that the table has in it.")
    corpus = lemmend.open(make_export(tmp_path))
    assert corpus.arrow("documents")["source_text_use"].to_pylist() == ["used", "mismatch"]
    assert corpus.arrow("sentences", doc_id="matching")["text"].to_pylist() == [
        "Results",
        "The QzX team met in Little Rock to study infrared light and a sunlit, blue-green lake (area =5) near the old "
        "harbour wall.",
    ]
    assert "case-from-source" not in corpus.arrow("edits", doc_id="other")["rule"].to_pylist()


def test_a_hyphen_keeps_its_space_and_an_unknown_word_is_rejoined(tmp_path, make_export):
    source = "Both Qzx-/- mice and low- and high-fat diets had more polyqzorb-\nulase."
    write(tmp_path / "pos", {"a": "both qzx-/mice and lowand high - fat diets had/VERB more polyqzorbulase ."})
    (tmp_path / "txt").mkdir()
    (tmp_path / "txt" / "a.txt").write_text(source)
    assert lemmend.open(make_export(tmp_path)).arrow("sentences")["text"].to_pylist() == [source.replace("-\n", "")]


def with_source(tokens, source):
    """The text that the clean stage makes of these tokens and their source text."""
    given = shard(tokens)
    at = given.documents.column_names.index("source_text")
    documents = given.documents.set_column(at, "source_text", pa.array([source], pa.large_string()))
    return written(clean(dataclasses.replace(given, documents=documents), RepairOptions()))


def written(cleaned):
    rows = cleaned.tokens.select(["token", "space_after"]).to_pylist()
    return "".join(row["token"] + " " * row["space_after"] for row in rows).strip()


@pytest.mark.parametrize(
    ("tokens", "source", "right"),
    [
        ("rates of selfemployment rose", "rates of self-\nemployment rose", "self-employment"),
        ("the day - today work", "the day-to-\nday work", "day-to-day"),
        ("an illomened start", "an ill-\nomened start", "ill-omened"),
        ("the qz - vk pact and the qzvk talks", "the QZ-VK pact and the QZ-\nVK talks", "QZ-VK talks"),
        ("a reasonable agreement", "a rea-\nsonable agree-\nment", "a reasonable agreement"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_where_it_is_the_words_own(tokens, source, right):
    assert right in with_source(tokens, source)


SPACED = "the univer sity kept 0 . 05 at 20 ° c on https://example.org/a / b"


def test_nothing_is_joined_across_a_space_of_the_table():
    given = shard(SPACED)
    spaces = pa.array([True] * len(given.tokens))
    table = given.tokens.set_column(given.tokens.column_names.index("space_after"), "space_after", spaces)
    assert written(clean(dataclasses.replace(given, tokens=table), RepairOptions())) == SPACED


def test_the_spaces_of_a_source_text_give_way_only_where_a_piece_is_no_word():
    assert with_source(SPACED, SPACED) == SPACED.replace("univer sity", "university")
    broken = "the labora tory bought a compu ter for the depart ment and its in put"
    assert with_source(broken, broken) == "the laboratory bought a computer for the department and its in put"
