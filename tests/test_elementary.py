import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlcore.elementary import exp, log


@settings(max_examples=300)
@given(st.floats(-700, 0))
def test_exp_is_within_two_roundings(x):
    assert exp(x) == pytest.approx(math.exp(x), rel=5e-16, abs=0)


@settings(max_examples=300)
@given(st.floats(5e-324, 1e308))
def test_log_is_within_three_roundings(x):
    assert log(x) == pytest.approx(math.log(x), rel=7e-16, abs=0)


def test_exp_vanishes_far_down():
    assert exp(-701) == exp(-math.inf) == 0
