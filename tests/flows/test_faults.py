"""Whatever goes wrong, the last export stays whole, and the next run gives the right bytes."""

from __future__ import annotations

import errno
import json
import os
import signal
from pathlib import Path

import pytest
from runs import call, corpus, has_ended, parquet_hashes, start, story, wait_until
from tables import write

import lemmend
from lemmend.flows import steps, workers
from lemmend.flows.ingest import ingest
from lemmend.store import batches
from lemmend.tasks import validate
from lemmend.tasks.export import stage as parts
from lemmend.tasks.run import manifest

CHANGES = {"d01": story(30), "new": story(31)}


class Scene:
    """A corpus that was exported, and has changed since."""

    def __init__(self, folder, first, new):
        self.input, self.artifacts, self.home = write(folder / "ponds", CHANGES), folder / "out", folder / "out/ponds"
        self.first, self.old, self.new = first, parquet_hashes(first), new
        self.arguments = ("run", self.input, "--artifacts", self.artifacts, "--json")

    def run(self):
        return lemmend.run(self.input, artifacts=self.artifacts, workers=0)

    def is_unharmed(self):
        return parquet_hashes(self.first) == self.old and parquet_hashes(self.home / "current") in (self.old, self.new)

    def recovers(self):
        assert self.is_unharmed()
        result = self.run()
        assert parquet_hashes(result.export) == self.new
        assert not (self.home / ".unfinished").exists()
        return result


@pytest.fixture(scope="module")
def fresh_hashes(make_export, tmp_path_factory):
    return parquet_hashes(make_export(corpus(tmp_path_factory.mktemp("changed"), **CHANGES)))


@pytest.fixture
def scene(tmp_path, first_export, fresh_hashes):
    return Scene(tmp_path, first_export, fresh_hashes)


def test_a_killed_run_leaves_no_process_and_the_next_resumes(scene):
    process = start(*scene.arguments, private_server=True)
    wait_until(lambda: len(list(scene.home.glob("stages/features/*/batch.json"))) == 2)
    children = process.children(recursive=True)
    process.kill()
    process.communicate()

    assert len(children) >= 2
    wait_until(lambda: all(map(has_ended, children)), 30)
    assert process.returncode == -signal.SIGKILL
    assert scene.recovers().documents["processed"] == 0


def test_a_full_disk_is_one_clear_error_and_is_not_retried(scene, monkeypatch, capsys):
    for module, name in ((batches, "write_table"), (parts, "copy_checked"), (manifest, "write_checksums")):
        calls = []

        def full(*given, real=getattr(module, name), calls=calls):  # noqa: B008
            calls.append(real(*given))
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch:
            patch.setattr(module, name, full)
            status, _, errors = call(capsys, *scene.arguments, "--workers", "0")
        assert (status, errors, len(calls)) == (1, "lemmend: [Errno 28] No space left on device\n", 1)
        assert scene.is_unharmed() and not (scene.home / ".unfinished").exists()
    scene.recovers()


def test_a_damaged_stage_artifact_is_made_anew(scene):
    for number, pattern in enumerate(["*/*/tokens.parquet", "features/*/metrics.parquet", "*/*/batch.json"]):
        for path in list((scene.home / "stages").glob(pattern)):
            with path.open("r+b") as file:
                file.seek(40)
                file.write(b"damage")
        write(scene.input, {"new": story(number)})
        assert scene.run().documents["processed"] == 4
    write(scene.input, CHANGES)
    result = scene.run()
    assert (parquet_hashes(result.export), result.documents["processed"]) == (scene.new, 1)


@pytest.mark.parametrize("name", ["tokens/part-00000.parquet", "manifest.json"])
def test_a_damaged_export_is_not_taken_for_up_to_date(tmp_path, first_export, name):
    whole = parquet_hashes(first_export)
    (first_export / name).write_bytes(b"damage")
    result = lemmend.run(tmp_path / "ponds", artifacts=tmp_path / "out", workers=0)
    assert result.export != first_export
    assert (parquet_hashes(result.export), result.documents["processed"]) == (whole, 0)


def test_a_second_run_waits_for_the_first_and_finds_the_work_done(scene, monkeypatch):
    real, others = validate.read_shard, []

    def while_another_starts(*given):
        others.append(start(*scene.arguments))
        assert "Waiting for another run" in others[0].stderr.readline()
        return real(*given)

    monkeypatch.setattr(validate, "read_shard", while_another_starts)
    first, second = scene.run(), json.loads(others[0].communicate()[0])
    assert (first.documents["processed"], second["documents"]["processed"]) == (2, 0)
    # So does a run that was already in the flow when its turn came.
    third = ingest([str(scene.input)], str(scene.artifacts), workers=0)
    assert (Path(second["export"]), third.export, third.documents["processed"]) == (first.export, first.export, 0)
    scene.recovers()


def test_a_passing_input_error_is_retried(scene, monkeypatch):
    def flaky(real):
        errors = [OSError(errno.ESTALE, "Stale file handle")] * 2
        waiting.append(errors)

        def attempt(*given, **options):
            if errors:
                raise errors.pop()
            return real(*given, **options)

        return attempt

    waiting = []
    for name, task in (("discover", steps.find_documents), ("read_shard", steps.validate)):
        monkeypatch.setattr(validate, name, flaky(getattr(validate, name)))
        monkeypatch.setattr(task, "retry_delay_seconds", 0.01)
    assert parquet_hashes(scene.run().export) == scene.new
    assert waiting == [[], []]


def test_files_that_change_while_they_are_read_wait_for_the_next_run(scene, monkeypatch):
    real = validate.discover

    def then_written(*given, **options):
        write(scene.input, CHANGES)
        found = real(*given, **options)
        write(scene.input, dict.fromkeys(CHANGES, story(40)))
        return found

    with monkeypatch.context() as patch:
        patch.setattr(validate, "discover", then_written)
        assert [(r.doc_id, r.check) for r in scene.run().quarantine] == [(d, "changed-while-read") for d in CHANGES]
    write(scene.input, CHANGES)
    result = scene.run()
    assert (result.exit_status, result.documents["processed"], parquet_hashes(result.export)) == (0, 2, scene.new)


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
    folder = corpus(tmp_path / "ponds", 2)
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
def test_ctrl_c_does_not_wait_for_a_shard_and_leaves_no_process(tmp_path):
    (tmp_path / "hanging.py").write_text(HANGS)
    (tmp_path / "lemmend.toml").write_text('[plugins]\nmodules = ["hanging"]')
    process = start("run", corpus(tmp_path / "ponds", 1), cwd=tmp_path)
    try:
        wait_until((tmp_path / "began").exists)
        children = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1] == "lemmend: interrupted\n"
        wait_until(lambda: all(map(has_ended, children)), 30)
    finally:
        if process.poll() is None:
            process.kill()


TELLS_ITS_PROCESS = """
import os, pathlib
from lemmend.text.rules import rule

@rule("first", stage="clean")
def first(draft):
    pathlib.Path(__file__).with_name(f"{os.getpid()}.pid").touch()
    return ()

@rule("second", stage="sentences")
def second(draft):
    return first(draft)
"""


def test_workers_start_afresh_after_a_long_stage(tmp_path, monkeypatch, make_export):
    monkeypatch.setattr(workers, "SHARDS_OF_A_LONG_STAGE", 1)
    (tmp_path / "telling.py").write_text(TELLS_ITS_PROCESS)
    (config := tmp_path / "lemmend.toml").write_text('[plugins]\nmodules = ["telling"]')
    make_export(corpus(tmp_path / "ponds", 1), workers=1, config=config, until="sentences")
    assert len(list(tmp_path.glob("*.pid"))) == 2
