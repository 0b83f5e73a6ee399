from __future__ import annotations

import getpass
import json
import socket
import urllib.error
import urllib.request
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from runs import corpus, parquet_hashes, settings, small_shards, story

import lemmend
from lemmend.files import sha256_of
from lemmend.flows.display import key
from lemmend.settings import STAGE_NAMES as STAGES


@pytest.fixture(scope="module")
def export(make_export, tmp_path_factory):
    folder = corpus(tmp_path_factory.mktemp("in") / "ponds", 12, mail=f"{story(0)} | ask/VERB ann@pond.example .")
    (folder / "notes from bob@pond.example.md").write_text("no table")
    with pytest.MonkeyPatch.context() as patch:
        small_shards(patch)
        return lemmend.open(make_export(folder))


def test_the_manifest_records_every_file_and_gate(export):
    manifest = export.manifest
    assert {name: file["sha256"] for name, file in manifest["files"].items()} == parquet_hashes(export.path)
    assert manifest["tables"] == {name: len(export.arrow(name)) for name in export.tables}
    assert [(gate["stage"], gate["passed"], gate["documents"]) for gate in manifest["gates"]] == [
        (stage, True, 13) for stage in STAGES
    ]
    table = Path(json.loads((export.path.parents[1] / "last-run.json").read_bytes())["inputs"][0], "d00.pos")
    assert manifest["inputs"][0]["hashes"] == {"d00.pos": sha256_of(table)}
    assert manifest["input_rows"] == 12 * 24 + 27
    edits = export.pandas("edits").groupby("rule")["doc_id"]
    assert {r["rule"]: (r["count"], r["documents"]) for r in manifest["repairs"]} == {
        rule: (len(ids), ids.nunique()) for rule, ids in edits
    }


def test_an_export_tells_nothing_of_the_machine_and_holds_no_address(export):
    for name in ("manifest.json", "report.html"):
        text = (export.path / name).read_text(encoding="utf-8")
        assert not [s for s in ("@pond.example", str(export.path.parents[3]), f"of-{getpass.getuser()}") if s in text]
    assert f'"{socket.gethostname()}"' not in json.dumps(export.manifest)
    for path in export.path.glob("*/*.parquet"):
        # Read as dictionaries, a column shows the strings that no row uses too.
        text = [field.name for field in pq.read_schema(path) if field.type == pa.string()]
        table = pq.read_table(path, read_dictionary=text)
        stored = [chunk.dictionary.to_pylist() for name in text for chunk in table[name].chunks]
        assert "pond.example" not in str([stored, table.to_pylist()])


def test_addresses_stay_when_masking_is_off(make_export, tmp_path):
    folder = corpus(tmp_path / "ponds", 1, mail="ask/VERB ann@pond.example .")
    (folder / "bob@pond.example.md").write_text("no table")
    kept = lemmend.open(make_export(folder, config=settings(tmp_path, "[repair]\nmask_emails = false")))
    assert "ann@pond.example" in kept.arrow("tokens")["token"].to_pylist()
    assert kept.manifest["skipped"] == ["bob@pond.example.md"]


def test_each_stage_leaves_its_tables_and_its_gates_result(export):
    stages = export.path.parents[1] / "stages"
    for stage, gate in zip(STAGES, export.manifest["gates"], strict=True):
        assert json.loads((stages / stage / "gate.json").read_text()) == gate
        assert sum(pq.read_metadata(path).num_rows for path in stages.glob(f"{stage}/*/documents.parquet")) == 13
        assert list(stages.glob(f"{stage}/*/tokens.parquet"))


def test_every_column_is_described_and_text_reads_back_as_plain_strings(export):
    import duckdb
    import polars

    for table in export.tables:
        assert [f.name for f in export.arrow(table).schema if not (f.metadata or {}).get(b"description")] == []
    tokens = str(export.path / "tokens/*.parquet")
    assert export.pandas("tokens")["lemma"].dtype != "category"
    assert polars.read_parquet(tokens).schema["lemma"] == polars.String
    assert duckdb.read_parquet(tokens).select("lemma").types == ["VARCHAR"]
    assert polars.read_parquet(tokens)["source_row"].to_list() == export.arrow("tokens")["source_row"].to_pylist()


def test_one_document_is_found_in_whichever_part_holds_it(export):
    assert len(export.files("tokens")) > 2
    everything = export.arrow("tokens", ["doc_id", "token"]).to_pylist()
    for doc_id in [*export.arrow("documents")["doc_id"].to_pylist(), "a", "zzz"]:
        found = export.arrow("tokens", ["token"], doc_id)["token"].to_pylist()
        assert found == [row["token"] for row in everything if row["doc_id"] == doc_id]


def test_a_configured_server_shows_the_run_with_its_gates(make_export, tmp_path):
    from prefect import get_client

    make_export(corpus(tmp_path / "on {show}", 2))
    with get_client(sync_client=True) as client:
        (run,) = [run for run in client.read_flow_runs(sort="START_TIME_DESC") if run.name == "on {show}"]
        assert run.state.is_completed()
        artifacts = {a.key: a for a in client.read_artifacts(sort="CREATED_DESC", limit=20) if a.flow_run_id == run.id}
        assert {key("on {show}", f"{stage}-gate") for stage in STAGES} <= set(artifacts)
        assert "letters-accounted-for" in artifacts[key("on {show}", "clean-gate")].data
        assert key("ponds", "clean-gate") == "lemmend-ponds-clean-gate"


def test_the_private_server_wants_its_password_and_allows_no_other_origin(prefect_server):
    assert prefect_server.startswith("http://127.0.0.1:")
    request = urllib.request.Request(f"{prefect_server}/hello", headers={"Origin": "http://pond.example"})
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    assert refusal.value.code == 401
    assert refusal.value.headers.get("Access-Control-Allow-Origin") is None
