from __future__ import annotations

import io
import json
import os
import socket
import sys

import pytest
from runs import call, corpus, start

import lemmend
from lemmend.store import Store, corpus_name


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.usefixtures("prefect_server")
def test_with_no_input_it_runs_the_sample_and_a_terminal_gets_progress_bars(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen := Terminal())
    status, result, _ = call(capsys, "run", "--json", "--workers", "0")
    assert (status, result["export"]) == (0, str(tmp_path / "artifacts/sample/exports/000001"))
    assert result["input_rows"] == lemmend.open("artifacts/sample").pandas("documents")["input_rows"].sum() > 0
    assert "sentences" in screen.getvalue() and "100%" in screen.getvalue()


@pytest.mark.usefixtures("prefect_server")
def test_the_summary_names_what_went_wrong_and_keeps_it_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(corpus(tmp_path / "ponds", 2))
    (tmp_path / "ponds/\x1b[31mcut.pos").write_text("id\tsid\ttid\ttoken\tlemma\tpos\ncut\t1\n")
    for counts in ("2 processed, 1 quarantined", "2 reused, 1 quarantined"):
        status, output, _ = call(capsys, "run", ".", "--workers", "0")
        assert status == 3
        assert counts in output
        assert "\\x1b[31mcut.pos:2: " in output
        assert "\x1b" not in output
        assert "validate stopped 1, clean passed" in output


@pytest.mark.usefixtures("prefect_server")
def test_a_halt_is_status_1_and_still_one_json_object(tmp_path, capsys):
    (tmp_path / "empty.pos").touch()
    arguments = ("run", tmp_path / "empty.pos", "--artifacts", tmp_path / "out", "--workers", "0", "--json")
    status, result, errors = call(capsys, *arguments)
    assert (status, result["export"], result["documents"]["quarantined"]) == (1, None, 1)
    assert result["report"] in errors
    status, output, _ = call(capsys, "status", "--artifacts", tmp_path / "out")
    assert (status, "halted at validate" in output) == (1, True)


@pytest.mark.usefixtures("prefect_server")
def test_encoding_names_the_inputs_encoding(tmp_path, capsys):
    path = corpus(tmp_path / "ponds", 0, old="café") / "old.pos"
    path.write_bytes(path.read_text(encoding="utf-8").encode("latin-1"))
    arguments = ("run", path, "--artifacts", tmp_path / "out", "--workers", "0")
    assert call(capsys, *arguments)[0] == 1
    assert call(capsys, *arguments, "--encoding", "latin-1")[0] == 0
    assert lemmend.open(tmp_path / "out/old").arrow("tokens")["lemma"].to_pylist() == ["café"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "nowhere"], "nowhere does not exist"),
        (["run", "bare", "--workers", "0"], "no token table"),
        (["run", "ponds", "--name", "../up"], "cannot be the name"),
        (["run", "ponds", "--artifacts", "."], "not lemmend's"),
        (["run", "ponds", "--config", "none.toml"], "none.toml cannot be read"),
        (["run", "ponds", "--encoding", "runic"], "runic"),
        (["run", "ponds", "--workers", "-2"], "run.workers: it should be greater"),
        (["status", "--name", "lakes"], "There is no corpus"),
        (["prune", "--keep", "0"], "at least 1"),
    ],
)
@pytest.mark.usefixtures("prefect_server")
def test_a_users_mistake_is_one_line_and_status_2(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    corpus(tmp_path / "ponds", 1)
    (tmp_path / "bare").mkdir()
    status, output, errors = call(capsys, *arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert os.listdir("ponds") == ["d00.pos"]  # noqa: PTH208


def test_a_configured_server_that_is_down_is_a_clear_error(tmp_path, monkeypatch, capsys):
    from prefect.settings import temporary_settings

    monkeypatch.chdir(tmp_path)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PREFECT_API_URL", url := f"http://127.0.0.1:{ours.getsockname()[1]}/api")
        with temporary_settings({"api.url": url}):
            status, _, errors = call(capsys, "run", corpus(tmp_path / "ponds", 1), "--workers", "0")
    assert (status, errors.count("\n")) == (1, 1)
    assert "unset PREFECT_API_URL" in errors


IMPORTS = """
import contextlib, json, sys
from lemmend.cli import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.suppress(SystemExit):
        assert main(arguments) == 0
    print(sorted({"prefect", "great_expectations"} & set(sys.modules)), file=sys.stderr)
"""


def test_commands_with_nothing_to_run_import_no_heavy_library(tmp_path, first_export):
    commands = [["--help"], ["verify", "out/ponds"], ["diff", "out/ponds", "out/ponds"]]
    for command in (["status"], ["prune"], ["run", "ponds", "--dry-run"], ["run", "ponds"]):
        commands.append([*command, "--artifacts", "out"])
    process = start(json.dumps(commands), command=[sys.executable, "-c", IMPORTS], cwd=tmp_path)
    assert process.communicate()[1] == "[]\n" * len(commands)


@pytest.mark.parametrize(
    ("given", "message"),
    [("out", "such as out/ponds"), ("out/lakes", "does not exist"), ("out/ponds/current/report.html", "the folder")],
)
def test_a_path_near_an_export_gets_the_way_on(tmp_path, first_export, monkeypatch, capsys, given, message):
    monkeypatch.chdir(tmp_path)
    status, _, errors = call(capsys, "search", given, "pond")
    assert (status, message in errors) == (2, True)


def test_status_does_not_wait_for_a_run(tmp_path, first_export, capsys):
    with Store(tmp_path / "out/ponds").lock():
        assert "under way" in call(capsys, "status", "--artifacts", tmp_path / "out")[1]


@pytest.mark.parametrize(
    ("inputs", "name"),
    [
        (["ponds.v2"], "ponds.v2"),
        (["ponds.v2/pos"], "ponds.v2"),
        (["ponds.v2/pos/a.pos", "ponds.v2/pos/b.pos"], "ponds.v2"),
        (["ponds.v2/etc/carrel.db"], "ponds.v2"),
        (["lakes.2020.tsv.gz"], "lakes.2020"),
        (["lakes.zip"], "lakes"),
    ],
)
def test_a_corpus_is_named_after_its_input(tmp_path, inputs, name):
    (tmp_path / "ponds.v2/pos").mkdir(parents=True)
    assert corpus_name([tmp_path / path for path in inputs]) == name
