import csv
import pickle

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from tests.storage.examples import MAZES

MAZE = MAZES["firm"]
Q = {"Q": rl.QLearning()}


def lengths(seed, **budget):
    return rl.train(Q["Q"], MAZE, rl.key(seed), **budget).episode_lengths


def test_the_curve_is_the_mean_with_students_interval():
    x, mean, low, high = rl.compare(Q, MAZE, seeds=[4, 1, 8], episodes=6).curve("Q")
    a, b, c = (lengths(seed, episodes=6) for seed in (4, 1, 8))
    expected = (a + b + c) / 3
    variance = ((a - expected) ** 2 + (b - expected) ** 2 + (c - expected) ** 2) / 2
    t = 0.95 * np.sqrt(
        2 / (1 - 0.95**2)
    )  # With two degrees of freedom, P(|T| < t) = t / √(2 + t²).
    assert_array_equal(x, [1, 2, 3, 4, 5, 6])
    assert_allclose([mean, high - mean, mean - low], [expected, *[t * np.sqrt(variance / 3)] * 2])


def test_one_seed_has_no_interval():
    _, mean, low, high = rl.compare(Q, MAZE, seeds=[4], episodes=3).curve("Q")
    assert_array_equal(mean, lengths(4, episodes=3))
    assert np.isnan([low, high]).all()


def test_every_averages_the_episodes_between_points():
    x, values = rl.compare(Q, MAZE, seeds=[4], episodes=7, every=3).values("Q")
    each = lengths(4, episodes=7)
    assert_array_equal(x, [3, 6, 7])
    assert_allclose(values, [[each[:3].mean(), each[3:6].mean(), each[6]]])


def test_a_curve_goes_as_far_as_every_seed_has():
    result = rl.compare(Q, MAZE, seeds=range(5), steps=300)
    counts = {len(lengths(seed, steps=300)) for seed in range(5)}
    assert len(counts) > 1
    assert (result.unit, len(result.curve("Q").x)) == ("episode", min(counts))


@pytest.mark.parametrize(
    ("options", "unit", "marks"),
    [
        ({"episodes": 6, "every": 2}, "episode", [2, 4, 6]),
        ({"steps": 25, "every": 10}, "step", [10, 20, 25]),
        ({"steps": 3, "every": 10}, "step", [3]),
        ({"steps": 1000}, "step", list(range(10, 1001, 10))),
        ({"episodes": 9, "steps": 5, "max_episode_steps": 1, "every": 2}, "episode", [2, 4]),
        ({"episodes": 0}, "episode", []),
    ],
)
def test_a_measure_is_recorded_in_units_of_the_budget(options, unit, marks):
    result = rl.compare(Q, MAZE, seeds=[0, 1], **options, measure=lambda r: getattr(r, unit + "s"))
    assert result.unit == unit
    assert_array_equal(result.curve("Q"), [marks] * 4)


def test_no_episodes_make_an_empty_curve():
    assert np.shape(rl.compare(Q, MAZE, seeds=[0, 1], steps=1).curve("Q")) == (4, 0)


def test_a_measure_may_return_anything_but_a_curve_needs_numbers():
    result = rl.compare(Q, MAZE, seeds=[0], episodes=2, measure=lambda run: run.state.v)
    assert_array_equal(result.measurements["Q"][0][1], result.runs["Q"][0].state.v)
    assert result == pickle.loads(pickle.dumps(result))
    with pytest.raises(TypeError, match="one number"):
        result.curve("Q")


def test_a_comparison_is_a_frozen_value():
    result, same, other = (
        rl.compare(Q, MAZE, seeds=seeds, episodes=1200, measure=rl.value_error(MAZE))
        for seeds in ([0, 1], np.arange(2), [1, 0])
    )
    assert result == same == pickle.loads(pickle.dumps(result)) != other
    assert hash(result) == hash(same)
    assert repr(result) == "Comparison(1 agent, 2 seeds, 1,200 episodes, RMS error of V)"
    assert not any(array.flags.writeable for array in (*result.curve("Q"), *result.values("Q")))
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        result.seeds = ()
    with pytest.raises(TypeError):
        result.runs["Q"] = ()


def test_the_csv_holds_the_curves_exactly_and_names_stay_text(tmp_path):
    cells = {
        "=1+1": "'=1+1",
        " @SUM(A1)": "' @SUM(A1)",
        "-2": "'-2",
        "+2": "'+2",
        "\t=1": r"\t=1",
        'ε, "$1"\n\x1b[2J': r'ε, "$1"\n\x1b[2J',
        "Dyna-Q+": "Dyna-Q+",
    }
    result = rl.compare(dict.fromkeys(cells, Q["Q"]), MAZE, seeds=range(3), episodes=2)
    result.to_csv(tmp_path / "out")
    header, *rows = csv.reader((tmp_path / "out").read_text(encoding="utf-8").splitlines())
    assert header == ["agent", "episode", "mean", "low", "high"]
    assert [row[0] for row in rows[::2]] == list(cells.values())
    assert_array_equal(np.array(rows)[:2, 1:].astype(float).T, result.curve("=1+1"))


def test_progress_is_shown_only_on_request(capsys):
    rl.compare(Q, MAZE, seeds=[0, 1], episodes=5)
    assert capsys.readouterr() == ("", "")
    rl.compare(Q, MAZE, seeds=[0, 1], episodes=500, steps=9, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert "2 runs: 100%" in err


@pytest.mark.parametrize(
    ("change", "kind", "cause"),
    [
        ({"agents": [Q["Q"]]}, TypeError, "mapping"),
        ({"agents": {}}, ValueError, "no agents"),
        ({"agents": {1: Q["Q"]}}, TypeError, "name must be a string"),
        ({"agents": {"Q": rl.QLearning}}, TypeError, "'Q' must name an agent"),
        (
            {"agents": {"a\n": rl.Sarsa(initial_q=np.eye(2))}},
            ValueError,
            r"'a\\n', seed 5: initial",
        ),
        ({"problem": "complex"}, TypeError, "an MDP or a Maze"),
        ({"seeds": 30}, TypeError, r"range\(30\)"),
        ({"seeds": []}, ValueError, "no seeds"),
        ({"seeds": [rl.key(0)]}, TypeError, "a seed must be an integer"),
        ({"seeds": [-1]}, ValueError, "a seed must be from 0"),
        ({"seeds": [1, 2, 1]}, ValueError, "seed 1 is repeated"),
        ({"seeds": range(10**15)}, ValueError, "past the limit"),
        ({"episodes": None}, ValueError, "needs a budget"),
        ({"episodes": 1.5}, TypeError, "episodes must be an integer"),
        ({"every": 0}, ValueError, "every must be at least 1"),
        ({"measure": "error"}, TypeError, "measure must be a function"),
        ({"executor": 4}, TypeError, "executor must be"),
    ],
)
def test_bad_arguments(change, kind, cause):
    with pytest.raises(kind, match=cause):
        rl.compare(**{"agents": Q, "problem": MAZE, "seeds": [5], "episodes": 1} | change)


def test_bad_questions():
    result = rl.compare(Q, MAZE, seeds=[0, 1], episodes=1)
    with pytest.raises(ValueError, match=r"no agent is called 'q': choose from \['Q'\]"):
        result.curve("q")
    with pytest.raises(ValueError, match="confidence must be between 0 and 1"):
        result.curve("Q", 95)
