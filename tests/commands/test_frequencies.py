"""count, keyness and collocates, against figures worked out on paper and against plain counting."""

import csv
import io
from collections import Counter
from math import log, log2
from pathlib import Path

import duckdb
import numpy as np
import pytest
from commands.written import written_export
from ponds import lemmend as command
from pytest import approx

import lemmend
from lemmend.corpus.database import database

HOSTILE = "x'); DROP TABLE uses; --"
# Prose words: a has 10, b has 6, c has 4.
A = "The green/ADJ frog ate the green/ADJ fly . | Frogs/frog/NOUN like water . | @references Frog frog frog ."
B = "A green/ADJ frog , a green/ADJ pond ."
C = "Water fills the pond ."
METADATA = {
    "a": {"genre": "tale", "year": "1999", HOSTILE: HOSTILE},
    "b": {"genre": "poem", "year": "2005-03", "count": "=1+1"},
    "c": {"genre": "note"},
}


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    return written_export(folder, {"a": A, "b": B}, {"c": C}, metadata=METADATA, stop_words=["Like"])


def rows(export, name, *arguments):
    outcome = command(name, export, *arguments, "--json")
    assert outcome.status == 0, outcome.err
    return outcome.json


def counts(export, *arguments):
    return {row["item"]: row["count"] for row in rows(export, "count", *arguments)}


def test_a_word_has_its_count_rate_range_and_dispersion(export):
    # Shares of the words: 0.5, 0.3, 0.2. Shares of "green": 0.5, 0.5, 0. DP = (0 + 0.2 + 0.2) / 2.
    green, frog, pond, *_ = rows(export, "count")
    assert green == {"item": "green", "count": 4, "per_million": 200_000, "documents": 2, "dispersion": 0.2}
    assert (frog["item"], frog["count"]) == ("frog", 2)
    assert (pond["item"], pond["dispersion"]) == ("pond", 0.5)


def test_what_is_counted(export):
    assert counts(export) == {"green": 4, "frog": 2, "pond": 2, "water": 2, "ate": 1, "fills": 1, "fly": 1, "frogs": 1}
    assert counts(export, "--unit", "lemma", "--min-count", "3") == {"green": 4, "frog": 3}
    assert counts(export, "--zone", "all", "--limit", "1") == {"frog": 5}
    assert sum(counts(export, "--keep-stop-words").values()) == 20
    assert counts(export, "--ngrams", "2", "--where", "genre=poem") == {"green frog": 1, "green pond": 1}
    assert set(counts(export, "--ngrams", "3", "--where", "genre!=tale")) == {"fills the pond"}
    assert counts(export, "ADJ NOUN") == {"ADJ NOUN": 4}
    assert counts(export, "ADJ NOUN", "--unit", "word") == {"green frog": 2, "green fly": 1, "green pond": 1}
    assert counts(export, "the") == {"the": 3}
    assert counts(export, "toad") == {"toad": 0}
    assert counts(export, "toad", "--unit", "word") == {}


def test_each_group_has_its_own_size_and_its_row(export):
    found = rows(export, "count", "lemma=frog", "--by", "genre")
    assert [(row["genre"], row["count"], row["per_million"]) for row in found] == [
        ("note", 0, 0),
        ("poem", 1, approx(1e6 / 6)),
        ("tale", 2, 200_000),
    ]
    firsts = rows(export, "count", "--by", "prose_word_count", "--limit", "1")
    assert [(row["prose_word_count"], row["item"]) for row in firsts] == [(4, "fills"), (6, "green"), (10, "green")]


@pytest.mark.parametrize(
    ("conditions", "documents"),
    [
        (["genre=tale", "genre=note"], "ac"),
        (["genre!=tale", "genre!=note"], "b"),
        (["year>=2000"], "b"),
        (["year<=2005", "token_count>8"], "a"),
        (["year="], "c"),
        (["documents.year="], "abc"),
    ],
)
def test_documents_are_chosen_by_metadata_or_columns(export, conditions, documents):
    found = lemmend.open(export).count("*", by="doc_id", where=conditions)
    assert "".join(found["doc_id"]) == documents


def test_keyness(export):
    found = {row["item"]: row for row in rows(export, "keyness", "--where", "genre=poem")}
    # 2 of 6 words against 2 of 14, where 1.2 and 2.8 are expected.
    assert found["green"] == {
        **{"item": "green", "count": 2, "per_million": approx(1e6 / 3), "documents": 1},
        **{"reference_count": 2, "reference_per_million": approx(1e6 / 7)},
        "log_likelihood": approx(2 * (2 * log(2 / 1.2) + 2 * log(2 / 2.8)), abs=1e-4),
        "log_ratio": approx(log2(14 / 6), abs=1e-4),
    }
    assert (next(iter(found)), list(found)[-1]) == ("green", "water")
    assert found["water"]["log_likelihood"] == approx(-2 * 2 * log(2 / 1.4), abs=1e-4)
    assert found["water"]["log_ratio"] == approx(log2(0.5 / 6 / (2 / 14)), abs=1e-4)
    against = rows(export, "keyness", "--where", "genre=poem", "--against", "genre=note")
    assert (against[0]["reference_count"], against[0]["log_likelihood"]) == (0, approx(4 * log(2 / 1.2), abs=1e-4))


def test_collocates(export):
    # "green" has 4 uses, all within 5 tokens of the 3 uses of the lemma frog, among 20 words.
    scores = {"log_dice": approx(14 + log2(8 / 7), abs=1e-4), "mutual_information": approx(log2(80 / 12), abs=1e-4)}
    assert rows(export, "collocates", "lemma=frog") == [
        {"item": "green", "count": 4, "frequency": 4, "documents": 2, **scores}
    ]
    right = rows(export, "collocates", "green", "--left", "0", "--right", "9", "--min-count", "1")
    assert {row["item"]: row["count"] for row in right} == {"frog": 2, "ate": 1, "fly": 1, "pond": 1}
    assert rows(export, "collocates", "toad") == []


def test_random_text_gives_what_plain_counting_gives(tmp_path):
    rng, words = np.random.default_rng(0), ["frog", "toad", "newt", "pond", "the", ","]
    texts = {f"d{n}": [[*rng.choice(words, rng.integers(1, 9)), "heron"] for _ in range(n + 9)] for n in range(6)}
    parts = [{name: " | ".join(map(" ".join, texts[name])) for name in list(texts)[at : at + 2]} for at in (0, 2, 4)]
    corpus = lemmend.open(written_export(tmp_path, *parts))
    pairs = {
        name: Counter(" ".join(s[at : at + 2]) for s in text for at in range(len(s) - 1))
        for name, text in texts.items()
    }
    sizes = np.array([sum(word != "," for sentence in text for word in sentence) for text in texts.values()])
    found = corpus.count(ngrams=2, zone="all")
    assert set(found["item"]) == {pair for own in pairs.values() for pair in own if not {"the", ","} & {*pair.split()}}
    for row in found.itertuples(index=False):
        uses = np.array([own[row.item] for own in pairs.values()])
        assert (row[1], row.documents) == (uses.sum(), np.count_nonzero(uses))
        assert row.dispersion == approx(abs(uses / uses.sum() - sizes / sizes.sum()).sum() / 2, abs=1e-4)

    sentences = [sentence for text in texts.values() for sentence in text]
    near = Counter(word for s in sentences for at, word in enumerate(s) if "frog" in s[max(at - 1, 0) : at + 3])
    found = corpus.collocates("frog", window=(2, 1), zone="all")
    assert dict(zip(found["item"], found["count"], strict=True)) == {w: near[w] for w in [*words[1:4], "heron"]}


def test_a_part_with_no_text_and_a_group_with_no_words_do_no_harm(tmp_path):
    corpus = lemmend.open(written_export(tmp_path, {"a": ""}, {"b": B, "c": "@references Frog ."}))
    found = corpus.count("[]{0,1} frog", by="doc_id")
    assert (found["count"].tolist(), found["per_million"].isna().tolist()) == ([0, 1, 0], [True, False, True])
    assert corpus.count(ngrams=2)["count"].tolist() == [1, 1]
    assert corpus.collocates("frog")["item"].tolist() == ["green"]


def test_a_table_csv_and_a_frame_say_the_same(export):
    frame = lemmend.open(export).keyness({"genre": ["poem", "note"]}, unit="lemma")
    arguments = ("keyness", export, "--where", "genre=poem", "--where", "genre=note", "--unit", "lemma")
    assert command(*arguments, "--json").json == frame.to_dict("records")
    assert list(csv.DictReader(io.StringIO(command(*arguments, "--csv").out))) == frame.astype(str).to_dict("records")
    assert command("count", export, "--limit", "1").out.splitlines() == [
        "item   count  per_million  documents  dispersion",
        "green      4   200,000.00          2        0.20",
    ]


def test_values_stay_text(export):
    found = rows(export, "count", "frog", "--by", HOSTILE, "--where", f"{HOSTILE}={HOSTILE}")
    assert [(row[HOSTILE], row["count"]) for row in found] == [(HOSTILE, 1)]
    assert counts(export, "x';--") == {"x';--": 0}
    assert command("count", export, "frog", "--by", "count", "--csv").out.splitlines()[1].startswith("'=1+1,frog,1,")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["count", "--by", "gnere"], "Did you mean genre?"),
        (["count", "--where", "genre=epic"], "note, poem, tale"),
        (["count", "--where", "genre"], "COLUMN=VALUE"),
        (["count", "--where", "genre=note", "--where", "year>0"], "No document has"),
        (["count", "frog", "--ngrams", "2"], "not both"),
        (["count", "--ngrams", "0"], "from 1 to"),
        (["count", "--limit", "-1"], "0 or more"),
        (["keyness", "--where", "language=en"], "No document is left"),
        (["keyness", "--where", "genre=tale", "--zone", "references"], "has no words"),
        (["collocates", "frog", "--window", "0"], "window"),
    ],
)
def test_mistakes_are_named(export, arguments, message):
    outcome = command(arguments[0], export, *arguments[1:], "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_format_1_is_counted_as_its_own_tables_have_it():
    corpus = lemmend.open(Path(__file__).parents[1] / "fixtures" / "release-1")
    documents = corpus.pandas("documents")
    found = corpus.count(by="doc_id", keep_stop_words=True).groupby("doc_id")["count"].sum()
    assert found.tolist() == documents["prose_word_count"].tolist()
    assert len(corpus.keyness({"doc_id": documents["doc_id"][0]})) > 0 < len(corpus.collocates("the"))


def test_duckdb_reads_no_file_and_fetches_no_extension(tmp_path):
    (tmp_path / "a.csv").write_text("a\n1\n")
    with database() as db:
        with pytest.raises(duckdb.PermissionException):
            list(db.rows("FROM read_csv($path)", path=str(tmp_path / "a.csv")))
        _, found = db.rows("SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'")
        assert found["value"].to_pylist() == ["false", "false"]
