"""What the learners count, keep and refuse."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rlcore as rl
from rlcore.agents import AGENTS, Learner, hooks, table
from rlcore.agents.base import Frame, as_agent, planning_steps_of
from rlcore.agents.pile import Pile, record
from rlcore.agents.state.memory import contents, parts
from rlcore.checks import LARGEST
from rlcore.policies import entry
from rlcore.random.draws import child
from tests.agents.by_hand import KEYS, blank, fed, step
from tests.subjects import LISTED, each

LEARNERS = [cls for cls in AGENTS.values() if issubclass(cls, Learner)]
VALUES = "q", "weights", "reward", "discount", "trace", "alpha", "chance", "priority"
BY_VISITS = rl.EpsilonGreedy(rl.ByVisits())


@each([*LISTED, rl.QLearning(alpha=rl.ByVisits(), behavior=BY_VISITS)])
def test_only_values_are_floats(agent):
    """Compiled code takes counts as indices, and a saved run is read by these layouts."""
    for path, array in parts(agent.memory(Frame(3, 2, 0.5, False)), np.ndarray):
        for name in array.dtype.names or [path.rpartition(".")[2]]:
            kind = array[name].dtype.kind if array.dtype.names else array.dtype.kind
            assert (kind == "f") == (name in VALUES) or ".saved." in f".{path}", (path, name)
        if path.endswith(("clock", "used", "promise", "turns", "length")):
            assert array.shape == (1,)


@each(LISTED)
def test_a_pile_starts_empty_and_has_a_limit(agent):
    for _, pile in parts(agent.memory(Frame(3, 2, 0.5, False)), Pile):
        assert len(pile.items) == 0
        assert pile.limit <= 2**16


def test_records_are_aligned():
    assert record(flag=np.bool_, value=float).fields["value"][1] == 8


def test_visits_are_counted_only_for_a_schedule_that_needs_them():
    plain = blank(rl.QLearning()).table
    assert plain.state_visits is plain.entry_visits is None
    assert table.progress_at(plain, 0) == (0, 0)


@pytest.mark.parametrize("cls", LEARNERS)
def test_an_update_counts_one_visit_of_its_own_entry(cls):
    memory = fed(blank(cls(alpha=rl.ByVisits()), n_actions=3), step(1, 2, 1.0, 0, terminated=True))
    assert memory.table.entry_visits.sum(axis=1).tolist() == [[0, 0, 0], [0, 0, 1], [0, 0, 0]]


def test_each_entry_of_each_table_has_its_own_step_size():
    double = blank(rl.DoubleQ(alpha=rl.ByVisits()), n_actions=3).table
    double.entry_visits[0, 1, 2] = 3
    table.td_update(double, step(0, 2, 8.0, 1), 0.0, 1)
    assert (double.q[0, 1, 2], double.entry_visits[0, 1, 2]) == (2, 4)
    assert entry(table.estimates(double, 0), 2) == 1


def test_a_behavior_explores_by_the_visits_of_its_state():
    values = blank(rl.QLearning(behavior=BY_VISITS)).table
    values.q[:, 0, 1], values.state_visits[1] = 1, 10**9
    assert [{table.behave(values, s, key) for key in KEYS[:20]} for s in (0, 1)] == [{0, 1}, {1}]


@pytest.mark.parametrize("cls", [rl.ExpectedSarsa, rl.DoubleExpectedSarsa, rl.MonteCarlo])
def test_an_expectation_explores_by_the_visits_of_the_next_state(cls):
    memory = blank(cls(alpha=1, behavior=BY_VISITS))
    memory.table.q[1, :, 1], memory.table.state_visits[1] = 16, 3
    fed(memory, step(0, 0, 0.0, 1, truncated=True))
    assert memory.table.q[0].sum() == 0.5 * (0.75 * 16 + 0.25 * 8)


def test_an_importance_weight_uses_the_exploration_of_its_own_state():
    memory = blank(rl.OffPolicyMonteCarlo(behavior=BY_VISITS))
    memory.table.q[1, 0, 1], memory.table.state_visits[1] = 1, 3
    fed(memory, step(0, 0, 0.0, 1), step(1, 1, 1.0, 2, terminated=True))
    assert memory.weights[0, 0] == 1 / (0.75 + 0.25 / 2)


def test_an_importance_weight_from_a_file_may_be_twice_the_cap_and_no_more():
    agent = rl.OffPolicyMonteCarlo()
    memory = blank(agent)
    memory.weights[0, 0] = 2 * LARGEST
    agent.check_memory(memory)
    memory.weights[0, 0] *= 1.25
    with pytest.raises(ValueError, match="importance weight"):
        agent.check_memory(memory)


def test_a_guess_stands_while_no_action_of_its_state_has_a_return():
    memory = blank(rl.OffPolicyMonteCarlo(alpha=0))
    memory.table.q[0, 0] = 1, 2
    assert fed(memory, step(0, 0, 5.0, 1, terminated=True)).table.q[0, 0].tolist() == [1, 2]


def test_a_guess_stands_while_the_action_taken_is_greedy():
    memory = blank(rl.OffPolicyMonteCarlo(alpha=0))
    memory.table.q[0, 0], memory.weights[0, 0] = (0, 3), 1
    assert fed(memory, step(0, 1, 3.0, 1, terminated=True)).table.q[0, 0].tolist() == [0, 3]


@pytest.mark.parametrize(("alpha", "expected"), [(None, 6), (0.25, 0.75 * 1 + 0.25 * 8)])
def test_monte_carlo_learns_from_a_pair_again_in_the_next_episode(alpha, expected):
    episodes = (step(0, 1, reward, 1, terminated=True) for reward in (4.0, 8.0))
    assert fed(blank(rl.MonteCarlo(alpha=alpha)), *episodes).table.q[0, 0, 1] == expected


def test_a_discount_goes_to_0_without_becoming_subnormal():
    memory = fed(blank(rl.MonteCarlo(), gamma=1e-15), *[step(0, 0, 1.0, 0)] * 21)
    assert memory.legs.items[0]["discount"] == 0


@pytest.mark.parametrize("fault", ["unlisted visit", "repeated leg"])
def test_a_monte_carlo_episode_from_a_file_must_match_its_visits(fault):
    agent = rl.MonteCarlo()
    memory = fed(blank(agent), step(0, 1, 0.0, 2), step(2, 0, 0.0, 1))
    agent.check_memory(memory)
    if fault == "repeated leg":
        memory.legs.items[1], memory.visited[2, 0] = memory.legs.items[0], False
    else:
        memory.visited[1, 1] = True
    with pytest.raises(ValueError, match="does not match its visits"):
        agent.check_memory(memory)


def test_a_step_is_direct_learning_and_planning_with_the_two_halves_of_its_key():
    agent, t = rl.DynaQ(rl.DoubleQ()), step(0, 1, 1.0, 0)
    whole, apart = blank(agent), blank(agent)
    for key in KEYS[:8]:
        hooks.absorb(whole, t, key, 2)
        hooks.experience(apart, t, child(key, 0))
        hooks.remember(apart, t)
        hooks.simulate(apart, child(key, 1), 0, 2)
    for path, array in contents(whole, 3).items():
        assert_array_equal(array, contents(apart, 3)[path])


def test_the_updates_that_a_step_leads_to():
    spec = rl.Spec(100, 2, gamma=0.5)
    assert (planning_steps_of(rl.QLearning()), rl.QLearning().updates_per_step(spec)) == (0, 1)
    assert rl.DynaQ(rl.QLearning(), 7).updates_per_step(spec) == 8
    # A trace lives for up to ln(2⁵³) / (1 - γλ) steps, and ln(2⁵³) is just under 37.
    assert rl.QLambda(trace_decay=1).updates_per_step(spec) == 74


def test_initial_values_may_be_any_kind_of_number_or_array():
    assert repr(rl.QLearning(initial_q=np.array(2))).count("initial_q=2.0,") == 1
    assert "initial_q=<array (1, 2)>," in repr(rl.QLearning(initial_q=[[LARGEST, -np.inf]]))
    with pytest.raises(ValueError, match=r"^initial_q must be a finite number"):
        rl.QLearning(initial_q=np.array(np.nan))
    for value in "high", None:
        with pytest.raises(TypeError, match=r"^initial_q must be a number"):
            rl.QLearning(initial_q=value)


@pytest.mark.parametrize("call", [as_agent, rl.DynaQ, lambda value: rl.Sarsa(behavior=value)])
def test_a_wrong_kind_is_named(call):
    with pytest.raises(TypeError, match=r"not 0\.5 \(float\)"):
        call(0.5)
