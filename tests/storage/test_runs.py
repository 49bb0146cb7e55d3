import attrs
import numpy as np
import pytest

import rlcore as rl
from rlcore.agents.state.memory import contents
from tests.storage.examples import MAP, MAZES, labelled_mdp, mid_episode
from tests.storage.forging import opened, sealed


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run"


def through_a_file(run, path, **options):
    rl.save_run(run, path)
    return rl.load_run(path, **options)


def short_run(problem, agent=None):
    return rl.train(agent or rl.QLearning(), problem, rl.key(2**64 - 1), steps=20)


PROBLEMS = {
    "every label": labelled_mdp,
    "indices": lambda: rl.MDP.from_arrays(
        np.full((3, 2, 3), 1 / 3), np.eye(3, 2), gamma=0, start=1
    ),
    "cells": lambda: MAZES["slippery"].mdp_at(step=200),
    "noisy rewards": rl.problems.maximization_bias,
    "shipped": lambda: rl.load_maze("changing"),
    "open edges": lambda: rl.parse_maze("   \n S \n  F\n   "),
    "lake": lambda: rl.parse_maze("SFH\nFFG", format="frozenlake"),
    "placed": lambda: rl.parse_maze(
        "type octile\nheight 1\nwidth 3\nmap\n...", format="movingai", start=(0, 0), finish=(0, 2)
    ),
}


@pytest.mark.parametrize("make", PROBLEMS.values(), ids=PROBLEMS)
def test_a_problem_comes_back_with_its_labels(make, path):
    run = short_run(make())
    loaded = through_a_file(run, path)
    assert loaded == run
    assert hash(loaded) == hash(run)
    assert repr(loaded.problem.state_labels) == repr(run.problem.state_labels)  # True is not 1.
    assert loaded.problem.action_labels == run.problem.action_labels


@pytest.mark.parametrize(
    "agent",
    [
        rl.QLearning(alpha=rl.Exponential(1, 0.1, 1 / 3), behavior=rl.Greedy()),
        rl.MonteCarlo(initial_q=-0.1),
        rl.DynaQ(rl.Sarsa(), planning_steps=0),
    ],
)
def test_a_run_not_yet_begun_keeps_its_settings(agent, path):
    run = rl.train(agent, MAZES["firm"], rl.key(0), steps=0)
    assert through_a_file(run, path) == run


def test_reproduce_does_not_take_the_files_word_for_the_results(path):
    run = short_run(MAZES["firm"])
    rl.save_run(run, path)
    settings, arrays = opened(path)
    arrays["memory.table.q"][0, 0, 0] += 1
    sealed(path, settings, arrays)
    assert rl.load_run(path).digest != run.digest
    assert rl.reproduce(rl.load_run(path)) == run


def test_reproduce_follows_a_run_that_was_counted_in_episodes():
    run = rl.train(rl.QLearning(), MAZES["slippery"], rl.key(1), episodes=9, max_episode_steps=12)
    assert rl.reproduce(run) == run


def test_the_file_holds_plain_little_endian_arrays_and_json(path):
    run = mid_episode("DynaQ-slippery")
    rl.save_run(run, path)
    settings, arrays = opened(path)
    assert (settings["format"], settings["version"]) == ("rlcore run", 1)
    assert settings["agent"]["class"] == "rlcore.DynaQ"
    assert {array.dtype.str[:2] for array in arrays.values()} <= {"<f", "<i", "<u", "|b"}
    assert np.array_equal(arrays["memory.learner.table.q"][:, 0], run.state.q)


def test_byte_order_and_memory_order_play_no_part(path):
    run = mid_episode("elaborate-labelled")
    rl.save_run(run, path)
    settings, arrays = opened(path)
    swapped = {name: a.astype(a.dtype.newbyteorder(">"), order="F") for name, a in arrays.items()}
    sealed(path, settings, swapped)
    assert rl.advance(rl.load_run(path), steps=50) == rl.advance(run, steps=50)


def test_the_padding_of_records_stays_out_of_the_file(path):
    run = mid_episode("DynaQ-firm")
    rl.save_run(run, path)
    before = path.read_bytes()

    def soil(memory):
        outcomes = contents(memory, run.problem.n_states)["model.outcomes"]
        outcomes.view(np.uint8).reshape(outcomes.size, -1)[:, -1] = 0xAB

    run.state._version.read(soil)
    rl.save_run(run, path)
    assert path.read_bytes() == before


@attrs.frozen(kw_only=True)
class QLearning(rl.QLearning):
    """A user's agent, with the name of one of ours."""

    _note: object = ("a", 1.5, None, (True,))


def test_a_users_class_comes_only_from_the_caller(path):
    run = short_run(MAZES["firm"], QLearning(alpha=0.5))
    assert through_a_file(run, path, agents=[QLearning]) == run
    with pytest.raises(ValueError, match=r"not part of rlcore.*agents=\[QLearning\]"):
        rl.load_run(path)


def test_values_that_have_diverged_do_not_replace_a_good_file(path):
    good, diverged = short_run(MAZES["firm"]), short_run(MAZES["firm"])
    diverged.state._version.read(lambda memory: memory.table.q.fill(np.nan))
    rl.save_run(good, path)
    with pytest.raises(ValueError, match="values must be finite"):
        rl.save_run(diverged, path)
    assert rl.load_run(path) == good


def test_a_setting_that_cannot_be_saved_is_named(path):
    with pytest.raises(TypeError, match=r"agent\.note is .* cannot be saved"):
        rl.save_run(short_run(MAZES["firm"], QLearning(note=len)), path)
    assert not path.exists()


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (rl.parse_maze("SW  \n E   \n  T F"), "another maze"),
        (rl.parse_maze(MAP, gamma=0.5, swap_at_step=200), "other rules: gamma=0.95, not 0.5$"),
        (labelled_mdp(), "another problem"),
    ],
)
def test_a_run_on_another_problem_is_refused(problem, cause, path):
    run = short_run(MAZES["firm"])
    assert through_a_file(run, path, problem=MAZES["firm"]) == run
    with pytest.raises(ValueError, match=f"run: the run is on .*{cause}"):
        rl.load_run(path, problem=problem)


def test_arguments_of_the_wrong_kind(path):
    run = short_run(MAZES["firm"])
    rl.save_run(run, path)
    for call in (
        lambda: rl.save_run(run.state, path),
        lambda: rl.save_run(path, run),
        lambda: rl.reproduce(path),
        lambda: rl.load_run(0),
        lambda: rl.load_run(path, agents=QLearning),
        lambda: rl.load_run(path, agents=[QLearning()]),
        lambda: rl.load_run(path, problem="complex"),
    ):
        with pytest.raises(TypeError):
            call()
