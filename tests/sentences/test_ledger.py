"""What the ledger does with a rule's change: weigh it, veto it, record it, and be checked against the result."""

import dataclasses
import json
import types

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import repaired, text, texts
from tables import rows, shard

from lemmend.corpus.restoration import input_rows
from lemmend.errors import UsageError
from lemmend.expectations.ledger import measure_ledger
from lemmend.expectations.tally import Tally
from lemmend.settings import RepairOptions
from lemmend.text import confidence, tags
from lemmend.text.catalogue import reasons
from lemmend.text.changes import Breaks, Lemmas, Piece, Proposal, Tags
from lemmend.text.clean import clean
from lemmend.text.rules import rule
from lemmend.text.sentences import rebuild

DAMAGED = (
    "write/VERB to/ADP heron@pond.org about/ADP the/DET compu ter . | the/DET pre/ADJ -/ADJ trained/train/VERB "
    "word net of/ADP smith/PROPN et/X al/X . | ( 2019 ) has/have/VERB data/datum/NOUN . it/PRON is/be/AUX old/ADJ ."
)
UNMASKED = DAMAGED.replace("heron@pond.org", "herons")
PLAIN = "The/DET pond is/be/AUX dry/ADJ . | A/DET heron stands/stand/VERB in/ADP it/PRON ."


def plugin(detect, name="mine", **how):
    module = types.ModuleType("my_rules")
    module.detect = rule(name, **how)(detect)
    return module


def stages(document, *plugins, **options):
    options = RepairOptions(**options)
    cleaned = clean(shard(document), options, plugins)
    return cleaned, rebuild(cleaned, options, plugins)


def faults(cleaned, rebuilt):
    tally = Tally(["doc"])
    measure_ledger(tally, "sentences", cleaned, rebuilt)
    return {name: int(counts[0]) for name, counts in tally.columns.items() if "unexplained" in name and counts[0]}


def at(draft, word):
    return draft.where(draft.words.among([word]))


def test_a_higher_min_confidence_turns_edits_into_suggestions():
    everything = stages(DAMAGED)[1].edits.to_pylist()
    assert all(0 < edit["confidence"] < 1 for edit in everything)
    least = sorted({edit["confidence"] for edit in everything if edit["rule"] != "mask-email"})[1]
    result = stages(DAMAGED, min_confidence=least)[1]
    made = [edit for edit in result.edits.to_pylist() if edit["rule"] != "mask-email"]
    assert made
    assert all(edit["confidence"] >= least for edit in made)
    assert any(suggestion["confidence"] < least for suggestion in result.suggestions.to_pylist())


def test_no_min_confidence_stops_masking_or_the_users_own_rules():
    result = stages(DAMAGED, min_confidence=1.0, joins={"word net": "WordNet"}, lemmas={"data": "fact"})[1]
    assert result.edits["rule"].to_pylist() == ["mask-email", "user-join", "user-lemma"]
    assert ("compu ter", "computer") in [(row["before"], row["after"]) for row in result.suggestions.to_pylist()]
    assert "heron" not in json.dumps([table.to_pylist() for table in result.tables().values()])


def test_the_figures_are_for_rules_that_exist_and_rise_with_a_claim():
    rules = json.loads(confidence.FILE.read_bytes())["rules"]
    assert set(rules) <= set(reasons())
    by_genre = [figures.get(genre, figures) for figures in rules.values() for genre in ("", *confidence.GENRES)]
    curves = [np.array(figures["curve"]) for figures in by_genre if "curve" in figures]
    assert curves
    assert all((np.diff(curve, axis=0) >= 0).all() for curve in curves)


def test_a_vetoed_change_leaves_the_spacing_alone():
    damaged = "we/PRON took/take/VERB samples/sample/NOUN .they were/be/AUX wet/ADJ ."
    assert "samples. they" in text(damaged)
    assert "samples .they" in text(damaged, repair={"protect": [".they"]})
    assert "samples .they" in text(damaged, repair={"min_confidence": 1.0})


def test_a_rule_cannot_write_to_the_draft():
    def detect(draft):
        draft.space[at(draft, "pond")] = False
        yield from ()

    with pytest.raises(ValueError, match="read-only"):
        stages(PLAIN, plugin(detect, stage="clean"))


@pytest.mark.parametrize(("doubtful", "expected"), [(False, "The pond is-wet."), (True, "The pond is dry.")])
def test_a_doubtful_change_is_only_suggested(doubtful, expected):
    def detect(draft):
        for place in at(draft, "dry").tolist():
            yield Proposal(place, place + 1, [Piece("-wet", "wet", tags.ADJ)], 0.4, doubtful, space_before=False)

    result = stages(PLAIN, plugin(detect, stage="clean"))[1]
    assert texts(result)[0] == expected
    listed = (result.suggestions if doubtful else result.edits).to_pylist()
    keys = ("source_row", "before", "after", "confidence")
    assert [tuple(row[key] for key in keys) for row in listed if row["rule"] == "mine"] == [(4, "dry", "-wet", 0.4)]


def test_a_plugin_runs_last_in_its_stage_and_its_tags_can_be_undone():
    def detect(draft):
        """Herons are gods here."""
        return Tags(at(draft, "heron"), np.array([tags.PROPN]))

    mine = plugin(detect, stage="sentences")
    cleaned, result = stages(PLAIN, mine)
    last = result.edits.to_pylist()[-1]
    keys = ("stage", "rule", "field", "before", "after", "confidence")
    assert [last[key] for key in keys] == ["sentences", "mine", "pos", "NOUN", "PROPN", 1]
    assert faults(cleaned, result) == {}
    assert input_rows(result.documents, result.tokens, result.edits)["pos"].to_pylist() == [r[5] for r in rows(PLAIN)]
    assert (reasons([mine])["mine"], "mine" in reasons()) == ("Herons are gods here.", False)
    assert "mine" not in stages(PLAIN, mine, off=frozenset({"mine"}))[1].edits["rule"].to_pylist()
    assert "mine" not in repaired(PLAIN).edits["rule"].to_pylist()


def test_a_plugin_needs_a_stage_and_a_name_of_its_own():
    with pytest.raises(UsageError, match="needs stage="):
        plugin(lambda draft: ())
    with pytest.raises(UsageError, match="has a rule called ligature"):
        stages(PLAIN, plugin(lambda draft: (), "ligature", stage="clean"))


def test_a_break_that_is_missing_from_the_ledger_is_noticed():
    cleaned, result = stages(DAMAGED)
    assert faults(cleaned, result) == {}
    breaks = {at: edit for at, edit in enumerate(result.edits.to_pylist()) if edit["field"] == "sentence"}
    assert {edit["after"] for edit in breaks.values()} == {"¶", ""}
    for number, edit in breaks.items():
        short = dataclasses.replace(result, edits=result.edits.filter(np.arange(len(result.edits)) != number))
        assert faults(cleaned, short) == {"unexplained_breaks": 1, "unexplained_breaks_first_row": edit["source_row"]}


def test_a_break_that_is_lost_beside_a_removal_is_noticed():
    def detect(draft):
        return [(place, place + 1, []) for place in at(draft, "a").tolist()]

    cleaned, result = stages(PLAIN, plugin(detect, stage="sentences"))
    assert (texts(result)[1], faults(cleaned, result)) == ("heron stands in it.", {})
    run_on = result.tokens.set_column(1, "sentence_id", pa.array([1] * len(result.tokens), pa.int32()))
    assert "unexplained_breaks" in faults(cleaned, dataclasses.replace(result, tokens=run_on))


KINDS = ["remove", "join", "part", "open", "close", "respell", "lemma", "tag"]
changes = st.tuples(st.sampled_from(KINDS), st.integers(0, 30), st.integers(1, 3))


@settings(max_examples=35, derandomize=True, deadline=None)
@given(st.lists(changes, min_size=1, max_size=6))
def test_whatever_rules_do_through_the_ledger_is_accounted_for_and_can_be_undone(steps):
    def step(kind, offset, length):
        def detect(draft):
            first, end = draft.extents[0].tolist()
            start = first + offset % (end - first - length + 1)
            if kind in ("open", "close"):
                return Breaks(np.array([max(start, first + 1)]), kind == "open")
            if kind == "respell":
                kept = draft.words[draft.lemma[start]], draft.tag[start]
                return [(start, start + 1, [Piece(draft.text(start) + "x", *kept)])]
            places = np.arange(start, start + length)
            if kind == "lemma":
                return Lemmas(places, draft.words.codes([f"l{offset}"] * length))
            if kind == "tag":
                return Tags(places, np.full(length, offset % tags.NO_TAG, np.int8))
            pieces = [Piece("x", "x", tags.X)] * {"remove": 0, "join": 1, "part": 2}[kind]
            return [(start, start + length, pieces)]

        return plugin(detect, stage="sentences")

    cleaned, result = stages(UNMASKED, *(step(*one) for one in steps))
    assert faults(cleaned, result) == {}
    restored = input_rows(result.documents, result.tokens, result.edits).drop_columns("source_row")
    assert [tuple(row.values()) for row in restored.to_pylist()] == rows(UNMASKED)


def test_an_edit_of_one_field_has_no_replaced_and_excuses_no_other_field():
    cleaned, result = stages(DAMAGED)
    (capital,) = [edit for edit in result.edits.to_pylist() if edit["after"] == "Write"]
    assert (capital["source_row"], capital["replaced"]) == (1, [])
    for name, wrong, fault in (("lemma", "wrote", "changes"), ("pos", "X", "changes"), ("token", "Writes", "letters")):
        column = pa.array([wrong, *result.tokens[name].to_pylist()[1:]]).dictionary_encode()
        tokens = result.tokens.set_column(result.tokens.column_names.index(name), name, column)
        assert f"unexplained_{fault}" in faults(cleaned, dataclasses.replace(result, tokens=tokens))
