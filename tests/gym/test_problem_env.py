import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.gym import from_env, to_env

# Every reward is a cost, so an illegal action that was free or ended the episode would be best.
ERRANDS = rl.MDP.from_table(
    {
        "home": {"walk": [(0.5, "home", -1, False), (0.5, "shop", -2, False)]},
        "shop": {"walk": [(1, "home", -1, False)], "pay": [(1, "done", -3, False)]},
        "done": {},
    },
    gamma=1,
    start="home",
)
DOOR = "SEF\n T "


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "problem", [ERRANDS, rl.parse_maze("S F", slip=0.5), rl.parse_maze(DOOR, swap_at_step=1)]
)
def test_it_passes_gymnasiums_checker(problem):
    check_env(to_env(problem))


def test_a_round_trip_gives_the_same_model():
    env = gymnasium.make(to_env(ERRANDS).spec, max_episode_steps=5)
    assert from_env(env, gamma=1) == ERRANDS
    assert from_env(env, gamma=0.5).gamma == 0.5


def test_its_table_keeps_the_optimal_values():
    table = rl.MDP.from_table(to_env(ERRANDS).P, gamma=1)
    assert_allclose(rl.solve(table).v, [-6, -3, 0], atol=1e-6)


def test_it_steps_as_its_table_says():
    env = to_env(ERRANDS)
    assert rl.gym.probe.disagreement(env, rl.MDP.from_table(env.P, gamma=1, start=0)) is None


def test_the_action_mask_marks_the_legal_actions():
    env = to_env(ERRANDS)
    _, info = env.reset(seed=0)
    assert {env.action_space.sample(info["action_mask"]) for _ in range(20)} == {0}


def test_live_learning_knows_what_is_illegal():
    result = rl.gym.train(rl.QLearning(), to_env(ERRANDS), rl.key(0), gamma=1, episodes=20)
    assert result.state.spec == ERRANDS.spec


@pytest.mark.parametrize("swap", [{"swap_at_episode": 2}, {"swap_at_step": 2}])
def test_a_maze_changes_on_time_and_a_seed_begins_again(swap):
    maze = rl.parse_maze(DOOR, **swap)
    env, right = to_env(maze, render_mode="ansi"), maze.action_index("right")
    for _ in range(2):
        env.reset(seed=0)
        assert env.render() == "@.F\n.#.\n"
        reached = []
        for _ in range(3):
            env.reset()
            reached.append(maze.state_labels[env.step(right)[0]])
        assert reached == [(0, 1), (0, 1), (0, 0)]
        assert env.render() == "@#F\n...\n"
    with pytest.raises(ValueError, match="pick a phase"):
        from_env(env, gamma=1)


def test_the_image_shows_the_walker_where_it_is():
    maze = rl.parse_maze("S  F\nW   ")
    env = to_env(maze, render_mode="rgb_array")
    env.reset(seed=0)
    before, _, after = env.render(), env.step(maze.action_index("right")), env.render()
    assert (after.shape, after.dtype) == ((96, 192, 3), np.uint8)
    changed = (before != after).reshape(2, 48, 4, 48, 3).any(axis=(1, 3, 4))
    assert np.argwhere(changed).tolist() == [[0, 0], [0, 1]]
    assert len({tuple(colour) for colour in after[24::48, 24::48].reshape(-1, 3)}) == 5


def test_bad_input():
    env = to_env(ERRANDS)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    for action in -1, 2:
        with pytest.raises(ValueError, match="action must be from 0 to 1"):
            env.step(action)
    with pytest.raises(TypeError, match="action must be an integer"):
        env.step(0.5)
    with pytest.raises(ValueError, match="render_mode"):
        to_env(ERRANDS, render_mode="ansi")
    with pytest.raises(ValueError, match="no start"):
        to_env(rl.MDP.from_arrays([[[1]]], [[0]], gamma=0.5))
    with pytest.raises(TypeError, match="an MDP or a Maze"):
        to_env("complex")
