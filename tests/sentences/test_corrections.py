"""A curator overrules the rules, through a corrections file."""

import csv
import io
import json

import openpyxl
import pytest
from exports import bare_export
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import repaired, texts
from tables import rows, shard

import lemmend
from lemmend.corpus.context import in_context
from lemmend.corpus.corrections import as_cell, as_csv, read
from lemmend.errors import UsageError
from lemmend.expectations.ledger import measure_ledger
from lemmend.expectations.tally import Tally
from lemmend.settings import RepairOptions
from lemmend.text.clean import clean
from lemmend.text.corrections import FILE_COLUMNS, Correction, attach, digest, of_documents, unfit
from lemmend.text.sentences import rebuild

FIRST = "we/PRON use/VERB the/DET compu ter in/ADP the/DET morning ."
SECOND = "they/PRON sold/sell/VERB a/DET compu ter to/ADP the/DET school ."
THIRD = "the/DET data/datum/NOUN of/ADP smith/PROPN et/X al/X . | [ 3 ] are/be/AUX old/ADJ ."
TEXT = f"{FIRST} | {SECOND} | {THIRD}"
ABOVE = "the/DET pond is/be/AUX dry/ADJ in/ADP summer ."
JOIN = {"source_row": 4, "rule": "split-word", "before": "compu ter", "after": "computer"}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("curator") / "corrections.csv"


def saved(file, *corrections):
    with file.open("w", encoding="utf-8", newline="") as out:
        writer = csv.DictWriter(out, FILE_COLUMNS, extrasaction="ignore")
        writer.writeheader()
        writer.writerows({"doc_id": "doc", "verdict": "accept"} | one for one in corrections)
    return file


def through_the_gates(text, by_document, **options):
    """The repaired shard, whose ledger must account for every change."""
    options, given_shard, tally = RepairOptions(**options), attach(shard(text), by_document), Tally(["doc"])
    cleaned = clean(given_shard, options)
    rebuilt = rebuild(cleaned, options)
    measure_ledger(tally, "clean", given_shard, cleaned)
    measure_ledger(tally, "sentences", cleaned, rebuilt)
    assert not tally.faulty.any(), tally.columns
    return rebuilt


def corrected(file, text, *corrections, **options):
    return through_the_gates(text, read(saved(file, *corrections)), **options)


def users(result):
    edits = result.edits.to_pylist()
    return [(edit["field"], edit["before"], edit["after"]) for edit in edits if edit["rule"] == "user-correction"]


def listed(folder, text, table="edits", **options):
    """Each edit of the text as `lemmend review` lists it, with its anchor."""
    corpus = lemmend.open(bare_export(folder, rows(text), **options))
    return in_context(corpus, getattr(through_the_gates(text, {}, **options), table)).to_pylist()


@pytest.fixture(scope="module")
def edits(tmp_path_factory):
    return listed(tmp_path_factory.mktemp("export"), TEXT)


def first(edits, before):
    return next(edit for edit in edits if edit["before"] == before)


def test_an_edit_is_listed_with_the_text_around_it(edits):
    edit = first(edits, "compu ter")
    assert (edit["sentence_id"], edit["left"], edit["here"]) == (1, "We use the ", "computer ")
    assert edit["right"].startswith("in the morning. They")


def test_a_rejection_stops_that_one_edit_and_stands_in_the_ledger(file):
    result = corrected(file, TEXT, JOIN | {"verdict": "reject"}, JOIN | {"source_row": 13, "verdict": ""})
    assert [text.lower() for text in texts(result)[:2]] == [
        "we use the compu ter in the morning.",
        "they sold a computer to the school.",
    ]
    assert users(result) == [("token", "compu ter", "compu ter")]
    assert unfit(result.documents) == []


def test_the_settings_name_the_file(file):
    result = repaired(FIRST, repair={"corrections": str(saved(file, JOIN | {"after": "abacus"}))})
    assert texts(result) == ["We use the abacus in the morning."]


def test_any_edit_can_be_rejected(file, edits):
    assert {edit["field"] for edit in edits} >= {"token", "lemma", "sentence"}
    keys = ("source_row", "field", "before", "after")
    for edit in edits:
        result = corrected(file, TEXT, edit | {"verdict": "reject"})
        assert unfit(result.documents) == []
        assert [edit[key] for key in keys] not in [[made[key] for key in keys] for made in result.edits.to_pylist()]


def test_an_accepted_edit_is_certain(file):
    result = corrected(file, TEXT, JOIN)
    joins = [edit["confidence"] for edit in result.edits.to_pylist() if edit["rule"] == "split-word"]
    assert joins[0] == 1 > joins[1]


def test_a_suggestion_can_be_accepted(file, tmp_path):
    suggestions = listed(tmp_path, TEXT, "suggestions", min_confidence=1.0)
    result = corrected(file, TEXT, first(suggestions, "compu ter"), first(suggestions, "¶"), min_confidence=1.0)
    assert users(result) == [("token", "compu ter", "computer"), ("sentence", "¶", "")]
    assert "the computer in" in texts(result)[0]
    assert "a compu ter to" in texts(result)[1]
    assert len(texts(result)) == 3
    assert result.suggestions["before"].to_pylist().count("compu ter") == 1


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        (JOIN | {"after": "com-puter"}, "We use the com-puter in the morning."),
        (JOIN | {"after": "nasa , LAPTOP"}, "We use the nasa, LAPTOP in the morning."),
        (JOIN | {"rule": "", "after": "abacus"}, "We use the abacus in the morning."),
        (JOIN | {"rule": "", "before": "computer", "after": "abacus"}, "We use the abacus in the morning."),
        ({"source_row": 3, "before": "the", "after": ""}, "We use computer in the morning."),
        ({"source_row": 1, "before": "we", "after": "we"}, "we use the computer in the morning."),
        ({"words": "in the morning", "after": "¶"}, "We use the computer"),
        ({"source_row": 10, "before": "¶"}, "We use the computer in the morning. They sold a computer to the school."),
    ],
)
def test_the_curators_own_text_is_final(file, correction, expected):
    result = corrected(file, TEXT, correction)
    assert unfit(result.documents) == []
    assert texts(result)[0].replace(". they", ". They") == expected
    assert users(result)


def test_a_lemma_a_tag_and_a_zone_can_be_set(file, edits):
    result = corrected(
        file,
        TEXT,
        first(edits, "datum") | {"after": "dataset"},
        {"source_row": 8, "field": "pos", "before": "NOUN", "after": "adv"},
        {"words": "sold a", "field": "zone", "after": "caption"},
    )
    by_token = {row["token"].lower(): row for row in result.tokens.to_pylist()}
    assert (by_token["data"]["lemma"], by_token["morning"]["pos"]) == ("dataset", "ADV")
    assert result.sentences["zone"].to_pylist() == ["body", "caption", "body"]
    assert {("lemma", "datum", "dataset"), ("pos", "NOUN", "ADV"), ("zone", "body", "caption")} <= set(users(result))


def test_a_documents_language_can_be_set(file):
    result = corrected(file, TEXT, {"field": "language", "after": "other"})
    assert result.documents["language"].to_pylist() == ["other"]
    assert "compu ter" in texts(result)[0]
    assert users(result) == [("language", "en", "other")]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(*[st.lists(st.sampled_from([ABOVE, SECOND]), max_size=3)] * 2)
def test_a_rejection_follows_its_text(file, edits, above, between):
    text = " | ".join([*above, FIRST, *between, SECOND, THIRD])
    result = corrected(file, text, first(edits, "compu ter") | {"verdict": "reject"})
    assert [one.lower() for one in texts(result) if "compu ter" in one.lower()] == [
        "we use the compu ter in the morning."
    ]


def test_one_of_several_like_passages_is_told_from_the_others(file, tmp_path):
    text = " | ".join([FIRST] * 15)
    joins = [edit for edit in listed(tmp_path, text) if edit["rule"] == "split-word"]
    for changed, sentence in ((text, 7), (f"{ABOVE} | {text}", 8), (f"{text} | {ABOVE}", 7)):
        result = corrected(file, changed, joins[7] | {"verdict": "reject"})
        assert [at for at, one in enumerate(texts(result)) if "compu ter" in one.lower()] == [sentence]


def test_without_an_anchor_only_a_text_that_stands_once_is_followed(file):
    assert "compu ter" in texts(corrected(file, f"{ABOVE} | {FIRST}", JOIN | {"verdict": "reject"}))[1].lower()
    result = corrected(file, f"{ABOVE} | {TEXT}", JOIN | {"verdict": "reject"})
    assert (users(result), len(unfit(result.documents))) == ([], 1)


def test_a_correction_whose_text_is_gone_is_reported_without_that_text(file, edits):
    # The other `compu ter` is now at the very row that the correction names.
    text = f"{SECOND} | {THIRD}"
    result = corrected(file, text, first(edits, "compu ter") | {"after": "abacus"})
    assert "a computer to" in texts(result)[0]
    assert [str(one) for one in unfit(result.documents)] == [
        "doc, row 4, accept split-word: the text around it is gone, or stands in several places"
    ]
    assert "abacus" not in result.documents["corrections"][0].as_py()


def test_the_corrections_in_an_export_make_it_again(file, edits):
    wishes = [first(edits, "compu ter") | {"verdict": "reject"}, {"words": "in the morning", "after": "¶"}]
    wishes += [JOIN | {"source_row": 2, "before": before} for before in ("gone", "lost")]
    result = corrected(file, TEXT, *wishes)
    file.write_text(as_csv(of_documents(result.documents)[0]), encoding="utf-8")
    again = through_the_gates(TEXT, read(file))
    assert len(unfit(again.documents)) == 2
    assert {name: table.to_pylist() for name, table in again.tables().items()} == {
        name: table.to_pylist() for name, table in result.tables().items()
    }


def test_no_correction_brings_an_address_back(file, tmp_path):
    text = f"write/VERB to/ADP heron @ pond.org for/ADP the/DET compu ter . | {SECOND}"
    result = corrected(
        file,
        text,
        {"source_row": 3, "rule": "mask-email", "before": "heron @ pond.org", "after": "[email]", "verdict": "reject"},
        {"source_row": 3, "before": "heron", "after": "heron"},
        {"source_row": 6, "before": "for", "after": "heron@pond.org", "words": "for the"},
        first(listed(tmp_path, text), "compu ter") | {"verdict": "reject"},
    )
    assert " ".join(texts(result)).lower().startswith("write to [email] [email] the compu ter.")
    assert "heron" not in json.dumps({name: table.to_pylist() for name, table in result.tables().items()}).lower()
    assert "stays masked" in unfit(result.documents)[0].outcome


def test_only_a_documents_own_corrections_bear_on_its_digest(file):
    before = read(saved(file, JOIN, JOIN | {"doc_id": "other"}))
    after = read(saved(file, JOIN | {"doc_id": "other", "verdict": "reject"}, JOIN))
    assert digest(before["doc"]) == digest(after["doc"])
    assert digest(before["other"]) != digest(after["other"])


SHEET = [
    ["Verdict", "note", "doc_id", "source_row", "rule", "before", "after"],
    ["Accept ", "a; b, c", "'007", "1204", "split-word", "caf é", "café"],
    ["", "", "doc", "no row", "", "", ""],
    ["reject", "", "doc", "5.0", "link", "'=1 + 1", "'s"],
    [""] * 7,
]
IN_SHEET = {
    "007": [Correction("007", 1204, "split-word", "caf é", "café", "accept")],
    "doc": [Correction("doc", 5, "link", "=1 + 1", "'s", "reject")],
}


@pytest.mark.parametrize(
    ("encoding", "delimiter", "ending", "lead"),
    [
        ("utf-8", ",", "\n", ""),
        ("utf-8-sig", ";", "\r\n", ""),
        ("cp1252", ";", "\r\n", "sep=;\r\n"),
        ("utf-16", "\t", "\r\n", ""),
        ("utf-8", ",", "\r", ""),
    ],
)
def test_the_file_is_read_however_a_spreadsheet_saved_it(file, encoding, delimiter, ending, lead):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=ending).writerows(SHEET)
    file.write_bytes((lead + out.getvalue()).encode(encoding))
    assert read(file) == IN_SHEET


def test_a_workbook_is_read(tmp_path):
    book = openpyxl.Workbook()
    for row in SHEET:
        book.active.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
    book.save(tmp_path / "corrections.xlsx")
    assert read(tmp_path / "corrections.xlsx") == IN_SHEET


def test_a_character_that_the_spreadsheet_could_not_save_still_matches(file):
    ligature = {"source_row": 2, "rule": "ligature", "before": "?eld", "after": "field", "verdict": "reject"}
    assert "ﬁeld" in texts(corrected(file, "the/DET ﬁeld is/be/AUX dry/ADJ .", ligature))[0].lower()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("'\"=+-1ae,; \nα", min_size=1).map(str.strip) | st.sampled_from(["TRUE", "sept1", "'tis", "''"]))
def test_any_text_is_no_formula_or_number_and_comes_back(file, text):
    assert as_cell(text)[:1] not in list("=+-1")
    correction = Correction("doc", 1, "", text, text, "accept")
    file.write_text(as_csv([correction]), encoding="utf-8", newline="")
    assert read(file) == {"doc": [correction]}


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"verdict": "yes"}, "line 2: the verdict is 'yes'"),
        ({"source_row": "4.5"}, "no row's number"),
        ({"doc_id": ""}, "no doc_id"),
        ({"field": "tag"}, "there are token, lemma, pos"),
        ({"field": "zone", "after": "margin"}, "'margin' is no zone"),
        ({"anchor": "k12"}, "anchor"),
    ],
)
def test_a_faulty_row_is_named(file, fault, message):
    with pytest.raises(UsageError, match=message):
        read(saved(file, JOIN | fault))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "no column doc_id"), (b"doc_id,verdict\n", "no column source_row"), (b"PK\x03\x04..", "cannot be read")],
)
def test_a_file_that_is_no_corrections_is_refused(file, content, message):
    file.write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read(file)
