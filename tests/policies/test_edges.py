"""Policies and schedules as Python functions, at their ties and limits."""

import math
from collections import Counter

import numpy as np
import pytest

import rlcore as rl
from rlcore.policies import (
    MeanRow,
    argmax,
    choose,
    distribution,
    entry,
    expectation,
    probability,
    softmax,
)
from rlcore.policies.rows import LOWEST, nth_from
from rlcore.schedules import Progress, compile_rate, rate
from tests.agents.by_hand import KEYS

START = Progress(0, 0)


@pytest.mark.parametrize(
    ("policy", "row", "chances"),
    [
        (rl.Greedy(), [1, 1, 0, 1], [1 / 3, 1 / 3, 0, 1 / 3]),
        (rl.Greedy(), [0, 0, 1, 1], [0, 0, 0.5, 0.5]),
        (rl.EpsilonGreedy(rl.Linear(1, 0, 9)), [-np.inf, LOWEST, 0], [0, 0.5, 0.5]),
        (rl.Softmax(2), [2 * math.log(3), 0, -np.inf], [0.75, 0.25, 0]),
        (rl.Softmax(1), [0, *[-6] * 9], np.array([1, *[math.exp(-6)] * 9]) / (1 + 9 / math.exp(6))),
    ],
)
def test_draws_and_probabilities_follow_the_definition(policy, row, chances):
    policy, row = policy.compile(), np.array(row, float)
    shares = distribution(policy, row, START)
    assert [probability(shares, value) for value in row] == pytest.approx(chances)
    counts, n = Counter(choose(policy, row, START, key) for key in KEYS), len(KEYS)
    for group in [*([a] for a in range(len(row))), range(1, len(row))]:
        p = sum(chances[a] for a in group)
        assert abs(sum(counts[a] for a in group) - n * p) <= 4 * math.sqrt(n * p * abs(1 - p))


def test_the_first_of_the_best_is_the_argmax():
    assert argmax(np.array([0.0, 1.0, 1.0])) == 1


def test_an_action_at_the_floor_counts():
    assert [nth_from(np.array([1.0, 0.0, 1.0, 2.0]), 1.0, n) for n in range(3)] == [0, 2, 3]


def test_two_rows_are_read_as_their_mean():
    assert entry(MeanRow(np.array([1.0]), np.array([5.0])), 0) == 3


def test_two_tied_actions_share_the_expectation():
    chooser, judge = np.array([1.0, 1.0, 0.0]), np.array([2.0, 6.0, 9.0])
    assert expectation(rl.Greedy().compile(), chooser, judge, START) == 4


def test_a_softmax_weight_is_0_past_700_temperatures():
    weights = distribution(rl.Softmax(2).compile(), np.zeros(1), START)
    assert probability(weights, -1400.0) == pytest.approx(math.exp(-700), rel=1e-9, abs=0)
    assert probability(weights, -1401.0) == 0


def test_a_softmax_ceiling_is_close_above_the_weight():
    for gap in 0.5, 1, 2:
        assert 1 < softmax._ceiling(3.0 - 2 * gap, 3.0, 2.0) / math.exp(-gap) < 1.25


def test_softmax_takes_a_best_action_if_every_draw_is_rejected(monkeypatch):
    monkeypatch.setattr(softmax, "uniform", lambda key: 1 - 1e-9)
    assert choose(rl.Softmax(1).compile(), np.array([0.0, 3.0, 0.0]), START, KEYS[0]) == 1


def test_a_line_ends_exactly_at_its_end():
    assert rate(compile_rate(rl.Linear(1, 0.1, 5)), Progress(5, 0)) == 0.1


@pytest.mark.parametrize("visits", range(1, 12))
def test_by_visits_is_exact_at_power_1(visits):
    progress = Progress(0, visits - 1)
    assert rate(compile_rate(rl.ByVisits()), progress) == 1 / visits
    assert rate(compile_rate(rl.ByVisits(2)), progress) == pytest.approx(visits**-2)


def test_a_schedule_may_not_end_above_1():
    with pytest.raises(ValueError, match="the end of alpha's schedule must be from 0 to 1"):
        rl.QLearning(alpha=rl.Linear(1, 1.5, 9))
