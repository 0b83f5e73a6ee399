from __future__ import annotations

import asyncio
import json
import sys

import pandas as pd
import pyarrow as pa
import pytest
from runs import corpus, start, story
from tables import table

import lemmend

STORIES = {f"d{number:02}": story(number) for number in range(3)}


def test_repair_gives_what_a_run_gives_in_the_kind_of_table_it_got(first_export):
    exported = lemmend.open(first_export)
    from_arrow, from_pandas = lemmend.repair(table(STORIES)), lemmend.repair(table(STORIES).to_pandas())

    assert "well-known" in from_arrow.sentences["text"][0].as_py()
    assert from_arrow.tokens.to_pylist() == exported.arrow("tokens").to_pylist()
    assert from_arrow.edits.to_pylist() == exported.arrow("edits").to_pylist()
    pd.testing.assert_frame_equal(from_pandas.tokens, exported.pandas("tokens"))


def test_repair_takes_settings():
    tokens = lemmend.repair(table(story(0)), {"repair": {"lemmas": {"pond": "pool"}}}).tokens
    assert "pool" in tokens["lemma"].to_pylist()


@pytest.mark.parametrize("frame", ["a.pos", pd.DataFrame({"token": ["pond", 1]}), pa.table({"token": ["pond"]})])
def test_repair_refuses_what_is_no_token_table(frame):
    with pytest.raises(lemmend.LemmendError):
        lemmend.repair(frame)


SCRIPT = """
import concurrent.futures, sys, lemmend, pyarrow
lemmend.repair(pyarrow.table(dict(id=["a"], sid=[1], tid=[1], token=["pond"], lemma=["pond"], pos=["NOUN"])))
print({"prefect", "great_expectations"} & set(sys.modules))
with concurrent.futures.ThreadPoolExecutor() as threads:
    for result in threads.map(lambda name: lemmend.run("ponds", name=name, until="validate"), ["one", "two"]):
        print(result.documents["processed"])
"""


def test_a_script_with_no_main_guard_repairs_without_prefect_and_runs_twice_at_once(tmp_path):
    corpus(tmp_path / "ponds", 2)
    (tmp_path / "script.py").write_text(SCRIPT)
    process = start("script.py", command=[sys.executable], private_server=True, cwd=tmp_path)
    assert process.communicate() == ("set()\n2\n2\n", "")


def test_a_run_works_inside_an_event_loop_as_in_a_notebook(tmp_path, make_export):
    async def cell():
        return make_export(corpus(tmp_path / "ponds", 2))

    assert len(lemmend.open(asyncio.run(cell())).arrow("documents")) == 2


def test_an_empty_list_of_inputs_does_not_run_the_sample(tmp_path):
    with pytest.raises(lemmend.UsageError, match="empty"):
        lemmend.run(tmp_path.glob("*.pos"))


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (None, "no export"),
        ("[", "damaged"),
        (json.dumps({"format_version": 99}), "upgrade"),
        (json.dumps({"format_version": 1, "files": {"tokens/../../x.parquet": {}}}), "outside the export"),
        (json.dumps({"format_version": 1, "files": {"tokens/gone.parquet": {}}}), "cannot be read"),
    ],
)
def test_open_says_what_is_wrong_with_a_folder(tmp_path, manifest, message):
    if manifest:
        (tmp_path / "manifest.json").write_text(manifest)
    with pytest.raises(lemmend.LemmendError, match=message):
        lemmend.open(tmp_path).arrow("tokens")
