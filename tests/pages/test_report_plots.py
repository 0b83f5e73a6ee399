import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmend.tasks.export.report_plots import histogram


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(-(10**9), 10**9).map(lambda number: number / 1000), min_size=1, max_size=300))
def test_every_value_is_in_one_of_a_few_bins(values):
    plot = histogram("", np.array([*values, np.nan]))
    assert sum(plot.counts) == len(values)
    assert len(plot.counts) <= 35


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 10**8), min_size=1))
def test_every_length_is_in_a_logarithmic_bin(lengths):
    assert sum(histogram("", np.array(lengths, float), logarithmic=True).counts) == len(lengths)


def test_a_far_off_value_does_not_squeeze_the_rest():
    plot = histogram("", np.array([*np.linspace(10, 30, 200), 5000]))
    assert [plot.edges[tick] for tick in plot.ticks] == ["10", "15", "20", "25", "≥30"]


def test_nothing_measured_is_no_plot():
    assert histogram("", np.array([np.nan])) is None
