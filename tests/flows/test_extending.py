"""The examples of docs/extending.md, as they stand there."""

from __future__ import annotations

import re
import runpy
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from runs import call, corpus, settings, story

import lemmend

pytestmark = pytest.mark.usefixtures("prefect_server")

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
SETTINGS, PLUGIN, FLOW = re.findall(r"```(?:toml|python)\n(.*?)```", PAGE, re.DOTALL)


def test_a_plugged_in_rule_and_column_reach_the_export_and_count_for_increments(tmp_path, capsys):
    folder = corpus(tmp_path / "ponds", 1, ask="is/be/AUX the/DET catalogue here/ADV ?")
    (plugin := tmp_path / "house_style.py").write_text(PLUGIN)
    options = {"artifacts": tmp_path / "out", "config": settings(tmp_path, SETTINGS)}
    export = lemmend.open(lemmend.run(folder, workers=1, **options))

    assert export.arrow("sentences", doc_id="ask")["text"].to_pylist() == ["Is the catalog here?"]
    assert "house-spelling" in export.arrow("edits")["rule"].to_pylist()
    questions = export.arrow("documents", ["questions"])
    assert questions["questions"].to_pylist() == [1, 0]
    assert b"question mark" in questions.schema.field(0).metadata[b"description"]
    assert list(export.manifest["plugins"]) == ["house_style.py"]
    assert "--plugin" in call(capsys, "verify", export.path, "--inputs", folder)[2]
    assert call(capsys, "verify", export.path, "--inputs", folder, "--plugin", plugin)[0] == 0

    plugin.write_text(PLUGIN.replace('endswith("?")', 'endswith(".")'))
    again = lemmend.open(lemmend.run(folder, workers=0, **options))
    assert again.arrow("documents")["questions"].to_pylist() == [0, 2]


GREEDY = """
import numpy as np
from lemmend.text.changes import Replacements
from lemmend.text.rules import rule

@rule("greedy", stage="sentences")
def greedy(draft):
    '''It takes content for furniture.'''
    places = draft.where(draft.words.among(["budget"]))
    return Replacements.removing(places, places + 1)
"""


def test_a_document_that_loses_more_than_furniture_can_explain_is_stopped(tmp_path):
    folder = corpus(tmp_path / "ponds", 1, plan=story(3).replace("the/DET", "budget budget"))
    (tmp_path / "house_style.py").write_text(GREEDY)
    result = lemmend.run(folder, artifacts=tmp_path / "out", config=settings(tmp_path, SETTINGS), workers=0)
    assert [(refusal.doc_id, refusal.check) for refusal in result.quarantine] == [("plan", "text-kept")]


def test_the_stages_and_the_gate_serve_a_flow_of_ones_own(tmp_path, capsys):
    (tmp_path / "mine.py").write_text(FLOW)
    clean_only = runpy.run_path(str(tmp_path / "mine.py"))["clean_only"]
    tables = clean_only(str(corpus(tmp_path / "ponds", 2)), str(tmp_path / "out"))
    assert "2 documents passed clean" in capsys.readouterr().out
    assert "well-known" in pq.read_table(tables / "tokens")["token"].to_pylist()
