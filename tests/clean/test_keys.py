import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st
from repairs import repaired

from lemmend.text.keys import KeyTable, Spelt, key_of, keys_of

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@QUICK
@given(st.lists(st.text("ab-é中\0", max_size=8), max_size=6), st.integers(0, 2))
def test_the_parts_of_words_have_the_keys_of_their_own_spellings(words, skipped):
    spelt = Spelt(pa.array(words, pa.string())[skipped:])
    owners, starts, ends = spelt.parts()
    parts = [(owner, part) for owner, word in enumerate(words[skipped:]) for part in word.split("-")]
    assert list(zip(owners, spelt.slices(starts, ends).to_pylist(), strict=True)) == parts
    assert spelt.keys(starts, ends).tolist() == [key_of(part) for _, part in parts]
    assert spelt.lengths(starts, ends).tolist() == [len(part) for _, part in parts]


def test_a_table_finds_its_keys_as_it_grows_and_no_others():
    keys = keys_of(pa.array(map(str, range(12_000))))
    # These all want the last slot.
    keys[:50] = np.iinfo(np.uint64).max - np.arange(50, dtype=np.uint64)
    table = KeyTable(keys[:100])
    table.add(keys[100:9000])
    numbers = [*range(1, 9001), *[0] * 3000]
    assert table.find(keys).tolist() == list(map(table.number, keys.tolist())) == numbers


def test_two_tokens_with_one_key_stay_apart():
    # Thue and Morse's sequence and its opposite defeat every key of this kind.
    twins = ["".join(letters[at.bit_count() % 2] for at in range(2048)) for letters in ("ab", "ba")]
    assert len(set(keys_of(pa.array(twins)))) == 1
    assert repaired("see {} and {}".format(*twins)).tokens["token"].to_pylist()[1::2] == twins
