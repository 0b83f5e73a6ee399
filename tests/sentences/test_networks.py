"""The networks multiply in float32, which gives the same scores on every machine only while the sums are small."""

import numpy as np
import pytest

from lemmend.text.sentences import opening, segments
from lemmend.text.sentences.annotation import case_model, case_screen, tagging
from lemmend.text.sentences.sequence_model import CEILING

EXACT = 2**24


@pytest.mark.parametrize("network", [case_screen.SCREEN, case_model.CASE, tagging.SCREEN, tagging.TAGGER])
def test_no_token_can_get_a_score_that_float32_would_round(network):
    rows, matrix = network.weights
    highest = sum(table.max(axis=0).astype(np.int64) for table in np.split(rows, network.first_rows[1:-1]))
    assert (highest @ np.abs(matrix)).max() < EXACT


@pytest.mark.parametrize("network", [segments.NETWORK, segments.CASED_NETWORK, opening.NETWORK])
def test_no_sequence_can_get_a_score_that_float32_would_round(network):
    for weights in (*network.layers["mixing"], network.layers["output"]):
        assert CEILING * np.abs(weights).sum(axis=0).max() < EXACT
