"""The report, as Chromium shows it."""

import json
import shutil
from itertools import zip_longest
from pathlib import Path

import numpy as np
import ponds
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables

from lemmend.tasks.export.report import write_report

SURE = [{"confidence": 0.999}]
MARKUP = "<script>document.title='changed'</script>\"><img src=x.png>"


@pytest.fixture(scope="module")
def runs(make_export, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reported")
    sound = make_export(ponds.write(folder / "sound"), folder / "artifacts")

    herons = ponds.DOCUMENTS["herons"] + " | It/PRON flew/fly/VERB home/ADV ."
    more = ponds.write(folder / "sound", herons=herons, toads="Toads/toad/NOUN sleep/VERB in/ADP winter .")
    later = make_export(more, folder / "artifacts")

    odd = ponds.write(folder / "odd", twin=ponds.DOCUMENTS["herons"])
    word = MARKUP.replace(" ", "_").replace("/", "\\/")
    (odd / "marked.pos").write_text(tables.tsv(f"<b>/NOUN well/ADV - known/ADJ {word}/NOUN <i>/NOUN .", MARKUP))
    (odd / "<u>empty\x1b.pos").write_text("")
    troubled = make_export(odd, folder / "artifacts")

    (folder / "lost").mkdir()
    (folder / "lost" / "only.pos").write_text("id\tsid\ttid\ttoken\tlemma\tpos\nonly\t1\t1\tcut")
    assert ponds.lemmend("run", folder / "lost", "--artifacts", folder / "artifacts").status == 1
    return {"sound": sound, "later": later, "troubled": troubled, "halted": folder / "artifacts" / "lost" / "halted"}


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def test_a_sound_export_shows_its_gates_repairs_plots_and_keywords(runs, show):
    page, manifest = show(runs["sound"] / "report.html"), manifest_of(runs["sound"])
    assert "All gates passed" in page.inner_text("#verdict")

    check = manifest["gates"][0]["checks"][0]
    row = page.locator("#gates tr").nth(1)
    assert not row.is_visible()
    page.locator("#gates summary").first.click()
    assert row.locator("td").all_inner_texts()[1:] == [check["expected"], check["observed"], "passed"]

    assert page.locator("#repairs code").all_inner_texts() == [repair["rule"] for repair in manifest["repairs"]]
    example = page.locator("#repairs p", has=page.locator("ins", has_text="well-shaded")).first
    assert example.locator("del").inner_text() == "well - shaded"
    assert "They prefer well - shaded → well-shaded water." in " ".join(example.inner_text().split())

    lengths = page.locator("#plots figure").first
    assert sum(int(title.split()[-2]) for title in lengths.locator("title").all_text_contents()) == 3
    assert lengths.locator("rect").first.bounding_box()["height"] > 10
    assert "shallow pond" in page.inner_text("#keywords")
    assert "keeper@" not in page.content()


def test_the_page_fits_a_phone(runs, show):
    page = show(runs["troubled"] / "report.html")
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_quarantine_and_duplicates_head_the_page(runs, show):
    page = show(runs["troubled"] / "report.html")
    assert "1 document in quarantine" in page.inner_text("#verdict")
    assert "1 duplicate" in page.inner_text("#verdict")
    assert manifest_of(runs["troubled"])["quarantine"][0]["reason"] in page.inner_text("#quarantine")


def test_tokens_ids_and_file_names_stay_text(runs, show):
    page = show(runs["troubled"] / "report.html")
    assert page.title() == "odd: lemmend report"
    assert page.locator("script, img, u, i, td b").count() == 0
    assert "<u>empty\\x1b.pos" in page.inner_text("#quarantine")
    assert "<b>" in page.inner_text("#repairs")
    assert MARKUP in page.text_content("#keywords")
    assert MARKUP in [example.get_attribute("title") for example in page.locator("#repairs p").all()]


def test_a_halted_run_says_why(runs, show):
    page, manifest = show(runs["halted"] / "report.html"), manifest_of(runs["halted"])
    assert "Halted at validate" in page.inner_text("#verdict")
    assert manifest["halted"]["reason"] in page.inner_text("#verdict")
    assert "only.pos" in page.inner_text("#quarantine")


def rewritten(export, tmp_path, edits=None, **changes):
    """The report of a copy of the export, with other values in its manifest or in its first edits.

    The edits after those become certain.
    """
    folder = shutil.copytree(export, tmp_path / "copy")
    if edits:
        table = pq.read_table(path := folder / "edits" / "part-00000.parquet")
        rows = [row | own for row, own in zip_longest(table.to_pylist(), edits, fillvalue={"confidence": 1.0})]
        pq.write_table(pa.Table.from_pylist(rows, table.schema), path)
    write_report(folder / "report.html", manifest_of(folder) | changes, folder)
    return folder / "report.html"


def test_every_kind_of_removal_and_the_least_confident_edits_are_shown(runs, show, tmp_path):
    removal = {"field": "token", "after": ""}
    edits = [
        removal | {"rule": "page-number", "before": "17", "confidence": 0.2},
        removal | {"rule": "from-a-plug-in", "before": "DRAFT", "confidence": 0.99},
        {"field": "token", "before": "a part", "after": "apart", "confidence": 0.3},
    ]
    page = show(rewritten(runs["sound"], tmp_path, edits, repairs=[]))
    assert sorted(page.locator("#removals del").all_inner_texts()) == ["17", "DRAFT"]
    assert page.locator("#doubts td.number").all_inner_texts() == ["20.0%", "30.0%", "99.0%"]
    verdict = page.inner_text("#verdict")
    assert "about 2 of" in verdict
    assert "1 doubtful removal" in verdict
    assert "More than one likely wrong edit to words or breaks in 100 tokens" in verdict
    assert "ready to publish" not in verdict


@pytest.mark.parametrize(
    ("changes", "concern", "detail"),
    [
        ({"warnings": [{"stage": "export", "check": "drift", "reason": MARKUP, "documents": 2}]}, "1 warning", MARKUP),
        (
            {"unfit_corrections": [{"doc_id": "frogs", "source_row": 3, "rule": "link", "reason": MARKUP}]},
            "1 correction that could not be applied",
            MARKUP,
        ),
        (
            {"changes": {"since": "000007", "added": 4, "changed": 0, "removed": 2}},
            "2 documents gone",
            "4 documents added",
        ),
    ],
)
def test_a_concern_withholds_ready_to_publish_and_links_to_its_detail(runs, show, tmp_path, changes, concern, detail):
    page = show(rewritten(runs["sound"], tmp_path, SURE, **changes))
    assert "ready to publish" not in page.inner_text("#verdict")
    assert detail in page.inner_text(page.get_by_role("link", name=concern).get_attribute("href"))


def test_an_export_with_no_concern_is_ready_even_if_a_filter_left_documents_out(runs, show, tmp_path):
    page = show(
        rewritten(runs["sound"], tmp_path, SURE, filtered=[{"doc_id": "toads", "stage": "clean", "check": "long"}])
    )
    assert "ready to publish" in page.inner_text("#verdict")
    assert "toads" in page.text_content("#filtered")


def test_a_later_run_shows_what_changed_and_the_trends(runs, show):
    page = show(runs["later"] / "report.html")
    assert "1 document added, 1 changed and 0 removed" in page.inner_text("#changes")
    assert page.locator("#changes tr").nth(1).locator("td").all_inner_texts() == ["Documents", "3", "4", "+1"]
    points = page.locator("#changes figure").first.locator("circle")
    assert [title.split()[-1] for title in points.all_text_contents()] == ["3", "4"]
    assert points.first.bounding_box()["y"] > points.last.bounding_box()["y"]


def test_format_1_is_not_called_ready_since_it_has_no_confidence(show, tmp_path):
    page = show(rewritten(Path(__file__).parents[1] / "fixtures" / "release-1", tmp_path))
    assert "no confidence" in page.inner_text("#verdict")
    assert page.locator("#repairs p").count() > 0


def test_a_large_corpus_gives_a_small_page_with_its_outliers(runs, tmp_path):
    folder, count = shutil.copytree(runs["troubled"], tmp_path / "large"), 100_000
    ids = pa.array([f"{number:06}" + "<" * 200 for number in range(count)])
    lengths = np.random.default_rng(0).normal(22, 3, count)
    lengths[[77, 500]] = 400, 90
    for table, columns in {"documents": {"sentence_length_mean": lengths}, "duplicates": {}, "keywords": {}}.items():
        path = folder / table / "part-00000.parquet"
        rows = pq.read_table(path).slice(0, 1).take(np.zeros(count, int))
        for name, values in {"doc_id": ids, **columns}.items():
            rows = rows.set_column(rows.column_names.index(name), name, pa.array(values))
        pq.write_table(rows, path)
    manifest = manifest_of(folder)
    manifest["quarantine"] = [manifest["quarantine"][0] | {"reason": "&" * 10_000}] * count
    manifest["skipped"] = ids.to_pylist()
    write_report(folder / "report.html", manifest, folder)

    page = (folder / "report.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 5_000_000
    assert "2 documents far from the others" in page
    outliers = page[page.index('id="outliers"') :]
    assert outliers.index("000077") < outliers.index("000500")
    assert "And 99,800 more" in page
