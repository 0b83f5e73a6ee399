import getpass
import hashlib
import json
import re
import shutil
import socket
import subprocess

import ponds
import pyarrow.parquet as pq
import pytest
import yaml
from ponds import lemmend
from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter

from lemmend.corpus.reader import Corpus
from lemmend.store import releases

ODD_ID = "<b>[x](y)|*z*"
DETAILS = """[release]
url = "https://example.org/ponds"
creator = "Pond & Stream Society"
license = "CC-BY-4.0"
"""


@pytest.fixture(scope="module")
def exported(make_export, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    make_export(ponds.write(folder / "ponds"), folder / "artifacts")
    return folder / "artifacts"


@pytest.fixture
def artifacts(exported, tmp_path):
    """A copy, as if its input lay in this test's folder."""
    copy = shutil.copytree(exported, tmp_path / "artifacts", symlinks=True)
    last_run = copy / "ponds" / "last-run.json"
    last_run.write_text(json.dumps(json.loads(last_run.read_bytes()) | {"inputs": [str(tmp_path / "ponds")]}))
    return copy


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def texts_in(folder):
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        table = pq.read_table(path) if path.suffix == ".parquet" else None
        yield path.name, path.read_text("utf-8") if table is None else f"{table.schema.metadata}{table.to_pydict()}"


def test_a_release_stands_alone_wherever_it_is_moved(artifacts, tmp_path):
    tables = manifest_of(artifacts / "ponds" / "current")["files"]
    moved = ponds.release(artifacts, "1.0.0").rename(tmp_path / "elsewhere")
    shutil.rmtree(artifacts)
    assert lemmend("verify", moved).status == 0
    assert Corpus(moved).arrow("documents")["doc_id"].to_pylist() == sorted(ponds.DOCUMENTS)
    manifest = manifest_of(moved)
    assert manifest["files"] == tables
    assert "pyarrow" in manifest["dependencies"]
    assert list(manifest["suites"]) == [gate["stage"] for gate in manifest["gates"]]
    assert {path.name for path in moved.iterdir() if path.is_file()} == {
        "manifest.json", "SHA256SUMS", "report.html", "README.md", "croissant.json", "CHANGES.txt",
    }  # fmt: skip


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs sha256sum")
def test_sha256sum_accepts_the_checksums(artifacts):
    folder = ponds.release(artifacts, "1.0.0")
    checked = subprocess.run(["sha256sum", "--strict", "-c", "SHA256SUMS"], cwd=folder, capture_output=True, check=True)
    assert checked.stdout.count(b": OK") == sum(path.is_file() for path in folder.rglob("*")) - 1


def test_a_release_names_no_path_user_host_or_address(artifacts, exported):
    ponds.release(artifacts, "1.0.0")
    folder = ponds.release(artifacts, "1.0.1")
    private = [str(exported.parent.parent), getpass.getuser(), socket.gethostname(), "keeper@example.org"]
    pattern = re.compile(r"(?<![\w:])(" + "|".join(map(re.escape, private)) + r")(?!\w)")
    assert not [name for name, text in texts_in(folder) if pattern.search(text)]


def test_mlcroissant_validates_and_loads_every_table(artifacts, tmp_path):
    import mlcroissant

    (tmp_path / "own.toml").write_text(DETAILS)
    folder = ponds.release(artifacts, "1.0.0", "--config", tmp_path / "own.toml", "--description", "Notes on ponds.")
    dataset, corpus = mlcroissant.Dataset(folder / "croissant.json"), Corpus(folder)
    assert (dataset.metadata.description, dataset.metadata.version) == ("Notes on ponds.", "1.0.0")
    assert (dataset.metadata.url, dataset.metadata.creators[0].name) == (
        "https://example.org/ponds",
        "Pond & Stream Society",
    )
    assert dataset.metadata.license == ["https://creativecommons.org/licenses/by/4.0/"]
    assert r"author = {{Pond \& Stream Society}}" in dataset.metadata.cite_as
    assert not dataset.metadata.issues.warnings
    for table in corpus.tables:
        loaded = [
            {key.split("/")[1]: value.decode() if isinstance(value, bytes) else value for key, value in record.items()}
            for record in dataset.records(table)
        ]
        names = [name for name in corpus.arrow(table).column_names if name != "replaced"]
        assert loaded == corpus.arrow(table, names).to_pylist(), table


def test_datasets_loads_every_table_that_the_card_lists(artifacts, tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    folder = ponds.release(artifacts, "1.0.0")
    rows = manifest_of(folder)["tables"]
    assert 0 in rows.values()
    header = yaml.safe_load((folder / "README.md").read_text(encoding="utf-8").split("---\n")[1])
    loaded = {
        name: datasets.load_dataset(str(folder), name, split="train", cache_dir=tmp_path / "cache").num_rows
        for name in (config["config_name"] for config in header["configs"])
    }
    assert loaded == {table: count for table, count in rows.items() if count}


def test_what_a_release_says_of_itself_carries_over(artifacts, tmp_path):
    (tmp_path / "own.toml").write_text(DETAILS + 'citation = """Pond notes.\n```<b>"""')
    first = ponds.release(artifacts, "1", "--config", tmp_path / "own.toml", "--description", "Notes.")
    first = first.rename(tmp_path / "archive")
    second = ponds.release(artifacts, "2")
    for key in releases.DETAILS:
        assert manifest_of(second)["release"][key] == manifest_of(first)["release"][key] is not None
    card = (second / "README.md").read_text(encoding="utf-8")
    assert 'license: "cc-by-4.0"' in card
    assert "\n\n    Pond notes.\n    ```<b>\n" in card


def test_a_licence_is_an_id_of_the_hub_or_a_url(artifacts, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    outcome = lemmend("release", "1", "--artifacts", artifacts, "--license", "cc-by-nc4")
    assert (outcome.status, "such as cc-by-nc-4.0" in outcome.err) == (2, True)
    outcome = lemmend("release", "1", "--artifacts", artifacts, "--license", "https://example.org/terms")
    assert "not complete without url, creator:" in outcome.err
    folder = artifacts / "ponds" / "releases" / "1"
    assert json.loads((folder / "croissant.json").read_bytes())["license"] == "https://example.org/terms"
    assert 'license: "other"' in (folder / "README.md").read_text(encoding="utf-8")


def test_no_file_of_a_release_repeats_deleted_text(make_export, tmp_path):
    private = " | Quillfeather/PROPN paid/pay/VERB a/DET Quillfeather/PROPN -/PUNCT sized/size/VERB fine ."
    verdicts = (
        "doc_id,source_row,rule,field,before,after,verdict\nfrogs,26,,token,Quillfeather,Q. Quillfeather,accept\n"
    )
    (tmp_path / "verdicts.csv").write_text(verdicts)
    (tmp_path / "own.toml").write_text('[repair]\ncorrections = "verdicts.csv"\nprotect = ["Quillfeather"]')
    folder = ponds.write(tmp_path / "ponds", frogs=ponds.DOCUMENTS["frogs"] + private)
    make_export(folder, tmp_path / "artifacts", config=tmp_path / "own.toml")
    first = ponds.release(tmp_path / "artifacts", "1")
    assert "Quillfeather" in (first / "corrections.csv").read_text(encoding="utf-8")
    (tmp_path / "own.toml").write_text('[repair]\ncorrections = "verdicts.csv"')
    make_export(ponds.write(folder), tmp_path / "artifacts", config=tmp_path / "own.toml", allow_shrink=True)
    second = ponds.release(tmp_path / "artifacts", "2")
    assert "Quillfeather" in lemmend("diff", first, second).out
    changes = (second / "CHANGES.txt").read_text(encoding="utf-8")
    assert "frogs: text" in changes
    assert "repair.protect: changed" in changes
    assert not [name for name, text in texts_in(second) if "quillfeather" in text.lower()]


def test_each_release_records_the_last_and_what_changed(artifacts, make_export, tmp_path):
    ponds.release(artifacts, "9")
    second = ponds.release(artifacts, "10")
    make_export(ponds.write(tmp_path / "ponds", reeds="Reeds/reed/NOUN bend/VERB ."), artifacts)
    third = ponds.release(artifacts, "11")
    sha256 = hashlib.sha256((second / "SHA256SUMS").read_bytes()).hexdigest()
    assert manifest_of(third)["release"]["previous"] == {"version": "10", "sha256": sha256}
    assert "reeds (cause: input)" in (third / "CHANGES.txt").read_text()
    assert json.loads((third / "changes.json").read_bytes()) == lemmend("diff", second, third, "--json").json
    assert lemmend("verify", second, "--json").json["sha256"] == sha256


def test_a_moved_release_can_be_named_as_the_previous(artifacts, tmp_path):
    moved = ponds.release(artifacts, "1.0.0").rename(tmp_path / "archive")
    assert lemmend("release", "1.0.0", "--artifacts", artifacts, "--previous", moved).status == 1
    record = manifest_of(ponds.release(artifacts, "1.1.0", "--previous", moved))["release"]
    assert (record["number"], record["previous"]["version"]) == (2, "1.0.0")


def test_a_release_is_remembered_when_its_folder_is_moved_away(artifacts, tmp_path):
    moved = ponds.release(artifacts, "1.0.0").rename(tmp_path / "archive")
    assert lemmend("release", "1.0.0", "--artifacts", artifacts).status == 1
    later = ponds.release(artifacts, "1.1.0")
    record, sha256 = manifest_of(later)["release"], lemmend("verify", moved, "--json").json["sha256"]
    assert (record["number"], record["previous"]) == (2, {"version": "1.0.0", "sha256": sha256})
    assert "follows 1.0.0" in (later / "CHANGES.txt").read_text()


@pytest.mark.parametrize("again", ["1.0-rc", "1.0-RC"])
def test_a_version_is_used_once(artifacts, again):
    folder = ponds.release(artifacts, "1.0-rc")
    before = (folder / "SHA256SUMS").read_bytes()
    outcome = lemmend("release", again, "--artifacts", artifacts)
    assert (outcome.status, "exists" in outcome.err) == (1, True)
    assert (folder / "SHA256SUMS").read_bytes() == before


@pytest.mark.parametrize("version", ["", "..", "../1", "a/b", "1 0", "1.0\n", "1.", "9" * 65])
def test_a_version_must_be_a_plain_name(artifacts, version):
    assert lemmend("release", version, "--artifacts", artifacts).status == 2
    assert not (artifacts / "ponds" / "releases").exists()


def test_quarantine_must_be_accepted_and_is_then_listed(artifacts, make_export, tmp_path):
    folder = ponds.write(tmp_path / "ponds")
    (folder / "broken.pos").write_text(f"id\tsid\ttid\ttoken\tlemma\tpos\n{ODD_ID}\t1\t1\tcut", encoding="utf-8")
    make_export(folder, artifacts)
    refused = lemmend("release", "1.0.0", "--artifacts", artifacts)
    assert (refused.status, "--accept-quarantine" in refused.err) == (1, True)
    released = ponds.release(artifacts, "1.0.0", "--accept-quarantine", "--description", ODD_ID)
    assert len(manifest_of(released)["release"]["accepted_quarantine"]) == 1
    card = (released / "README.md").read_text(encoding="utf-8")
    assert "broken.pos" in card
    assert ODD_ID not in card
    assert r"\<b\>\[x\](y)\|\*z\*" in card


def test_an_export_from_before_a_halt_is_released_only_on_request(artifacts, prefect_server, tmp_path):
    (tmp_path / "ponds").mkdir()
    assert lemmend("run", tmp_path / "ponds", "--artifacts", artifacts).status == 1
    assert "--last-good" in lemmend("release", "1.0.0", "--artifacts", artifacts).err
    assert manifest_of(ponds.release(artifacts, "1.0.0", "--last-good"))["tables"]["documents"] == 3


@pytest.mark.parametrize("damaged", ["current", "releases/1"])
def test_damage_is_not_frozen_or_vouched_for(artifacts, damaged):
    ponds.release(artifacts, "1")
    (artifacts / "ponds" / damaged / "tokens" / "part-00000.parquet").write_bytes(b"other")
    outcome = lemmend("release", "2", "--artifacts", artifacts)
    assert (outcome.status, "tokens/part-00000.parquet" in outcome.err) == (1, True)
    assert not (artifacts / "ponds" / "releases" / "2").exists()


def test_a_full_disk_leaves_no_part_of_a_release(artifacts, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(releases, "write_checksums", fail)
        assert lemmend("release", "1.0.0", "--artifacts", artifacts).status == 1
    assert not list(artifacts.rglob("croissant.json"))
    assert lemmend("verify", ponds.release(artifacts, "1.0.0")).status == 0


def test_a_release_shows_on_the_users_server(artifacts, prefect_server):
    outcome = lemmend("release", "7.7.7", "--artifacts", artifacts)
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(flow_run_filter=FlowRunFilter(name={"any_": ["release 7.7.7"]}))
    assert [run.state.is_completed() for run in runs] == [True]
    assert "Released ponds 7.7.7" in outcome.out
