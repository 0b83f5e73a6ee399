from collections import Counter

import numpy as np
import pytest
from features.described import document
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmend.tasks.features.diversity import diversity
from lemmend.tasks.features.groups import Groups


def factors(words):
    count, seen, length = 0, set(), 0
    for word in words:
        seen.add(word)
        length += 1
        if 100 * len(seen) <= 72 * length:
            count, seen, length = count + 1, set(), 0
    return count + ((1 - len(seen) / length) / 0.28 if length else 0)


def by_definition(words):
    size, nan = len(words), float("nan")
    windows = [len(set(words[start : start + 50])) / 50 for start in range(size - 49)]
    repeats = len(set(words)) < size
    return {
        "ttr": len(set(words)) / size if size else nan,
        "mattr": np.mean(windows) if windows else nan,
        "mtld": (size / factors(words) + size / factors(words[::-1])) / 2 if windows and repeats else nan,
        "yule_k": 1e4 * (sum(n * n for n in Counter(words).values()) - size) / size**2 if size else nan,
    }


SHAPES = st.tuples(st.sampled_from([0, 1, 49, 50, 51, 300, 9000]), st.sampled_from([1, 3, 60, 400, 3000, 10**8]))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(SHAPES, min_size=1, max_size=5), st.integers(0, 1000))
def test_measures_equal_their_definitions(shapes, seed):
    random = np.random.default_rng(seed)
    texts = [random.integers(types, size=size) for size, types in shapes]
    _, measures = diversity(np.concatenate(texts), Groups(np.array([len(text) for text in texts])))
    for number, text in enumerate(texts):
        found = {name: values[number] for name, values in measures.items()}
        assert found == pytest.approx(by_definition(text.tolist()), nan_ok=True)


def test_a_worked_example():
    # The ratio falls to 3/5 at every fifth word, so sixty words are twelve factors either way.
    row = document("red green blue " * 20)
    assert (row["mtld"], row["mattr"]) == (5, 3 / 50)
