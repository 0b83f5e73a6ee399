import math
from itertools import pairwise

import pytest
from features.described import rebuilt, summed
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmend.corpus import database
from lemmend.errors import UsageError
from lemmend.settings import parse
from lemmend.tasks.features import COLUMNS, RANGES, FeatureOptions, corpus_tables, describe, description

OPTIONS = FeatureOptions(keywords=3, min_term_count=1)
PIECES = [
    *[
        "the/DET",
        "The/DET",
        "pond",
        "Pond/Pond/PROPN",
        "ponds/pond/NOUN",
        "frog",
        "deep/ADJ",
        "swim/VERB",
        "n’t/PART",
        "2019",
        ".",
        ",",
        "(",
        ")",
        "[",
        "]",
        "3",
    ],
    *["=/SYM", "naïveté", "池", "qzx", "İ", "-", "a-", "water level ( WL )", "frog pond " * 30, "[email]"],
]
SENTENCE = st.tuples(
    st.sampled_from(["", "", "@front ", "@references "]), st.lists(st.sampled_from(PIECES), min_size=1)
)
TEXT = st.lists(SENTENCE, max_size=5).map(lambda found: " | ".join(zone + " ".join(words) for zone, words in found))
CORPUS = st.lists(TEXT, min_size=1, max_size=4).map(lambda texts: {f"d{n}": t for n, t in enumerate(texts + texts[:1])})


def rows(shards):
    names = shards[0].partials
    return {
        "sentences": [row for shard in shards for row in shard.sentences.to_pylist()],
        "documents": [row for shard in shards for row in shard.documents.to_pylist()],
        **{f"partial {name}": [row for shard in shards for row in shard.partials[name].to_pylist()] for name in names},
        **summed(shards, OPTIONS),
    }


@settings(derandomize=True, deadline=None, max_examples=15)
@given(CORPUS, st.lists(st.integers(0, 5), max_size=3))
def test_values_are_in_range_and_do_not_depend_on_sharding(texts, cuts):
    together = rows([describe(rebuilt(texts, ["d1"]), OPTIONS)])
    items = list(texts.items())
    pieces = [dict(items[start:end]) for start, end in pairwise([0, *sorted(cuts), len(items)])]
    assert rows([describe(rebuilt(piece, ["d1"]), OPTIONS) for piece in pieces]) == together

    for table, columns in RANGES.items():
        for name, (lowest, highest) in columns.items():
            for value in {row[name] for row in together[table]} - {None}:
                assert math.isfinite(value), name
                assert (lowest is None or value >= lowest) and (highest is None or value <= highest), name
    assert sum(row["count"] for row in together["vocabulary"]) == len(rebuilt(texts).tokens)


def test_the_tables_are_the_same_whatever_the_pieces(monkeypatch):
    texts = {f"d{n:02}": " , ".join(f"w{n * m % 97}x pönd{m % 7}s" for m in range(60)) for n in range(12)}
    shards = [describe(rebuilt({name: text}), OPTIONS) for name, text in texts.items()]
    expected = summed(shards, OPTIONS)
    monkeypatch.setattr(database, "BATCH_ROWS", 7)
    monkeypatch.setattr(description, "PIECE_ROWS", 50)
    pieces = corpus_tables(lambda name: (shard.partials[name] for shard in shards), OPTIONS)
    assert {len(piece) for name, piece in pieces if name == "terms"} == {50, len(expected["terms"]) % 50}
    assert summed(shards, OPTIONS) == expected
    assert [row["term"] for row in expected["terms"]] == sorted(row["term"] for row in expected["terms"])


def test_a_partial_that_cannot_be_read_stops_the_sums_with_its_own_error():
    shard = describe(rebuilt({"a": "pond"}), OPTIONS)

    def parts(name):
        yield shard.partials[name]
        if name == "lemmas":
            raise FileNotFoundError(name)

    with pytest.raises(FileNotFoundError, match="lemmas"):
        list(corpus_tables(parts, OPTIONS))


def test_every_column_is_described():
    before = rebuilt({"a": "pond"})
    shard = describe(before, OPTIONS)
    found = {name: piece.column_names for name, piece in corpus_tables(lambda name: [shard.partials[name]], OPTIONS)}
    found["sentences"] = shard.sentences.column_names[before.sentences.num_columns :]
    found["documents"] = shard.documents.column_names[before.documents.num_columns :]
    assert found == {table: list(columns) for table, columns in COLUMNS.items()}


@pytest.mark.parametrize(
    "wrong",
    [{"prose_zones": frozenset({"bodies"})}, {"prose_zones": frozenset()}, {"keywords": 0}, {"near_duplicate": 80}],
)
def test_wrong_options_are_refused(wrong):
    with pytest.raises(UsageError, match=next(iter(wrong))):
        parse({"features": wrong})
