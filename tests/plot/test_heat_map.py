import pickle
import random

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.plot.style import SCALE
from tests.plot import seen

nan = np.nan
MAZE = rl.parse_maze("S  W \n W FW")  # (0, 4) is walled in.
EXACT = [[-3, -2, -1, nan, nan], [-4, nan, 0, nan, nan]]
NOISY = rl.QLearning(alpha=0.5, initial_q=-30, initial_noise=0.5)
CORRIDOR = rl.parse_maze("S" + " " * 8 + "F")


def test_each_value_is_drawn_in_its_cell_and_the_other_kinds_are_told_apart():
    ax = rl.plot.values(MAZE, rl.solve(MAZE))
    assert_allclose(seen.heat(ax), EXACT)
    assert [seen.meaning_at(ax, *cell) for cell in [(1, 1), (0, 4), (0, 1)]] == ["wall", "−∞", None]
    lowest, highest = map(to_hex, SCALE([0.0, 1.0], bytes=True) / 255)
    assert (seen.color_at(ax, 0.7, -0.3), seen.color_at(ax, 0.7, 1.7)) == (lowest, highest)
    assert {t.get_position(): t.get_text() for t in ax.texts}[0, 1] == "−4"
    assert seen.part(ax, "finishes").get_xydata().tolist() == [[3, 1]]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("column", "row")


def test_the_mean_is_over_legal_actions():
    grid = rl.problems.grid_3x4()
    q = np.tile([1.0, 2, 3, 6, 100], (grid.n_states, 1))  # The last is "exit".
    ax = rl.plot.values(grid, q, view="mean")
    assert_array_equal(seen.heat(ax), [[3, 3, 3, 100], [3, nan, 3, 100], [3, 3, 3, 3]])
    assert seen.part(ax, "values").colorbar.ax.get_ylabel() == "mean Q"
    assert seen.meaning_at(ax, 1, 1) == "not a state"


def test_a_run_its_state_and_its_arrays_give_one_picture():
    run = rl.train(rl.QLearning(alpha=1, initial_q=1), CORRIDOR, rl.key(0), episodes=200)
    for given in (run,), *((CORRIDOR, x) for x in (run, run.state, run.state.q, run.state.v)):
        assert_array_equal(seen.heat(rl.plot.values(*given)), [[*range(-8, 1), nan]])


def test_exactly_the_cells_that_were_never_left_are_unchanged():
    init_key, _, step_key = rl.split(rl.key(3), 3)
    state, s, left = rl.init(NOISY, CORRIDOR, init_key), 0, set()
    for t in range(12):
        act_key, world_key, learn_key = rl.split(rl.fold_in(step_key, t), 3)
        step = rl.step(CORRIDOR, s, rl.act(state, s, act_key), world_key)
        state, s, left = rl.update(state, step, learn_key), step.next_state, left | {s}
    ax = rl.plot.values(rl.train(NOISY, CORRIDOR, rl.key(3), steps=12))
    assert set(np.flatnonzero(np.isfinite(seen.heat(ax)))) == left
    assert seen.meaning_at(ax, 0, 8) == "unvisited or unchanged"
    without_key = rl.plot.values(CORRIDOR, state)
    assert seen.meaning_at(without_key, 0, 8) == "unvisited or within the initial noise"


def test_rtdp_shows_only_what_it_backed_up():
    maze = rl.parse_maze("S F ")
    ax = rl.plot.values(maze, rl.rtdp(maze, rl.key(0), episodes=20, initial_v=0), arrows=True)
    assert_array_equal(seen.heat(ax), [[-1, 0, nan, nan]])
    assert seen.meaning_at(ax, 0, 3) == "unvisited"


def test_values_given_at_the_start_are_shown():
    agent = rl.QLearning(initial_q=rl.solve(CORRIDOR).q)
    ax = rl.plot.values(rl.train(agent, CORRIDOR, rl.key(0), steps=0))
    assert_allclose(seen.heat(ax), [[*range(-8, 1), nan]])


@pytest.mark.parametrize(("here", "there"), [((0, 2), (0, 1)), (2, 1)])
def test_a_growing_table_is_laid_out_by_its_labels(here, there):
    state = rl.init(rl.QLearning(alpha=1), rl.Spec(None, 5, 1.0), rl.key(0))
    state = rl.update(state, rl.Transition(here, 0, 7.0, there), rl.key(0))
    assert_array_equal(seen.heat(rl.plot.values(CORRIDOR, state))[0, :4], [nan, nan, 7, nan])


def test_labels_may_be_negative_and_in_any_order():
    table = {cell: {"stay": [(1, cell, 0, True)]} for cell in [(5, 0), (4, -1), (4, 0)]}
    ax = rl.plot.values(rl.MDP.from_table(table, gamma=1), [1, 2, 3])
    assert_array_equal(seen.heat(ax), [[2, 3], [nan, 1]])
    assert (ax.get_xlim(), ax.get_ylim()) == ((-1.5, 0.5), (5.5, 3.5))


@pytest.mark.parametrize(
    ("swap", "unit"), [("swap_at_episode", "episodes"), ("swap_at_step", "steps")]
)
def test_the_walls_are_those_of_the_last_step(swap, unit):
    maze = rl.parse_maze("SEF\n T ", **{swap: 3})
    before = rl.train(NOISY, maze, rl.key(0), **{unit: 3})
    for run, wall, floor in (before, 1, 0), (rl.advance(before, steps=1), 0, 1):
        ax = rl.plot.values(run)
        assert seen.meaning_at(ax, wall, 1) == "wall" != seen.meaning_at(ax, floor, 1)


def test_a_solution_shows_the_phase_that_it_solves_and_an_array_must_be_told():
    maze = rl.parse_maze("SEF\n T ")
    after = rl.solve(maze.mdp_at(episode=500))
    expected = [[-3, nan, nan], [-2, -1, 0]]
    assert_allclose(seen.heat(rl.plot.values(maze, after)), expected)
    assert_allclose(seen.heat(rl.plot.values(maze, after.v, phase=1)), expected)
    with pytest.raises(ValueError, match="pass phase=0"):
        rl.plot.values(maze, after.v)


def test_limits_fix_the_scale_and_the_bar_says_what_lies_past_them():
    image = seen.part(rl.plot.values(MAZE, rl.solve(MAZE), limits=(-2, 5)), "values")
    assert (image.get_clim(), image.colorbar.extend) == ((-2, 5), "min")


def test_rounding_errors_do_not_fill_the_scale():
    image = seen.part(rl.plot.values(CORRIDOR, 1 + 1e-15 * np.arange(10)), "values")
    assert image.get_clim() == pytest.approx((0.9, 1.1))


def test_a_window_keeps_the_cells_numbers():
    ax = rl.plot.values(MAZE, rl.solve(MAZE), window=np.s_[1:, :3])
    assert_allclose(seen.heat(ax), [[-4, nan, 0]])
    assert ax.get_ylim() == (1.5, 0.5)


def test_a_long_maze_is_drawn_in_blocks_with_few_artists():
    maze = rl.parse_maze("S" + " " * 1198 + "F\nW")
    ax = rl.plot.values(maze, maze.cells[:, 1] * 1.0)
    assert_allclose(seen.heat(ax), [[2 / 3, *np.arange(2.5, 1198, 2), 1199 - 2 / 3]])
    assert "2×2 cells" in ax.get_xlabel()
    assert len(ax.get_children()) < 20


@pytest.mark.parametrize("own_axes", [False, True])
@pytest.mark.parametrize("maze", [MAZE, CORRIDOR, rl.load_maze("complex")], ids=repr)
def test_nothing_is_clipped(maze, own_axes):
    given = pyplot.subplots()[1] if own_axes else None
    ax = rl.plot.values(maze, -1000.0 * np.arange(maze.n_states), ax=given)
    assert given in (None, ax)
    assert seen.is_whole(ax.figure)


def test_pictures_change_no_run_and_no_global_generator(tmp_path):
    run = rl.train(NOISY, CORRIDOR, rl.key(0), episodes=3)

    def world():
        return pickle.dumps((random.getstate(), np.random.get_state(), run.digest))  # noqa: NPY002

    before = world()
    for picture in rl.plot.values, rl.plot.policy, rl.plot.q_triangles, rl.plot.learning_curves:
        picture(run)
    rl.plot.animate(run, tmp_path / "run.gif")
    assert world() == before
    assert rl.advance(run, episodes=2) == rl.train(NOISY, CORRIDOR, rl.key(0), episodes=5)


V = np.zeros(MAZE.n_states)


@pytest.mark.parametrize(
    ("given", "options", "error", "message"),
    [
        ((MAZE,), {}, TypeError, "pass a Run, or a problem"),
        ((V, MAZE), {}, TypeError, "expected an MDP or a Maze"),
        ((MAZE, "v"), {}, TypeError, "must hold real numbers"),
        ((MAZE, V[1:]), {}, ValueError, r"needs shape \(7,\) or \(7, 5\), not \(6,\)"),
        ((MAZE, [0, nan, *V[2:]]), {}, ValueError, r"state \(0, 1\) has a value that is NaN"),
        ((rl.problems.worked_example(), V), {}, ValueError, "a state labelled 'A'"),
        ((MAZE, V), {"view": "min"}, ValueError, "view must be"),
        ((MAZE, V), {"view": "mean"}, ValueError, "needs .* action values"),
        ((MAZE, V), {"limits": (1, 1)}, ValueError, "limits must rise"),
        ((MAZE, V), {"phase": 1}, ValueError, "phase must be"),
        ((MAZE, V), {"window": (0, 3)}, TypeError, "window must be like"),
        ((MAZE, V), {"window": np.s_[5:, :]}, ValueError, "holds no state"),
        ((MAZE, V), {"ax": []}, TypeError, "ax must be one"),
    ],
)
def test_bad_input_is_refused_before_a_figure_is_made(given, options, error, message):
    with pytest.raises(error, match=message):
        rl.plot.values(*given, **options)
    assert not pyplot.get_fignums()


def test_a_run_from_another_maze_is_refused():
    run = rl.train(NOISY, rl.parse_maze("S\nF"), rl.key(0), steps=0)
    with pytest.raises(ValueError, match="has other states"):
        rl.plot.values(rl.parse_maze("SF"), run)
