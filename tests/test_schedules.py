import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rlcore as rl
from tests.subjects import after

SPEC, T = rl.Spec(2, 2, 1), rl.Transition
# After three steps elsewhere and two here, a schedule is at step 5, and at visit 3.
HISTORY = [T(1, 0, 0, 0, True)] * 3 + [T(0, 0, 0, 0, True)] * 2
CASES = [
    (rl.Linear(1, 0.2, 8), 0.5),
    (rl.Linear(0, 0.6, 6), 0.5),
    (rl.Linear(1, 0.2, 4), 0.2),
    (rl.Exponential(0.9, 0.1, 2.5), 0.3),
    (rl.Exponential(0.9, 0.1, 1e-3), 0.1),
    (rl.ByVisits(), 1 / 3),
    (rl.ByVisits(0.6), 3**-0.6),
]


@pytest.mark.parametrize(("schedule", "expected"), CASES)
def test_alpha_follows_its_schedule(schedule, expected):
    steps = [*HISTORY, T(0, 0, 1, 0, True)]
    assert after(rl.QLearning(alpha=schedule), SPEC, steps).q[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("schedule", "expected"), CASES)
def test_epsilon_follows_its_schedule(schedule, expected):
    agent = rl.QLearning(behavior=rl.EpsilonGreedy(schedule), initial_q=[[0, 1], [0, 0]])
    chances = rl.action_probabilities(after(agent, SPEC, HISTORY), 0)
    assert chances[0] == pytest.approx(expected / 2)


def test_a_target_policy_follows_its_own_schedule():
    target = rl.EpsilonGreedy(rl.ByVisits())
    agent = rl.ExpectedSarsa(alpha=1, target=target, initial_q=[[0, 6], [0, 0]])
    assert after(agent, SPEC, [*HISTORY, T(1, 1, 0, 0)]).q[1, 1] == pytest.approx(6 - 6 / 3 / 2)


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-99, 99)), min_size=1))
def test_by_visits_gives_the_sample_mean(pulls):
    steps = [T(0, arm, reward, 0, True) for arm, reward in pulls]
    q = after(rl.QLearning(alpha=rl.ByVisits(), initial_q=7), SPEC, steps).q
    for arm in 0, 1:
        assert q[0, arm] == pytest.approx(np.mean([r for a, r in pulls if a == arm] or [7]))


def test_each_of_two_tables_counts_its_own_visits():
    agent = rl.DoubleQ(alpha=rl.ByVisits(), initial_q=7)
    assert after(agent, SPEC, [T(0, 0, 3, 0, True)] * 20).tables[:, 0, 0].tolist() == [3, 3]


def test_planning_counts_no_visits():
    agent = rl.DynaQ(rl.QLearning(alpha=rl.ByVisits()), planning_steps=3)
    # The real step has α = 1, and each planning step half of it, towards 1 + Q.
    assert after(agent, SPEC, [T(0, 0, 1, 0)]).q[0, 0] == 2.5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rl.QLearning(alpha=rl.Linear(1.5, 0, 9)), "start of alpha's schedule"),
        (lambda: rl.EpsilonGreedy(rl.Exponential(1, -0.1, 9)), "end of epsilon's schedule"),
        (lambda: rl.Linear(1, 0, 0), "steps must be"),
        (lambda: rl.Exponential(1, 0, 0), "half_life must be above 0"),
        (lambda: rl.ByVisits(-1), "power must be above 0"),
    ],
)
def test_a_schedule_stays_in_its_range(make, message):
    with pytest.raises(ValueError, match=message):
        make()
