"""What is broken or ambiguous is refused with file, line and cause, and takes nothing else with it."""

import datetime
import gzip
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from forms import bare, database, feather, json_lines, like_r, parquet, quoted, tarred, workbook, zipped
from tables import COLUMNS, rows, tsv

from lemmend.tasks.validate.finding import archives
from lemmend.tasks.validate.reading import lines

GOOD = rows("all/DET is/AUX well/ADV", "good")
BAD = rows("one two three | four five", "bad")
TEXT = bare(BAD)
CURLY = bare(rows('“/"/PUNCT two three ”/"/PUNCT', "bad"))
DAY = datetime.date(2020, 1, 2)
LZ4 = b"\x04\x22\x4d\x18"  # follows the unpacked size of a buffer

CASES = {
    "rows above the header": ("bad.tsv", TEXT.partition("\n")[2] + TEXT, 1, "header"),
    "no header": ("bad.tsv", TEXT.partition("\n")[2], 1, "header"),
    "prose": ("bad.pos", "Dear reader,\n", 1, "header"),
    "missing column": ("bad.csv", quoted([row[:5] for row in BAD], COLUMNS[:5]), 1, "missing-column"),
    "column twice": ("bad.csv", quoted([(*row, "x") for row in BAD], [*COLUMNS, "Token"]), 1, "header"),
    "second header": ("bad.pos", TEXT + bare(GOOD, ["id", "sid", "tid", "lemma", "token", "pos"]), 7, "header"),
    "empty": ("bad.pos", "", None, "empty-file"),
    "header alone": ("bad.pos", bare([]), None, "empty-file"),
    "cut in a row": ("bad.pos", TEXT[:-9], 6, "cut-off"),
    "cut before the tag": ("bad.pos", TEXT[:-5], 6, "cut-off"),
    "cut in the tag": ("bad.pos", TEXT[:-2], 6, "tag-set"),
    "cut in quotes": ("bad.csv", quoted(BAD) + 'bad,3,1,"a', 7, "cut-off"),
    "short row": ("bad.pos", TEXT.replace("two\ttwo", "two"), 3, "row-width"),
    "long row": ("bad.pos", TEXT.replace("two\ttwo", "t\two\ttwo"), 3, "row-width"),
    "short row between quotes": ("bad.pos", CURLY.replace("two\ttwo", "two"), 3, "row-width"),
    "stray quote": ("bad.csv", quoted(BAD).replace("two,two", '2",two'), 3, "quoting"),
    "two stray quotes": ("bad.csv", CURLY.replace("\t", ","), 2, "quoting"),
    "escaped quotes": ("bad.tsv", TEXT.replace("two", '\\"'), 3, "quoting"),
    "escaped backslash": ("bad.tsv", like_r(rows('" " \\\\', "bad"), "\t"), 4, "quoting"),
    "word for a number": ("bad.pos", TEXT.replace("\t2\t1", "\tx\t1"), 5, "number"),
    "fraction": ("bad.pos", TEXT.replace("\t1\t2", "\t1\t2.5"), 3, "number"),
    "negative number": ("bad.pos", TEXT.replace("\t1\t2", "\t1\t-2"), 3, "number"),
    "huge number": ("bad.pos", TEXT.replace("\t1\t2", "\t1\t4294967298"), 3, "number"),
    "no id": ("bad.pos", TEXT.replace("bad\t1\t2", "\t1\t2"), 3, "document-id"),
    "unknown tag": ("bad.pos", TEXT.replace("three\tNOUN", "three\tBANANA"), 4, "tag-set"),
    "padded cells": ("bad.csv", quoted(BAD).replace(",", ", "), 2, "tag-set"),
    "totals": ("bad.csv", quoted([("bad", 9, 15, "", "", "")]), 2, "empty-token"),
    "row of nulls": ("bad.db", database([*BAD, ("bad", 9, 15, None, None, None)]), 6, "empty-token"),
    "empty token": ("bad.pos", TEXT.replace("two\ttwo", "\t"), 3, "empty-token"),
    "one id twice": ("bad.pos", TEXT + tsv("other words", "bad"), 8, "duplicate-key"),
    "not UTF-8": ("bad.pos", TEXT.encode().replace(b"four", b"f\xf6ur"), 5, "encoding"),
    "cut gzip": ("bad.pos.gz", gzip.compress(TEXT.encode())[:-9], None, "damaged-file"),
    "cut zip": ("bad.zip", zipped({"bad.pos": TEXT})[:-30], None, "damaged-file"),
    "cut tar": ("bad.tar", tarred({"a.pos": TEXT, "b.pos": TEXT}, "w")[:1024], None, "damaged-file"),
    "cut Parquet": ("bad.parquet", parquet(BAD)[:-30], None, "damaged-file"),
    "absurd size": ("bad.feather", feather(BAD).replace(b"\0\0" + LZ4, b"\0\1" + LZ4), None, "too-large"),
    "cut database": ("bad.db", database(BAD)[:4500], None, "damaged-file"),
    "cut workbook": ("bad.xlsx", workbook([COLUMNS, *BAD])[:-30], None, "damaged-file"),
    "word made a date": ("bad.xlsx", workbook([COLUMNS, ("bad", 1, 1, DAY, DAY, "NUM")]), 2, "column-type"),
    "formula": ("bad.xlsx", workbook([COLUMNS, *BAD, ("bad", 3, 1, "A", "=LOWER(D7)", "X")]), 7, "column-type"),
    "cut JSON Lines": ("bad.jsonl", json_lines(BAD)[:-9], 5, "cut-off"),
    "list for a word": ("bad.jsonl", json_lines([*BAD, ("bad", 3, 1, ["a"], "a", "X")]), 6, "column-type"),
    "spreadsheet": ("bad.pos", zipped({"xl/workbook.xml": "<workbook/>"}), None, "format"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_broken_file_is_refused_alone(read, case):
    name, content, line, check = CASES[case]
    found = read({name: content, "good.pos": bare(GOOD)})
    assert found.faults == [("bad", name, line, check)]
    assert found.rows == GOOD


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("tokens.rda", gzip.compress(b"RDX3\nX\n"), "R data; in R, save the table with write.csv"),
        ("tokens.ods", zipped({"content.xml": ""}), "save it as .xlsx or CSV"),
        ("tokens.json", '[{"token": "a"}]', "JSON Lines"),
        ("tokens.tsv", TEXT.partition("\n")[2], "add a first line that names its columns"),
    ],
)
def test_a_format_that_is_not_read_is_named_with_the_way_on(read, tmp_path, name, content, advice):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    for given in (tmp_path, tmp_path / name):
        (refusal,) = read(given).refused
        assert (refusal.file, advice in refusal.reason) == (name, True)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("all.tsv.gz", gzip.compress((bare(GOOD) + TEXT).encode())[:-9]),
        ("all.tar", tarred({"a.pos": bare(GOOD), "b.pos": TEXT, "c.pos": TEXT}, "w")[:2100]),
        ("all.tsv", (bare(GOOD) + TEXT).encode().replace(b"four", b"f\xf6ur")),
    ],
)
def test_each_document_of_a_file_that_breaks_off_is_refused(read, name, content):
    found = read({name: content})
    assert (found.ids, [fault[:2] for fault in found.faults]) == ([], [("bad", name), ("good", name)])


def test_a_broken_row_spoils_only_its_own_document_in_a_file(read):
    found = read({"all.pos": bare(GOOD) + TEXT[:-9]})
    assert (found.faults, found.rows) == ([("bad", "all.pos", 10, "cut-off")], GOOD)


def test_a_line_that_names_no_document_spoils_both_that_it_may_belong_to(read):
    found = read({"all.pos": tsv("x", "a") + "???\n" + tsv("y", "b") + tsv("z", "c")})
    assert (found.faults, found.ids) == ([("a", "all.pos", 3, "row-width"), ("b", "all.pos", 3, "row-width")], ["c"])


def test_different_documents_with_one_id_are_both_refused(read):
    found = read({"1.pos": tsv("x", "a"), "2.csv": quoted(GOOD + rows("y", "a"))})
    assert sorted(found.faults) == [("a", "1.pos", 2, "duplicate-id"), ("a", "2.csv", 5, "duplicate-id")]
    assert found.ids == ["good"]


def test_a_stray_space_does_not_make_two_documents_of_one(read):
    found = read({"all.tsv": bare(GOOD) + TEXT.replace("bad\t1\t2", "bad \t1\t2")})
    assert (found.ids, found.faults) == (["good"], [(name, "all.tsv", 7, "document-id") for name in ("bad", "bad ")])


def test_copies_of_a_document_count_once(read):
    found = read({"1.pos": bare(GOOD), "2.pos": bare(GOOD), "3.csv": quoted(GOOD)})
    assert (found.rows, found.refused, len(found.skipped)) == (GOOD, [], 2)


def test_a_reason_shows_no_control_characters_or_addresses(read):
    (refusal,) = read({"a.pos": bare([("a", "\x1b[2J ann@example.org", 1, "w", "w", "X")])}).refused
    assert "'\\x1b[2J [email]'" in refusal.reason


def test_a_database_with_unsaved_changes_is_left_for_later(read, tmp_path):
    path = tmp_path / "carrel.db"
    path.write_bytes(database(GOOD))
    with closing(sqlite3.connect(path)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM pos WHERE tid = 3")
        assert [refusal.check for refusal in read(path).refused] == ["in-use"]
    assert read(path).rows == GOOD[:2]


@pytest.mark.parametrize("form", [bare, quoted, parquet])
@pytest.mark.parametrize("limit", [{"max_document_tokens": 4}, {"max_document_bytes": 90}, {"max_token_characters": 4}])
def test_a_document_past_a_limit_is_refused(read, form, limit):
    found = read({"bad.pos": form(BAD), "good.pos": form(GOOD)}, **limit)
    (refusal,) = found.refused
    assert (refusal.doc_id, refusal.check, found.rows) == ("bad", "too-large", GOOD)
    assert next(iter(limit)) in refusal.reason


@pytest.mark.parametrize("name", ["a.zip", "a.pos.gz", "a.tgz"])
def test_unpacking_stops_at_the_limit_and_at_an_absurd_ratio(read, name, monkeypatch):
    text = TEXT + "\n" * 5_000_000
    packed = {
        "a.zip": zipped({"a.pos": text}),
        "a.pos.gz": gzip.compress(text.encode()),
        "a.tgz": tarred({"a.pos": text}),
    }
    assert read({name: packed[name]}, max_unpacked_bytes=100_000).faults == [("a", name, None, "too-large")]
    monkeypatch.setattr(archives, "ANY_RATIO_BYTES", 100_000)
    assert "times its size" in read({name: packed[name]}).refused[0].reason


def test_a_small_parquet_file_of_huge_repeats_is_not_unpacked(read, tmp_path):
    huge = pa.DictionaryArray.from_arrays([0] * 50_000, ["x" * 200_000])
    cells = [["a"] * 50_000, [1] * 50_000, list(range(50_000)), huge, huge, ["X"] * 50_000]
    pq.write_table(pa.table(cells, names=COLUMNS), tmp_path / "a.parquet", store_schema=False)
    assert read(tmp_path).faults == [("a", "a.parquet", 1, "too-large")]


def test_an_endless_line_is_refused(read):
    found = read({"bad.pos": TEXT + "x" * (lines.MAX_ROW_BYTES + 1)})
    assert found.faults == [("bad", "bad.pos", 7, "too-large")]


def test_long_runs_below_the_limits_are_read(read):
    given = [("a", 1, at, '"', '"', "PUNCT") for at in range(100_000)] + [
        ("b", 1, 1, "-" * 100_000, '"' * 100_000, "X")
    ]
    for form in (bare, quoted):
        assert read({"a.pos": form(given[:-1]), "b.pos": form(given[-1:])}).rows == given
