from __future__ import annotations

import pytest
from runs import call, corpus, parquet_hashes, settings, story
from tables import write

import lemmend

pytestmark = pytest.mark.usefixtures("prefect_server")


def test_unattended_runs_keep_a_few_exports_and_only_the_artifacts_in_use(tmp_path, first_export):
    folder, config = tmp_path / "ponds", settings(tmp_path, "[run]\nkeep_exports = 2")
    for number in range(2):
        write(folder, {"d00": story(20 + number)})
        lemmend.run(folder, artifacts=tmp_path / "out", config=config, workers=0)
    home = tmp_path / "out/ponds"
    assert sorted(path.name for path in (home / "exports").iterdir()) == ["000002", "000003"]
    assert (home / "current").resolve() == home / "exports/000003"
    assert [len(list(home.glob(f"stages/{stage}/*/"))) for stage in ("clean", "export")] == [2, 1]


def test_prune_spares_releases_the_current_export_and_files_that_are_not_ours(tmp_path, first_export, capsys):
    folder, where, home = tmp_path / "ponds", ("--artifacts", tmp_path / "out"), tmp_path / "out/ponds"
    old = first_export
    assert call(capsys, "release", "1.0", *where)[0] == 0
    current = lemmend.run(corpus(folder, 4), artifacts=tmp_path / "out", workers=0).export
    batch = next(home.glob("stages/clean/*/"))
    mine = [old / "tokens/mine.parquet", old / "notes.txt", batch / "mine.parquet", home / "stages/notes.txt"]
    for path in mine:
        path.write_text("mine")
    kept = {path: parquet_hashes(path) for path in (current, home / "releases/1.0")}

    assert "would free" in call(capsys, "prune", *where, "--all", "--dry-run")[1]
    assert (old / "manifest.json").exists()
    assert call(capsys, "prune", *where)[0] == 0
    assert {path for path in old.rglob("*") if path.is_file()} == set(mine[:2])
    assert (batch / "tokens.parquet").exists()

    assert call(capsys, "prune", *where, "--all")[0] == 0
    assert list(home.glob("stages/*/*/*")) == [mine[2]]
    assert all(path.read_text() == "mine" for path in mine)
    assert {path: parquet_hashes(path) for path in kept} == kept
    assert lemmend.run(folder, artifacts=tmp_path / "out").export == current
