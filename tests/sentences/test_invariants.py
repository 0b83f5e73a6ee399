"""What holds for any input, through both stages."""

from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import analysis, repaired, rules, tokens

import lemmend
from lemmend.text import memory
from lemmend.text.catalogue import reasons

WORDS = """the of and a we data models compu ter low resource lowresource lowand thegreater pre trained - - ‐ \xad
    . . , ( )
    [ ] " ' “ ” / : @ 1 2 3 0 05 000 2.1 references abstract introduction keywords fig et al https www. doi.org 10.1109
    é ffi ﬁeld \uf061 \x01 ° c mg + p53-/mice +/+ -in gpus.it 1]is infor‐ infor19 mation son- in- a. b. c. The NASA İ ß
    x@example.org 's n't i d""".split()  # noqa: SIM905
TAGS = ["NOUN", "VERB", "PROPN", "PUNCT", "DET", "AUX", "NUM", "X"]

words = st.sampled_from([*WORDS, " ", "\n"]) | st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=4)
documents = st.lists(st.tuples(words, st.sampled_from(TAGS), st.integers(0, 5)), min_size=1, max_size=70)


def frame(corpus):
    rows = []
    for name, document in corpus.items():
        sid = 1
        for tid, (word, tag, dice) in enumerate(document, 1):
            sid += dice == 0
            rows.append({"id": name, "sid": sid, "tid": tid, "token": word, "lemma": word.lower(), "pos": tag})
    return pa.Table.from_pylist(rows)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(documents, documents, documents)
def test_a_document_does_not_depend_on_its_neighbours(first, second, third):
    together, alone = lemmend.repair(frame({"a": first, "b": second, "c": third})), lemmend.repair(frame({"b": second}))
    for name in ("documents", "tokens", "sentences", "edits"):
        assert [row for row in getattr(together, name).to_pylist() if row["doc_id"] == "b"] == getattr(
            alone, name
        ).to_pylist()


@settings(max_examples=12, derandomize=True, deadline=None)
@given(documents)
def test_a_result_does_not_depend_on_the_words_met_before(document):
    remembering = lemmend.repair(frame({"a": document}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "MOST_STRINGS", 0)
        assert lemmend.repair(frame({"a": document})) == remembering


@settings(max_examples=30, derandomize=True, deadline=None)
@given(documents)
def test_text_is_its_tokens_and_no_token_is_blank(document):
    result = lemmend.repair(frame({"a": document}))
    sentences = {}
    for row in result.tokens.to_pylist():
        assert row["token"].strip()
        sentences.setdefault(row["sentence_id"], []).extend([row["token"], " " * row["space_after"]])
    assert result.sentences["text"].to_pylist() == ["".join(pieces[:-1]) for pieces in sentences.values()]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(documents)
def test_with_every_rule_off_nothing_changes(document):
    given_rows = frame({"a": document})
    result = lemmend.repair(given_rows, {"repair": {"off": list(reasons())}})
    assert result.edits.num_rows == 0
    assert (
        result.tokens.select(["token", "lemma", "pos"]).to_pylist()
        == given_rows.select(["token", "lemma", "pos"]).to_pylist()
    )


def test_users_can_protect_words_and_give_lemmas_and_joins():
    config = {"protect": ["longterm"], "lemmas": {"data": "datum"}, "joins": {"word net": "WordNet"}}
    result = repaired("longterm data/datum/NOUN from word | net", repair=config)
    assert tokens(result) == ["longterm", "data", "from", "wordnet"]
    assert analysis(result, "data")[0] == "datum"
    assert "user-join" in rules(result)


def test_addresses_can_be_kept():
    assert "jo@example.org" in tokens(repaired("write to jo@example.org", repair={"mask_emails": False}))


def test_the_docs_list_every_rule():
    page = "".join(path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "docs").glob("*.md"))
    assert [name for name in reasons() if f"`{name}`" not in page] == []
