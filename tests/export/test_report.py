"""The report, as Chromium shows it."""

import json
import shutil

import numpy as np
import ponds
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables
from playwright.sync_api import sync_playwright

from lemmend.tasks.export.report import write_report

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
MARKUP = "<script>document.title='changed'</script>\"><img src=x.png>"


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser):
    """Opens a report offline, and afterwards checks that it asked for nothing else and raised no error."""
    page = browser.new_context(offline=True).new_page()
    trouble = []
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))

    def opened(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield opened
    page.context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def runs(make_export, tmp_path_factory):
    """All runs come first: Prefect cannot start a flow while Playwright's event loop is running."""
    folder = tmp_path_factory.mktemp("reported")
    sound = make_export(ponds.write(folder / "sound"), folder / "artifacts")

    odd = ponds.write(folder / "odd", twin=ponds.DOCUMENTS["herons"])
    word = MARKUP.replace(" ", "_").replace("/", "\\/")
    (odd / "marked.pos").write_text(tables.tsv(f"<b>/NOUN well/ADV - known/ADJ {word}/NOUN <i>/NOUN .", MARKUP))
    (odd / "<u>empty\x1b.pos").write_text("")
    troubled = make_export(odd, folder / "artifacts")

    (folder / "lost").mkdir()
    (folder / "lost" / "only.pos").write_text("id\tsid\ttid\ttoken\tlemma\tpos\nonly\t1\t1\tcut")
    assert ponds.lemmend("run", folder / "lost", "--artifacts", folder / "artifacts").status == 1
    return {"sound": sound, "troubled": troubled, "halted": folder / "artifacts" / "lost" / "halted"}


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_bytes())


def test_a_sound_export_shows_its_gates_repairs_plots_and_keywords(runs, show):
    page, manifest = show(runs["sound"]), manifest_of(runs["sound"])
    assert "ready to publish" in page.inner_text("#verdict")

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
    page = show(runs["troubled"])
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_quarantine_and_duplicates_head_the_page(runs, show):
    page = show(runs["troubled"])
    assert "1 document in quarantine" in page.inner_text("#verdict")
    assert "1 duplicate" in page.inner_text("#verdict")
    assert manifest_of(runs["troubled"])["quarantine"][0]["reason"] in page.inner_text("#quarantine")


def test_tokens_ids_and_file_names_stay_text(runs, show):
    page = show(runs["troubled"])
    assert page.title() == "odd: lemmend report"
    assert page.locator("script, img, u, i, td b").count() == 0
    assert "<u>empty\\x1b.pos" in page.inner_text("#quarantine")
    assert "<b>" in page.inner_text("#repairs")
    assert MARKUP in page.text_content("#keywords")
    assert MARKUP in [example.get_attribute("title") for example in page.locator("#repairs p").all()]


def test_a_halted_run_says_why(runs, show):
    page, manifest = show(runs["halted"]), manifest_of(runs["halted"])
    assert "Halted at validate" in page.inner_text("#verdict")
    assert manifest["halted"]["reason"] in page.inner_text("#verdict")
    assert "only.pos" in page.inner_text("#quarantine")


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
