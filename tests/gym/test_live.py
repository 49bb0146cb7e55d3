import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.gym import live, train
from tests.subjects import name_of

KEY = rl.key(3)


class Drifting(gymnasium.Env):
    """Gives random observations, pays the action, and notes the seeds that it gets."""

    def __init__(self, observations, actions=None):
        self.observation_space = copy.deepcopy(observations)
        self.action_space, self.seeds = actions or spaces.Discrete(2), []

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds.append(seed)
        if seed is not None:
            self.observation_space.seed(seed)
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        terminated, truncated = self.np_random.random(2) < 0.05
        return self.observation_space.sample(), action, terminated, truncated, {}


class Stuck(gymnasium.Env):
    """Every step gives the same."""

    observation_space, action_space = spaces.Discrete(3), spaces.Discrete(1)

    def __init__(self, observation=0, reward=1.0, terminated=False, truncated=False):
        self.outcome = observation, reward, terminated, truncated, {}

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return self.outcome


def by_hand(agent, env, key, gamma, episodes, limit):
    init_key, reset_key, step_key = rl.split(key, 3)
    state, t, returns = rl.init(agent, rl.gym.spec(env, gamma=gamma), init_key), 0, []
    for episode in range(episodes):
        s, _ = env.reset(seed=None if episode else rl.randint(reset_key, 2**31))
        rewards, done = [], False
        while not done:
            act_key, _, learn_key = rl.split(rl.fold_in(step_key, t), 3)
            a = rl.act(state, s, act_key)
            following, reward, terminated, truncated, _ = env.step(env.action_space.start + a)
            rewards.append(reward)
            truncated = truncated or len(rewards) == limit
            step = rl.Transition(
                rl.gym.label(s), a, reward, rl.gym.label(following), terminated, truncated
            )
            state = rl.update(state, step, learn_key)
            s, done, t = following, step.done, t + 1
        returns.append(sum(rewards))
    return state, t, returns


def assert_same_as_by_hand(agent, env):
    result = train(agent, env, KEY, gamma=0.9, episodes=70, max_episode_steps=20)
    assert (result.state, result.steps, list(result.episode_returns)) == by_hand(
        agent, env, KEY, 0.9, 70, 20
    )
    assert (result.episode_lengths.sum(), result.episodes) == (result.steps, 70)
    assert result.total_reward == result.episode_returns.sum()


@pytest.mark.parametrize(
    "agent", [rl.Sarsa(), rl.MonteCarlo(), rl.DynaQ(rl.DoubleQ(initial_noise=1.0))], ids=name_of
)
@pytest.mark.parametrize("start", [0, -5])
def test_it_has_the_bits_of_the_hand_loop(agent, start):
    assert_same_as_by_hand(agent, Drifting(spaces.Discrete(500, start=start)))


@pytest.mark.parametrize(
    "space",
    [
        spaces.Discrete(10**15),
        spaces.Tuple([spaces.Discrete(3, start=1), spaces.Discrete(4)]),
        spaces.MultiDiscrete([3, 4], start=[-1, 7]),
        spaces.MultiDiscrete([[2, 3], [2, 2]], np.uint8),
        spaces.MultiBinary([2, 3]),
        spaces.Box(-2, 2, (2,), int),
        spaces.Dict([("b", spaces.MultiBinary(2)), ("a", spaces.Tuple([spaces.Discrete(3)]))]),
    ],
    ids=str,
)
def test_every_discrete_space_is_tabular(space):
    env = Drifting(space, spaces.Discrete(3, start=-1))
    assert_same_as_by_hand(rl.QLearning(initial_noise=1.0), env)


def test_a_pickled_result_reads_observations_as_the_environment_gives_them():
    env = Drifting(spaces.Dict(at=spaces.MultiDiscrete([2, 2]), lit=spaces.Discrete(2)))
    result = train(rl.QLearning(), env, KEY, gamma=0, steps=2000)
    state = pickle.loads(pickle.dumps(result)).state
    row = state.state_labels.index((("at", (1, 0)), ("lit", 1)))
    assert_array_equal(rl.q_values(state, {"lit": 1, "at": np.array([1, 0])}), state.q[row])
    assert state.policy.tolist() == [1] * 8


def test_a_seed_reproduces_a_run_on_a_used_environment():
    env = gymnasium.make("Blackjack-v1")
    first, other, again = (
        train(rl.MonteCarlo(), env, rl.key(seed), gamma=1, episodes=200) for seed in (0, 1, 0)
    )
    assert (
        first == again == train(rl.MonteCarlo(), "Blackjack-v1", rl.key(0), gamma=1, episodes=200)
    )
    assert first.digest == again.digest != other.digest


def test_the_environment_is_seeded_once():
    env = Drifting(spaces.Discrete(3))
    train(rl.QLearning(), env, KEY, gamma=1, episodes=4)
    assert env.seeds == [rl.randint(rl.split(KEY, 3)[1], 2**31), None, None, None]


@pytest.mark.parametrize(
    ("ending", "limit", "value"),
    [({"terminated": True}, None, 1), ({"truncated": True}, None, 5), ({}, 1, 5), ({}, None, 5)],
)
def test_only_termination_stops_bootstrapping(ending, limit, value):
    agent = rl.QLearning(alpha=1.0, initial_q=8.0)
    result = train(agent, Stuck(**ending), KEY, gamma=0.5, steps=1, max_episode_steps=limit)
    assert (result.state.q[0, 0], result.episodes) == (value, int(bool(ending or limit)))


def test_dyna_approaches_the_optimal_values_on_the_slippery_lake():
    agent = rl.DynaQ(rl.DoubleQ(alpha=0.02, behavior=rl.EpsilonGreedy(0.5)), planning_steps=20)
    result = train(agent, "FrozenLake-v1", KEY, gamma=0.9, steps=60_000)
    assert_allclose(
        result.state.v, rl.solve(rl.gym.from_env("FrozenLake-v1", gamma=0.9)).v, atol=0.07
    )


def test_an_episode_that_never_ends_is_refused_unless_something_bounds_it(monkeypatch):
    monkeypatch.setattr(live, "LONGEST_EPISODE", 1000)
    with pytest.raises(ValueError, match=r"may never end: pass steps= or max_episode_steps="):
        train(rl.QLearning(), Stuck(), KEY, gamma=0.5, episodes=1)
    limited = gymnasium.wrappers.TimeLimit(Stuck(), 3000)
    assert train(rl.QLearning(), limited, KEY, gamma=0.5, episodes=1).steps == 3000


@pytest.mark.parametrize("reward", [1, True, np.float16(1), np.int8(1), np.True_, np.array(1.0)])
def test_a_reward_may_be_any_kind_of_number(reward):
    assert train(rl.QLearning(), Stuck(reward=reward), KEY, gamma=0, steps=3).total_reward == 3


@pytest.mark.parametrize(
    ("outcome", "error", "cause"),
    [
        ({"reward": np.nan}, ValueError, "reward must be a finite"),
        ({"reward": np.float32("inf")}, ValueError, "reward must be a finite"),
        ({"reward": 10**400}, ValueError, "reward must be from"),
        ({"reward": None}, TypeError, "reward must be a number"),
        ({"reward": "1"}, TypeError, "reward must be a number"),
        ({"reward": np.ones(2)}, TypeError, "reward must be a number"),
        ({"observation": 3}, ValueError, r"3 \(int\) is not in Discrete\(3\)"),
        ({"observation": -1}, ValueError, "is not in"),
        ({"observation": (0, 1)}, ValueError, "is not in"),
        ({"observation": None}, ValueError, "is not in"),
        ({"observation": 0.5}, TypeError, "observation must be"),
        ({"terminated": None}, TypeError, "terminated must be"),
        ({"truncated": {}}, TypeError, "truncated must be"),
    ],
)
def test_a_bad_outcome_is_refused_with_its_place(outcome, error, cause):
    with pytest.raises(error, match=f"Stuck, step 0: .*{cause}"):
        train(rl.QLearning(), Stuck(**outcome), KEY, gamma=1, steps=5)


@pytest.mark.parametrize(
    "env",
    [
        "CartPole-v1",
        Drifting(spaces.Dict(speed=spaces.Box(0, 1))),
        Drifting(spaces.Box(0, 255, (84, 84), np.uint8)),
        Drifting(spaces.Discrete(2), spaces.Box(0, 1)),
    ],
)
def test_a_continuous_space_is_told_to_discretize(env):
    with pytest.raises(ValueError, match="discretize"):
        train(rl.QLearning(), env, KEY, gamma=1, steps=1)


def test_it_needs_a_budget_and_cannot_be_advanced():
    with pytest.raises(ValueError, match="needs a budget"):
        train(rl.QLearning(), Stuck(), KEY, gamma=1)
    with pytest.raises(TypeError, match="only a Run"):
        rl.advance(train(rl.QLearning(), Stuck(), KEY, gamma=1, steps=0), steps=1)


def test_progress_goes_to_standard_error(capsys):
    train(rl.QLearning(), Stuck(terminated=True), KEY, gamma=1, episodes=300, progress=True)
    assert "300/300" in capsys.readouterr().err
