"""The lecture's six states, with every Q value followed by hand."""

import itertools

import numpy as np
import pytest

import rlcore as rl
from tests.subjects import after

MDP = rl.problems.worked_example()
LEARNER = rl.QLearning(alpha=1, initial_q=-1)
FIRST_EPISODE = "SCDCSBADG"
MOVES = {
    (MDP.state_labels[s], MDP.state_labels[MDP.outcomes(s, a)[0][1]]): (s, a)
    for s, a in np.argwhere(MDP.legal)
}


def walk(*paths):
    pairs = [pair for path in paths for pair in itertools.pairwise(path)]
    return [rl.step(MDP, *MOVES[pair], rl.key(0)) for pair in pairs]


def by_move(q):
    return {here + there: q[pair] for (here, there), pair in MOVES.items()}


UNTRIED = dict.fromkeys(by_move(MDP.expected_rewards), -1)
AFTER_FIRST = UNTRIED | dict.fromkeys(["SC", "CD", "DC", "CS", "SB", "BA", "AD"], -2) | {"DG": 0}


def test_the_first_episode_step_by_step():
    expected = dict(UNTRIED)
    for i, move in enumerate(map("".join, itertools.pairwise(FIRST_EPISODE)), 1):
        expected[move] = 0 if move == "DG" else -2
        assert by_move(after(LEARNER, MDP, walk(FIRST_EPISODE[: i + 1])).q) == expected
    assert expected == AFTER_FIRST


@pytest.mark.parametrize(
    ("path", "changes"),
    [
        ("SB", {}),
        ("SBA", {}),
        ("SBAD", {"AD": -1}),
        ("SBADG", {"AD": -1}),
        ("SC", {"SC": -3}),
        ("SCS", {"SC": -3, "CS": -3}),
    ],
)
def test_the_second_episode_step_by_step(path, changes):
    assert by_move(after(LEARNER, MDP, walk(FIRST_EPISODE, path)).q) == AFTER_FIRST | changes


def test_planning_on_the_first_episode_alone():
    agent_state = after(rl.DynaQ(LEARNER, planning_steps=0), MDP, walk(FIRST_EPISODE))
    planned = by_move(rl.plan(agent_state, rl.key(0), steps=500).q)
    assert planned == AFTER_FIRST | {"CD": -1, "AD": -1, "CS": -3}
    solved = by_move(rl.solve(rl.learned_mdp(agent_state)).q)
    assert (solved["SB"], solved["SC"]) == pytest.approx((-3, -2))


def test_learning_reaches_q_star():
    exact = {"AB": -3, "AD": -1, "BA": -2, "BS": -3, "SB": -3, "SC": -2, "CS": -3, "CD": -1}
    exact |= {"DC": -2, "DG": 0, "DA": -2}
    agent = rl.QLearning(alpha=1, initial_q=-1, behavior=rl.EpsilonGreedy(1))
    assert by_move(rl.train(agent, MDP, rl.key(0), episodes=100).state.q) == exact
