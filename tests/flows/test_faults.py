"""Whatever goes wrong, the last export stays whole, and the next run gives the right bytes."""

from __future__ import annotations

import errno
import json
import os
import signal

import pytest
from runs import call, corpus, has_ended, parquet_hashes, small_shards, start, story, wait_until
from tables import write

import lemmend
from lemmend.flows import steps
from lemmend.store import batches
from lemmend.tasks import validate
from lemmend.tasks.export import stage as parts
from lemmend.tasks.run import manifest


class Scene:
    """A corpus that was exported, and has changed since."""

    def __init__(self, folder, make_export):
        self.input, self.artifacts, self.home = corpus(folder / "ponds"), folder / "out", folder / "out/ponds"
        self.first = self.run().export
        self.old = parquet_hashes(self.first)
        write(self.input, {"d03": story(30), "new": story(31)})
        self.new = parquet_hashes(make_export(self.input))
        self.arguments = ("run", self.input, "--artifacts", self.artifacts, "--json")

    def run(self):
        return lemmend.run(self.input, artifacts=self.artifacts, workers=0)

    def recovers(self):
        assert parquet_hashes(self.first) == self.old
        assert parquet_hashes(lemmend.open(self.home).path) in (self.old, self.new)
        result = self.run()
        assert parquet_hashes(result.export) == self.new
        assert not (self.home / ".unfinished").exists()
        return result


@pytest.fixture
def scene(tmp_path, make_export):
    return Scene(tmp_path, make_export)


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_process_and_the_next_resumes(scene, blow):
    process = start(*scene.arguments, private_server=True)
    wait_until(lambda: len(list(scene.home.glob("stages/features/*/batch.json"))) == 2)
    children = process.children(recursive=True)
    process.send_signal(blow)
    _, errors = process.communicate()

    assert len(children) >= 2
    wait_until(lambda: all(map(has_ended, children)), 30)
    assert process.returncode == -9 if blow == signal.SIGKILL else errors == "lemmend: interrupted\n"
    assert scene.recovers().documents["processed"] == 0


@pytest.mark.parametrize(
    ("module", "name"), [(batches, "write_table"), (parts, "copy_checked"), (manifest, "write_checksums")]
)
def test_a_full_disk_is_one_clear_error_and_is_not_retried(scene, monkeypatch, capsys, module, name):
    real, calls = getattr(module, name), []

    def full(*given):
        calls.append(real(*given))
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(module, name, full)
        status, _, errors = call(capsys, *scene.arguments, "--workers", "0")
    assert (status, errors, len(calls)) == (1, "lemmend: [Errno 28] No space left on device\n", 1)
    assert not (scene.home / ".unfinished").exists()
    scene.recovers()


@pytest.mark.parametrize("pattern", ["*/*/tokens.parquet", "features/*/metrics.parquet", "*/*/batch.json"])
def test_a_damaged_stage_artifact_is_made_anew(scene, pattern):
    for path in list((scene.home / "stages").glob(pattern)):
        with path.open("r+b") as file:
            file.seek(40)
            file.write(b"damage")
    assert scene.recovers().documents["processed"] == 13
    write(scene.input, {"newer": story(32)})
    assert scene.run().documents["processed"] == 1


@pytest.mark.parametrize("name", ["tokens/part-00000.parquet", "manifest.json"])
def test_a_damaged_export_is_not_taken_for_up_to_date(scene, name):
    (damaged := scene.run().export / name).write_bytes(b"damage")
    result = scene.run()
    assert not damaged.is_relative_to(result.export)
    assert (parquet_hashes(result.export), result.documents["processed"]) == (scene.new, 0)


def test_of_two_runs_at_once_one_does_the_work(scene):
    processes = [start(*scene.arguments) for _ in range(2)]
    results = [json.loads(process.communicate()[0]) for process in processes]
    assert sorted(result["documents"]["processed"] for result in results) == [0, 2]
    assert results[0]["export"] == results[1]["export"]
    scene.recovers()


@pytest.mark.parametrize("name", ["discover", "read_shard"])
def test_a_passing_input_error_is_retried(scene, monkeypatch, name):
    real, errors = getattr(validate, name), [OSError(errno.ESTALE, "Stale file handle")] * 2

    def flaky(*given, **options):
        if errors:
            raise errors.pop()
        return real(*given, **options)

    monkeypatch.setattr(validate, name, flaky)
    for task in (steps.find_documents, steps.validate):
        monkeypatch.setattr(task, "retry_delay_seconds", 0.01)
    assert parquet_hashes(scene.run().export) == scene.new
    assert not errors


def test_files_that_change_while_they_are_read_wait_for_the_next_run(tmp_path, monkeypatch, make_export):
    small_shards(monkeypatch)
    folder, real = corpus(tmp_path / "ponds"), validate.discover

    def then_written(*given, **options):
        found = real(*given, **options)
        write(folder, {"d03": story(30), "d04": story(40)})
        return found

    with monkeypatch.context() as patch:
        patch.setattr(validate, "discover", then_written)
        result = lemmend.run(folder, artifacts=tmp_path / "out", workers=0)
    assert [(r.doc_id, r.check) for r in result.quarantine] == [(d, "changed-while-read") for d in ("d03", "d04")]
    result = lemmend.run(folder, artifacts=tmp_path / "out", workers=0)
    assert (result.exit_status, result.documents["processed"]) == (0, 2)
    assert parquet_hashes(result.export) == parquet_hashes(make_export(folder))


DIES_ON_ONE_DOCUMENT = """
import os, sys
def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("d01.pos"):
        os._exit(9)
if "loky" in str(sys.orig_argv):
    sys.addaudithook(watch)
"""


@pytest.mark.usefixtures("prefect_server")
def test_a_document_that_kills_its_worker_goes_to_quarantine_alone_and_is_tried_again(tmp_path, monkeypatch):
    folder = corpus(tmp_path / "ponds", 3)
    (tmp_path / "sitecustomize.py").write_text(DIES_ON_ONE_DOCUMENT)
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path))
        result = lemmend.run(folder, artifacts=tmp_path / "out", workers=1)
    assert [(refusal.doc_id, refusal.check) for refusal in result.quarantine] == [("d01", "worker-died")]
    assert lemmend.run(folder, artifacts=tmp_path / "out", workers=0).documents["processed"] == 1


HANGS = """
import pathlib, time
from lemmend.text.rules import rule

@rule("hangs", stage="clean")
def hangs(draft):
    "It never ends."
    pathlib.Path(__file__).with_name("began").touch()
    time.sleep(3600)
"""


@pytest.mark.usefixtures("prefect_server")
def test_ctrl_c_does_not_wait_for_a_shard(tmp_path):
    (tmp_path / "hanging.py").write_text(HANGS)
    (tmp_path / "lemmend.toml").write_text('[plugins]\nmodules = ["hanging"]')
    process = start("run", corpus(tmp_path / "ponds", 1), cwd=tmp_path)
    try:
        wait_until((tmp_path / "began").exists)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1] == "lemmend: interrupted\n"
    finally:
        if process.poll() is None:
            process.kill()
