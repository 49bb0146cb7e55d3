import numpy as np
import pytest

import rlcore as rl
from tests.plot import seen

SPIRAL = rl.parse_maze("S  \nWW \nF  ")
WAY = {(0, 0): "→", (0, 1): "→", (0, 2): "↓", (1, 2): "↓", (2, 2): "←", (2, 1): "←"}


def test_a_policy_in_any_form_gives_the_same_arrows():
    solution = rl.solve(SPIRAL)
    run = rl.train(rl.QLearning(alpha=1, initial_q=1), SPIRAL, rl.key(0), episodes=100)
    for given in solution, solution.policy, solution.v, solution.q, run, np.eye(5)[solution.policy]:
        assert seen.arrows(rl.plot.policy(SPIRAL, given)) == WAY
    assert seen.arrows(rl.plot.values(run, arrows=True)) == WAY


def test_a_horizon_shows_the_first_move():
    maze = rl.parse_maze("F S", gamma=0.9)
    assert seen.arrows(rl.plot.policy(maze, rl.solve(maze, horizon=3))) == {
        (0, 1): "←",
        (0, 2): "←",
    }


def test_ties_in_an_array_are_all_drawn_and_staying_is_a_dot():
    ax = rl.plot.policy(rl.parse_maze("SF"), [[1, 0, 0, 1, 1], [0] * 5])
    assert seen.arrows(ax) == {(0, 0): "↑→."}
    assert "stay" in seen.legend(ax)


def test_cells_with_nothing_learned_or_no_way_out_get_no_arrow():
    assert not seen.arrows(rl.plot.policy(rl.train(rl.QLearning(), SPIRAL, rl.key(0), steps=0)))
    maze = rl.parse_maze("SFW ")
    ax = rl.plot.policy(maze, rl.solve(maze))
    assert (seen.arrows(ax), seen.meaning_at(ax, 0, 3)) == ({(0, 0): "→"}, "−∞")


def test_actions_with_other_names_point_the_way_that_they_move():
    lake = rl.parse_maze("SFF\nFFF\nFFG", format="frozenlake").mdp_at()
    cells = lake.state_labels
    table = {
        cell: {a: [(p, cells[n], r, end) for p, n, r, end in lake.outcomes(s, a)] for a in range(4)}
        for s, cell in enumerate(cells)
    }
    ax = rl.plot.policy(rl.MDP.from_table(table, gamma=1), np.arange(9) % 4)
    assert "".join(seen.arrows(ax).values()) == "←↓→↑←↓→↑"


def test_actions_that_share_a_direction_get_colours():
    moves = {"walk": [(1, (0, 2), -2, True)], "_$run$": [(1, (0, 2), -1, True)]}
    ax = rl.plot.policy(rl.MDP.from_table({(0, 0): moves, (0, 1): moves}, gamma=1), [0, 1, -1])
    assert [seen.meaning_at(ax, 0, column) for column in (0, 1)] == ["walk", r"_\$run\$"]


def test_a_large_maze_gets_colours_and_a_window_on_it_arrows():
    maze = rl.parse_maze("\n".join(["S" + " " * 119 + "F"] * 30))
    actions = np.where(maze.cells[:, 1] < 60, 0, 3)
    ax = rl.plot.policy(maze, actions)
    assert [seen.meaning_at(ax, 15, column) for column in (30, 90)] == ["up", "right"]
    close = rl.plot.policy(maze, actions, window=np.s_[:1, 59:61])
    assert seen.arrows(close) == {(0, 59): "↑", (0, 60): "→"}
    with pytest.raises(ValueError, match=r"too fine .* window="):
        rl.plot.values(maze, actions * 1.0, arrows=True)


def test_an_illegal_action_is_refused():
    with pytest.raises(ValueError, match=r"action 0 is not legal in state \(0, 3\)"):
        rl.plot.policy(rl.problems.grid_3x4(), [0] * 11)
