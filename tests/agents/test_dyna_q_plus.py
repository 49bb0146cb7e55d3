import math
from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.agents.state.agent_state import to_arrays
from rlcore.agents.state.restoring import columns, restore
from tests.agents.planning import modelled
from tests.agents.walks import KEY, LEGAL, learned, walk

T = rl.Transition
EXACT = rl.QLearning(alpha=1, behavior=rl.Greedy())


def explorer_q(state):
    return to_arrays(state)["explorer.table.q"][:, 0]


@pytest.mark.parametrize("seed", range(3))
def test_reports_just_what_dyna_q_learns_from_the_same_steps(seed):
    spec, initial_q, episodes = walk(seed)
    learner, steps = rl.QLearning(initial_q=initial_q), [t for e in episodes for t in e]
    plus = learned(rl.DynaQPlus(learner, novelty=3), spec, steps)
    plain = learned(rl.DynaQ(learner), spec, steps)
    assert_array_equal(plus.q, plain.q)
    assert_array_equal(rl.q_values(plus, 1), plain.q[1])
    assert rl.learned_mdp(plus, 0) == rl.learned_mdp(plain, 0)
    assert explorer_q(plus).max() > plain.q.max() + 1


def test_without_novelty_it_is_dyna_q():
    maze, learner = rl.problems.dyna_maze(slip=0.1), rl.QLearning(initial_noise=0.1)
    agents = rl.DynaQPlus(learner, novelty=0), rl.DynaQ(learner)
    plus, plain = (rl.train(agent, maze, KEY, steps=500) for agent in agents)
    assert plus.digest == plain.digest


def test_a_real_step_teaches_the_explorer_without_a_bonus():
    state = modelled(rl.DynaQPlus(EXACT, novelty=5), rl.Spec(2, 2, 0.5), [T(0, 1, 0.0, 1)] * 4)
    assert explorer_q(rl.update_values(state, T(0, 0, 3.0, 1), KEY)).tolist() == [[3, 0], [0, 0]]


@pytest.mark.parametrize(("gamma", "discount"), [(0.5, 0.5), (1.0, 0.9)])
def test_the_explorer_solves_the_model_with_bonuses_that_outlast_episodes(gamma, discount):
    steps = [
        *(T(0, 0, -1.0, 1), T(1, 2, 2.0, 0, terminated=True)),
        *(T(0, 1, -3.0, 2), T(2, 0, 0.0, 3, truncated=True)),
        *(T(0, 0, -1.0, 1), T(1, 1, 0.5, 0)),
    ]
    # By pair: reward, next state or None, and steps since it was tried. State 3 is unvisited.
    model = {(s, a): (0.0, s, len(steps)) for s in range(3) for a in range(3) if LEGAL[s, a]}
    for i, t in enumerate(steps, 1):
        model[t.state, t.action] = t.reward, None if t.terminated else t.next_state, len(steps) - i
    q = np.where(LEGAL, 0.0, -np.inf)
    for _ in range(1000):
        for pair, (reward, s, tau) in model.items():
            q[pair] = reward + 0.7 * math.sqrt(tau) + (0 if s is None else discount * q[s].max())
    state = modelled(rl.DynaQPlus(EXACT, novelty=0.7), rl.Spec(6, 3, gamma, legal=LEGAL), steps)
    state = rl.plan(state, KEY, 5000)
    assert_allclose(explorer_q(state)[:5], q[:5], atol=1e-6)
    assert rl.act(state, 0, KEY) == q[0].argmax() == 2


def test_planning_draws_a_visited_state_and_then_any_legal_action_uniformly():
    spec, steps = rl.Spec(6, 3, 0.5, legal=LEGAL), [T(0, 0, 1.0, 2)] * 3 + [T(1, 2, 1.0, 2)]
    state = modelled(rl.DynaQPlus(EXACT), spec, steps)
    changed = (explorer_q(rl.plan(state, rl.key(i), 1)) > 0 for i in range(1200))
    counts = Counter(tuple(np.argwhere(change)[0].tolist()) for change in changed)
    expected = {(0, 0): 200, (0, 1): 200, (0, 2): 200, (1, 1): 300, (1, 2): 300}
    assert counts == pytest.approx(expected, abs=50)


def test_planning_before_any_step_changes_nothing():
    state = rl.init(rl.DynaQPlus(rl.QLearning(initial_q=1)), rl.Spec(2, 2, 0.5), KEY)
    assert rl.plan(state, KEY) == state


def handovers(steps, terminated=(), truncated=(), visited=1):
    """The steps after which control changes hands. Only the explorer prefers action 1."""
    state = modelled(rl.DynaQPlus(EXACT, novelty=9), rl.Spec(600, 2, 0.5), [T(0, 0, 1.0, 0)])
    state, action, moments = rl.plan(state, KEY, 100), 1, []
    for now in range(2, steps + 1):
        t = T(now % visited, 0, 1.0, 0, now in terminated, now in truncated)
        state = rl.update_model(state, t)
        if rl.act(state, 0, KEY) != action:
            action = 1 - action
            moments.append(now)
    return moments


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ({}, [1000, 3000, 4000, 12000]),  # The plain turns grow with the episode.
        ({"terminated": [900, 1899]}, [2899, 4899, 5899]),  # The explorer has earned a new turn.
        ({"terminated": [2500]}, [1000, 3000, 4000, 7000]),  # The plain learner keeps its own.
        ({"truncated": [900, 3900]}, [1000, 3000, 4000, 6000]),  # Being cut short earns nothing.
        ({"visited": 600}, [1200, 3600]),
    ],
)
def test_an_explorer_that_finishes_no_episode_hands_over_for_a_while(events, expected):
    assert handovers(expected[-1], **events) == expected


def tempting_loop():
    """A lap of +1 and -2 loses, but would gain from any bonus above a half."""
    table = {"a": {"on": [(1, "b", 1, False)]}, "b": {"on": [(1, "a", -2, False)]}}
    table["b"]["out"] = [(0.5, "b", -1, True), (0.5, "b", -1, False)]
    return rl.MDP.from_table(table, gamma=1, start="a")


WORLDS = {
    "free steps": lambda: rl.problems.dyna_maze(gamma=1, step_reward=0),
    "discounted": rl.problems.dyna_maze,
    "slippery": lambda: rl.parse_maze("S    \n WWW \n    F", slip=0.3),
    "masks": rl.problems.worked_example,
    "mixed rewards": tempting_loop,
}


@pytest.mark.parametrize("novelty", [1, 1e200])
@pytest.mark.parametrize("world", WORLDS)
def test_episodes_end_at_any_novelty_and_no_value_exceeds_what_can_be_earned(world, novelty):
    agent = rl.DynaQPlus(rl.QLearning(alpha=0.5), novelty=novelty)
    run = rl.train(agent, WORLDS[world](), KEY, episodes=12, steps=20_000)
    assert run.episodes == 12
    assert run.state.v.max() <= 1
    assert not np.isnan(explorer_q(run.state)).any()


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("last_tried", 3),
        ("last_tried", -1),
        ("turns.now", 1),
        ("turns.now", 2**63 - 1),
        ("turns.turn_began", 3),
        ("turns.episode_began", -1),
        ("plain.tried.states", 7),
    ],
)
def test_an_altered_memory_is_refused(path, value):
    agent, spec = rl.DynaQPlus(EXACT), rl.Spec(2, 2, 0.5)
    state = learned(agent, spec, [T(0, 0, 1.0, 1), T(1, 1, 1.0, 0, terminated=True)])
    arrays = columns(to_arrays(state))
    assert restore(agent, spec, arrays) == state
    arrays[path].flat[0] = value
    with pytest.raises(ValueError, match=r"not in its past|does not match"):
        restore(agent, spec, arrays)


@pytest.mark.parametrize("novelty", [-0.1, math.nan, 1e201])
def test_novelty_is_checked(novelty):
    with pytest.raises(ValueError, match="novelty"):
        rl.DynaQPlus(EXACT, novelty=novelty)


def test_defaults():
    assert rl.DynaQPlus(EXACT) == rl.DynaQPlus(EXACT, 5, 0.01)
