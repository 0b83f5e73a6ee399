import math
from itertools import pairwise

import pytest
from features.described import rebuilt, summed
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmend.errors import UsageError
from lemmend.tasks.features import COLUMNS, RANGES, FeatureOptions, corpus_tables, describe, description, totals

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


@settings(derandomize=True, deadline=None, max_examples=60)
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


def test_tables_too_large_for_memory_are_summed_in_passes(monkeypatch):
    texts = {f"d{n:02}": " , ".join(f"w{n * m % 97}x pond{m % 7}s" for m in range(60)) for n in range(12)}
    shards = [describe(rebuilt({name: text}), OPTIONS) for name, text in texts.items()]
    expected = summed(shards, OPTIONS)
    monkeypatch.setattr(totals, "MAX_KEYS", 20)
    monkeypatch.setattr(description, "PIECE_ROWS", 50)
    asked = []

    def parts(name):
        asked.append(name)
        return (shard.partials[name] for shard in shards)

    sizes = [len(piece) for name, piece in corpus_tables(parts, OPTIONS) if name == "terms"]
    assert set(sizes[:-1]) == {50}
    assert asked.count("phrases") > 5
    assert summed(shards, OPTIONS) == expected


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
        FeatureOptions(**wrong)
