from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from attrs import evolve
from hypothesis import HealthCheck, example, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from runs import call, copy_run, corpus, parquet_hashes, settings, small_shards, story
from tables import write

import lemmend
from lemmend import launch
from lemmend.tasks import features, pipeline, validate
from lemmend.text import clean, sentences
from lemmend.text.catalogue import reasons
from lemmend.text.rules import RULES

pytestmark = pytest.mark.usefixtures("prefect_server")


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    small_shards(monkeypatch)


@pytest.fixture(scope="module")
def first_run(make_export, tmp_path_factory):
    """Of eight stories, in several shards."""
    folder = tmp_path_factory.mktemp("sharded")
    with pytest.MonkeyPatch.context() as patch:
        small_shards(patch)
        assert len(lemmend.open(make_export(corpus(folder / "ponds", 8), folder / "out")).files("tokens")) > 1
    return folder


@pytest.fixture
def run(first_run, tmp_path):
    def again(**options):
        return lemmend.run(tmp_path / "ponds", artifacts=tmp_path / "out", workers=0, **options)

    again.first = copy_run(first_run, tmp_path)
    return again


@pytest.fixture
def redone(run, monkeypatch):
    """The stages that run after the first run."""
    seen = set()

    def watch(module, name):
        real = getattr(module, name)

        def spy(*given):
            seen.add(module.__name__.rpartition(".")[2])
            return real(*given)

        monkeypatch.setattr(module, name, spy)

    for module, name in ((validate, "read_shard"), (clean, "clean"), (sentences, "rebuild"), (features, "describe")):
        watch(module, name)
    return seen


def test_with_nothing_changed_there_is_no_server_and_no_new_export(run, tmp_path, monkeypatch):
    monkeypatch.setattr(launch, "loading_prefect", None)
    (tmp_path / "ponds/d00.pos").touch()
    moved = shutil.copytree(tmp_path / "ponds", tmp_path / "elsewhere/ponds")
    for result in (run(), lemmend.run(moved, artifacts=tmp_path / "out")):
        assert result.export == run.first
        assert result.documents == {"total": 8, "processed": 0, "reused": 8, "quarantined": 0, "removed": 0}


def test_only_changed_documents_are_redone_and_a_dry_run_says_which(run, tmp_path, capsys, make_export):
    folder = write(tmp_path / "ponds", {"d04": story(40), "new": story(41)})
    (folder / "d07.pos").unlink()
    counts = {"total": 8, "processed": 2, "reused": 6, "quarantined": 0, "removed": 1}

    _, forecast, _ = call(capsys, "run", folder, "--artifacts", tmp_path / "out", "--dry-run", "--json")
    assert (forecast["documents"], forecast["removed"]) == (counts, ["d07"])
    assert {entry["why"]: entry["documents"] for entry in forecast["redo"]} == {"edited": ["d04"], "added": ["new"]}
    assert "1 document from validate on, edited: d04" in call(capsys, "status", "--artifacts", tmp_path / "out")[1]

    result = run()
    assert result.documents == counts
    assert parquet_hashes(result.export) == parquet_hashes(make_export(folder, workers=2))
    assert "has nothing to do" in call(capsys, "status", "--artifacts", tmp_path / "out")[1]


SENTENCE_RULE = next(name for name in reasons() if RULES[name].stage == "sentences")


def test_a_setting_redoes_the_stages_that_it_touches(run, redone, tmp_path, capsys, make_export):
    folder, lines = tmp_path / "ponds", []
    for key, value, stages in (
        ("repair.lemmas", "{ pond = 'pool' }", {"clean", "sentences", "features"}),
        ("repair.off", f"['{SENTENCE_RULE}']", {"sentences", "features"}),
        ("features.stop_words", "['guest']", {"features"}),
    ):
        lines.append(f"{key} = {value}")
        config = settings(tmp_path, "\n".join(lines))
        assert key in call(capsys, "run", folder, "--artifacts", tmp_path / "out", "--config", config, "--dry-run")[1]
        redone.clear()
        result = run(config=config)
        assert redone == stages
    assert parquet_hashes(result.export) == parquet_hashes(make_export(folder, config=config))


def test_from_redoes_a_stage_and_those_after(run, redone):
    result = run(redo_from="sentences")
    assert (redone, result.documents["processed"]) == ({"sentences", "features"}, 8)
    assert parquet_hashes(result.export) == parquet_hashes(run.first)


def test_until_stops_after_a_gate_with_that_stages_tables_and_the_next_run_goes_on(run, redone, tmp_path, capsys):
    folder = write(tmp_path / "ponds", {"d04": story(40)})
    arguments = ("run", folder, "--artifacts", tmp_path / "out", "--workers", "0", "--json")
    status, told, _ = call(capsys, *arguments, "--until", "clean")
    assert (status, told["export"], redone) == (0, None, {"validate", "clean"})
    tokens = pq.read_table(Path(told["tables"], "tokens")).to_pandas()
    assert list(tokens[tokens.doc_id == "d04"].token).count("42") == 1
    assert (tokens.doc_id.nunique(), lemmend.open(tmp_path / "out/ponds").path) == (8, run.first)

    redone.clear()
    assert call(capsys, *arguments)[0] == 0
    assert redone == {"sentences", "features"}
    assert call(capsys, *arguments, "--until", "clean", "--from", "features")[0] == 2


def test_a_changed_model_redoes_its_stage_and_those_after(run, redone, tmp_path, monkeypatch, capsys):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/weights").write_text("retrained")
    monkeypatch.setitem(pipeline.STAGES, "sentences", evolve(pipeline.SENTENCES, code=(tmp_path / "model",)))
    pipeline.code_hashes.cache_clear()
    try:
        assert "code or models of sentences changed" in call(capsys, "status", "--artifacts", tmp_path / "out")[1]
        assert run(until="features").documents["processed"] == 8
    finally:
        pipeline.code_hashes.cache_clear()
    assert redone == {"sentences", "features"}


def test_an_input_that_lost_over_half_halts_until_confirmed(run, tmp_path):
    for number in range(5):
        (tmp_path / f"ponds/d{number:02}.pos").unlink()
    with pytest.raises(lemmend.Halted, match=r"5 of the 8 documents.*--allow-shrink"):
        run()
    assert lemmend.open(tmp_path / "out/ponds").path == run.first
    assert run(allow_shrink=True).documents == {"total": 3, "processed": 0, "reused": 3, "quarantined": 0, "removed": 5}


def test_an_input_that_is_missing_or_empty_halts_and_costs_nothing_once_it_is_back(run, tmp_path):
    away = (tmp_path / "ponds").rename(tmp_path / "away")
    for _ in ("missing", "empty"):
        with pytest.raises(lemmend.Halted, match="mounted"):
            run(allow_shrink=True)
        (tmp_path / "ponds").mkdir(exist_ok=True)
    shutil.copytree(away, tmp_path / "ponds", dirs_exist_ok=True)
    assert corpus(tmp_path / "ponds", 9) and run(until="validate").documents["processed"] == 1


TEXTS = [story(20), story(21), "pond", "ask/VERB ann@pond.example .", "der/DET Teich ist/AUX tief/ADJ .", None, "CUT"]
UPDATES = st.dictionaries(st.sampled_from(["a", "d01", "d02", "d05", "d051", "d07", "é"]), st.sampled_from(TEXTS))


@hypothesis_settings(max_examples=2, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(history=st.lists(UPDATES.filter(lambda update: 0 < len(update) < 5), min_size=1, max_size=2))
@example(history=[{"d02": "CUT", "a": "pond"}, {"d02": story(2), "d05": None}, {"d05": story(5), "a": None}])
def test_any_history_gives_the_bytes_of_a_fresh_run(first_run, tmp_path, history):
    work = Path(tempfile.mkdtemp(dir=tmp_path))
    copy_run(first_run, work)
    folder = work / "ponds"

    def outcome(*inputs, artifacts):
        try:
            return parquet_hashes(lemmend.run(*inputs, artifacts=artifacts, workers=0, allow_shrink=True).export)
        except lemmend.Halted as halt:
            return halt.manifest["quarantine"]

    for update in history:
        for doc_id, text in update.items():
            (folder / f"{doc_id}.pos").unlink(missing_ok=True)
            if text == "CUT":
                (folder / f"{doc_id}.pos").write_text(f"id\tsid\ttid\ttoken\tlemma\tpos\n{doc_id}\t1\n")
            elif text:
                write(folder, {doc_id: text})
        last = outcome(folder, artifacts=work / "out")
    files = sorted(shutil.copytree(folder, work / "moved").iterdir(), reverse=True)
    assert outcome(files, artifacts=work / "fresh") == last


def test_a_correction_redoes_its_document_alone_and_travels_with_the_export(run, tmp_path, capsys):
    edits = lemmend.open(run.first).arrow("edits", doc_id="d02").to_pylist()
    edit = next(edit for edit in edits if edit["rule"] == "hyphenated-word")
    rows = ["doc_id,source_row,rule,before,after,verdict", "gone,1,hyphenated-word,a - b,a-b,reject"]
    rows.append("{doc_id},{source_row},{rule},{before},{after},reject".format_map(edit))
    (tmp_path / "verdicts.csv").write_text("\n".join(rows))
    result = run(config=settings(tmp_path, "[repair]\ncorrections = 'verdicts.csv'"))

    assert (result.documents["processed"], result.state) == (1, "Warned")
    assert "well-known" not in lemmend.open(result).arrow("tokens", doc_id="d02")["token"].to_pylist()
    assert [entry["doc_id"] for entry in result.manifest["unfit_corrections"]] == ["gone"]
    assert str(tmp_path) not in (result.export / "manifest.json").read_text()
    assert call(capsys, "verify", result.export, "--inputs", tmp_path / "ponds")[0] == 0
    assert run(config=tmp_path / "settings.toml").export == result.export
