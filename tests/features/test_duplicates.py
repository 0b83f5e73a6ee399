import random

import pytest
from features.described import corpus


def words(seed, count=1500):
    return [f"w{number}" for number in random.Random(seed).choices(range(5000), k=count)]


def jaccard(one, other):
    runs = [{tuple(text[start : start + 5]) for start in range(len(text) - 4)} for text in (one, other)]
    return len(runs[0] & runs[1]) / len(runs[0] | runs[1])


def marked(texts, **options):
    rows = corpus({name: " ".join(text) for name, text in texts.items()}, **options)["duplicates"]
    return {row["doc_id"]: (row["duplicate_of"], row["kind"], row["similarity"]) for row in rows}


def test_copies_point_to_the_first():
    first = words(1)
    edited = first[:1420] + words(2, 80)
    found = marked({"a": first, "b": words(3), "c": first, "d": edited, "e": edited, "f": first[:700] + words(4, 800)})
    assert found == {
        "c": ("a", "exact", 1),
        "d": ("a", "near", pytest.approx(jaccard(first, edited), abs=0.08)),
        "e": ("d", "exact", 1),
    }


@pytest.mark.parametrize("length", [40, 400])
def test_estimates_are_unbiased_for_short_and_long_texts(length):
    texts = {}
    for seed in range(40):
        texts[f"{seed}a"] = words(seed, length)
        texts[f"{seed}b"] = words(seed, length * 9 // 10) + words(seed + 100, length // 10)
    found = marked(texts, near_duplicate=0.6)
    assert {name: row[0] for name, row in found.items()} == {f"{seed}b": f"{seed}a" for seed in range(40)}
    assert sum(row[2] for row in found.values()) / 40 == pytest.approx(jaccard(texts["0a"], texts["0b"]), abs=0.025)


def test_tiny_and_empty_documents_are_not_alike_for_being_tiny():
    found = marked({"a": ["Rain"], "b": ["Snow"], "c": [], "d": [], "e": ["Rain"]})
    assert found == {"e": ("a", "exact", 1)}


def test_case_and_punctuation_make_a_near_duplicate():
    first = words(1, 30)
    assert marked({"a": first, "b": [word.upper() for word in first] + ["!"]}) == {"b": ("a", "near", 1)}
