import json

import pytest
from exports import bare_export
from tables import rows

from lemmend.cli import main
from lemmend.text.catalogue import reasons

DOCUMENTS = {
    "a": "The/DET big/ADJ dog/NOUN runs/run/VERB . | Dogs/dog/NOUN ca/can/AUX n’t/not/PART run/VERB *",
    "b": "A/DET long/ADJ run/NOUN , as/ADP long/ADJ as/ADP C++/PROPN ? | NOUN/X \x1b[2J/X",
    "c": "Big/JJ cats/cat/NNS ran/run/VBD",
    "d": "Climate climate-related non-climate acclimate climates",
}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    a, b, c, d = (rows(text, doc_id) for doc_id, text in DOCUMENTS.items())
    return bare_export(tmp_path_factory.mktemp("export"), a + b, c + d, off=frozenset(reasons()))


@pytest.fixture
def search(export, capsys):
    def run(*arguments):
        assert main(["search", str(export), *arguments]) == 0
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("arguments", "matches"),
    [
        (["dog"], ["dog"]),
        (["dog*"], ["dog", "Dogs"]),
        (["big"], ["big", "Big"]),
        (["Big", "--case-sensitive"], ["Big"]),
        (["cats|dogs"], ["Dogs", "cats"]),
        (["lemma=run"], ["runs", "run", "run", "ran"]),
        (["lemma=run&pos=noun"], ["run"]),
        (["ADJ NOUN"], ["big dog", "long run", "Big cats"]),
        (["ADJ", "lemma=cat", "xpos=VB*"], ["Big cats ran"]),
        (["as * as"], ["as long as"]),
        (["can't"], ["can’t"]),
        (["word=NOUN"], ["NOUN"]),
        (["c++ ?"], ["C++?"]),
        (["\\*"], ["*"]),
        ([". dogs"], []),
        (["\\* a"], []),
        (["ran * * * *"], []),
        (["lemma=run", "--doc", "b", "--doc", "c"], ["run", "ran"]),
        (["dog", "--zone", "body"], ["dog"]),
        (["dog", "--zone", "references"], []),
        (["lemma=run&pos!=VERB"], ["run"]),
        (["run&NOUN"], ["run"]),
        (["the|a word!=long"], ["The big"]),
        (["dog* []{0,3} lemma=run"], ["dog runs", "Dogs can’t run"]),
        (["dog* []{1,2} lemma=run"], ["Dogs can’t run"]),
        (["DET{0,1} ADJ{1,3} NOUN"], ["The big dog", "A long run", "Big cats"]),
        (["runs []{0,9}"], ["runs."]),
        (["?|,"], [",", "?"]),
        (["lemma=run", "--where", "tagset=penn"], ["ran"]),
        (["climate"], ["Climate"]),
        (["climate", "--hyphenated"], ["Climate", "climate-related", "non-climate"]),
        (["ADJ", "--doc", "a", "--doc", "b", "--doc", "c", "--sort", "right"], ["long", "Big", "big", "long"]),
        (["lemma=run", "--sort", "left"], ["ran", "runs", "run", "run"]),
        (["lemma=run", "--sort", "match"], ["ran", "run", "run", "runs"]),
    ],
)
def test_what_a_query_matches(search, arguments, matches):
    assert [json.loads(line)["match"] for line in search(*arguments, "--json").out.splitlines()] == matches
    assert search(*arguments, "--count").out == f"{len(matches)}\n"


def test_context_is_aligned_and_stays_in_its_document(search):
    assert search("dog*|a", "--width", "10").out.splitlines() == [
        "a:1    The big [dog] runs. Dog",
        "a:2  dog runs. [Dogs] can’t run",
        "b:1            [A] long run,",
    ]


def test_the_limit_spans_parts_and_the_count_is_of_all(search):
    out, err = search("lemma=run", "--limit", "2")
    assert (len(out.splitlines()), err.split(",")[0]) == (2, "4 matches")
    assert len(search("lemma=run", "--limit", "0").out.splitlines()) == 4


def test_a_sorted_limit_takes_the_first_of_all_parts(search):
    assert "[ran]" in search("lemma=run", "--sort", "match", "--limit", "1").out


def test_tokens_stay_text_on_a_terminal(search):
    assert "\\x1b[2J" in search("word=NOUN").out


@pytest.mark.parametrize("arguments", [[" "], ["pos=NNS"], ["dog", "--doc", "z"], ["dog", "--limit", "-1"]])
def test_mistakes_are_usage_errors(export, arguments):
    assert main(["search", str(export), *arguments]) == 2


@pytest.mark.parametrize(
    "query",
    [
        *['[lemma="run"]', '[pos = "NOUN"]', '"dog"', "lemma = run", "lemma=", "lema=run", "lemma=dog|lemma=cat"],
        *["dog.*", "colou?r", "(dog|cat)", "^dog", "\\w+", "[a-z]", "!NOUN", "<s> The", "dog|", "lemma=run& pos=VERB"],
        *["ADJ+ NOUN", "ADJ* NOUN", "ADJ|big", "pos=Z*", "[]{0,3}", "dog []{3,1}", "dog []{1,}", "dog {0,3}", "*{99}"],
    ],
)
def test_a_query_that_is_not_understood_is_an_error(export, query, capsys):
    assert main(["search", str(export), query, "--count"]) == 2
    assert capsys.readouterr().out == ""
