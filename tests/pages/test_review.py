"""`lemmend review`, and the way back from its spreadsheet and its page to the repaired text."""

import csv
import shutil
from pathlib import Path

import ponds
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tables

import lemmend

MARKUP = "</script><img/src=x.png>".replace("/", "\\/")
TEXTS = {
    "frogs": "Frogs/frog/NOUN prefer/VERB well/ADV - shaded/shade/VERB water in/ADP the/DET summer . "
    "| They/-PRON-/PRON avoid/VERB sun - baked/bake/VERB stones/stone/NOUN at/ADP noon .",
    "=1+1": f"The/DET {MARKUP}/X newt likes/like/VERB well/ADV - shaded/shade/VERB banks/bank/NOUN . "
    "| Write/VERB to/ADP keeper@example.org/X about/ADP it/PRON .",
}


def review(export, out, *options):
    outcome = ponds.lemmend("review", export, out, *options)
    assert outcome.status == 0, outcome.err
    return out


def sheet(export, out, *options):
    with review(export, out, *options).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def repaired(corrections):
    return lemmend.repair(tables.table(TEXTS), {"repair": {"corrections": str(corrections)}}).tokens


@pytest.fixture(scope="module")
def exports(make_export, tmp_path_factory):
    """The first export, and one made with its spreadsheet, as a German Excel saves it after one rejection."""
    folder = tmp_path_factory.mktemp("reviewed")
    first = make_export(tables.write(folder / "pos", TEXTS))
    rows = sheet(first, folder / "review.csv")
    with (folder / "saved.csv").open("w", encoding="cp1252", errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(row | {"verdict": "Reject" * (row["after"] == "sun-baked")} for row in reversed(rows))
    (folder / "lemmend.toml").write_text('[repair]\ncorrections = "saved.csv"')
    return first, make_export(folder / "pos", config=folder / "lemmend.toml")


def test_the_sheet_shows_context_groups_like_edits_and_holds_no_formula(exports, tmp_path):
    rows = sheet(exports[0], tmp_path / "review.csv")
    one, other = (row for row in rows if row["after"] == "well-shaded")
    assert (one["group"], one["doc_id"], one["before"]) == (other["group"], "'=1+1", "well - shaded")
    assert (other["left"], other["right"][:12]) == ("Frogs prefer", "water in the")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "+", "-", "@"))]
    assert "keeper@" not in str(rows)
    assert "mask-email" not in {row["rule"] for row in rows}
    chosen = sheet(exports[0], tmp_path / "some.csv", "--rule", other["rule"], "--doc", "frogs")
    assert {row["after"] for row in chosen} == {"well-shaded", "sun-baked"}


def test_a_rejection_holds_and_is_passed_on_to_the_next_sheet(exports, tmp_path):
    before, after = (lemmend.open(export).arrow("tokens")["token"].to_pylist() for export in exports)
    assert ("sun-baked" in before, "sun-baked" in after, "well-shaded" in after) == (True, False, True)
    rows = sheet(exports[1], tmp_path / "next.csv")
    assert [(row["kind"], row["verdict"]) for row in rows if row["before"] == "sun - baked"] == [("earlier", "reject")]
    assert repaired(tmp_path / "next.csv")["token"].to_pylist() == after


def test_removals_come_first_and_then_what_is_most_likely_wrong(exports, tmp_path):
    export = shutil.copytree(exports[0], tmp_path / "export")
    made = {
        "edits": {"7": 0.99, "8": 0.95, "9": 0.98, "a": 0.9, "b": 0.6, "c": 1.0},
        "suggestions": {"d": 0.3, "e": 0.05},
    }
    for name, confidences in made.items():
        rows = [
            {"doc_id": "frogs", "rule": "mine", "field": "token", "source_row": 2, "confidence": confidence}
            | {"before": word, "after": "" if word.isdigit() else "x", "replaced": []}
            for word, confidence in confidences.items()
        ]
        path = export / name / "part-00000.parquet"
        pq.write_table(pa.Table.from_pylist(rows, pq.read_schema(path)), path)
    rows = sheet(export, tmp_path / "all.csv", "--limit", "0")
    assert [row["before"][-1] + row["group"] for row in rows] == ["81", "91", "71", "b2", "d3", "a4", "e5"]
    assert [row["kind"] for row in rows[2:5]] == ["removal", "edit", "suggestion"]
    assert [row["before"][-1] for row in sheet(export, tmp_path / "few.csv", "--limit", "4")] == ["8", "9", "b", "d"]


def test_format_1_is_reviewed_without_confidence(tmp_path):
    rows = sheet(Path(__file__).parents[1] / "fixtures" / "release-1", tmp_path / "old.csv")
    assert {row["confidence"] for row in rows} == {""}
    assert all(row["anchor"] for row in rows)


@pytest.mark.parametrize("arguments", [["a.txt"], ["a.csv", "--rule", "hyphen"], ["a.csv", "--doc", "z"], ["mine.csv"]])
def test_mistakes_are_refused_and_verdicts_are_not_overwritten(exports, tmp_path, arguments):
    (tmp_path / "mine.csv").write_text("verdicts")
    assert ponds.lemmend("review", exports[0], tmp_path / arguments[0], *arguments[1:]).status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["verdicts"]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def go_to(page, text):
    for _ in range(page.locator(".item").count()):
        if page.locator("[aria-current] del").inner_text() != text:
            press(page, "j")
    assert page.locator("[aria-current] del").inner_text() == text


def saved(page, path):
    with page.expect_download() as download:
        press(page, "s")
    download.value.save_as(path)
    return path


def test_verdicts_given_by_keyboard_outlive_a_reload_and_change_the_text(exports, show, tmp_path):
    page = show(review(exports[0], tmp_path / "review.html"))
    go_to(page, "well - shaded")
    press(page, "Shift+R", "/", *"frogs", "Enter")
    assert "=1+1" not in page.inner_text("#items")
    go_to(page, "sun - baked")
    press(page, "e")
    page.keyboard.type('+sun,"dried"')
    page.reload()
    assert page.input_value("#document") == "frogs"
    assert page.inner_text("[aria-current] .badge") == 'corrected: +sun,"dried"'
    press(page, "e", "x", "Escape")

    corrections = saved(page, tmp_path / "corrections.csv")
    assert "\"'+sun" in corrections.read_text(encoding="utf-8")
    words = repaired(corrections)["token"].to_pylist()
    assert (words.count("shaded"), '+sun,"dried"' in words, "baked" in words) == (2, True, False)


def test_the_page_filters_by_rule_undoes_and_keeps_earlier_corrections(exports, show, tmp_path):
    page = show(review(exports[1], tmp_path / "review.html"))
    go_to(page, "-PRON-")
    rule = page.locator("h2:has(+ [aria-current]) code").inner_text()
    page.select_option("#rule", rule)
    assert set(page.locator("h2 code").all_inner_texts()) == {rule}
    press(page, "a")
    assert page.inner_text("#progress").startswith("1 of")
    press(page, "u")
    assert page.inner_text("#progress").startswith("0 of")
    page.get_by_role("button", name="Type").first.click()
    press(page, *"frog", "Enter")
    tokens = repaired(saved(page, tmp_path / "corrections.csv")).to_pydict()
    assert tokens["lemma"][tokens["token"].index("They")] == "frog"
    assert "sun-baked" not in tokens["token"]


def test_tokens_stay_text_and_the_page_fits_a_phone(exports, show, tmp_path):
    page = show(review(exports[0], tmp_path / "review.html"))
    assert "</script><img/src=x.png>" in page.inner_text("#items")
    assert page.locator("img").count() == 0
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380
