import subprocess
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.envs.toy_text.frozen_lake import MAPS
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.gym import NoTableError, from_env, time_limit


@pytest.mark.parametrize(
    ("name", "gamma", "value"),
    [
        ("CliffWalking-v1", 1, -13),
        ("CliffWalking-v1", 0.9, -7.458134),
        ("Taxi-v4", 1, 7.93),
        ("Taxi-v4", 0.9, -1.263323),
        ("FrozenLake-v1", 1, 14 / 17),
    ],
)
def test_known_start_values(name, gamma, value):
    assert rl.solve(from_env(name, gamma=gamma)).start_value == pytest.approx(value, abs=2e-6)


def test_a_time_limit_is_a_horizon():
    mdp, limit = from_env("FrozenLake-v1", gamma=1), time_limit("FrozenLake-v1")
    assert rl.solve(mdp, horizon=limit).start_value == pytest.approx(0.744190, abs=1e-6)


def test_the_shortest_time_limit_counts():
    assert time_limit(wrappers.TimeLimit(wrappers.TimeLimit(FrozenLakeEnv(), 7), 9)) == 7


@pytest.mark.parametrize("planner", [rl.solve, rl.value_iteration, rl.policy_iteration])
def test_small_lakes(planner):
    def solved(rows, gamma, slippery):
        return planner(from_env(FrozenLakeEnv(desc=rows, is_slippery=slippery), gamma=gamma))

    assert solved(["SG"], 0.9, True).start_value == pytest.approx(5 / 6, abs=1e-6)
    assert solved(["SFF", "FFF", "FFG"], 0.99, True).start_value == pytest.approx(
        0.9054822009, abs=1e-6
    )
    assert solved(["SFG"], 1, False).policy[:2].tolist() == [2, 2]  # Right, though all tie.


@pytest.mark.parametrize(
    ("name", "options", "episodes"),
    [
        ("FrozenLake-v1", {"is_slippery": False}, 1),
        ("FrozenLake-v1", {}, 1500),
        ("FrozenLake8x8-v1", {"success_rate": 0.8, "reward_schedule": (10, -5, -0.1)}, 500),
        ("CliffWalking-v1", {}, 1),
        ("CliffWalkingSlippery-v1", {}, 300),
        ("Taxi-v4", {}, 500),
        ("Taxi-v4", {"is_rainy": True}, 500),
    ],
)
def test_the_planned_policy_earns_its_value_in_the_real_environment(name, options, episodes):
    env = gymnasium.make(name, **options)
    limit = time_limit(env)
    solution, returns = rl.solve(from_env(env, gamma=1), horizon=limit), np.zeros(episodes)
    for episode in range(episodes):
        (s, _), t, done = env.reset(seed=episode), 0, False
        while not done:
            action = solution.policy[t, s] if limit else solution.policy[s]
            s, reward, terminated, truncated, _ = env.step(action)
            returns[episode] += reward
            t, done = t + 1, terminated or truncated
    margin = 4 * returns.std() / np.sqrt(episodes) + 1e-6
    assert returns.mean() == pytest.approx(solution.start_value, abs=margin)


@pytest.mark.parametrize("name", MAPS)
def test_a_map_read_as_a_maze_has_the_values_of_its_environment(name):
    maze = rl.parse_maze("\n".join(MAPS[name]), format="frozenlake", gamma=0.95)
    mdp = from_env(FrozenLakeEnv(map_name=name), gamma=0.95)
    assert_allclose(rl.solve(maze).q, rl.solve(mdp).q, atol=2e-6)


def test_taxis_action_mask_does_not_make_an_action_illegal():
    assert from_env("Taxi-v4", gamma=1).legal.all()


def test_wrappers_that_only_watch_are_accepted():
    env = wrappers.RecordEpisodeStatistics(gymnasium.make("Taxi-v4", render_mode="ansi_list"))
    assert from_env(env, gamma=1) == from_env("Taxi-v4", gamma=1)


class Costly(FrozenLakeEnv):
    def step(self, action):
        s, reward, *rest = super().step(action)
        return s, reward - 1, *rest


class Elsewhere(FrozenLakeEnv):
    def reset(self, **options):
        self.s = super().reset(**options)[0] + 1
        return self.s, {}


class Fatal(wrappers.TimeLimit):
    def step(self, action):
        s, reward, terminated, truncated, info = super().step(action)
        return s, reward, terminated or truncated, False, info


def patched():
    env = FrozenLakeEnv()
    env.step = lambda action: FrozenLakeEnv.step(env, 0)
    return wrappers.TimeLimit(env, 10)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: wrappers.TransformReward(FrozenLakeEnv(), abs), "wrapper TransformReward"),
        (lambda: wrappers.TimeLimit(wrappers.StickyAction(FrozenLakeEnv(), 0.5), 5), "Sticky"),
        (lambda: wrappers.Autoreset(FrozenLakeEnv()), "Autoreset"),
        (lambda: Fatal(FrozenLakeEnv(), 5), "Fatal"),
        (lambda: gymnasium.make("Taxi-v4", fickle_passenger=True), "fickle_passenger"),
        (Costly, "Costly.step"),
        (Elsewhere, "Elsewhere.reset"),
        (patched, "`step` that was assigned"),
    ],
)
def test_a_table_that_is_not_the_whole_truth_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        from_env(make(), gamma=1)
    assert not isinstance(caught.value, NoTableError)


class Coin(gymnasium.Env):
    """Its table says that a toss wins 1 with probability 1/4."""

    observation_space, action_space = spaces.Discrete(2), spaces.Discrete(1)
    initial_state_distrib = (1, 0)

    def __init__(self, chance=0.25, prize=1, first=0):
        self.P = [[[(0.25, 1, 1, True), (0.75, 1, 0, True)]], [[(1, 1, 0, True)]]]
        self.chance, self.prize, self.first = chance, prize, first

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.first, {}

    def step(self, action):
        return 1, self.prize * (self.np_random.random() < self.chance), True, False, {}


def test_a_users_own_table_is_read_without_disturbing_the_environment():
    env = Coin()
    before = env.np_random.bit_generator.state
    assert rl.solve(from_env(env, gamma=1)).start_value == pytest.approx(0.25)
    assert env.np_random.bit_generator.state == before


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"prize": 2}, r"state 0, action 0 gave .* \(1, 2.0, True\)"),
        ({"chance": 0.4}, "listed as 0.25"),
        ({"first": 1}, "reset gave state 1"),
        ({"prize": threading.Lock()}, "cannot be copied"),
    ],
)
def test_a_users_own_table_is_tried_against_its_step(change, cause):
    with pytest.raises(ValueError, match=cause):
        from_env(Coin(**change), gamma=1)


@pytest.mark.parametrize(
    ("env", "error", "cause"),
    [
        ("Blackjack-v1", NoTableError, "rl.gym.train"),
        ("CartPole-v1", ValueError, "discretize"),
        ("FrozenLak-v1", ValueError, "cannot make 'FrozenLak-v1'"),
        ("a:b:c", ValueError, "cannot make"),
        (FrozenLakeEnv, TypeError, "gymnasium.Env or its ID"),
    ],
)
def test_what_has_no_table(env, error, cause):
    with pytest.raises(error, match=cause):
        from_env(env, gamma=1)


def test_without_gymnasium_the_error_says_what_to_install():
    program = "import sys, rlcore as rl; sys.modules['gymnasium'] = None; rl.gym.from_env"
    finished = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert finished.stderr.endswith("pip install gymnasium\n")
