"""Every form of a table gives the tokens of the clean file."""

import bz2
import csv
import gzip
import lzma

import pyarrow as pa
import pytest
from forms import bare, database, feather, frame, json_lines, like_r, parquet, quoted, tarred, workbook, zipped
from tables import COLUMNS, rows, tsv

from lemmend.errors import LemmendError, UsageError
from lemmend.settings import parse
from lemmend.store.parquet import plain_table
from lemmend.tasks.validate import ReadOptions, from_table, line_of
from lemmend.tasks.validate.reading import lines

ONE = rows('he/PRON said " null , nan ; 007 " . | “/"/PUNCT NA \\ café 1,5 ”/"/PUNCT # lemma', "one")
TWO = rows("a/DET second 2012-01-02 TRUE . | it/PRON ends/end/VERB", "two")
BOTH = ONE + TWO
BOM = "\ufeff"

FORMS = {
    "crlf.pos": bare(BOTH, end="\r\n"),
    "cr.pos": bare(BOTH, end="\r"),
    "mixed-ends.pos": bare(ONE, end="\r") + bare(TWO),
    "bom.pos": BOM + bare(BOTH),
    "blank-lines.pos": "\n" + bare(BOTH, end="\n\n") + "  \n\t\t\t\t\t\n",
    "no-final-newline.pos": bare(BOTH).rstrip(),
    "cat.pos": bare(ONE) + bare(TWO),
    "cat-bom-crlf.pos": BOM + bare(ONE, end="\r\n") + BOM + bare(TWO, end="\r\n"),
    "cat-unended.pos": bare(ONE).rstrip() + bare(TWO),
    "cat-other-case.pos": bare(ONE) + bare(TWO, [name.upper() for name in COLUMNS]),
    "cat-of-bare-and-quoted.pos": bare(TWO) + quoted(ONE, delimiter="\t"),
    "CAPITALS.POS": bare(BOTH),
    "odd [dir] é*/x.txt": bare(BOTH),
    "names.tsv": bare(BOTH, [" ID", "Sentence ID", "Token_Id ", "Word", "LEMMA", "UPOS"]),
    "spacyr.tsv": bare(BOTH, ["doc_id", "sentence_id", "token_id", "token", "lemma", "tag"]),
    "reversed-columns.tsv": bare([row[::-1] for row in BOTH], COLUMNS[::-1]),
    "extra-columns.tsv": bare([(*row, "x", "") for row in BOTH], [*COLUMNS, "note", ""]),
    "out-of-order.tsv": bare(sorted(BOTH, key=lambda row: row[3])),
    "pandas.tsv": frame(BOTH).to_csv(sep="\t", index=False),
    "pandas-index.tsv": frame(BOTH).to_csv(sep="\t"),
    "pandas-floats.csv": frame(BOTH).astype({"sid": float, "tid": float}).to_csv(),
    "quote-all.tsv": quoted(BOTH, delimiter="\t", quoting=csv.QUOTE_ALL),
    "comma.csv": quoted(BOTH),
    "semicolon.csv": BOM + "sep=;\r\n" + quoted(BOTH, delimiter=";") + ";;;;;\r\n",
    "cat.csv": quoted(ONE, quoting=csv.QUOTE_NONNUMERIC) + quoted(TWO, quoting=csv.QUOTE_NONNUMERIC),
    "sqlite-shell.txt": bare(BOTH).replace("\t", "|"),
    "r-tabs.tsv": like_r(BOTH, "\t"),
    "r-spaces.txt": like_r(BOTH, " "),
    "title.csv": 'Tokens of the 12" set\nmade in May, 2024\n\n' + quoted(BOTH),
    "title-and-row-numbers.tsv": "[Tokens]\n" + like_r(BOTH, "\t"),
    "unicode.txt": bare(BOTH, end="\r\n").encode("utf-16"),
    "big-endian.csv": (BOM + quoted(BOTH)).encode("utf-16-be"),
    "lower-case-tags.pos": bare([(*row[:5], row[5].lower()) for row in BOTH]),
    "table.jsonl": json_lines(BOTH) + "\n",
    "sheets.xlsx": workbook([["Notes"]], [["Tokens"], [], COLUMNS, *ONE, []], [COLUMNS[::-1], *(r[::-1] for r in TWO)]),
    "table.parquet": parquet(BOTH, row_group_size=5),
    "table.feather": feather(BOTH),
    "etc/carrel.db": database(BOTH),
    "etc/reader.db": database([*ONE, COLUMNS, *TWO], "INT"),
    "table.pos.GZ": gzip.compress(bare(BOTH).encode()),
    "table.csv.bz2": bz2.compress(quoted(BOTH).encode()),
    "table.parquet.xz": lzma.compress(parquet(BOTH)),
    "carrel.zip": zipped({"c/pos/one.pos": bare(ONE), "c\\pos\\two.pos.gz": gzip.compress(bare(TWO).encode())}),
    "database.zip": zipped({"c/etc/carrel.db": database(BOTH)}),
    "carrel.tar.gz": tarred({"./c/pos/one.pos": bare(ONE), "c/pos/two.pos": bare(TWO)}),
}


@pytest.fixture(scope="module")
def clean(read):
    return read({"one.pos": bare(ONE), "two.pos": bare(TWO)})


def test_a_plain_table_is_read_exactly(clean):
    assert (clean.rows, clean.refused, clean.skipped) == (BOTH, [], [])
    assert clean.shard.documents["input_rows"].to_pylist() == [len(ONE), len(TWO)]
    assert clean.column("source_row") == [*range(1, len(ONE) + 1), *range(1, len(TWO) + 1)]


@pytest.mark.parametrize("block_bytes", [lines.BLOCK_BYTES, 37])
@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_tokens(read, clean, name, block_bytes, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_BYTES", block_bytes)
    found = read({name: FORMS[name]})
    assert (found.refused, found.skipped) == ([], [])
    assert plain_table(found.shard.tokens) == plain_table(clean.shard.tokens)


@pytest.mark.parametrize(
    "content",
    [
        BOM + bare(ONE, end="\r\n"),
        bare(ONE).rstrip(),
        quoted(ONE, delimiter="\t", lineterminator="\n"),
        bare([(doc, f"{sid}.0", f"{tid}.0", *rest) for doc, sid, tid, *rest in ONE]),
        bare(ONE[::-1]),
    ],
)
def test_a_file_that_looks_plain_shares_a_shard_with_plain_ones(read, clean, content):
    assert plain_table(read({"one.pos": content, "two.pos": bare(TWO)}).shard.tokens) == plain_table(clean.shard.tokens)


def test_numbers_start_from_one_whatever_the_input_has(read):
    found = read({"a.pos": bare([("a", sid, tid, "w", "w", "X") for sid, tid in [(0, 0), (0, 4), (7, 2), (10, 9)]])})
    assert list(zip(found.column("sentence_id"), found.column("token_id"), strict=True)) == [
        (1, 1),
        (1, 2),
        (2, 1),
        (3, 1),
    ]
    assert found.column("source_tid") == [0, 4, 2, 9]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_quoted_cells_keep_line_breaks_and_tabs(read, delimiter):
    given = [("a", 1, at, word, word, "SPACE") for at, word in enumerate(["\n", "x\r\ny", "\t", '"', "\r"], 1)]
    found = read({"a.csv": quoted(given, delimiter=delimiter)})
    assert found.rows == given
    assert [line_of(found.sources[0], row) for row in (1, 2, 3, 4)] == [2, 5, 8, 9]


@pytest.mark.parametrize("words", [['"'], ['"', '""""'], ['"word"'], ['""'], ['"a', 'b"'], ['\\"', '"']])
def test_the_readers_own_quotes_are_never_undone(read, words):
    given = [("a", 1, at, word, word, "PUNCT") for at, word in enumerate(words, 1)]
    assert read({"a.pos": bare(given)}).rows == given


def test_a_spreadsheet_quotes_commas_in_tsv(read):
    found = read({"a.tsv": bare([("a", 1, 1, '"1,5"', '"1,5"', "CD"), ("a", 1, 2, '","', '","', '","')])})
    assert found.rows == [("a", 1, 1, "1,5", "1,5", "CD"), ("a", 1, 2, ",", ",", ",")]


def test_words_that_became_null_come_back_and_guesses_are_counted(read):
    cells = [(None, None, "ADJ"), (None, "none", "NOUN"), ("nulls", None, "NOUN"), ("—", "--", None)]
    found = read({"etc/reader.db": database([("a", 1, at, *row) for at, row in enumerate(cells, 1)])})
    assert [row[3:] for row in found.rows] == [
        ("null", "null", "ADJ"),
        ("None", "none", "NOUN"),
        ("nulls", "null", "NOUN"),
        ("—", "--", ""),
    ]
    assert found.shard.documents["metadata"].to_pylist() == ['{"words_read_as_null": "1"}']


def test_two_tag_columns_fill_pos_and_xpos(read):
    header = ["doc_id", "sentence_id", "token_id", "token", "lemma", "pos", "tag"]
    found = read({"a.tsv": bare([("a", 1, 1, "has", "have", "VERB", "VBZ")], header)})
    assert (found.column("pos"), found.column("xpos")) == (["VERB"], ["VBZ"])


@pytest.mark.parametrize("name", ["one.tsv", "one.csv", "one.jsonl", "one.xlsx"])
def test_the_file_names_a_document_with_no_id_and_lemmas_may_be_missing(read, name):
    form = {"tsv": bare, "csv": quoted, "jsonl": json_lines, "xlsx": lambda found, names: workbook([names, *found])}
    found = read({name: form[name[4:]]([(*row[1:4], row[5]) for row in ONE], ["sid", "tid", "token", "pos"])})
    assert found.rows == [(*row[:4], "", row[5]) for row in ONE]


def test_the_settings_name_other_columns(read):
    table = {"a.csv": quoted(BOTH, ["Text", "Satz", "Nr.", "Wort", "word", "pos"])}
    names = {"id": "text", "sid": "Satz", "tid": "Nr.", "token": "Wort"}
    assert read(table, columns={**names, "lemma": "word"}).rows == BOTH
    assert "no column for lemma" in read(table, columns={**names, "lemma": "Stamm"}).refused[0].reason
    with pytest.raises(UsageError, match="Did you mean token"):
        read(table, columns={"tokn": "Wort"})


def test_booknlp_gives_tags_spacing_and_paragraphs(read):
    header = "paragraph_ID sentence_ID token_ID_within_sentence token_ID_within_document word lemma byte_onset"
    header += " byte_offset POS_tag fine_POS_tag"
    cells = [(0, 0, 0, 0, "Tides", "tide", 0, 5, "NOUN", "NNS"), (1, 0, 1, 1, '"', '"', 7, 8, "PUNCT", "``")]
    cells += [(1, 0, 2, 2, "Go", "go", 8, 10, "VERB", "VB"), (1, 0, 3, 3, "!", "!", 11, 12, "PUNCT", ".")]
    found = read({"tides.tokens": bare(cells, header.split())})
    assert (found.ids, found.column("xpos")) == (["tides"], ["NNS", "``", "VB", "."])
    assert (found.column("space_after"), found.column("break_before")) == ([True, False, True, None], [0, 2, 0, 0])


@pytest.mark.parametrize(("space", "spacing"), [(" ", [True, False, False]), ("", [None] * 3)])
def test_cleannlp_gives_the_spacing_unless_it_was_trimmed(read, space, spacing):
    cells = [("a", 1, at, word.strip(), word, "NOUN") for at, word in enumerate(["a" + space, "b", "c"])]
    found = read({"a.csv": quoted(cells, ["doc_id", "sid", "tid", "token", "token_with_ws", "upos"])})
    assert found.column("space_after") == spacing


def test_numbers_and_signs_in_a_workbook_or_in_json_are_words(read):
    cells = [("a", 1, at, word, word, "X") for at, word in enumerate([7, 1.5, "=0.5", "#N/A"])]
    assert read({"a.xlsx": workbook([COLUMNS, *cells])}).column("token") == ["7", "1.5", "=0.5", "#N/A"]
    assert read({"a.jsonl": json_lines(cells[:2]).replace("1.5", "1.50")}).column("token") == ["7", "1.50"]


def test_a_key_that_the_first_json_line_lacks_is_still_read(read):
    found = read({"a.jsonl": json_lines(TWO).replace('"lemma": "a", ', "")})
    assert found.rows == TWO


def test_udpipe_ranges_are_no_tokens(read):
    header = ["doc_id", "sentence_id", "sentence", "token_id", "token", "lemma", "upos", "misc"]
    cells = [("1-2", "won't", "NA", "NA", "SpaceAfter=No"), (1, "wo", "will", "AUX", "NA")]
    cells += [(2, "n't", "not", "PART", "NA"), (3, "!", "!", "PUNCT", "SpacesAfter=\\n")]
    found = read({"a.csv": quoted([("a", 1, "won't!", *row) for row in cells], header)})
    assert (found.column("token"), found.column("space_after")) == (["wo", "n't", "!"], [False, False, True])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_must_be_named(read, encoding):
    files = {"a.txt": tsv("un café").encode(encoding)}
    (refusal,) = read(files).refused
    assert (refusal.check, refusal.line) == ("encoding", 3 if encoding == "cp1252" else 1)
    assert "--encoding" in refusal.reason
    assert read(files, encoding=encoding).column("token") == ["un", "café"]


@pytest.mark.parametrize("settings", [{"encoding": "klingon"}, {"encoding": "rot13"}, {"max_document_tokens": 0}])
def test_wrong_options_are_usage_errors(settings):
    with pytest.raises(UsageError):
        parse({"read": settings})


def test_a_table_in_memory_is_read_like_a_file(clean):
    table = pa.Table.from_pandas(frame(BOTH[::-1]).rename(columns={"id": "doc_id"}).astype({"sid": float}))
    assert plain_table(from_table(table, ReadOptions()).tokens) == plain_table(clean.shard.tokens)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (frame(BOTH).drop(columns="tid"), "no column for tid"),
        (frame(BOTH).head(0), "no rows"),
        (frame([*BOTH, (None, 1, 1, "a", "a", "X")]), "no document id"),
        (frame([*ONE, ONE[0]]), f"'one', row {len(ONE) + 1}: .* also in row 1"),
        (frame([("a", None, 1, "a", "a", "X")]), "not a whole number"),
    ],
)
def test_a_faulty_table_in_memory_is_an_error(table, message):
    with pytest.raises(LemmendError, match=message):
        from_table(pa.Table.from_pandas(table), ReadOptions())
