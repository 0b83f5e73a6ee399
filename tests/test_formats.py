"""What each format stored, which every later version must read. No fixture may be regenerated.

A new format gets a fixture of its own, once: `.venv/bin/python tests/test_formats.py`
"""

import json
import shutil
import tempfile
from pathlib import Path

import ponds
import pytest
from ponds import lemmend

from lemmend import open as open_export
from lemmend.corpus.layout import FORMAT_VERSION

FIXTURES = Path(__file__).parent / "fixtures"
RELEASES = sorted(FIXTURES.glob("release-*"))
# Whole artifacts folders, each with an export, a release and the stages' cache.
ARTIFACTS = sorted(FIXTURES.glob("artifacts-*"))
RELEASE_1 = FIXTURES / "release-1"
RELEASE_1_SHA256 = "6636168dadec45c5f5d13ab3cc140f9c0599a606529a753b4b35a2474dd50cd3"


@pytest.fixture(params=[*RELEASES, *ARTIFACTS], ids=lambda path: path.name)
def stored(request):
    return request.param / "ponds" if request.param in ARTIFACTS else request.param


@pytest.fixture(scope="module", params=ARTIFACTS, ids=lambda path: path.name)
def artifacts(request):
    return request.param


@pytest.fixture(scope="module")
def carried_on(artifacts, make_export, tmp_path_factory):
    """The old artifacts folder, after a run on its input with one more document."""
    folder = tmp_path_factory.mktemp("carried-on")
    corpus = shutil.copytree(artifacts, folder / "artifacts") / "ponds"
    # The fixture holds neither a link nor a machine's path.
    (corpus / "current").symlink_to("exports/000001")
    last_run = json.loads((corpus / "last-run.json").read_bytes()) | {"inputs": [str(folder / "ponds")]}
    (corpus / "last-run.json").write_text(json.dumps(last_run))
    make_export(ponds.write(folder / "ponds", reeds="Reeds bend/VERB ."), corpus.parent)
    return corpus


def test_the_first_release_is_as_it_was_made():
    assert lemmend("verify", RELEASE_1, "--json").json["sha256"] == RELEASE_1_SHA256


def test_it_verifies_and_every_table_opens(stored):
    assert lemmend("verify", stored).status == 0
    corpus = open_export(stored)
    assert {table: len(corpus.pandas(table)) for table in corpus.tables} == corpus.manifest["tables"]
    texts = corpus.arrow("sentences", ["text"], doc_id="frogs")["text"].to_pylist()
    assert texts[1] == "They prefer well-shaded water."


def test_its_input_is_restored(stored, tmp_path):
    assert lemmend("restore", stored, tmp_path).status == 0
    rows = next(tmp_path.rglob("frogs.pos")).read_text(encoding="utf-8").splitlines()
    assert "frogs\t2\t1\tThey\t-PRON-\tPRON" in rows
    assert "frogs\t2\t4\t-\t-\tPUNCT" in rows


def test_it_is_explained_searched_and_converted(stored, tmp_path):
    assert "well - shaded" in lemmend("explain", stored, "frogs", 2).out
    assert "heron stood" in lemmend("search", stored, "pond").out
    assert lemmend("convert", stored, tmp_path / "text", "--to", "txt").status == 0
    assert "It waited until dusk." in next(tmp_path.rglob("herons.txt")).read_text(encoding="utf-8")


def test_it_compares_with_a_new_export(stored, carried_on):
    found = lemmend("diff", stored, carried_on, "--json").json
    assert found["documents"]["added"] == [{"doc_id": "reeds", "causes": ["input"]}]
    assert found["settings"] == {}
    assert "settings" not in found["causes"]


def test_the_difference_in_format_is_named(carried_on):
    changes = lemmend("diff", RELEASE_1, carried_on).out
    assert f"format: 1 -> {FORMAT_VERSION}" in changes
    assert "suggestions: no such table ->" in changes
    assert "edits.confidence" in changes


def test_an_old_release_is_rebuilt_with_its_own_settings_and_suites(artifacts, prefect_server, tmp_path):
    outcome = lemmend("verify", artifacts / "ponds" / "releases" / "1.0.0", "--inputs", ponds.write(tmp_path), "--json")
    rebuild = outcome.json["rebuild"]
    assert (rebuild["missing"], rebuild["extra"], rebuild["comparison"]["settings"]) == ([], [], {})
    # Later rules may repair otherwise.
    assert "input" not in rebuild["comparison"]["causes"]


def test_an_old_export_can_be_released(artifacts, tmp_path):
    later = ponds.release(shutil.copytree(artifacts, tmp_path / "artifacts"), "1.0.1")
    assert lemmend("verify", later).status == 0
    assert "The tables are identical" in (later / "CHANGES.txt").read_text()


def test_a_run_and_a_release_carry_on_from_an_old_folder(artifacts, carried_on, tmp_path):
    assert lemmend("status", "--artifacts", artifacts).status == 0
    assert (carried_on / "current").resolve().name == "000002"
    corpus = shutil.copytree(carried_on, tmp_path / "artifacts" / "ponds", symlinks=True)
    assert lemmend("release", "1.0.0", "--artifacts", corpus.parent).status == 1
    manifest = open_export(ponds.release(corpus.parent, "2.0.0")).manifest
    assert (manifest["format_version"], manifest["tables"]["documents"]) == (FORMAT_VERSION, 4)
    assert (manifest["release"]["number"], manifest["release"]["license"]) == (2, "cc-by-4.0")
    assert all(lemmend("verify", corpus / old).status == 0 for old in ("exports/000001", "releases/1.0.0"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fresh = Path(scratch, "artifacts")
        assert lemmend("run", ponds.write(Path(scratch, "ponds")), "--artifacts", fresh).status == 0
        release = ponds.release(fresh, "1.0.0", "--license", "cc0-1.0")
        print(shutil.copytree(release, FIXTURES / f"release-{FORMAT_VERSION}"))
