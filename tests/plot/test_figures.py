"""The quick figures have few seeds, so these checks are of order and rough size."""

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from PIL import Image

from rlcore.plot.figures import FIGURES, write_figures
from tests.plot import seen


def axes(name):
    return FIGURES[name](True).axes


def heights(ax):
    return {name: y for name, (_, y) in seen.curves(ax).items()}


def test_the_3x4_grid_shows_its_known_values_and_turns_away_from_the_prize():
    values, _ = axes("grid-3x4")
    assert_allclose(seen.heat(values)[2], [0.475432, 0.410802, 0.472019, 0.272035], atol=1e-6)
    assert seen.arrows(values)[2, 1] == "←"


def test_the_worked_example():
    def table(ax):
        numbers = [text.get_text().replace("−", "-") for text in ax.texts[7::2]]
        moves = ["A right", "A loop", "B left", "B right", "S left", "S right", "C left", "C right"]
        return dict(zip([*moves, "D left", "D right", "D loop"], map(int, numbers), strict=True))

    blank, first, second, detour, planned, exact = map(table, axes("worked-example"))
    assert set(blank.values()) == {-1}
    assert sorted(first.values()) == [-2] * 7 + [-1] * 3 + [0]
    assert second == first | {"A loop": -1}
    assert detour == first | {"S right": -3, "C left": -3}
    assert (planned["C right"], planned["S right"], planned["S left"]) == (-1, -2, -2)
    assert list(exact.values()) == [-3, -1, -2, -3, -3, -2, -3, -1, -2, 0, -2]


def test_the_lectures_maps():
    panels = axes("maze-values")
    assert len({seen.part(ax, "values").get_clim() for ax in panels}) == 1
    assert np.nanmin(seen.heat(panels[1]) - seen.heat(panels[3])) > 0  # The max and the mean.
    (ax,) = axes("maze-policy")
    assert seen.arrows(ax)[11, 18] == "↑"  # Into the finish.


def test_the_lectures_curves():
    early = heights(axes("steps-per-episode")[0])
    assert early["Double Q"][10:50].mean() == pytest.approx(3901, abs=400)
    assert early["Dyna-Q"][10:50].mean() == pytest.approx(1088, abs=250)
    errors = heights(axes("value-error")[0])
    assert errors["Dyna-Q"][-1] < errors["Double Q"][-1] / 3


@pytest.mark.parametrize(("name", "blocked"), [("changing-maze", True), ("shortcut-maze", False)])
def test_only_a_blocked_way_makes_an_episode_very_long(name, blocked):
    x, steps = seen.curves(axes(name)[0])["Dyna-Q"]
    assert (steps[x > 500][0] > 5 * steps[x <= 500][-1]) == blocked


def test_the_books_dyna_figures():
    totals = [steps[1:].sum() for steps in heights(axes("figure-8-2")[0]).values()]
    assert totals == pytest.approx([4079, 1034, 848], rel=0.35)
    assert heights(axes("figure-8-4")[0])["Dyna-Q+"][-1] == pytest.approx(135, abs=25)
    rewards = heights(axes("figure-8-5")[0])
    assert rewards["Dyna-Q"][-1] < 330 < rewards["Dyna-Q+"][-1]
    updates = heights(axes("example-8-4")[0])
    assert (updates["Prioritized sweeping"] < updates["Dyna-Q"]).all()


def test_cliff_walking():
    curves, _, q_learning, _ = axes("cliff-walking")
    returns = [y[-10:].mean() for y in heights(curves).values()]
    assert returns == pytest.approx([-27.1, -49.7, -20.8], abs=10)
    assert {seen.arrows(q_learning)[2, column] for column in range(11)} == {"→"}


def test_maximization_bias():
    (ax,) = axes("maximization-bias")
    lengths = heights(ax)
    assert ax.yaxis.get_major_formatter()(1.25) == "25%"
    assert lengths["Q-learning"][15:30].mean() - 1 == pytest.approx(0.93, abs=0.08)
    assert lengths["Double Q"][90:110].mean() - 1 == pytest.approx(0.09, abs=0.08)


def test_a_middling_n_does_best_on_the_random_walk():
    errors = heights(axes("random-walk")[0])
    assert errors["n = 1"][0] == pytest.approx(np.sqrt(np.mean(np.linspace(-0.9, 0.9, 19) ** 2)))
    assert errors["n = 4"].min() < min(errors["n = 1"].min(), errors["n = 64"].min())


def test_the_best_races_go_from_each_start_to_the_finish():
    races = [line.get_xydata() for line in axes("racetrack")[1].lines]
    assert [race[0].tolist() for race in races] == [[column, 21] for column in range(3, 9)]
    assert {race[-1, 0] for race in races} == {19}


def test_files_are_written_without_pyplot(tmp_path):
    paths = write_figures(tmp_path / "new", only=["grid-3x4", "maze-learning"], quick=True)
    assert paths == [tmp_path / "new" / name for name in ("grid-3x4.png", "maze-learning.gif")]
    with Image.open(paths[0]) as still, Image.open(paths[1]) as gif:
        assert (still.format, gif.n_frames) == ("PNG", 11)
    assert not pyplot.get_fignums()


def test_an_unknown_name_is_refused_before_any_work(tmp_path):
    with pytest.raises(ValueError, match="no figure is called 'grid': choose from maze-values"):
        write_figures(tmp_path / "new", only=["grid-3x4", "grid"])
    assert not list(tmp_path.iterdir())
