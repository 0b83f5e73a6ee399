import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lemmend.tasks.features.syllables import DICTIONARY, by_rule, syllables


@pytest.mark.parametrize(
    ("word", "count"),
    [
        *[("idea", 3), ("data", 2), ("queue", 1), ("science", 2), ("business", 2), ("state-of-the-art", 4)],
        *[("blorpable", 3), ("snarked", 1), ("glorbes", 1), ("zorbism", 3), ("2019", 1), ("low-", 1)],
    ],
)
def test_syllables(word, count):
    assert syllables(pa.array(["padding", word, "apple"])).tolist() == [2, count, 2]


def test_the_rule_agrees_with_the_dictionary_on_nine_words_in_ten():
    table = pq.read_table(DICTIONARY)
    assert (by_rule(table["word"].combine_chunks()) == table["syllables"].to_numpy()).mean() > 0.9
