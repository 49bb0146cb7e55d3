import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore import problems
from tests.problems.oracles import by_label, optimal_q, optimal_v, random_policy_v


def test_the_worked_example():
    mdp, no = problems.worked_example(), -np.inf
    q = [[no, -3, -1], [-2, -3, no], [-3, -2, no], [-3, -1, no], [-2, 0, -2], [0, 0, 0]]
    assert optimal_q(mdp).tolist() == q
    assert mdp.start[mdp.state_index("S")] == 1


@pytest.mark.parametrize(
    ("make", "sweeps", "top", "middle", "bottom"),
    [
        (
            problems.grid_3x4,
            10,
            [0.643001, 0.744237, 0.847734],
            [0.560418, 0.571766],
            [0.475432, 0.410802, 0.472019, 0.272035],
        ),
        (
            problems.grid_3x4,
            500,
            [0.644969, 0.744380, 0.847766],
            [0.566314, 0.571859],
            [0.490684, 0.430844, 0.475471, 0.277296],
        ),
        (
            problems.russell_norvig_grid,
            500,
            [0.81156, 0.86781, 0.91781],
            [0.76156, 0.66027],
            [0.70531, 0.65531, 0.61142, 0.38792],
        ),
    ],
)
def test_the_3x4_grid(make, sweeps, top, middle, bottom):
    assert_allclose(optimal_v(make(), sweeps), [*top, 1, *middle, -1, *bottom], atol=5e-6)


def test_figures_3_2_and_3_5():
    mdp = problems.gridworld_5x5()
    assert random_policy_v(mdp)[1] == pytest.approx(8.7893, abs=1e-4)
    assert optimal_v(mdp)[1] == pytest.approx(10 / (1 - 0.9**5))


def test_figure_4_1():
    v = random_policy_v(problems.gridworld_4x4().mdp_at())
    assert_allclose(v[:6], [0, -14, -20, -22, -14, -18], atol=1e-9)


def test_the_gambler():
    mdp = problems.gambler()
    q = optimal_q(mdp, 200)
    assert_allclose(q.max(axis=1)[[25, 50, 75]], [0.4**2, 0.4, 0.4 + 0.6 * 0.4])
    assert [mdp.action_labels[a] for a in np.flatnonzero(q[51] > q[51].max() - 1e-12)] == [1, 49]


@pytest.mark.parametrize(
    ("maze", "step", "length"),
    [
        (problems.dyna_maze(), 0, 14),
        (problems.blocking_maze(), 999, 10),
        (problems.blocking_maze(), 1000, 16),
        (problems.shortcut_maze(), 2999, 16),
        (problems.shortcut_maze(), 3000, 10),
    ],
)
def test_the_shortest_paths_of_chapter_8(maze, step, length):
    assert optimal_v(maze.mdp_at(step=step)) @ maze.start == pytest.approx(0.95 ** (length - 1))
    assert (maze.shape, maze.n_actions) == ((6, 9), 4)


def test_the_dyna_maze_scales_by_blocks():
    walls = problems.dyna_maze().walls[0]
    assert np.argwhere(walls).tolist() == [[0, 7], [1, 2], [1, 7], [2, 2], [2, 7], [3, 2], [4, 5]]
    assert (problems.dyna_maze((2, 3)).walls[0] == np.kron(walls, np.ones((2, 3)))).all()


def test_cliff_walking():
    mdp = problems.cliff_walking()
    start = mdp.state_index((3, 0))
    assert optimal_v(mdp)[start] == -13
    assert mdp.outcomes(mdp.state_index((2, 5)), 1) == ((1, start, -100, False),)


def test_the_windy_grid():
    mdp = problems.windy_grid()
    assert optimal_v(mdp) @ mdp.start == -15


def test_maximization_bias():
    mdp = problems.maximization_bias()
    assert optimal_q(mdp)[0, :2].tolist() == [-0.1, 0]
    assert mdp.legal.sum(axis=1).tolist() == [2, 10, 0]


def test_the_random_walk_is_worth_a_straight_line():
    assert_allclose(
        random_policy_v(problems.random_walk())[1:-1], np.arange(-9, 10) / 10, atol=1e-12
    )
    assert_allclose(
        random_policy_v(problems.random_walk(5, left_reward=0))[1:-1], np.arange(1, 6) / 6
    )


def test_a_car_gains_one_speed_a_step_up_to_four():
    for length, steps in (1, 1), (3, 2), (4, 3), (10, 4), (14, 5), (15, 6):
        mdp = problems.racetrack("S" + "." * (length - 1) + "F", noise=0)
        assert optimal_v(mdp) @ mdp.start == -steps


def test_a_crash_leads_to_any_start_and_noise_cancels_the_push():
    mdp = problems.racetrack("#F\nSS", noise=0.25)
    chances = by_label(mdp, mdp.to_arrays()[0][0, mdp.action_index((1, 0))])
    assert {car: p for car, p in chances.items() if p} == {(1, 0, 0, 0): 0.625, (1, 1, 0, 0): 0.375}
    assert [mdp.action_labels[a] for a in np.flatnonzero(mdp.legal[0])] == [(0, 1), (1, 0), (1, 1)]


def test_a_car_that_never_obeys_is_refused():
    with pytest.raises(ValueError, match="noise must be below 1"):
        problems.racetrack(noise=1)


def test_a_race_can_end_from_every_state_of_the_default_track():
    assert not problems.racetrack().endless[1].any()


def test_a_track_is_read_as_people_save_it(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf\r\n..f \r\ns##\r\n\r\n")
    assert problems.load_racetrack(tmp_path / "a.txt") == problems.racetrack("..F\nS##")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("..F\nSx#", "line 2, column 2: unknown symbol 'x'"),
        ("..F\nS#", "line 2, column 3: this row has 2 cells"),
        ("..F", "no start"),
        ("S..", "no finish"),
        ("F.S", "no finish can be reached"),
        ("S..#F", "no finish can be reached"),
        ("S" * 51 + "F", "past the limit"),
        ("S" + "F" * 10_000, "past the limit"),
    ],
    ids=range(8),
)
def test_a_malformed_track(text, message):
    with pytest.raises(ValueError, match=message):
        problems.racetrack(text)


@given(st.lists(st.text("#...SF", min_size=4, max_size=4) | st.text(max_size=4), max_size=3))
def test_any_text_gives_a_track_or_a_value_error(rows):
    try:
        mdp = problems.racetrack("\n".join(["...F", *rows, "S..."]))
    except ValueError:
        return
    assert isinstance(mdp, rl.MDP)
    assert not mdp.endless[0].any()
