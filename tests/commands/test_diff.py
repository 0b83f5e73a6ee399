import json
import shutil

import ponds
import pytest
from ponds import DOCUMENTS, lemmend

FILTER = """
[[gates.validate]]
name = "no-birds"
type = "expect_column_values_to_not_be_in_set"
kwargs = {column = "doc_id", value_set = ["herons"]}
severity = "filter"
"""


@pytest.fixture(scope="module")
def export_of(make_export, tmp_path_factory):
    def export(settings="", files=(), **changes):
        folder = tmp_path_factory.mktemp("compared")
        (folder / "lemmend.toml").write_text(settings)
        ponds.write(folder / "ponds", **changes)
        for name, content in dict(files).items():
            (folder / "ponds" / name).write_text(content)
        return make_export(folder / "ponds", folder / "artifacts", config=folder / "lemmend.toml")

    return export


@pytest.fixture(scope="module")
def original(export_of):
    return export_of()


@pytest.fixture(scope="module")
def relemmatised(export_of):
    return export_of('[repair]\nlemmas = {dusk = "evening"}\n')


def diff(old, new):
    outcome = lemmend("diff", old, new, "--json")
    assert outcome.status == 0
    return outcome.json


def test_an_export_equals_itself(original):
    found = diff(original, original)
    assert found["identical"]
    assert found["documents"] == {"added": [], "removed": [], "changed": [], "unchanged": 3}
    assert "identical" in lemmend("diff", original, original).out


def test_changed_input_with_its_sentences(original, export_of):
    new = export_of(newts=None, reeds="Reeds bend/VERB .", herons=DOCUMENTS["herons"].replace("dusk", "dawn"))
    found = diff(original, new)
    assert found["documents"] == {
        "added": [{"doc_id": "reeds", "causes": ["input"]}],
        "removed": [{"doc_id": "newts", "causes": ["input"]}],
        "changed": [{"doc_id": "herons", "what": ["input", "text", "annotation"], "causes": ["input"]}],
        "unchanged": 1,
    }
    sample = {"sentence_id": 2, "before": ["It waited until dusk."], "after": ["It waited until dawn."]}
    assert found["samples"] == [{"doc_id": "herons", **sample}]
    assert "- It waited until dusk.\n    + It waited until dawn." in lemmend("diff", original, new).out


def test_a_setting_that_changes_only_a_lemma(original, relemmatised):
    found = diff(original, relemmatised)
    assert found["documents"]["changed"] == [
        {"doc_id": "herons", "what": ["annotation", "edits", "features"], "causes": ["settings"]}
    ]
    assert found["settings"] == {"repair.lemmas.dusk": {"before": None, "after": "evening"}}
    assert [(sample["before"], sample["after"]) for sample in found["samples"]] == [
        (["It waited until dusk/dusk/NOUN ."], ["It waited until dusk/evening/NOUN ."])
    ]


def test_code_is_the_cause_when_input_and_settings_cannot_be(original, relemmatised, tmp_path):
    later = shutil.copytree(relemmatised, tmp_path / "later")
    manifest = json.loads((later / "manifest.json").read_bytes())
    manifest["settings"]["repair"]["lemmas"] = {}
    manifest["settings"]["features"]["keywords"] = 5
    manifest["stages"]["clean"]["code"] = "another"
    (later / "manifest.json").write_text(json.dumps(manifest))
    found = diff(original, later)
    assert (found["causes"], list(found["code"])) == ({"code": 1}, ["stages.clean"])


def test_a_stop_word_changes_tables_but_no_document(original, export_of):
    found = diff(original, export_of('[features]\nstop_words = ["pond"]\n'))
    assert (found["identical"], found["documents"]["unchanged"]) == (False, 3)
    assert set(found["tables"]) == {"vocabulary", "keywords", "terms"}
    assert list(found["settings"]) == ["features.stop_words"]


def test_quarantine_a_filter_and_metadata_are_told_from_other_changes(original, export_of):
    new = export_of(FILTER, files={"newts.pos": "", "metadata.csv": "file,title\nfrogs.pos,On frogs\n"})
    documents = diff(original, new)["documents"]
    removed = [(row["doc_id"], row["causes"]) for row in documents["removed"]]
    assert removed == [("herons", ["filter"]), ("newts", ["quarantine"])]
    assert documents["changed"] == [{"doc_id": "frogs", "what": ["input", "metadata"], "causes": ["input"]}]
    card = ponds.release(new.parents[2], "1", "--accept-quarantine") / "README.md"
    assert "| no-birds | 1 |" in card.read_text(encoding="utf-8")


def test_a_correction_is_a_cause_of_its_own(original, export_of, tmp_path):
    verdicts = tmp_path / "verdicts.csv"
    verdicts.write_text("doc_id,source_row,rule,field,before,after,verdict\nherons,2,,token,heron,egret,accept\n")
    found = diff(original, export_of(f"repair.corrections = '{verdicts}'"))
    assert [(row["doc_id"], row["causes"]) for row in found["documents"]["changed"]] == [("herons", ["corrections"])]


def test_a_folder_that_is_no_export_is_a_usage_error(original, tmp_path):
    assert lemmend("diff", original, tmp_path).status == 2
