"""Each stage is broken in turn, and its gate must stop it."""

from __future__ import annotations

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from runs import corpus, parquet_hashes, settings, story

import lemmend
from lemmend.settings import STAGE_NAMES
from lemmend.tasks import features, validate
from lemmend.tasks.export import stage as parts
from lemmend.text import clean, sentences

pytestmark = pytest.mark.usefixtures("prefect_server")

STAGE_FUNCTIONS = {
    "validate": (validate, "read_shard"),
    "clean": (clean, "clean"),
    "sentences": (sentences, "rebuild"),
    "features": (features, "describe"),
}
VICTIM = "d01"
POND = 9  # The row of "pond", which no rule touches.


def victims_row(table: pa.Table, victim: str) -> int:
    ids = np.array(table["doc_id"].to_pylist())
    if "token" in table.column_names:
        return int(np.flatnonzero((ids == victim) & (table["source_row"].to_numpy() == POND + 1))[0])
    return int(np.flatnonzero(ids == victim)[-1])


def dropping(name):
    def change(shard, victim):
        table = getattr(shard, name)
        return replace(shard, **{name: table.filter(np.arange(len(table)) != victims_row(table, victim))})

    return change


def setting(name, column, value):
    def change(shard, victim):
        table = getattr(shard, name)
        values = table[column].to_pylist()
        values[victims_row(table, victim)] = value
        field = table.schema.field(column)
        changed = table.set_column(table.column_names.index(column), field, pa.array(values, field.type))
        return replace(shard, **{name: changed})

    return change


def break_stage(patch, stage, change, victim=VICTIM):
    module, name = STAGE_FUNCTIONS[stage]
    real = getattr(module, name)

    def broken(*given):
        result = real(*given)
        shard = result[0] if stage == "validate" else result
        if victim in shard.documents["doc_id"].to_pylist():
            shard = change(shard, victim)
        return (shard, result[1]) if stage == "validate" else shard

    patch.setattr(module, name, broken)


def raising(*given):
    raise ZeroDivisionError("write to ann@pond.example")


def run(tmp_path, size=3, **options):
    return lemmend.run(corpus(tmp_path / "ponds", size), artifacts=tmp_path / "out", workers=0, **options)


# A stage, what it does wrong, and the check and line with which the document must be refused.
FAULTS = [
    ("validate", dropping("tokens"), "rows-kept", None),
    ("validate", setting("tokens", "pos", "NN"), "tag-set", POND + 2),
    ("validate", setting("tokens", "token_id", 1), "token-order", POND + 2),
    ("validate", setting("tokens", "lemma", None), "no-nulls", None),
    ("clean", dropping("tokens"), "rows-accounted-for", None),
    ("clean", dropping("documents"), "one-row-a-document", None),
    ("clean", setting("tokens", "token", "bond"), "changes-recorded", POND + 2),
    ("clean", setting("tokens", "lemma", "lake"), "changes-recorded", POND + 2),
    ("clean", setting("edits", "after", "longer-than-it-really-is"), "letters-accounted-for", None),
    ("clean", raising, "stage-error", None),
    ("sentences", setting("sentences", "text", "Other words."), "text-equals-tokens", 14),
    ("sentences", setting("sentences", "zone", "margin"), "zone-set", None),
    ("sentences", dropping("sentences"), "sentences-join", None),
    ("features", setting("documents", "ttr", 1.5), "features-in-range", None),
    ("features", setting("documents", "lix", float("nan")), "features-in-range", None),
    ("features", setting("documents", "token_count", 1), "counts-agree", None),
]
FAULT_OF = {f"d{number:02}": fault for number, fault in enumerate(FAULTS, 1)}
SOUND = {"d00", f"d{len(FAULTS) + 1}"}


@pytest.fixture(scope="module")
def spoilt(prefect_server, tmp_path_factory):
    """A run in which each fault befell a document of its own."""
    folder = tmp_path_factory.mktemp("spoilt")
    with pytest.MonkeyPatch.context() as patch:
        for victim, (stage, change, _, _) in FAULT_OF.items():
            break_stage(patch, stage, change, victim)
        return run(folder, len(FAULTS) + len(SOUND), config=settings(folder, "run.max_failed_share = 1"))


@pytest.mark.parametrize("victim", FAULT_OF, ids=[f"{stage}-{check}" for stage, _, check, _ in FAULTS])
def test_a_gate_stops_the_document_that_its_stage_got_wrong(spoilt, victim):
    stage, _, check, line = FAULT_OF[victim]
    (refusal,) = (refusal for refusal in spoilt.quarantine if refusal.doc_id == victim)
    assert (refusal.file, refusal.stage, refusal.check, refusal.line) == (f"{victim}.pos", stage, check, line)
    for later in STAGE_NAMES[STAGE_NAMES.index(stage) + 1 :]:
        batches = spoilt.export.parents[1].glob(f"stages/{later}/*/batch.json")
        reached = {doc_id for batch in batches for doc_id in json.loads(batch.read_text())["documents"]}
        assert (victim in reached, reached >= SOUND) == (False, True)


def test_the_other_documents_are_exported(spoilt):
    assert (spoilt.exit_status, "ann@" in json.dumps(spoilt.manifest)) == (3, False)
    assert json.loads((spoilt.export.parents[1] / "quarantine.json").read_text()) == spoilt.manifest["quarantine"]
    assert [gate["failed"] for gate in spoilt.manifest["gates"]] == [
        sum(fault[0] == stage for fault in FAULTS) for stage in STAGE_NAMES
    ]
    assert [gate["stage"] for gate in spoilt.manifest["gates"] if gate["passed"]] == ["export"]
    for table in ("documents", "tokens", "sentences"):
        assert set(lemmend.open(spoilt).arrow(table)["doc_id"].to_pylist()) == SOUND


def test_the_export_gate_stops_a_document_that_lost_rows_on_its_way_into_the_files(tmp_path, monkeypatch):
    real = parts.read_selected

    def lossy(origin, name, doc_ids):
        table = real(origin, name, doc_ids)
        return table.filter(pc.not_equal(table["doc_id"], VICTIM)) if name == "sentences" else table

    monkeypatch.setattr(parts, "whole_batch", lambda origin: None)
    monkeypatch.setattr(parts, "read_selected", lossy)
    result = run(tmp_path)

    assert [(r.doc_id, r.stage, r.check) for r in result.quarantine] == [(VICTIM, "export", "rows-kept")]
    exported = lemmend.open(result)
    assert VICTIM not in exported.arrow("tokens")["doc_id"].to_pylist()
    assert pc.sum(exported.arrow("vocabulary")["count"]).as_py() == len(exported.arrow("tokens"))


def test_a_vocabulary_that_does_not_add_up_halts_the_run(tmp_path, monkeypatch):
    real = features.corpus_tables
    monkeypatch.setattr(features, "corpus_tables", lambda *given: ((n, piece[1:]) for n, piece in real(*given)))
    with pytest.raises(lemmend.Halted) as halt:
        run(tmp_path)
    assert {entry["check"] for entry in halt.value.manifest["quarantine"]} == {"vocabulary-adds-up"}


def test_a_halt_keeps_the_last_export_and_leaves_a_report_until_a_run_passes(tmp_path, first_export, monkeypatch):
    before, config = parquet_hashes(first_export), settings(tmp_path, "[repair]\nprotect = ['heron']")
    with monkeypatch.context() as patch:
        break_stage(patch, "clean", lambda shard, _: replace(shard, tokens=shard.tokens.drop_columns("lemma")))
        with pytest.raises(lemmend.Halted, match=r"Halted at clean\. No document passed") as halt:
            run(tmp_path, config=config)

    assert [gate["stage"] for gate in halt.value.manifest["gates"]] == ["validate", "clean"]
    assert "schema" in halt.value.report.read_text(encoding="utf-8")
    assert lemmend.open(tmp_path / "out/ponds").path == first_export
    assert parquet_hashes(first_export) == before
    assert run(tmp_path, config=config).exit_status == 0
    assert not halt.value.report.parent.exists()


@pytest.mark.parametrize("stage", STAGE_NAMES)
def test_a_failing_gate_leaves_no_artifact_of_a_later_stage(tmp_path, stage):
    impossible = f"[[gates.{stage}]]\ntype = 'expect_table_row_count_to_equal'\nkwargs = {{ value = 0 }}"
    with pytest.raises(lemmend.Halted, match=f"Halted at {stage}"):
        run(tmp_path, config=settings(tmp_path, impossible))
    reached = STAGE_NAMES[: STAGE_NAMES.index(stage) + 1]
    assert {path.name for path in (tmp_path / "out/ponds/stages").iterdir()} == set(reached)
    assert not (tmp_path / "out/ponds/exports").exists()


def test_a_stage_that_fails_on_everything_halts_without_trying_every_document(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(clean, "clean", lambda *given: raising(calls.append(1)))
    with pytest.raises(lemmend.Halted, match="one document after another"):
        run(tmp_path, size=100)
    assert len(calls) < 70


@pytest.mark.parametrize(("good", "bad", "halts"), [(1, 1, False), (18, 2, False), (17, 2, True), (0, 1, True)])
def test_a_run_halts_when_all_fail_or_more_than_a_tenth_and_more_than_one(tmp_path, good, bad, halts):
    folder = corpus(tmp_path / "ponds", good)
    for number in range(bad):
        (folder / f"cut{number}.pos").write_text(f"id\tsid\ttid\ttoken\tlemma\tpos\ncut{number}\t1\t1\tpond\n")
    if halts:
        with pytest.raises(lemmend.Halted):
            run(tmp_path, good)
        listed = json.loads((tmp_path / "out/ponds/quarantine.json").read_text())
    else:
        listed = run(tmp_path, good, until="validate").manifest["quarantine"]
    assert [(entry["file"], entry["line"]) for entry in listed] == [(f"cut{n}.pos", 2) for n in range(bad)]


def test_short_and_odd_documents_are_no_failures(tmp_path):
    odd = {"word": "pond", "marks": '" . | ? !', "nulls": "null nan 007 NA", "mail": "write/VERB ann@pond.example ."}
    folder = corpus(tmp_path / "ponds", 1, **odd)
    (folder / "blank.pos").write_text("id\tsid\ttid\ttoken\tlemma\tpos\nblank\t1\t1\t \t \t_SP\n")
    result = lemmend.run(folder, artifacts=tmp_path / "out", workers=0)
    assert (result.quarantine, result.documents["processed"]) == ([], 6)


LONG_ENOUGH = """
[[gates.features]]
name = "long-enough"
type = "expect_column_values_to_be_between"
kwargs = { column = "word_count", min_value = 5 }
reason = "It is too short to study"
"""


def test_a_users_check_quarantines_and_only_the_gates_are_redone_for_it(tmp_path):
    corpus(tmp_path / "ponds", 0, tiny="small/ADJ pond")
    assert run(tmp_path).exit_status == 0
    result = run(tmp_path, config=settings(tmp_path, LONG_ENOUGH))

    assert result.documents == {"total": 4, "processed": 0, "reused": 3, "quarantined": 1, "removed": 0}
    assert result.quarantine[0].reason == "It is too short to study (word_count is 2; expected at least 5)."
    check = result.manifest["gates"][3]["checks"][-1]
    assert (check["name"], check["expected"], check["passed"], check["failed"]) == (
        "long-enough",
        "at least 5",
        False,
        1,
    )
    assert check["observed"].startswith("2 to ")
    assert run(tmp_path).documents["reused"] == 4


def test_a_suite_file_tightens_a_shipped_check_by_its_name(tmp_path):
    check = {"type": "expect_column_values_to_be_between", "kwargs": {"column": "input_rows", "min_value": 3}}
    (tmp_path / "mine.json").write_text(json.dumps({"expectations": [check | {"meta": {"name": "has-rows"}}]}))
    corpus(tmp_path / "ponds", 0, tiny="pond", long=story(1))
    result = run(tmp_path, config=settings(tmp_path, "[gates]\nvalidate = 'mine.json'"), until="validate")
    assert [(r.doc_id, r.check) for r in result.quarantine] == [("tiny", "has-rows")]
    assert [c["name"] for c in result.manifest["gates"][0]["checks"]].count("has-rows") == 1


SKEWED = "column = 'doc_id', partition_object = { values = ['d00', 'd01', 'd02'], weights = [0.8, 0.1, 0.1] }"


@pytest.mark.parametrize(
    ("kind", "kwargs", "error", "message"),
    [
        ("expect_table_row_count_to_be_between", "min_value = 6", lemmend.Halted, "as a whole: it is 3"),
        ("expect_column_values_to_not_be_null", "column = 'colour'", lemmend.Halted, "names colour.*input_rows"),
        ("expect_column_kl_divergence_to_be_less_than", f"{SKEWED}, threshold = 0.1", lemmend.Halted, "it is 0.5108"),
        ("expect_miracles", "column = 'tokens'", lemmend.UsageError, "expect_miracles"),
        ("expect_column_values_to_be_between", "column = 'tokens', least = 1", lemmend.UsageError, "least"),
    ],
)
def test_a_check_that_blames_no_document_stops_the_run(tmp_path, kind, kwargs, error, message):
    with pytest.raises(error, match=message):
        run(tmp_path, config=settings(tmp_path, f"[[gates.validate]]\ntype = '{kind}'\nkwargs = {{ {kwargs} }}"))
