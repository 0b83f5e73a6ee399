"""A sentence that a table cuts in two is rejoined, and the move is accounted for like any other change."""

import dataclasses
import types

import numpy as np
import pytest
from exports import bare_export
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import repaired, texts
from tables import rows, shard

import lemmend
from lemmend.corpus.explanation import explain
from lemmend.corpus.restoration import input_rows
from lemmend.corpus.review import review
from lemmend.expectations.ledger import measure_ledger
from lemmend.expectations.metrics import measure_tokens
from lemmend.expectations.tally import Tally
from lemmend.settings import RepairOptions
from lemmend.text import tags
from lemmend.text.changes import Breaks, Piece
from lemmend.text.clean import clean
from lemmend.text.corrections import Correction, attach, unfit
from lemmend.text.rules import rule
from lemmend.text.sentences import rebuild

RULE = "interrupted-sentence"
BEFORE = (
    "the/DET ponds/pond/NOUN were/be/AUX sampled/sample/VERB on/ADP twelve/NUM mornings/morning/NOUN in/ADP spring . | "
    "the/DET number of/ADP larvae rose/rise/VERB in/ADP summer , and/CCONJ was/be/AUX highest/high/ADJ in/ADP the/DET"
)
TABLE = (
    "table 2 . | newts/newt/NOUN caught/catch/VERB in/ADP the/DET four/NUM ponds/pond/NOUN . | "
    "pond adults larvae mass north 14 120 2.8 south 22 310 3.1 east 9 45 2.6 west 17 188 2.9 total 62 663 2.9 | "
    "* p < 0.05 ."
)
REST = "middle of/ADP the/DET pond , where/SCONJ plants/plant/NOUN gave/give/VERB shelter ."
AFTER = (
    "shaded/ADJ ponds/pond/NOUN warmed/warm/VERB more/ADV slowly/ADV than/ADP the/DET others/other/NOUN . | "
    "we/PRON found/find/VERB no/DET sign of/ADP disease in/ADP any/PRON of/ADP the/DET animals/animal/NOUN ."
)
TEXT = " | ".join([BEFORE, TABLE, REST, AFTER])
WHOLE = "The number of larvae rose in summer, and was highest in the middle of the pond, where plants gave shelter."
RESUME = len(rows(f"{BEFORE} | {TABLE}")) + 1


def stages(*plugins, corrections=(), **options):
    options = RepairOptions(**options)
    cleaned = clean(attach(shard(TEXT), {"doc": corrections}), options)
    return cleaned, rebuild(cleaned, options, plugins)


def faults(cleaned, rebuilt):
    tally = Tally(["doc"])
    measure_tokens(tally, rebuilt)
    measure_ledger(tally, "sentences", cleaned, rebuilt)
    found = {name for name, counts in tally.columns.items() if counts[0] and not name.endswith("_first_row")}
    return found - {"doc_id", "tokens", "edits"}


def moves(table):
    return [edit for edit in table.to_pylist() if edit["field"] == "order"]


@pytest.fixture(scope="module")
def rejoined():
    return stages()


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    return lemmend.open(bare_export(tmp_path_factory.mktemp("rejoined"), rows(TEXT)))


def test_the_table_follows_the_sentence_that_it_cut(rejoined):
    cleaned, result = rejoined
    assert texts(result)[1:3] == [WHOLE, "Table 2. Newts caught in the four ponds."]
    assert result.sentences["zone"].to_pylist()[1] == "body"
    (move,) = moves(result.edits)
    assert (move["rule"], move["source_row"], move["after"]) == (RULE, RESUME, "the middle")
    assert 0.5 < move["confidence"] < 1
    assert faults(cleaned, result) == set()


@pytest.mark.parametrize("ending", [" summer .", " following/ADJ :"])
def test_a_table_stays_after_a_stop_or_a_colon(ending):
    assert moves(repaired(" | ".join([BEFORE + ending, TABLE, REST, AFTER])).edits) == []


def test_halves_in_two_documents_stay_apart():
    assert moves(repaired({"a": f"{BEFORE} | {TABLE}", "b": f"{REST} | {AFTER}"}).edits) == []


def test_the_input_is_restored(rejoined):
    result = rejoined[1]
    restored = input_rows(result.documents, result.tokens, result.edits).drop_columns("source_row")
    assert [tuple(row.values()) for row in restored.to_pylist()] == rows(TEXT)


def test_a_second_run_moves_nothing_more(rejoined):
    tokens = rejoined[1].tokens.select(["doc_id", "sentence_id", "token_id", "token", "lemma", "pos"])
    again = lemmend.repair(tokens.rename_columns(["id", "sid", "tid", "token", "lemma", "pos"]))
    assert (moves(again.edits), texts(again)[1]) == ([], WHOLE)


def test_switched_off_or_held_back_the_rows_keep_their_order():
    off, doubted = stages(off=frozenset({RULE}))[1], stages(min_confidence=0.99)[1]
    assert (len(moves(off.suggestions)), len(moves(doubted.suggestions))) == (0, 1)
    for result in (off, doubted):
        assert (np.diff(result.tokens["source_row"]) >= 0).all()


def test_a_curator_rejects_the_move_as_the_review_lists_it(export):
    ((item,),) = review(export, [RULE], [], 10).groups
    assert (item.left.split()[-1], item.here.strip(), item.right.split()[0]) == ("in", "the middle", "of")
    verdict = Correction("doc", item.source_row, RULE, item.before, item.after, "reject", item.field, item.anchor)
    cleaned, result = stages(corrections=[verdict])
    assert WHOLE not in texts(result)
    assert ([move["rule"] for move in moves(result.edits)], unfit(result.documents)) == (["user-correction"], [])
    assert faults(cleaned, result) == set()


def test_a_curator_accepts_a_move_that_was_only_suggested(rejoined):
    (move,) = moves(rejoined[1].edits)
    verdict = Correction("doc", RESUME, RULE, move["before"], move["after"], "accept")
    cleaned, result = stages(corrections=[verdict], min_confidence=0.99)
    assert [move["rule"] for move in moves(result.edits)] == ["user-correction"]
    assert (np.diff(result.tokens["source_row"]) < 0).any()
    assert faults(cleaned, result) == set()


def test_a_curators_break_keeps_the_halves_apart():
    cleaned, result = stages(corrections=[Correction("doc", RESUME, "", "", "¶", "accept", "sentence")])
    assert (np.diff(result.tokens["source_row"]) >= 0).all()
    assert faults(cleaned, result) == set()


def test_corrections_find_their_rows_on_both_sides_of_the_move():
    lemmas = [("plant", "plants gave", "flora"), ("newt", "newts caught", "triturus")]
    given = [Correction("doc", 0, "", old, new, "accept", "lemma", words=words) for old, words, new in lemmas]
    given.append(Correction("doc", 0, "", "", "back", "accept", "zone", words="pond adults larvae"))
    result = stages(corrections=given)[1]
    assert [lemma for lemma in result.tokens["lemma"].to_pylist() if lemma in ("flora", "triturus")] == [
        "flora",
        "triturus",
    ]
    assert texts(result)[result.sentences["zone"].to_pylist().index("back")].startswith("Pond")


def test_the_sentence_is_explained_by_both_its_halves(export):
    whole, caption = list(explain(export, "doc"))[1:3]
    assert "highest in the ¶ … ¶ middle of" in whole.before
    assert RULE in [edit.rule for edit in whole.edits]
    assert caption.before.startswith("table 2 .")
    assert list(explain(export, "doc", 2)) == [whole]


def test_the_gates_notice_a_move_that_the_ledger_lacks(rejoined):
    cleaned, result = rejoined
    others = result.edits.filter(np.array(result.edits["field"].to_pylist()) != "order")
    assert faults(cleaned, dataclasses.replace(result, edits=others)) >= {"misnumbered_tokens", "unexplained_breaks"}


def test_the_gates_notice_a_move_that_was_not_made(rejoined):
    cleaned, result = rejoined
    unmoved = stages(off=frozenset({RULE}))[1].tokens
    assert "misnumbered_tokens" in faults(cleaned, dataclasses.replace(result, tokens=unmoved))


def test_the_gates_notice_any_two_neighbours_that_change_places(rejoined):
    result = rejoined[1]
    for place in range(len(result.tokens) - 1):
        order = np.arange(len(result.tokens))
        order[place : place + 2] = place + 1, place
        tokens = result.tokens.take(order)
        for name in ("sentence_id", "token_id"):
            tokens = tokens.set_column(tokens.column_names.index(name), name, result.tokens[name])
        tally = Tally(["doc"])
        measure_tokens(tally, dataclasses.replace(result, tokens=tokens))
        assert tally.columns["misnumbered_tokens"][0]


changes = st.tuples(
    st.sampled_from(["remove", "join", "part", "open", "close"]),
    st.sampled_from(["number", "middle", "shelter", "table", "663", "shaded"]),
    st.integers(-2, 2),
    st.sampled_from([1, 2, 3, 14]),
)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(changes, min_size=1, max_size=3))
def test_what_a_plugin_does_at_the_seams_is_accounted_for(rejoined, steps):
    def step(kind, word, offset, length):
        def detect(draft):
            first, end = draft.extents[0].tolist()
            start = max(min([*draft.where(draft.words.among([word])), first + 3][0] + offset, end - length), first + 1)
            if kind in ("open", "close"):
                return Breaks(np.array([start]), kind == "open")
            return [(start, start + length, [Piece("x", "x", tags.X)] * {"remove": 0, "join": 1, "part": 2}[kind])]

        module = types.ModuleType("my_rules")
        module.detect = rule("mine", stage="sentences")(detect)
        return module

    assert faults(rejoined[0], rebuild(rejoined[0], RepairOptions(), [step(*one) for one in steps])) == set()
