from collections import Counter, deque

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import rlcore as rl
from rlcore.testing import mdps, transitions
from tests.subjects import LECTURE, after

T = rl.Transition


def model_of(learner, spec, steps):
    agent_state = rl.init(rl.DynaQ(learner), spec, rl.key(0))
    for t in steps:
        agent_state = rl.update_model(agent_state, t)
    return agent_state


def test_planning_draws_a_state_then_an_action_then_a_table_uniformly():
    pairs = [(3, 2), (0, 0), (3, 0), (3, 1), (3, 0), (1, 2), (1, 1)]
    steps = [T(s, a, 1, 0, True) for s, a in pairs]
    agent_state = model_of(rl.DoubleQ(alpha=1e-9), rl.Spec(4, 3, 1, deterministic=True), steps)
    counts = np.rint(rl.plan(agent_state, rl.key(0), steps=18_000).tables / 1e-9)
    expected = np.array([[[3000, 0, 0], [0, 1500, 1500], [0, 0, 0], [1000, 1000, 1000]]] * 2)
    assert not counts[expected == 0].any()
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 0.001


@pytest.mark.parametrize("steps", [None, 0, 1, 8, 9, 2**16 + 3])
def test_planning_takes_the_steps_asked_for(steps):
    spec = rl.Spec(1, 1, 1, deterministic=True)
    agent_state = model_of(rl.QLearning(alpha=1), spec, [T(0, 0, 1, 0)])
    planned = rl.plan(agent_state, rl.key(0), steps)
    assert planned.q[0, 0] == (5 if steps is None else steps)
    assert planned.steps == 0


def test_there_is_nothing_to_plan_on_without_a_model_or_experience():
    for agent in rl.DynaQ(rl.QLearning()), rl.QLearning():
        agent_state = rl.init(agent, rl.Spec(2, 2, 1), rl.key(0))
        assert rl.plan(agent_state, rl.key(0), 9) == agent_state
    assert rl.update_model(agent_state, T(0, 0, 1, 1)) == agent_state


@pytest.mark.parametrize("deterministic", [True, False])
@given(data=st.data(), mdp=mdps())
def test_the_model_is_the_last_outcome_or_the_counts(deterministic, data, mdp):
    spec = rl.Spec(*mdp.legal.shape, 0.5, mdp.legal, deterministic=deterministic)
    steps = data.draw(st.lists(transitions(spec), min_size=1, max_size=12))
    learned = rl.learned_mdp(model_of(rl.QLearning(), spec, steps), unknown_value=8)
    for s, a in np.ndindex(mdp.legal.shape):
        seen = [t for t in steps if (t.state, t.action) == (s, a)][-1 if deterministic else 0 :]
        expected = []
        for (following, ended), n in Counter((t.next_state, t.terminated) for t in seen).items():
            reward = np.mean(
                [t.reward for t in seen if (t.next_state, t.terminated) == (following, ended)]
            )
            unknown = not ended and all(t.state != following for t in steps)
            expected.append((n / len(seen), following, reward + 4 * unknown, ended or unknown))
        assert_allclose(np.array(learned.outcomes(s, a), float), np.array(expected), atol=1e-12)


def test_the_counted_model_replays_outcomes_in_proportion():
    steps = [T(0, 0, 0, 1)] * 3 + [T(0, 0, 1, 1, True), T(0, 0, 3, 1, True)] + [T(0, 0, 0, 2)]
    learner = rl.QLearning(alpha=1, initial_q=[[0], [10], [20]])
    agent_state = model_of(learner, rl.Spec(3, 1, 1), steps)
    targets = Counter(rl.plan(agent_state, k, 1).q[0, 0] for k in rl.split(rl.key(0), 600))
    assert stats.chisquare([targets[10], targets[2], targets[20]], [300, 200, 100]).pvalue > 0.001


def test_learned_mdp_says_what_is_missing():
    with pytest.raises(ValueError, match=r"state 1, where nothing has been tried.*unknown_value"):
        rl.learned_mdp(model_of(rl.QLearning(), rl.Spec(2, 1, 1), [T(0, 0, 0, 1)]))
    with pytest.raises(TypeError, match="QLearning learns no model"):
        rl.learned_mdp(after(rl.QLearning(), rl.Spec(2, 1, 1), []))


def test_values_approach_the_optimum_in_a_stochastic_world():
    lake = rl.parse_maze("SFFF\nFHFH\nFFFH\nHFFG", format="frozenlake", gamma=0.9)
    learner = rl.QLearning(alpha=rl.Linear(0.2, 0.001, 150_000), behavior=rl.EpsilonGreedy(1))
    run = rl.train(rl.DynaQ(learner), lake, rl.key(0), steps=400_000)
    assert_allclose(run.state.v, rl.solve(lake).v, atol=0.03)


def steps_to_finish(rows):
    """Breadth-first search on the text of the maze."""
    (finish,) = [(y, row.index("F")) for y, row in enumerate(rows) if "F" in row]
    distance, queue = {finish: 0}, deque([finish])
    while queue:
        y, x = cell = queue.popleft()
        for near in (y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1):
            inside = near[0] < len(rows) and near[1] < len(rows[0])
            if inside and rows[near[0]][near[1]] != "W" and near not in distance:
                distance[near] = distance[cell] + 1
                queue.append(near)
    return distance


@pytest.mark.parametrize("seed", range(3))
def test_the_lecture_s_settings_learn_a_shortest_path_from_every_start(seed):
    maze = rl.load_maze("complex")
    distance = steps_to_finish(maze.to_text().splitlines())
    learned = rl.train(rl.DynaQ(rl.DoubleQ(**LECTURE)), maze, rl.key(seed), episodes=5000).state
    starts = np.flatnonzero(maze.start)
    shortest = [distance[maze.state_labels[s]] for s in starts]
    assert shortest == [104, 103, 102, 101, 100, 101]
    assert learned.v[starts].mean() == pytest.approx(1 - np.mean(shortest), abs=0.005)
    for s, length in zip(starts, shortest, strict=True):
        for _ in range(length):
            s = rl.step(maze, s, learned.policy[s], rl.key(0)).next_state
        assert maze.terminal[s]
