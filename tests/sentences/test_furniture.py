"""Furniture and its look-alikes, set into the prose of the gold set."""

import functools
import re
import textwrap

import pytest
from tables import rows, tsv

from evaluation.sets import GOLD, ReferenceSet, repaired
from lemmend.settings import Settings

RULES = ("page-number", "running-head", "line-number")
PAGE = 230


@functools.cache
def prose():
    """Tokens as `word/lemma/TAG`, from texts that have no numbers left."""
    lines = [
        line for name in ("report", "news", "story") for line in (GOLD / "pos" / f"{name}.pos").open(encoding="utf-8")
    ]
    cells = [line.rstrip("\n").split("\t")[3:] for line in lines if not line.startswith("id\t")]
    return ["/".join(row) for row in cells if not re.search(r"[\d/@|]", row[0])][: 7 * PAGE + 100]


def word(item):
    return item.partition("/")[0] or item


def paged(insert, between_sentences=False):
    """The prose with `insert(page)` about every PAGE tokens, on a line of its own."""
    tokens, parts, start = prose(), [], 0
    for page in range(len(tokens) // PAGE):
        ends = range((page + 1) * PAGE, len(tokens))
        # Now and then a page ends with its sentence.
        stopped = between_sentences or page == 5
        fits = (at for at in ends if word(tokens[at]).isalpha() and stopped == (word(tokens[at - 1]) == "."))
        end = next(fits, len(tokens))
        parts += [*tokens[start:end], "\n", insert(page), "\n"]
        start = end
    return " ".join([*parts, *tokens[start:]])


@pytest.fixture
def repair(tmp_path):
    """The removals from a text and what is left of it. With `lines`, the text with its line ends is its txt/."""

    def run(text, lines=False):
        flat = " ".join(text.split())
        printed = (" ".join(row[3] for row in rows(line)) for line in text.split("\n"))
        files = {"pos/doc.pos": tsv(flat), "extracted/doc.txt": "\n".join(textwrap.fill(line) for line in printed)}
        for name, content in (files | {"gold.jsonl": ""}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        (tables,) = repaired(ReferenceSet(tmp_path).shards(Settings(), lines), Settings())
        removed = [edit["before"].lower() for edit in tables["edits"].to_pylist() if edit["rule"] in RULES]
        return removed, " ".join(tables["sentences"]["text"].to_pylist()).lower()

    return run


@pytest.mark.parametrize("lines", [False, True])
def test_page_numbers_go(repair, lines):
    removed, _ = repair(paged(lambda page: str(41 + page)), lines)
    assert len(removed) >= 5
    assert set(removed) <= set(map(str, range(41, 49)))


@pytest.mark.parametrize(
    "phrase", ["from/ADP 40 to/ADP 44 percent", "within/ADP 44 days/day/NOUN", "clause 44", "≥ 44"]
)
def test_a_number_that_reads_well_stays_though_its_page_has_no_other(repair, phrase):
    removed, _ = repair(paged(lambda page: phrase if page == 3 else str(41 + page)))
    assert removed
    assert "44" not in removed


def test_a_small_count_stays(repair):
    removed, _ = repair(paged(lambda page: "5 pumping/VERB stations/NOUN" if page == 3 else str(2 + page)))
    assert "5" not in removed


def test_with_source_text_a_number_inside_a_line_stays(repair):
    text = paged(lambda page: str(41 + page)).replace("\n 44 \n", "44")
    assert "44" in repair(text)[0]
    removed, _ = repair(text, lines=True)
    assert "43" in removed
    assert "44" not in removed


def test_a_word_broken_by_a_page_number_is_mended(repair):
    _, text = repair(paged(lambda page: "en44 tirely/ADV" if page == 3 else str(41 + page)))
    assert " entirely " in text


@pytest.mark.parametrize("lines", [False, True])
def test_running_heads_go(repair, lines):
    head = "rural studies quarterly 2020 , page {} of 8".format
    removed, text = repair(paged(lambda page: head(page + 2)), lines)
    assert removed == [head(page) for page in range(2, 9)]
    assert not re.search(r"\d", text)


def test_a_head_with_a_bare_number_goes(repair):
    head = "otieno et al . lake research ( 2020 ) 4:17 {}".format
    assert repair(paged(lambda page: head(page + 2)))[0] == [head(page) for page in range(2, 9)]


def test_the_caption_of_a_long_table_stays_beside_the_head(repair):
    _, text = repair(paged(lambda page: f"rural studies quarterly 2020 , page {page + 2} of 8 table 1 wells by county"))
    assert text.count("table 1") == 7


def test_a_mention_of_the_journal_stays(repair):
    text = paged(lambda page: f"rural studies quarterly 2020 , page {page + 2} of 8")
    _, left = repair(text.replace("museum", "rural studies quarterly 2020 , page 31 museum", 1))
    assert re.findall(r"rural studies quarterly.{14}", left) == ["rural studies quarterly 2020, page 31"]


def test_with_source_text_a_phrase_inside_lines_stays(repair):
    text = paged(lambda page: f"rural studies quarterly 2020 , page {page + 2} of 8").replace("\n", "")
    assert repair(text)[0]
    assert not repair(text, lines=True)[0]


@pytest.mark.parametrize("lines", [False, True])
@pytest.mark.parametrize(
    "content",
    [
        "{n}",
        "{n} .",
        "experiment {n}",
        "statement of accounts {year}",
        "the harvest of {year} was poorer than usual .",
        "nothing in bylaw {n} binds the crown .",
        "lot {n} : culverts ( € {cost} thousand )",
        "maps are kept online ( at https://maps.example.org/lake ) .",
        "drawing © 2011 the lake trust , used by permission .",
        "rainfall in {year} station wet dry alder {cost} 12 birch 7 {cost} cedar {cost} {cost}",
    ],
)
def test_content_that_recurs_between_sentences_stays(repair, content, lines):
    text = paged(
        lambda page: content.format(n=page + 1, year=1961 + page, cost=page * 37 % 91 + 5), between_sentences=True
    )
    assert repair(text, lines)[0] == []


def test_a_citation_that_recurs_stays(repair):
    text = paged(lambda page: f"( otieno et al . , {2011 + page} )", between_sentences=True)
    assert repair(re.sub(r"(\S+) \n (.*?) \n", r"\2 \1", text))[0] == []


def numbered_lines():
    lines, width = [[]], 0
    for item in prose()[:400]:
        if width > 70 and word(item).isalpha():
            lines, width = [*lines, []], 0
        lines[-1].append(item)
        width += len(word(item)) + word(item).isalpha()
    return [f"{number} {' '.join(line)}" for number, line in enumerate(lines, 7)]


@pytest.mark.parametrize("lines", [False, True])
def test_line_numbers_go_and_the_numbers_in_the_lines_stay(repair, lines):
    numbered = numbered_lines()
    numbered[5] = numbered[5].replace("/ADP ", "/ADP 300 ", 1)
    assert re.findall(r"\d+", repair("\n".join(numbered), lines)[1]) == ["300"]


def test_a_line_that_holds_its_own_number_keeps_it(repair):
    numbered = numbered_lines()
    numbered[5] = numbered[5].replace("/ADP ", "/ADP 12 ", 1)
    assert set(re.findall(r"\d+", repair("\n".join(numbered))[1])) == {"12"}


def test_verses_and_rows_keep_their_numbers(repair):
    verses = " ".join(prose()[:600]).split(" ././PUNCT ")
    assert repair(" . ".join(f"{number} {verse}" for number, verse in enumerate(verses, 1)))[0] == []
    assert repair(" ".join(f"{n} pump with a steel handle and a concrete apron" for n in range(1, 30)))[0] == []
