import json

import pytest
from exports import bare_export
from tables import rows

import lemmend
from lemmend.cli import main
from lemmend.text.catalogue import reasons

TEXT = (
    "we/PRON use/VERB the/DET pre/ADJ -/ADJ trained/train/VERB model of/ADP smith/PROPN et/X al/X . | "
    "( 2019 ) in/ADP this/DET study . | it/-PRON-/PRON is/be/AUX the/DET best/ADJ of/ADP them/PRON ."
)


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return bare_export(tmp_path_factory.mktemp("export"), rows("the \x1b[2J end", "odd"), rows(TEXT, "paper"))


def test_a_sentence_is_shown_before_and_after_with_each_reason(export, capsys):
    assert main(["explain", str(export), "paper", "1"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Sentence 1 (body; input rows 1 to 19)"
    assert lines[1] == "  before  we use the pre - trained model of smith et al . ¶ ( 2019 ) in this study ."
    assert lines[2] == "  after   We use the pre-trained model of Smith et al. (2019) in this study."
    assert "    row 13  break removed before (" in lines
    rule = next(
        edit["rule"] for edit in lemmend.open(export).arrow("edits").to_pylist() if edit["after"] == "pre-trained"
    )
    assert lines[lines.index("    row 4  pre - trained → pre-trained") - 1] == f"  {rule}: {reasons()[rule]}"


def test_a_whole_document_shows_every_input_token_and_edit(export, capsys):
    assert main(["explain", str(export), "paper", "--json"]) == 0
    sentences = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert " ".join(sentence["before"] for sentence in sentences).replace("¶ ", "").split() == [
        r[3] for r in rows(TEXT)
    ]
    keys = ["rule", "source_row", "before", "after"]
    shown = [[edit[key] for key in keys] for sentence in sentences for edit in sentence["edits"]]
    ledger = lemmend.open(export).arrow("edits", keys, "paper").to_pylist()
    assert sorted(shown) == sorted(list(edit.values()) for edit in ledger)

    assert main(["explain", str(export), "paper", "2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == sentences[1]


def test_tokens_stay_text_on_a_terminal(export, capsys):
    assert main(["explain", str(export), "odd"]) == 0
    out = capsys.readouterr().out
    assert ("\x1b" in out, "\\x1b[2J" in out) == (False, True)


@pytest.mark.parametrize(("arguments", "message"), [(["papre"], "it has paper"), (["paper", "9"], "has 2 sentences")])
def test_what_is_not_there_is_a_usage_error(export, capsys, arguments, message):
    assert main(["explain", str(export), *arguments]) == 2
    assert message in capsys.readouterr().err
