"""A run that nobody watches must not publish a damaged corpus, or stop without a word."""

from __future__ import annotations

import gzip
import json
import os
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from runs import ANIMALS, call, corpus, parquet_hashes, settings, story
from tables import write

import lemmend
from lemmend.tasks.run.job import Job

pytestmark = pytest.mark.usefixtures("prefect_server")


def run(tmp_path, text=None, **options):
    config = None if text is None else settings(tmp_path, text)
    return lemmend.run(tmp_path / "ponds", artifacts=tmp_path / "out", workers=0, config=config, **options)


def last_flow_run():
    from prefect import get_client

    with get_client(sync_client=True) as client:
        # Other tests leave runs that are scheduled for later.
        return max(
            (run for run in client.read_flow_runs(sort="START_TIME_DESC") if run.start_time),
            key=lambda run: run.start_time,
        )


def cut(path, rows):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[: rows + 1]))


def test_the_documents_of_a_broken_file_are_failures_and_not_removals(tmp_path):
    folder = corpus(tmp_path / "ponds", 12)
    tables = [(folder / f"d0{number}.pos") for number in range(5)]
    rows = [tables[0].read_text(), *(path.read_text().partition("\n")[2] for path in tables[1:])]
    packed = gzip.compress("".join(rows).encode())
    for path in tables:
        path.unlink()
    (folder / "five.tsv.gz").write_bytes(packed)
    good = run(tmp_path)

    (folder / "five.tsv.gz").write_bytes(packed[:40])
    with pytest.raises(lemmend.Halted, match="5 of 12 documents failed") as halt:
        run(tmp_path)
    assert halt.value.manifest["documents"]["removed"] == 0
    assert lemmend.open(tmp_path / "out/ponds").path == good.export
    failed = last_flow_run().state
    assert failed.is_failed() and "5 of 12" in failed.message and len(failed.message) < 500


def test_a_table_that_shrank_stays_in_quarantine_until_that_is_confirmed(tmp_path, first_export, capsys):
    folder = tmp_path / "ponds"
    cut(folder / "d01.pos", 12)
    assert [(r.doc_id, r.check) for r in run(tmp_path).quarantine] == [("d01", "not-shrunk")]
    assert last_flow_run().state_name == "Quarantined"

    write(folder, {"new": story(9)})
    later = run(tmp_path)
    assert [r.doc_id for r in later.quarantine] == ["d01"]
    assert call(capsys, "verify", later.export, "--inputs", folder)[0] == 0
    assert run(tmp_path, allow_shrink=True).quarantine == run(tmp_path).quarantine == []


def test_a_new_table_that_ends_in_mid_sentence_is_a_warning(tmp_path):
    cut(corpus(tmp_path / "ponds", 2) / "d01.pos", 10)
    result = run(tmp_path)
    assert (result.exit_status, last_flow_run().state_name) == (0, "Warned")
    assert result.warnings[0].startswith("A table ends in mid-sentence, and may be cut off: d01")


def test_two_folders_of_one_name_do_not_replace_each_other(tmp_path, first_export):
    theirs = corpus(tmp_path / "theirs/ponds", d00=story(7))
    options = {"artifacts": tmp_path / "out", "workers": 0}
    with pytest.raises(lemmend.UsageError, match=r"made from .*ponds.*--name"):
        lemmend.run(theirs, **options)
    moved = (tmp_path / "ponds").rename(corpus(tmp_path / "elsewhere", 0) / "ponds")
    assert lemmend.run(moved, **options).export == first_export
    assert lemmend.run(theirs, name="ponds", until="validate", **options).documents["processed"] == 1


def test_a_deployment_that_finds_no_settings_takes_those_of_the_last_run(tmp_path):
    corpus(tmp_path / "ponds", 1)
    run(tmp_path, "[repair]\nprotect = ['pond']", until="validate")
    assert Job.of([tmp_path / "ponds"], tmp_path / "out", unattended=True).settings.repair.protect == {"pond"}


def test_an_input_that_vanished_is_a_failed_flow_run_and_the_history_outlives_pruning(
    tmp_path, first_export, capsys, monkeypatch
):
    folder, where = tmp_path / "ponds", ("--artifacts", tmp_path / "out")
    run(tmp_path)
    folder.rename(tmp_path / "away")
    with pytest.raises(lemmend.Halted):
        run(tmp_path)
    assert last_flow_run().state.is_failed()

    call(capsys, "prune", *where, "--all")
    # Root may write anywhere, so the folder is read-only in name alone; nothing in it may change.
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    files = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*")}
    status, told, _ = call(capsys, "status", *where, "--json")
    assert (status, [entry["status"] for entry in told["corpora"][0]["history"]]) == (
        1,
        ["passed", "unchanged", "halted"],
    )
    assert files == {path: path.stat().st_mtime_ns for path in (tmp_path / "out").rglob("*")}


POLICY = """
[run]
max_failed_share = 0

[[gates.validate]]
name = "long-enough"
type = "expect_column_values_to_be_between"
kwargs = { column = "tokens", min_value = 5 }
severity = "%s"
"""


def test_a_check_warns_filters_or_halts_as_its_severity_says(tmp_path):
    corpus(tmp_path / "ponds", 2, tiny="pond", small="pond .")
    warned = run(tmp_path, POLICY % "warning", until="validate")
    assert (warned.documents["processed"], warned.manifest["warnings"][0]["documents"]) == (4, 2)

    filtered = run(tmp_path, POLICY % "filter")
    assert (filtered.exit_status, filtered.state, filtered.documents["filtered"]) == (0, "Completed", 2)
    assert [entry["doc_id"] for entry in filtered.manifest["filtered"]] == ["small", "tiny"]
    assert lemmend.open(filtered).arrow("documents")["doc_id"].to_pylist() == ["d00", "d01"]

    (tmp_path / "ponds/small.pos").unlink()
    with pytest.raises(lemmend.Halted, match="1 of 3 documents failed, and max_failed_share is 0"):
        run(tmp_path, POLICY % "critical")


def test_suite_parameters_whole_numbers_with_nulls_and_sets_give_plain_results(tmp_path):
    def check(kind, **kwargs):
        return {"type": f"expect_column_{kind}", "kwargs": kwargs, "severity": "warning"}

    checks = [
        check("values_to_be_between", column="token_count", min_value={"$PARAMETER": "least"}),
        check("values_to_match_regex", column="prose_syllable_count", regex=r"^\d+$"),
        check("distinct_values_to_be_in_set", column="language", value_set=["en"]),
    ]
    (tmp_path / "mine.json").write_text(json.dumps({"suite_parameters": {"least": 30}, "expectations": checks}))
    german = "der/DET teich ist/AUX nicht/PART tief/ADJ und/CCONJ das/DET wasser wird/AUX sehr/ADV kalt/ADJ . | " * 9
    corpus(tmp_path / "ponds", 1, teich=german + "ja .")
    assert run(tmp_path, "[gates]\nfeatures = 'mine.json'").warnings == [
        "It fails the check on token_count: d00 (token_count: expected at least 30).",
        "It fails the check on language: en, other; expected distinct values to be in set, value_set en.",
    ]
    (tmp_path / "mine.json").write_text(json.dumps({"expectations": checks}))
    with pytest.raises(lemmend.UsageError, match="the parameter least"):
        run(tmp_path, "[gates]\nfeatures = 'mine.json'")


def test_garbled_text_and_a_shift_in_the_corpus_are_warnings_that_change_no_table(tmp_path, make_export):
    rng = random.Random(0)
    texts = {f"d{n}": " | ".join(story(rng.randrange(99)) for _ in range(40)) for n in range(3)}
    folder = write(tmp_path / "ponds", texts)
    assert run(tmp_path).warnings == []

    garbled = texts["d0"]
    for word in (*ANIMALS, "guest", "pond", "spring"):
        garbled = garbled.replace(f" {word} ", f" {word[::-1]}xq{word} ")
    write(folder, {"d0": garbled, "twin": texts["d1"]})
    result = run(tmp_path)
    assert {warning["check"] for warning in result.manifest["warnings"]} == {
        "known-words",
        "distinct-texts",
        "steady-words",
    }
    assert result.manifest["changes"] == {"since": "000001", "added": 1, "changed": 1, "removed": 0}
    assert parquet_hashes(result.export) == parquet_hashes(make_export(folder))


def test_people_are_told_and_the_address_stays_secret(tmp_path, capsys, caplog):
    messages = []

    class Inbox(BaseHTTPRequestHandler):
        def do_POST(self):
            messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200 if len(messages) == 1 else 403)
            self.end_headers()

        def log_message(self, *given):
            pass

    folder = corpus(tmp_path / "ponds", 2)
    (folder / "cut.pos").write_text("id\tsid\ttid\ttoken\tlemma\tpos\ncut\t1\n")
    with HTTPServer(("127.0.0.1", 0), Inbox) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config = settings(tmp_path, f"[run]\nnotify = ['json://127.0.0.1:{server.server_port}/hush-hush']")
        arguments = ("run", folder, "--artifacts", tmp_path / "out", "--config", config, "--workers", "0")
        told = [call(capsys, *arguments)]
        folder.rename(tmp_path / "away")
        told.append(call(capsys, *arguments))
        server.shutdown()

    assert [(m["title"], m["type"]) for m in messages] == [
        ("lemmend: ponds quarantined", "warning"),
        ("lemmend: ponds halted", "failure"),
    ]
    assert "cut.pos" in messages[0]["message"]
    assert "could not be sent" in told[1][2]
    written = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert "hush" not in f"{told} {caplog.text} {written} {last_flow_run()}"


def test_an_artifact_that_cannot_be_uploaded_does_not_fail_the_run(tmp_path, monkeypatch):
    from prefect.client.orchestration import SyncPrefectClient

    def refuse(*given, **options):
        raise RuntimeError("Server error '500 Internal Server Error'")

    monkeypatch.setattr(SyncPrefectClient, "create_artifact", refuse)
    corpus(tmp_path / "ponds", 1)
    assert run(tmp_path).state == "Completed"
