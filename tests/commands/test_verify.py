import json
import os
import shutil
from pathlib import Path

import ponds
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from ponds import lemmend

from lemmend.corpus.checksums import hash_files, read_checksums, write_checksums
from lemmend.corpus.equality import check_tables
from lemmend.corpus.reader import Corpus

PART = "tokens/part-00000.parquet"
SETTINGS = """
features.stop_words = ["pond"]
plugins.modules = ["own.py"]
repair.corrections = "verdicts.csv"
"""
VERDICTS = "doc_id,source_row,rule,field,before,after,verdict\nherons,2,,token,heron,egret,accept\n"
PLUGIN = """
import pyarrow as pa
from lemmend.plugins import column

@column("breaks|all", pa.int32())
def breaks(document):
    "Sentences but the first."
    return len(document.sentences) - 1
"""


@pytest.fixture(scope="module")
def made(make_export, tmp_path_factory):
    folder = tmp_path_factory.mktemp("verified")
    (folder / "own.py").write_text(PLUGIN)
    (folder / "verdicts.csv").write_text(VERDICTS)
    (folder / "lemmend.toml").write_text(SETTINGS)
    export = make_export(ponds.write(folder / "ponds"), folder / "artifacts", config=folder / "lemmend.toml")
    return {"export": export, "release": ponds.release(folder / "artifacts", "1.0.0")}


@pytest.fixture
def rebuild(prefect_server, tmp_path):
    def verify(folder, *options, **changes):
        (tmp_path / "own.py").write_text(PLUGIN)
        inputs = ponds.write(tmp_path / "copy of input", **changes)
        return lemmend("verify", folder, "--inputs", inputs, "--plugin", tmp_path / "own.py", *options)

    return verify


@pytest.fixture(params=["export", "release"])
def folder(request, made, tmp_path):
    return shutil.copytree(made[request.param], tmp_path / "copy")


def findings(folder):
    outcome = lemmend("verify", folder, "--json")
    found = {kind: outcome.json[kind] for kind in ("changed", "missing", "extra") if outcome.json[kind]}
    assert (outcome.status, outcome.json["verified"]) == ((1, False) if found else (0, True))
    return found


def files_of(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_any_changed_file_is_named(folder):
    assert findings(folder) == {}
    for name in files_of(folder):
        original = (folder / name).read_bytes()
        for damaged in (original + b" ", b""):
            (folder / name).write_bytes(damaged)
            assert findings(folder) == {"changed": [name]}
        (folder / name).write_bytes(original)


def test_any_missing_file_is_named(folder, tmp_path):
    for name in files_of(folder):
        (folder / name).rename(tmp_path / "away")
        assert findings(folder) == {"missing": [name]}
        (tmp_path / "away").rename(folder / name)


def test_extra_files_are_named_as_text(folder, tmp_path):
    (folder / "tokens" / "part-00001.parquet").write_bytes(b"")
    (folder / ".notes\x1b[2J").write_bytes(b"")
    (folder / "link").symlink_to(tmp_path)
    assert findings(folder) == {"extra": [".notes\x1b[2J", "link", "tokens/part-00001.parquet"]}
    assert "extra: .notes\\x1b[2J" in lemmend("verify", folder).out


def test_a_table_whose_checksum_was_redone_still_fails_on_the_manifest(folder):
    old = next(line[:64] for line in (folder / "SHA256SUMS").read_text().splitlines() if line.endswith(PART))
    empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
    (folder / PART).write_bytes(b"")
    (folder / "SHA256SUMS").write_text((folder / "SHA256SUMS").read_text().replace(old, empty))
    assert findings(folder) == {"changed": ["SHA256SUMS", PART]}


def test_only_files_inside_the_folder_are_read(folder):
    (folder / PART).unlink()
    os.mkfifo(folder / PART)
    os.mkfifo(folder.parent / "outside")
    with (folder / "SHA256SUMS").open("a") as checksums:
        checksums.write(f"{'0' * 64}  ../outside\n")
    assert findings(folder) == {"changed": ["SHA256SUMS", PART], "missing": ["../outside"]}


def test_another_folder_is_a_usage_error(tmp_path):
    assert lemmend("verify", tmp_path).status == 2


def test_the_same_inputs_elsewhere_rebuild_the_same_bytes_with_the_corrections(made, rebuild):
    assert "egret" in Corpus(made["release"]).arrow("tokens")["token"].to_pylist()
    outcome = rebuild(made["release"])
    assert (outcome.status, "the same bytes" in outcome.out) == (0, True)


def test_other_inputs_fail_and_the_document_is_named(made, rebuild):
    outcome = rebuild(made["release"], herons="Herons fish/VERB .")
    assert outcome.status == 1
    assert f"changed: {PART}" in outcome.out
    assert "herons: text" in outcome.out


def rewritten(release, folder, change_tokens=lambda table: table, change_manifest=lambda manifest: None):
    """A sound copy, as another version of Arrow might have written it."""
    shutil.copytree(release, folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    for name, file in manifest["files"].items():
        table = pq.read_table(folder / name)
        pq.write_table(change_tokens(table) if name == PART else table, folder / name, compression="gzip")
        file["sha256"] = hash_files(folder, [name])[name]
    manifest["dependencies"]["pyarrow"] = "1.0"
    change_manifest(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    write_checksums(folder, hash_files(folder, read_checksums(folder)))
    return folder


def test_a_condition_runs_when_trusted_and_the_same_values_in_other_bytes_pass(made, rebuild, tmp_path):
    def add_condition(manifest):
        check = next(check for check in manifest["suites"]["clean"]["expectations"] if "column" in check["kwargs"])
        check["kwargs"] |= {"row_condition": 'doc_id != ""', "condition_parser": "pandas"}

    folder = rewritten(made["release"], tmp_path / "copy", change_manifest=add_condition)
    refused = rebuild(folder)
    assert (refused.status, "--trust-suites" in refused.err) == (1, True)
    outcome = rebuild(folder, "--trust-suites")
    assert (outcome.status, "Only the bytes differ" in outcome.out, "pyarrow was 1.0" in outcome.out) == (0, True, True)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.set_column(3, "token", pc.replace_substring(table["token"], "dusk", "dawn")),
        lambda table: table.slice(1),
        lambda table: table.drop_columns("lemma"),
    ],
)
def test_another_value_row_or_column_is_more_than_other_bytes(made, tmp_path, change):
    found = check_tables(Corpus(rewritten(made["release"], tmp_path / "copy", change)), Corpus(made["release"]))
    assert (found.changed, len(found.other_bytes)) == ([PART], found.files - 1)


def test_what_only_a_later_format_has_is_no_difference(made, tmp_path):
    def as_format_1(manifest):
        manifest["format_version"] = 1
        del manifest["files"]["suggestions/part-00000.parquet"]

    old = rewritten(made["release"], tmp_path / "copy", lambda table: table.drop_columns("lemma"), as_format_1)
    assert check_tables(Corpus(old), Corpus(made["release"])).sound


def test_a_plugin_is_recorded_and_never_run_unless_named(made, tmp_path):
    release = made["release"]
    refused = lemmend("verify", release, "--inputs", ponds.write(tmp_path))
    assert (refused.status, "--plugin" in refused.err) == (2, True)
    assert r"| breaks\|all | Sentences but the first. |" in (release / "README.md").read_text(encoding="utf-8")
    assert '"documents/breaks|all"' in (release / "croissant.json").read_text(encoding="utf-8")
    found = lemmend("diff", Path(__file__).parents[1] / "fixtures" / "release-1", release, "--json").json
    assert "documents.breaks|all" in found["columns"]["added"]
    assert "plugins.own.py" in found["code"]
