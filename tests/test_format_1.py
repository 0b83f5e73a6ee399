"""A release of format 1, which every later version must read. Neither it nor the values here may be regenerated."""

from pathlib import Path

import ponds
from ponds import lemmend

from lemmend import open as open_export

RELEASE = Path(__file__).parent / "fixtures" / "release-1"
SHA256 = "6636168dadec45c5f5d13ab3cc140f9c0599a606529a753b4b35a2474dd50cd3"


def test_it_verifies():
    outcome = lemmend("verify", RELEASE, "--json")
    assert (outcome.status, outcome.json["sha256"]) == (0, SHA256)


def test_every_table_opens():
    corpus = open_export(RELEASE)
    assert corpus.manifest["format_version"] == 1
    assert {table: len(corpus.pandas(table)) for table in corpus.tables} == corpus.manifest["tables"]
    texts = corpus.arrow("sentences", ["text"], doc_id="frogs")["text"].to_pylist()
    assert texts[1] == "They prefer well-shaded water."


def test_its_input_is_restored(tmp_path):
    assert lemmend("restore", RELEASE, tmp_path).status == 0
    rows = next(tmp_path.rglob("frogs.pos")).read_text(encoding="utf-8").splitlines()
    assert "frogs\t2\t1\tThey\t-PRON-\tPRON" in rows
    assert "frogs\t2\t4\t-\t-\tPUNCT" in rows


def test_it_is_explained_searched_and_converted(tmp_path):
    assert "well - shaded" in lemmend("explain", RELEASE, "frogs", 2).out
    assert "heron stood" in lemmend("search", RELEASE, "pond").out
    assert lemmend("convert", RELEASE, tmp_path / "text", "--to", "txt").status == 0
    assert "It waited until dusk." in next(tmp_path.rglob("herons.txt")).read_text(encoding="utf-8")


def test_a_new_release_can_follow_it(make_export, tmp_path):
    make_export(ponds.write(tmp_path / "ponds", reeds="Reeds bend/VERB ."), tmp_path / "artifacts")
    later = ponds.release(tmp_path / "artifacts", "2.0.0", "--previous", RELEASE)
    assert open_export(later).manifest["release"]["previous"] == {"version": "1.0.0", "sha256": SHA256}
    assert lemmend("diff", RELEASE, later, "--json").json["documents"]["added"] == [
        {"doc_id": "reeds", "causes": ["input"]}
    ]
