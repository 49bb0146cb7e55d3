import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from tests.plot import seen

MAZE = rl.parse_maze("S   F")
AGENTS = {"slow": rl.QLearning(), "fast": rl.QLearning(alpha=1)}
T_975_WITH_2_DEGREES = 4.302653


@pytest.fixture(scope="module")
def result():
    return rl.compare(AGENTS, MAZE, seeds=range(3), episodes=20)


def band(ax, i, x):
    corners = ax.collections[i].get_paths()[0].vertices
    heights = corners[corners[:, 0] == x, 1]
    return heights.min(), heights.max()


def test_the_line_is_the_mean_and_the_band_its_interval(result):
    for given in result, dict(result.runs):
        ax = rl.plot.learning_curves(given)
        lengths = np.array([run.episode_lengths for run in result.runs["fast"]])
        assert_allclose(seen.curves(ax)["fast"], [np.arange(1, 21), lengths.mean(axis=0)])
        mean, error = lengths[:, 0].mean(), lengths[:, 0].std(ddof=1) / np.sqrt(3)
        assert_allclose(band(ax, 1, 1), mean + T_975_WITH_2_DEGREES * error * np.r_[-1, 1], 1e-5)
        assert (ax.get_xlabel(), ax.get_ylabel()) == ("episode", "steps per episode")
        assert ax.get_legend().get_title().get_text() == "mean of 3 seeds, 95% interval"
        assert seen.is_whole(ax.figure)


def test_returns_are_averaged_in_groups_and_the_last_may_be_short(result):
    run = result.runs["slow"][0]
    ax = rl.plot.learning_curves(run, of="return", every=15)
    means = run.episode_returns[:15].mean(), run.episode_returns[15:].mean()
    assert_allclose(seen.curves(ax)["QLearning"], [(15, 20), means])
    assert ax.get_ylabel() == "return per episode, mean of 15"
    assert not ax.collections


def test_a_comparison_shows_its_own_measure():
    def clock(run):
        return run.steps

    ax = rl.plot.learning_curves(
        rl.compare(AGENTS, MAZE, seeds=[0], steps=9, every=3, measure=clock)
    )
    assert_array_equal(seen.curves(ax)["slow"], [[3, 6, 9]] * 2)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("step", "clock")


def test_a_list_is_grouped_by_agent_and_ends_with_the_shortest_seed(result):
    longer = rl.train(AGENTS["slow"], MAZE, rl.key(9), episodes=30)
    ax = rl.plot.learning_curves([longer, *result.runs["fast"], *result.runs["slow"]])
    assert {name: xy.shape[1] for name, xy in seen.curves(ax).items()} == {
        "QLearning 1": 20,
        "QLearning 2": 20,
    }


def test_long_runs_are_averaged_down():
    ax = rl.plot.learning_curves(rl.train(AGENTS["fast"], MAZE, rl.key(0), episodes=10_000))
    assert seen.curves(ax)["QLearning"].shape == (2, 2000)
    assert ax.get_ylabel().endswith("mean of 5")


def test_curves_added_later_keep_apart_and_join_the_legend(result):
    ax = None
    for i in range(9):
        ax = rl.plot.learning_curves({i: result.runs["slow"]}, ax=ax)
    assert seen.legend(ax) == list("012345678")
    assert len({(line.get_color(), line.get_linestyle()) for line in ax.lines}) == 9


@pytest.mark.parametrize("name", ["_hidden", "$x^$", "$5 or $6", r"\$ $", "=1+1", "\x1b[2J\n"])
def test_a_name_stays_text(result, name):
    ax = rl.plot.learning_curves({name: result.runs["slow"]})
    seen.rendered(ax.figure)
    (text,) = ax.get_legend().get_texts()
    spelled = name.replace("\x1b", r"\x1b").replace("\n", r"\n")
    assert text.get_text() == spelled.replace("$", r"\$")  # Matplotlib's plain dollar sign.


@pytest.mark.parametrize(
    ("given", "options", "error", "message"),
    [
        ({}, {}, ValueError, "no runs"),
        ({"a": []}, {}, ValueError, "no runs"),
        (AGENTS, {}, TypeError, "expected runs"),
        (None, {"of": "reward"}, ValueError, "of must be"),
        (None, {"every": 0}, ValueError, "every must be"),
        (None, {"confidence": 95}, ValueError, "confidence must be"),
    ],
)
def test_bad_input(result, given, options, error, message):
    with pytest.raises(error, match=message):
        rl.plot.learning_curves(result if given is None else given, **options)


def test_a_run_with_no_finished_episode_is_named(result):
    unfinished = rl.train(AGENTS["slow"], MAZE, rl.key(0), steps=1)
    ax = rl.plot.learning_curves({"a": unfinished, "b": result.runs["slow"]})
    assert seen.legend(ax) == ["a (no finished episode)", "b"]
    with pytest.raises(ValueError, match="no finished episode"):
        rl.plot.learning_curves(unfinished)
