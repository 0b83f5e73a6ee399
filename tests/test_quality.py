"""The error ceilings on the gold set, and the proof that every model and family of rules is needed to meet them."""

import gc
import json

import numpy as np
import pytest

from evaluation.__main__ import main
from evaluation.ceilings import MODES, errors, excesses
from evaluation.measures import MEASURES, Repaired, judge
from evaluation.sets import GOLD, ReferenceSet, repaired
from lemmend import settings
from lemmend.text import clean, sentences
from lemmend.text.clean.trees import Trees
from lemmend.text.lexicon import DATA
from lemmend.text.models import Model
from lemmend.text.rules import rules_of
from lemmend.text.sentences.annotation.network import Network

REFERENCE = ReferenceSet(GOLD)
MODELS = {model.name: model for model in gc.get_objects() if issubclass(type(model), Model | Network | Trees)}
# These only choose what a slower model looks at. Zeroed, they choose everything, which costs time and no errors.
SCREENS = {"boundary-screen", "case-screen", "tag-screen"}
# These are counts and word lists.
TABLES = {"pairs", "letters", "senses"}
FAMILIES = {
    module.__name__.removeprefix("lemmend.text."): names
    for module in (*clean.RULE_MODULES, *sentences.RULE_MODULES)
    # The user's own rules do nothing under the default settings.
    if (names := [rule.name for rule in rules_of(module) if not rule.name.startswith("user-")])
}


@pytest.fixture(scope="module")
def shards():
    return {mode: REFERENCE.shards(settings.Settings(), source_text) for mode, source_text in MODES.items()}


def too_many(shards, mode, off=()):
    return excesses(errors(REFERENCE, repaired(shards[mode], settings.parse({"repair": {"off": list(off)}}))), mode)


@pytest.mark.parametrize("mode", MODES)
def test_errors_stay_under_their_ceilings(shards, mode):
    assert too_many(shards, mode) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_the_ceilings_need_each_family_of_rules(shards, family):
    assert any(too_many(shards, mode, FAMILIES[family]) for mode in MODES)


@pytest.mark.parametrize("name", sorted(set(MODELS) - SCREENS))
def test_the_ceilings_need_each_model(shards, name, monkeypatch):
    model = MODELS[name]
    if isinstance(model, Trees):
        monkeypatch.setitem(model.stored, "weights", np.zeros_like(model.stored["weights"]))
    elif isinstance(model, Network):
        monkeypatch.setattr(model, "weights", tuple(map(np.zeros_like, model.weights)))
    else:
        monkeypatch.setattr(model, "weights", np.zeros_like(model.weights))
    assert any(too_many(shards, mode) for mode in MODES)


def test_no_shipped_model_escapes_that_test():
    assert {path.stem for path in DATA.glob("*.npz")} - TABLES == set(MODELS)


def test_the_command_gives_every_measure_of_a_set(capsys):
    main([str(GOLD), "--json"])
    assert tuple(json.loads(capsys.readouterr().out)) == MEASURES


def test_the_command_refuses_a_folder_that_is_no_set(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main([str(tmp_path)])
    assert "no gold.jsonl" in capsys.readouterr().err


def test_each_kind_of_error_is_counted_once():
    wanted = [
        "The ferry left the harbour at six.",
        "Tom waved to the well-known doctor.",
        "It took 45 minutes to cross.",
    ]
    found = ["The ferry left the 19 harbour at six. tom waved to the well known doctor.", "It took minutes to cross."]
    gold = {"unit": "sentence", "units": [{"text": text} for text in wanted], "furniture": ["19", "20"]}
    verdicts = judge(gold, Repaired({}, [{"text": text} for text in found], []))
    wrong = [(measure, detail.partition(":")[0]) for measure, right, detail in verdicts if not right]
    assert [error for error in wrong if error[0] != "sentence"] == [
        ("case", "Tom"),
        ("word", "well-known"),
        ("word", "45"),
        ("lost", "45"),
        ("furniture", "19"),
        ("boundary", "missed"),
    ]
