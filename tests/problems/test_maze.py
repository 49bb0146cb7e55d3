import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.encoding import digest
from tests.problems.oracles import by_label, cells_of, distances, optimal_v


def after(mdp, cell, action):
    """{cell: probability} after an action."""
    chances = mdp.to_arrays()[0][mdp.state_index(cell), mdp.action_index(action)]
    return {label: p for label, p in by_label(mdp, chances).items() if p}


@pytest.mark.parametrize(
    ("name", "episode", "floor", "start_value", "count", "total"),
    [
        ("complex", 0, " SF", -605 / 6, 417, -22_741),
        ("changing", 499, " SFE", -605 / 6, 417, -22_741),
        ("changing", 500, " SFT", -26.5, 419, -13_430),
        ("shortcut", 500, " SFT", -26.5, 422, -13_426),
    ],
)
def test_the_shipped_mazes(name, episode, floor, start_value, count, total):
    maze = rl.load_maze(name)
    v = optimal_v(maze.mdp_at(episode=episode), 200)
    steps = distances(maze.rows, floor, cells_of(maze.rows, "F"))
    values = {cell: v[maze.state_index(cell)] for cell, n in steps.items() if n}
    assert values == {cell: 1 - n for cell, n in steps.items() if n}
    assert (len(values), sum(values.values())) == (count, total)
    assert v @ maze.start == pytest.approx(start_value)


@given(st.lists(st.text(" W", min_size=5, max_size=5), min_size=1, max_size=5))
def test_values_follow_from_distances(middle):
    rows = ["S  W ", *middle, " W  F"]
    maze = rl.parse_maze("\n".join(rows), gamma=0.5)
    steps = distances(rows, " SF", cells_of(rows, "F"))
    for cell, value in by_label(maze, optimal_v(maze.mdp_at())).items():
        paid_steps = max(steps.get(cell, np.inf) - 1, 0)
        assert value == pytest.approx(-2 * (1 - 0.5**paid_steps))


def test_what_a_maze_tells_of_itself():
    maze = rl.parse_maze("SET\nW F")
    assert maze.state_labels == ((0, 0), (0, 1), (0, 2), (1, 1), (1, 2))
    assert maze.cells.tolist() == [list(cell) for cell in maze.state_labels]
    assert maze.action_labels == ("up", "down", "left", "right", "stay")
    assert maze.moves == ((-1, 0), (1, 0), (0, -1), (0, 1), (0, 0))
    assert [np.argwhere(w).tolist() for w in maze.walls] == [[[0, 2], [1, 0]], [[0, 1], [1, 0]]]
    assert (maze.shape, maze.state_index((1, 1)), maze.action_index("left")) == ((2, 3), 3, 2)
    assert maze.terminal.tolist() == [False] * 4 + [True]
    assert maze.spec == maze.phases[1].spec == rl.Spec(5, 5, 1, None, [4], deterministic=True)
    with pytest.raises(ValueError, match=r"no state has the label \(1, 0\)"):
        maze.state_index((1, 0))


@pytest.mark.parametrize("unit", ["episode", "step"])
def test_the_swap_is_counted_from_zero(unit):
    maze = rl.parse_maze("STF", **{f"swap_at_{unit}": 3})
    late = {"episode": 10**6, "step": 10**6}
    assert after(maze.mdp_at(**late | {unit: 2}), (0, 0), "right") == {(0, 0): 1}
    assert after(maze.mdp_at(**{unit: 3}), (0, 0), "right") == {(0, 1): 1}


def test_an_agent_can_leave_a_new_wall_however_thick():
    maze = rl.parse_maze("SEEEEE \n" + " EEEEE \n" * 4 + "      F")
    closed = maze.mdp_at(episode=500)
    assert after(closed, (0, 0), "right") == {(0, 0): 1}
    assert after(closed, (0, 1), "left") == {(0, 0): 1}
    assert after(closed, (0, 1), "right") == {(0, 1): 1}
    assert optimal_v(closed, 100).min() > -20


def test_slip_is_the_whole_chance_of_going_sideways():
    mdp = rl.parse_maze("W W\n S \nW F", slip=0.5).mdp_at()
    assert after(mdp, (1, 1), "up") == {(0, 1): 0.5, (1, 0): 0.25, (1, 2): 0.25}
    assert after(mdp, (1, 0), "right") == {(1, 1): 0.5, (1, 0): 0.5}
    assert after(mdp, (1, 1), "stay") == {(1, 1): 1}
    assert not mdp.spec.deterministic


def test_rewards_and_marks_can_be_set():
    rules = {"step_reward": -2, "finish_reward": 10, "start": [(0, 4), (0, 3)], "finish": (0, 0)}
    maze = rl.parse_maze("S   F", **rules)
    assert_allclose(optimal_v(maze.mdp_at()), [0, 10, 8, 6, 4])
    assert maze.start.tolist() == [0, 0, 0, 0.5, 0.5]


@pytest.mark.parametrize(
    ("text", "rules", "error", "message"),
    [
        ("  F", {}, ValueError, "no start"),
        ("S  ", {}, ValueError, "no finish"),
        ("SF", {"slip": 1.5}, ValueError, "slip"),
        ("SF", {"gamma": None}, TypeError, "gamma"),
        ("SF", {"step_reward": np.inf}, ValueError, "step_reward"),
        ("SF", {"slipp": 0}, TypeError, "unknown rule 'slipp'"),
        ("SF", {"format": "png"}, ValueError, "unknown format"),
        ("SF", {"swap_at_step": 5}, ValueError, "no E or T"),
        ("STF", {"swap_at_step": -1}, ValueError, "swap_at_step"),
        ("STF", {"swap_at_step": 1, "swap_at_episode": 1}, ValueError, "not both"),
        ("SWF", {"start": (0, 1)}, ValueError, "wall"),
        ("SWF", {"start": (0, 2)}, ValueError, "finish"),
        ("SWF", {"finish": (1, 0)}, ValueError, "outside"),
        ("SWF", {"start": (0, -1)}, ValueError, "column of start"),
        ("SWF", {"start": (0, 0, 0)}, ValueError, r"\(row, column\)"),
        ("SWF", {"start": 0}, TypeError, r"\(row, column\)"),
        (b"SF", {}, TypeError, "text"),
    ],
)
def test_bad_mazes(text, rules, error, message):
    with pytest.raises(error, match=message):
        rl.parse_maze(text, **rules)


def test_a_maze_is_its_map_and_rules_alone(tmp_path):
    maze = rl.load_maze("changing", slip=0.1, start=(2, 4))
    (tmp_path / "été.txt").write_text(maze.to_text())
    twins = [
        rl.load_maze(tmp_path / "été.txt", slip=0.1, start=[[2, 4]], swap_at_episode=500),
        rl.parse_maze(**json.loads(json.dumps(maze.to_dict()))),
        pickle.loads(pickle.dumps(maze)),
    ]
    assert {(twin, digest(twin)) for twin in twins} == {(maze, digest(maze))}
    assert maze != rl.load_maze("changing")
    assert not any(a.flags.writeable for a in (maze.tiles, maze.cells, maze.start, *maze.walls))


def test_a_missing_file_lists_the_shipped_mazes():
    with pytest.raises(FileNotFoundError, match="changing, complex, shortcut"):
        rl.load_maze("compelx")


def test_a_maze_needs_no_sparse_matrices():
    """Numba imports scipy.linalg, which in an old SciPy brings scipy.sparse along."""
    code = """
import sys, scipy.linalg, rlcore
before = set(sys.modules)
rlcore.load_maze("complex").spec
exit("scipy.sparse" in set(sys.modules) - before)
"""
    assert subprocess.call([sys.executable, "-c", code], cwd=Path(rl.__file__).parents[1]) == 0


@given(st.integers(0, 2**64 - 1), st.integers(3, 14), st.integers(5, 14))
def test_a_random_maze_is_a_tree(seed, height, width):
    maze = rl.random_maze(rl.key(seed), height, width)
    floor = ~maze.walls[0]
    assert maze.shape == (height, width)
    assert len(distances(maze.rows, " SF", cells_of(maze.rows, "F"))) == maze.n_states
    joints = (floor[1:] & floor[:-1]).sum() + (floor[:, 1:] & floor[:, :-1]).sum()
    assert joints == maze.n_states - 1


def test_a_random_maze_follows_its_key_and_settings():
    mazes = [rl.random_maze(rl.key(seed), 15, 15, slip=0.1) for seed in (0, 0, 1, 2)]
    assert len(set(mazes)) == 3
    assert mazes[0].rules.slip == 0.1
    assert rl.random_maze(rl.key(0), 5, 5, loops=1).rows[1:4] == ("WS  W", "W W W", "W  FW")
    with pytest.raises(TypeError, match=r"rl\.key"):
        rl.random_maze(0, 5, 5)
    with pytest.raises(ValueError, match="past the limit"):
        rl.random_maze(rl.key(0), 10**6, 10**6)


def test_a_recorded_random_maze_never_changes():
    assert rl.random_maze(rl.key(1), 7, 11, loops=0.1).rows == (
        "WWWWWWWWWWW",
        "WS  W     W",
        "WWW W WWWWW",
        "W   W     W",
        "W WWWWWWW W",
        "W        FW",
        "WWWWWWWWWWW",
    )


def test_a_last_line_of_spaces_is_a_row_only_at_the_maps_own_width():
    assert rl.parse_maze("SWF\n    ") == rl.parse_maze("SWF\n  ") == rl.parse_maze("SWF")
    assert rl.parse_maze("SWF\n   ").shape == (2, 3)
