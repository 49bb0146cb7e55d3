import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.problems.formats import FORMATS
from tests.problems.oracles import by_label, distances, optimal_v

HEADER = "type octile\nheight {}\nwidth {}\nmap\n"
SAMPLES = {
    "wsf": ("WWWWW\nWS EW\nWT FW\nWWWWW\n", {}),
    "frozenlake": ("SFF\nFHG\n", {}),
    "pacman": ("%%%%%%\n%Po G%\n%1% .%\n%%%%%%\n", {}),
    "movingai": (HEADER.format(2, 4) + ".@GT\n.SWO\n", {"start": (0, 0), "finish": (1, 1)}),
}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "blank ends": lambda text: f"\n \n{text}\n\t\n",
    "lower case": str.lower,
    "upper case": str.upper,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}


def grids(alphabet, width=4):
    return st.lists(st.text(alphabet, min_size=width, max_size=width), min_size=1, max_size=4)


def movingai(rows, **rules):
    text = HEADER.format(len(rows), len(rows[0])) + "\n".join(rows)
    return rl.parse_maze(text, format="movingai", **rules)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format", SAMPLES)
def test_files_as_people_save_them(tmp_path, format, saved):
    text, rules = SAMPLES[format]
    path = tmp_path / f"labyrinthe é{FORMATS[format].extension.upper()}"
    path.write_bytes(SAVED[saved](text).encode())
    assert rl.load_maze(str(path), **rules) == rl.parse_maze(text, format=format, **rules)


def test_a_space_at_the_edge_is_floor_even_if_an_editor_stripped_it():
    maze = rl.parse_maze(" S  \n    \nW  F\n W  \n")
    assert maze == rl.parse_maze(" S\n\nW  F\n W\n")
    assert maze.n_states == 14
    assert rl.parse_maze("   \nSWF\n   \n").shape == (3, 3)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\nSFF\nFHG", r"a\.txt, line 3, column 2: .*'H'.*--format frozenlake"),
        ("a.txt", "%P.%", "line 1, column 1: .*--format pacman"),
        ("a.txt", HEADER.format(1, 1) + ".", "line 1, column 2: .*--format movingai"),
        ("a.csv", "state,action,next_state", "line 1, column 3: .*--mdp"),
        ("a.lay", "SF\nW ", "line 1, column 1: .*--format wsf"),
        ("a.map", "SFG", "line 1, column 1: .*'type octile'.*--format frozenlake"),
        ("a.txt", "S\tF", r"column 2: unknown symbol '\\t'\. The symbols are"),
        ("a.txt", "Sß F", "column 2: unknown symbol 'ß'"),
        ("a.txt", "S\x1b[0mF", r"unknown symbol '\\x1b'"),
        ("a.txt", "WWW\nWSW\n\nWFW", "line 3: an empty line"),
        ("a.txt", " \n", r"a\.txt: the map is empty"),
        ("a.lake", "  SFF\n  F?G", "line 2, column 4"),
        ("a.lake", "SFF\nFG", "line 2, column 3: this row has 2 cells"),
        ("a.map", HEADER.format(2, 2) + "..", "line 2: .* 2 by 2, but the map is 1 by 2"),
        ("a.map", HEADER.format("x", 2), "line 2, column 1: expected 'height N'"),
        ("a.map", HEADER.format(10**5, 10**5), "past the limit"),
        ("a.map", HEADER.format(1, 2) + "..", r"no start: pass start=\(row, column\)"),
    ],
)
def test_an_error_gives_the_place_and_a_format_that_fits(tmp_path, name, text, message):
    (tmp_path / name).write_bytes(text.encode())
    with pytest.raises(ValueError, match=message):
        rl.load_maze(tmp_path / name)


def test_what_is_too_large_or_not_text_is_refused(tmp_path):
    with pytest.raises(ValueError, match="past the limit of 25,000,000 cells"):
        rl.parse_maze("S" * 10_000 + "\nF" * 10_000)
    path = tmp_path / "a.txt"
    path.write_bytes(b"SF\n\xff")
    with pytest.raises(ValueError, match="line 2: this is not UTF-8"):
        rl.load_maze(path)
    with path.open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ValueError, match="past the limit of 50,000,000 bytes"):
        rl.load_maze(path)


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=150)
@given(data=st.data())
def test_any_text_gives_a_value_error_or_a_maze_that_reads_back(format, data):
    text, rules = SAMPLES[format]
    pieces = st.text(FORMATS[format].alphabet + " \n\r", max_size=5) | st.text(max_size=2)
    for at, cut, piece in data.draw(
        st.lists(st.tuples(st.integers(0, 45), st.integers(0, 5), pieces), max_size=3)
    ):
        text = text[:at] + piece + text[at + cut :]
    maze = None
    with contextlib.suppress(ValueError):
        maze = rl.parse_maze(text, format=format, **rules)
    if maze is not None:
        assert rl.parse_maze(**maze.to_dict()) == maze
        assert maze.spec.n_states == maze.n_states


@given(grids("FFHGS"), st.booleans())
def test_frozenlake_is_gymnasiums(middle, slippery):
    gymnasium = pytest.importorskip("gymnasium")
    rows = ["SFFF", *middle, "FFFG"]
    env = gymnasium.make("FrozenLake-v1", desc=rows, is_slippery=slippery).unwrapped
    rules = {} if slippery else {"slip": 0}
    ours = rl.parse_maze("\n".join(rows), format="frozenlake", gamma=0.9, **rules).mdp_at()
    P, R = np.zeros((2, len(env.P), 4, len(env.P)))
    for s, a in np.ndindex(P.shape[:2]):
        for p, next_state, reward, _ in env.P[s][a]:
            P[s, a, next_state] += p
            R[s, a, next_state] += p * reward
    assert_allclose(ours.to_arrays()[0], P)
    assert_allclose(ours.to_arrays()[1], R.sum(axis=2))
    assert_allclose(ours.start, env.initial_state_distrib)


@pytest.mark.parametrize(
    ("text", "gamma", "value"),
    [
        ("SG", 0.9, 5 / 6),
        ("SFF\nFFF\nFFG", 0.99, 0.9054822009),
        ("SFFF\nFHFH\nFFFH\nHFFG", 1, 14 / 17),
    ],
)
def test_known_lakes(text, gamma, value):
    lake = rl.parse_maze(text, format="frozenlake", gamma=gamma)
    assert optimal_v(lake.mdp_at())[0] == pytest.approx(value, abs=1e-9)


def test_pacman_pays_for_each_step_to_the_nearest_food():
    maze = rl.parse_maze("%%%%%%%%\n%.GoP%.%\n%%%%   %\n%%%%%%%%", format="pacman")
    values = by_label(maze, optimal_v(maze.mdp_at()))
    assert (values[1, 4], values[2, 5], maze.n_actions) == (-3, -2, 4)


@given(grids("..GS@OT", 5))
def test_movingai_values_are_octile_distances(middle):
    rows = [".....", *middle]
    maze = movingai(rows, start=(0, 4), finish=(0, 0))
    values = by_label(maze, optimal_v(maze.mdp_at(), 50))
    steps = distances(rows, ".GS", [(0, 0)], diagonal=True)
    assert {cell: -v for cell, v in values.items() if v > -50} == pytest.approx(steps)


def test_water_is_crossed_and_left_but_not_entered_from_land():
    mdp = movingai(["WW.."], start=(0, 2), finish=(0, 3)).mdp_at()
    assert optimal_v(mdp).tolist() == [-3, -2, -1, 0]
    assert mdp.outcomes(2, mdp.action_index("left")) == ((1, 2, -1, False),)
