from tables import write

import lemmend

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
