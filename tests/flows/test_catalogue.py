from __future__ import annotations

import shutil

import pytest
from runs import call, corpus

import lemmend

pytestmark = pytest.mark.usefixtures("prefect_server")


def test_each_carrel_becomes_a_corpus_and_one_that_halts_stops_no_other(tmp_path, capsys):
    shelf = tmp_path / "shelf"
    corpus(shelf / "ponds/pos", 2)
    shutil.make_archive(str(shelf / "lakes"), "zip", corpus(tmp_path / "lakes", 3))
    (corpus(shelf / "bogs", 0) / "empty.pos").touch()
    arguments = ("run", "--each", shelf, "--artifacts", tmp_path / "out", "--publish", tmp_path / "site")

    status, output, _ = call(capsys, *arguments)
    assert status == 1
    assert [line.split()[:2] for line in output.splitlines()] == [
        ["bogs", "Halted"],
        ["lakes", "Completed."],
        ["ponds", "Completed."],
    ]
    assert len(lemmend.open(tmp_path / "site/lakes").arrow("documents")) == 3

    shutil.rmtree(shelf / "bogs")
    status, told, _ = call(capsys, *arguments, "--json")
    assert (status, [entry["documents"]["reused"] for entry in told["corpora"]]) == (0, [3, 2])


def test_an_input_may_be_a_url_but_the_artifacts_may_not(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url = corpus(tmp_path / "ponds", 2).as_uri()
    assert lemmend.run(url, workers=0).export == tmp_path / "artifacts/ponds/exports/000001"
    assert lemmend.run(url).documents["reused"] == 2

    status, _, errors = call(capsys, "run", "ponds", "--artifacts", "s3://bucket/out")
    assert (status, "--publish" in errors, (tmp_path / "s3:").exists()) == (2, True, False)
    status, _, errors = call(capsys, "run", "s3://key:hush-hush@bucket/ponds")
    assert (status, "hush" in errors) == (2, False)
