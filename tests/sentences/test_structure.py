"""Titles, zones, paragraphs and references, in an article and a report of our own."""

import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import repaired, texts
from tables import tsv

import lemmend
from lemmend.settings import Settings
from lemmend.tasks import validate
from lemmend.text import clean, sentences

# A block a line, tagged as in tables.py, with ` | ` between its sentences.
ARTICLE = """\
Journal of/ADP Rural/ADJ Water Supply , Vol . 7 , No . 2 , 2021
Research Article
Seasonal/ADJ failure of/ADP hand pumps in/ADP the/DET villages of/ADP northern/ADJ Malawi/PROPN
Maria/PROPN Santos/PROPN 1 , David/PROPN Chen/PROPN 2 and/CCONJ Peter/PROPN Wilson/PROPN 1
1 Department/PROPN of/ADP Civil/PROPN Engineering/PROPN , University/PROPN of/ADP Porto/PROPN , Porto/PROPN , Portugal/PROPN
2 School/PROPN of/ADP Public/PROPN Health/PROPN , Fudan/PROPN University/PROPN , Shanghai/PROPN , China/PROPN
Abstract
Hand pumps supply/VERB most/ADJ rural/ADJ households in/ADP the/DET region with/ADP water . | We/PRON visited/VERB 240 pumps in/ADP two/NUM seasons and/CCONJ recorded/VERB their/PRON condition . | Our/PRON results show/VERB that/SCONJ failures double/VERB in/ADP the/DET dry/ADJ season .
Keywords : water supply ; maintenance ; drought
1 . Introduction
Many/ADJ pumps stop/VERB working/VERB within/ADP five/NUM years of/ADP their/PRON installation [ 1 ] . | The/DET causes of/ADP these/DET failures are/AUX poorly/ADV understood/VERB , and/CCONJ few/ADJ studies have/AUX followed/VERB them/PRON over/ADP time .
In/ADP this/DET study we/PRON asked/VERB whether/SCONJ the/DET season affects/VERB the/DET rate of/ADP failure [ 2 ] .
2 . Methods
2.1 . Threats to/ADP validity
The/DET villages were/AUX chosen/VERB by/ADP the/DET district office , which/PRON may/AUX have/AUX biased/VERB the/DET sample . | We/PRON therefore/ADV compared/VERB them/PRON with/ADP the/DET census .
Table 1 . Condition of/ADP the/DET pumps by/ADP district .
District Pumps Working/ADJ Repaired/ADJ
North 82 61 ( 74.4 ) Yes/INTJ
Central/ADJ 91 55 ( 60.4 ) No/INTJ
South 67 49 ( 73.1 ) Yes/INTJ
3 . Results
The/DET share of/ADP broken/ADJ pumps rose/VERB from/ADP 15 % to/ADP 31 % between/ADP the/DET two/NUM visits . | Deep/ADJ wells were/AUX affected/VERB less/ADV often/ADV than/ADP shallow/ADJ ones .
References
1 . Banda/PROPN K , Moyo/PROPN T . Why/SCONJ pumps fail/VERB . Water/PROPN Res/PROPN . 2015 ; 12 : 1998 – 2004 . doi : 10.1234\\/wr.2015.77
2 . Olsen/PROPN P , Tembo/PROPN J . Wells in/ADP dry/ADJ years . J Hydrol/PROPN . 2009 ; 3 : 11 – 19 .
"""  # noqa: E501


def printed(block):
    words = " ".join(re.sub(r"/[A-Z]+$", "", word).replace("\\/", "/") for word in block.split() if word != "|")
    return re.sub(r" ([.,;:%)\]])|([(\[]) ", r"\1\2", words)


def as_the_reader_has(blocks):
    """Lower case, and a break only after a stop."""
    lowered = re.sub(r"\S+?(?=/[A-Z]+\s|\s)", lambda word: word[0] if word[0][0] == "/" else word[0].lower(), blocks)
    return " ".join(lowered.replace(" .\n", " . | ").split()).removesuffix(" |")


def run(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    chosen = Settings()
    shard, _ = validate.read_shard(validate.discover([folder], chosen.read, folder).sources, chosen.read)
    return sentences.rebuild(clean.clean(shard, chosen.repair), chosen.repair)


def carrel(folder, blocks, width=70, **more):
    page = "\n".join(textwrap.fill(printed(block), width) for block in blocks.splitlines())
    return run(folder, {"pos/doc.pos": tsv(as_the_reader_has(blocks)), "txt/doc.txt": page, **more})


@pytest.fixture(scope="module")
def alone():
    return repaired(as_the_reader_has(ARTICLE))


@pytest.fixture(scope="module")
def with_text(tmp_path_factory):
    return carrel(tmp_path_factory.mktemp("carrel"), ARTICLE)


@pytest.fixture(params=["alone", "with_text"])
def article(request):
    return request.getfixturevalue(request.param)


def row(result, words):
    return next(row for row in result.sentences.to_pylist() if words in row["text"].lower())


def test_the_title_and_the_authors_are_found(article):
    (document,) = article.documents.to_pylist()
    assert document["title"].lower() == "seasonal failure of hand pumps in the villages of northern malawi"
    assert document["author"] == "Maria Santos; David Chen; Peter Wilson"
    assert row(article, "fudan")["text"].lower() == "2 school of public health, fudan university, shanghai, china"


def test_metadata_outranks_the_text(tmp_path):
    result = carrel(tmp_path, ARTICLE, **{"bib/doc.bib": "id\tauthor\ttitle\ndoc\t\tPumps\n"})
    (document,) = result.documents.to_pylist()
    assert (document["title"], document["author"]) == ("Pumps", "Maria Santos; David Chen; Peter Wilson")


def test_a_web_page_has_its_title_and_authors_below_the_menus(tmp_path):
    lines = ARTICLE.splitlines()
    menus = ["Skip to/ADP content", "Rural/ADJ Water Supply", "Home", "Past/ADJ Issues", "Log in/ADP"]
    authors = ["Maria/PROPN Santos/PROPN", "Porto/PROPN University/PROPN", "David/PROPN Chen/PROPN", "Fudan University"]
    blocks = [lines[2], *menus, lines[2], *authors, *lines[6:]]
    page = "\n\n".join(map(printed, blocks))
    result = run(tmp_path, {"pos/doc.pos": tsv(as_the_reader_has("\n".join(blocks) + "\n")), "txt/doc.txt": page})
    assert result.documents.select(["title", "author"]).to_pylist() == [
        {"title": printed(lines[2]), "author": "Maria Santos; David Chen"}
    ]
    assert row(result, "past issues")["zone"] == "front"


def test_prose_with_no_title_gets_none():
    result = repaired(as_the_reader_has(ARTICLE[ARTICLE.index("Many/") : ARTICLE.index("2 . Methods")]))
    assert result.documents.select(["title", "author"]).to_pylist() == [{"title": None, "author": None}]
    assert set(result.sentences["zone"].to_pylist()) == {"body"}


def test_headings_are_whole_and_nothing_else_is_one(article):
    headings = [row["text"].lower() for row in article.sentences.to_pylist() if row["zone"] == "heading"]
    assert headings == [
        "abstract",
        "1. introduction",
        "2. methods",
        "2.1. threats to validity",
        "3. results",
        "references",
    ]


def test_a_heading_may_take_two_lines(tmp_path):
    heading = "Choice of/ADP the/DET villages and/CCONJ of/ADP the/DET pumps for/ADP the/DET second/ADJ visit"
    blocks = ARTICLE.replace("Threats to/ADP validity", heading)
    page = "\n".join(textwrap.fill(printed(block), 45 if heading in block else 70) for block in blocks.splitlines())
    result = run(tmp_path, {"pos/doc.pos": tsv(as_the_reader_has(blocks)), "txt/doc.txt": page})
    assert row(result, "second visit")["text"] == row(result, "the census")["section"] == f"2.1. {printed(heading)}"


def test_a_numbered_heading_may_run_into_its_paragraph(tmp_path):
    result = carrel(tmp_path, ARTICLE.replace("validity\n", "validity . | "))
    assert row(result, "the census")["section"] == "2.1. Threats to validity."


def test_each_part_has_its_zone(article):
    zones = {
        "rural water": "front",
        "we visited": "abstract",
        "keywords": "front",
        "with the census": "body",
        "condition of the pumps": "caption",
        "60.4": "table",
        "deep wells": "body",
        "dry years": "references",
    }
    assert {words: row(article, words)["zone"] for words in zones} == zones


def test_references_have_their_years_and_dois(article):
    assert article.references.select(["number", "year", "doi"]).to_pylist() == [
        {"number": 1, "year": 2015, "doi": "10.1234/wr.2015.77"},
        {"number": 2, "year": 2009, "doi": None},
    ]


def test_paragraphs_come_from_the_source_text(with_text, alone):
    first, second, third = (row(with_text, words)["paragraph_id"] for words in ("many pumps", "the causes", "we asked"))
    assert first == second == third - 1
    assert with_text.sentences["paragraph_id"][0].as_py() == 1
    assert alone.sentences["paragraph_id"].null_count == len(alone.sentences)


@pytest.mark.parametrize("width", range(52, 60))
def test_a_line_may_wrap_inside_a_name(tmp_path, width):
    sentence = (
        "The/DET plan was/AUX sent/VERB in/ADP June/PROPN to/ADP the/DET Regional/PROPN Water/PROPN Users/PROPN "
        "Advisory/PROPN Councils/PROPN , which/PRON met/VERB twice/ADV ."
    )
    assert texts(carrel(tmp_path, " | ".join([sentence] * 4) + "\n", width)) == [printed(sentence)] * 4


def test_a_recorded_paragraph_is_never_joined(tmp_path):
    def paragraph(text):
        rows = (f"{at}\t{word}\t{word}\tNOUN\t_\t_\t_\t_\t_\t_\n" for at, word in enumerate(text.split(), 1))
        return f"# newpar\n{''.join(rows)}\n"

    pieces = ["The work of the board is described by Smith et al.", "( 2004 ) and in", "the annex to this report ."]
    result = run(tmp_path, {"doc.conllu": "".join(map(paragraph, pieces))})
    assert result.sentences["paragraph_id"].to_pylist() == [1, 2, 3]


def test_a_contents_list_is_read_line_by_line():
    entries = ["first/ADJ steps", "cleaning/VERB the/DET filter", "changing/VERB the/DET belt", "faults"]
    listed = " ".join(f"{entry} ............ {page}" for page, entry in enumerate(entries, 3))
    result = repaired(f"contents {listed} this/DET guide tells/VERB you/PRON how/SCONJ the/DET pump works/VERB .")
    assert re.fullmatch(r"cleaning the filter ?\.+ ?4", row(result, "filter")["text"].lower())
    assert (row(result, "filter")["zone"], row(result, "guide")["zone"]) == ("table", "body")


def test_a_label_with_no_stop_is_a_sentence_of_the_caption():
    result = repaired(as_the_reader_has(ARTICLE.replace("Table 1 . ", "Table 1 ")))
    captions = [row["text"].lower() for row in result.sentences.to_pylist() if row["zone"] == "caption"]
    assert captions[:2] == ["table 1", "condition of the pumps by district."]


def test_a_second_run_keeps_the_breaks(alone):
    tokens = alone.tokens.select(["doc_id", "sentence_id", "token_id", "token", "lemma", "pos"])
    again = lemmend.repair(tokens.rename_columns(["id", "sid", "tid", "token", "lemma", "pos"]))
    assert "sentence" not in again.edits["field"].to_pylist()


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(ARTICLE.splitlines(keepends=True)), min_size=1, max_size=6))
def test_a_document_is_read_alike_beside_any_other(alone, blocks):
    other = as_the_reader_has("".join(blocks))
    together = repaired({"a": other, "doc": as_the_reader_has(ARTICLE), "z": other})
    assert [row for row in together.sentences.to_pylist() if row["doc_id"] == "doc"] == alone.sentences.to_pylist()


def test_a_declaration_within_a_reference_list_is_no_reference():
    declaration = (
        "The/DET authors declare/VERB that/SCONJ the/DET work was/AUX done/VERB without/ADP any/DET payment that/PRON "
        "could/AUX be/AUX taken/VERB as/ADP a/DET reason to/PART doubt/VERB its/PRON results .\n"
    )
    entries = ARTICLE[ARTICLE.index("1 . Banda") :]
    blocks = ARTICLE.removesuffix(entries) + re.sub(r"(?m)^\d \. ", "", entries * 2 + declaration + entries * 2)
    result = repaired(as_the_reader_has(blocks))
    assert (row(result, "without any payment")["zone"], row(result, "dry years")["zone"]) == ("back", "references")
