import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_rgb
from PIL import Image, ImageSequence

import rlcore as rl
from rlcore.plot.ground import KIND_COLORS, UNCHANGED
from rlcore.plot.style import SCALE

MAZE = rl.parse_maze("S F")
AGENT = rl.QLearning(alpha=1, initial_q=1)
CELL = 900  # Fewer pixels than a cell has, and more than a legend or a scale has of one colour.


def frames(path):
    with Image.open(path) as gif:
        return [np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(gif)]


def shows(frame, color):
    return (abs(frame - 255 * np.array(to_rgb(color))).max(axis=2) < 6).sum() > CELL


def test_agents_learn_side_by_side_on_one_scale(tmp_path):
    runs = {
        "_$x^$\x1b": rl.train(AGENT, MAZE, rl.key(0), episodes=50),
        "idle": rl.train(AGENT, MAZE, rl.key(0), episodes=0),
    }
    path = rl.plot.animate(runs, tmp_path / "a.gif", every=20, limits=(-2, 0))
    first, _, _, last = frames(path)
    learner, idler = np.array_split(last, 2, axis=1)
    grey, minus_one, zero = KIND_COLORS[UNCHANGED], SCALE(0.5), SCALE(1.0)
    for picture, expected in (first, [1, 0, 0]), (learner, [0, 1, 1]), (idler, [1, 0, 0]):
        assert [shows(picture, color) for color in (grey, minus_one, zero)] == expected
    assert not pyplot.get_fignums()


def test_the_walls_change_when_the_maze_does(tmp_path):
    maze = rl.parse_maze("SEEF\n    ", swap_at_episode=2)
    run = rl.train(AGENT, maze, rl.key(0), episodes=3)
    pictures = frames(rl.plot.animate(run, tmp_path / "a.gif"))
    assert [shows(picture, KIND_COLORS[0]) for picture in pictures] == [False, False, False, True]


def test_a_run_that_stops_mid_episode_goes_by_steps_and_snapshots_are_one_run(tmp_path):
    maze = rl.parse_maze("S        F")
    snapshots = [rl.train(AGENT, maze, rl.key(0), steps=steps) for steps in (2, 5)]
    assert len(frames(rl.plot.animate(snapshots, tmp_path / "a.gif"))) == 6


def test_a_comparison_shows_its_first_seed(tmp_path):
    result = rl.compare({"Q": AGENT}, MAZE, seeds=[4, 5], episodes=2)
    alone = {"Q": rl.train(AGENT, MAZE, rl.key(4), episodes=2)}
    a, b = rl.plot.animate(result, tmp_path / "a.gif"), rl.plot.animate(alone, tmp_path / "b.gif")
    assert a.read_bytes() == b.read_bytes()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.mp4", {}, "must end in .gif"),
        ("a.gif", {"every": 1}, "every=2 or more"),
        ("a.gif", {"view": "min"}, "view must be"),
        ("a.gif", {"fps": 0}, "fps must be"),
    ],
)
def test_bad_input_leaves_the_old_file(tmp_path, name, options, message):
    (path := tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=message):
        rl.plot.animate(rl.train(AGENT, MAZE, rl.key(0), episodes=600), path, **options)
    assert path.read_text() == "old"
