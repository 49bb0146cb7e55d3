import numpy as np
import pytest
from matplotlib.colors import to_hex

import rlcore as rl
from rlcore.plot.ground import DOOMED, KIND_COLORS
from rlcore.plot.style import SCALE
from tests.plot import seen

OCTILE = "type octile\nheight 1\nwidth 2\nmap\n.."


@pytest.mark.parametrize(
    "maze",
    [
        rl.parse_maze("SF"),
        rl.parse_maze("SG", format="frozenlake"),
        rl.parse_maze(OCTILE, format="movingai", start=(0, 0), finish=(0, 1)),
    ],
    ids=repr,
)
def test_each_action_colours_the_side_that_it_points_to(maze):
    q = np.linspace(0.0011, 0.001 * maze.n_actions, maze.n_actions) ** 3
    ax = rl.plot.q_triangles(maze, [q, q])
    for text in ax.texts:
        text.set_visible(False)
    for (down, right), value in zip(maze.moves, (q - q.min()) / np.ptp(q), strict=True):
        assert seen.color_at(ax, 0.35 * down, 0.35 * right) == to_hex(SCALE(value))


def test_only_legal_actions_are_drawn_and_an_exit_fills_its_cell():
    grid = rl.problems.grid_3x4()
    ax = rl.plot.q_triangles(grid, rl.value_iteration(grid, sweeps=2))
    assert len(seen.part(ax, "q").get_paths()) == 9 * 4 + 2
    assert seen.color_at(ax, -0.4, 3.4) == to_hex(SCALE(1.0))
    numbers = {tuple(np.round(t.get_position(), 1)): t.get_text() for t in ax.texts}
    assert (numbers[2.3, 0], numbers[3, 1]) == ("0.72", "−1.00")  # 0.72 is 0.8 · 0.9 · 1.


def test_minus_infinity_has_its_own_colour():
    ax = rl.plot.q_triangles(rl.parse_maze("SF"), [[-np.inf, 1, 2, 3, 4], [0] * 5])
    assert seen.color_at(ax, -0.35, 0) == KIND_COLORS[DOOMED]
    assert "−∞" in seen.legend(ax)


def test_an_agent_that_has_learned_nothing_has_no_triangle():
    ax = rl.plot.q_triangles(rl.train(rl.QLearning(), rl.parse_maze("SF"), rl.key(0), steps=0))
    assert not seen.part(ax, "q").get_paths()
    assert seen.meaning_at(ax, 0, 0) == "unvisited or unchanged"


def test_what_cannot_be_drawn_says_why():
    maze = rl.parse_maze("S" + " " * 100 + "F")
    with pytest.raises(ValueError, match="1 by 102 cells is too fine"):
        rl.plot.q_triangles(maze, np.zeros((102, 5)))
    with pytest.raises(ValueError, match=r"needs \(S, A\) action values"):
        rl.plot.q_triangles(maze, np.zeros(102), window=np.s_[:, :5])
