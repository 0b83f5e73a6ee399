import math
import random

import pytest
from features.described import corpus
from sklearn.feature_extraction.text import TfidfVectorizer

NOUNS = [
    "pond",
    "frog",
    "newt",
    "reed",
    "heron",
    "mud",
    "water",
    "stone",
    "moss",
    "fern",
    "carp",
    "weed",
    "bank",
    "snail",
    "lily",
]


def test_tf_idf_equals_scikit_learn():
    chance = random.Random(1)
    texts = {f"d{n}": " ".join(chance.choices(NOUNS, range(1, 16), k=chance.randint(3, 40))) for n in range(9)}
    vectorizer = TfidfVectorizer()
    matrix = vectorizer.fit_transform(texts.values()).todok()
    names = vectorizer.get_feature_names_out()
    expected = {(f"d{row}", names[column]): value for (row, column), value in matrix.items()}
    found = {(row["doc_id"], row["lemma"]): row["tf_idf"] for row in corpus(texts)["keywords"]}
    assert found == pytest.approx(expected, abs=1e-6)


def test_log_likelihood_of_a_worked_example():
    rows = corpus({"a": "frog " * 8 + "pond pond", "b": "frog frog " + "pond " * 28})["keywords"]
    found = {row["lemma"]: row for row in rows if row["doc_id"] == "a"}
    assert found["frog"]["log_likelihood"] == pytest.approx(2 * (8 * math.log(8 / 2.5) + 2 * math.log(2 / 7.5)))
    assert found["pond"]["log_likelihood"] == pytest.approx(-2 * (2 * math.log(2 / 7.5) + 28 * math.log(28 / 22.5)))
    assert (found["frog"]["log_likelihood_rank"], found["pond"]["log_likelihood_rank"]) == (1, None)


def test_the_best_by_either_score_are_kept_and_ties_go_by_the_alphabet():
    rows = corpus({"a": "pond " * 9 + "newt frog", "b": "pond " * 30}, keywords=1)["keywords"]
    ranks = [(row["lemma"], row["tf_idf_rank"], row["log_likelihood_rank"]) for row in rows if row["doc_id"] == "a"]
    assert ranks == [("pond", 1, None), ("frog", None, 1)]


def test_a_lone_document_has_no_log_likelihood():
    assert [row["log_likelihood"] for row in corpus({"a": "pond frog"})["keywords"]] == [None, None]
