"""RTDP and MCTS."""

import os
import subprocess
import sys

import numpy as np
import pytest

import rlcore as rl

EXAMPLE = rl.problems.worked_example


def test_rtdp_nears_the_racetracks_optimum_in_fewer_backups_than_value_iteration():
    track = rl.problems.racetrack()
    exact = rl.value_iteration(track)
    estimate = rl.rtdp(track, rl.key(0), episodes=6000, initial_v=0)
    assert estimate.backups < exact.iterations * (~track.terminal).sum()
    assert estimate.start_value == pytest.approx(exact.start_value, rel=2e-3)
    earned = rl.evaluate_policy(track, estimate.policy).start_value
    assert earned == pytest.approx(exact.start_value, rel=2e-3)
    assert (estimate.v >= exact.v - 1e-6).all()


def test_rtdp_backs_up_only_the_states_that_it_visits():
    # From these values the greedy path is S, C, D, G with no tie.
    estimate = rl.rtdp(EXAMPLE(), rl.key(0), episodes=1, initial_v=[-9, -9, -9, -5, 0, 7])
    assert estimate.v.tolist() == [-9, -9, -6, -1, 0, 0]
    assert (estimate.visits.tolist(), estimate.backups) == ([0, 0, 1, 1, 1, 0], 3)
    assert estimate.policy[2:].tolist() == [1, 1, 1, -1]


def test_rtdp_cuts_short_episodes_that_never_end():
    endless = rl.problems.gridworld_5x5()
    assert rl.rtdp(endless, rl.key(0), episodes=3, initial_v=100).backups == 3000
    assert rl.rtdp(endless, rl.key(0), episodes=3, initial_v=0, max_episode_steps=5).backups == 15


@pytest.mark.parametrize("problem", [rl.problems.gridworld_4x4, rl.problems.grid_3x4, EXAMPLE])
def test_mcts_chooses_better_with_more_simulations(problem):
    mdp = problem().mdp_at()
    best, states = rl.solve(mdp), np.resize(np.flatnonzero(~mdp.terminal), 30).tolist()

    def regret(simulations):
        keyed = [(s, rl.key(i)) for i, s in enumerate(states)]
        chosen = [rl.mcts(mdp, s, key, simulations=simulations) for s, key in keyed]
        return (best.v[states] - best.q[states, chosen]).mean()

    assert regret(5000) < regret(4) / 10


def test_mcts_looks_only_so_deep_whatever_the_scale():
    for scale in 1e-9, 1e9:
        rows = {
            0: {0: [(1, 0, scale, True)], 1: [(1, 1, 0, False)]},
            1: {0: [(1, 1, 2 * scale, True)]},
        }
        mdp = rl.MDP.from_table(rows, gamma=1)
        assert [rl.mcts(mdp, 0, rl.key(0), simulations=9, depth=d) for d in (1, 2)] == [0, 1]


def test_the_bits_are_the_same_without_the_compiler():
    script = """
import rlcore as rl
grid = rl.problems.grid_3x4()
print(rl.rtdp(grid, rl.key(1), episodes=20, initial_v=1).v.tolist())
print([rl.mcts(grid, 7, rl.key(i), simulations=30) for i in range(20)])
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    compiled, plain = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=environment | {"NUMBA_DISABLE_JIT": flag}
        )
        for flag in "01"
    )
    assert compiled == plain


def test_the_key_decides():
    runs = [rl.rtdp(rl.problems.grid_3x4(), rl.key(i), episodes=5, initial_v=1) for i in (0, 0, 1)]
    assert runs[0] == runs[1] != runs[2]


def test_bad_input():
    key = rl.key(0)
    with pytest.raises(TypeError, match=r"rl\.key"):
        rl.rtdp(EXAMPLE(), 0, episodes=1, initial_v=0)
    with pytest.raises(ValueError, match="initial_v"):
        rl.rtdp(EXAMPLE(), key, episodes=1, initial_v=np.nan)
    with pytest.raises(ValueError, match="no start"):
        rl.rtdp(rl.MDP.from_arrays([[[1.0]]], [[0]], gamma=0.5), key, episodes=1, initial_v=0)
    with pytest.raises(ValueError, match="state 5 is terminal"):
        rl.mcts(EXAMPLE(), 5, key, simulations=1)
    with pytest.raises(ValueError, match="state must be from 0 to 5"):
        rl.mcts(EXAMPLE(), 6, key, simulations=1)
    with pytest.raises(ValueError, match="simulations must be at least 1"):
        rl.mcts(EXAMPLE(), 0, key, simulations=0)


def test_rtdps_policy_reaches_the_goal_when_all_actions_tie():
    lake = rl.parse_maze("SFG", format="frozenlake", gamma=1, slip=0)
    policy = rl.rtdp(lake, rl.key(0), episodes=50, initial_v=1).policy
    assert [lake.action_labels[a] for a in policy[:2]] == ["right", "right"]
