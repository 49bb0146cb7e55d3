import signal
import subprocess
import sys

import numpy as np
import pytest
from numba.core import event

import rlcore as rl
from rlcore.training import runner

KEY, AGENT = rl.key(0), rl.QLearning()


def chain(*rows, start=0, gamma=1):
    """Each state's actions, each as a list of (probability, next state); None ends."""
    table = {
        s: {a: [(p, to or 0, -1, to is None) for p, to in row] for a, row in enumerate(actions)}
        for s, actions in enumerate(rows)
    }
    return rl.MDP.from_table(table, gamma=gamma, start=start)


THREE_STEPS = chain([[(1, 1)]], [[(1, 2)]], [[(1, None)]])


@pytest.mark.parametrize(
    ("budget", "steps", "lengths"),
    [
        ({"episodes": 2}, 6, [3, 3]),
        ({"steps": 7}, 7, [3, 3]),
        ({"episodes": 2, "steps": 4}, 4, [3]),
        ({"episodes": 1, "steps": 99}, 3, [3]),
        ({"episodes": 2, "max_episode_steps": 2}, 4, [2, 2]),
        ({"episodes": 0}, 0, []),
        ({"episodes": 5000}, 15_000, [3] * 5000),
    ],
)
def test_a_run_stops_at_the_first_budget(budget, steps, lengths):
    run = rl.train(AGENT, THREE_STEPS, KEY, **budget)
    assert (run.steps, run.total_reward, run.episodes) == (steps, -steps, len(lengths))
    assert run.episode_lengths.tolist() == (-run.episode_returns).tolist() == lengths


def test_advance_counts_from_where_the_run_stands_and_leaves_it_alone():
    run = rl.train(AGENT, THREE_STEPS, KEY, steps=4)
    before = run.digest
    assert rl.advance(run, episodes=2).steps == 9
    assert rl.advance(run, steps=3).steps == 7
    assert run.digest == before


def test_running_out_of_steps_is_not_truncation():
    assert not rl.train(rl.MonteCarlo(), THREE_STEPS, KEY, steps=2).state.q.any()
    cut = rl.train(rl.MonteCarlo(), THREE_STEPS, KEY, steps=2, max_episode_steps=2)
    assert cut.state.v.tolist() == [-2, -1, 0]


def test_seeds_and_results_show_in_the_digest():
    runs = [rl.train(AGENT, THREE_STEPS, rl.key(seed), steps=n) for seed in (0, 1) for n in (0, 1)]
    runs.append(rl.train(rl.QLearning(alpha=0.2), THREE_STEPS, KEY, steps=1))
    assert len({int(run.digest, 16) for run in runs}) == 5


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (chain([[(1, 0)]]), "no ending can be reached from state 0"),
        (chain([[(0.999, None), (0.001, 1)]], [[(1, 1)]]), "dead end can be reached from state 0"),
        (chain([[(1, None)]], [[(1, 1)]], start={0: 0.999, 1: 0.001}), "from state 1"),
        (rl.parse_maze("SWF"), r"from state \(0, 0\)"),
        (rl.parse_maze("SEF", swap_at_episode=1), "no ending"),
        (rl.parse_maze("S  EF", swap_at_step=2), "no ending"),
        (rl.parse_maze("STF", swap_at_episode=1), "no ending"),
    ],
)
def test_episodes_that_could_never_end_are_refused(problem, message):
    with pytest.raises(ValueError, match=f"{message}.*max_episode_steps"):
        rl.train(AGENT, problem, KEY, episodes=3)
    assert rl.train(AGENT, problem, KEY, episodes=3, max_episode_steps=9).episodes == 3
    assert rl.train(AGENT, problem, KEY, steps=20).steps == 20


@pytest.mark.parametrize(
    "problem",
    [
        chain([[(1, None)]], [[(1, 1)]]),
        rl.parse_maze("STF", swap_at_step=50),
        rl.parse_maze("SEF", swap_at_episode=3),
    ],
)
def test_a_dead_end_that_the_run_cannot_meet_is_no_obstacle(problem):
    assert rl.train(AGENT, problem, KEY, episodes=3).episodes == 3


def test_an_agent_that_keeps_away_from_the_ending_is_stopped():
    stubborn = rl.QLearning(alpha=0, behavior=rl.Greedy(), initial_q=[[1, 0]])
    with pytest.raises(ValueError, match=r"episode 0 has not ended in 100,\d+,\d+ steps"):
        rl.train(stubborn, chain([[(1, 0)], [(1, None)]]), KEY, episodes=1)


@pytest.mark.parametrize(
    ("problem", "options", "error", "message"),
    [
        (THREE_STEPS, {}, ValueError, "needs a budget"),
        (THREE_STEPS, {"steps": -1}, ValueError, "steps must be at least 0"),
        (THREE_STEPS, {"episodes": 1e3}, TypeError, "episodes must be an integer"),
        (THREE_STEPS, {"steps": 1, "max_episode_steps": 0}, ValueError, "max_episode_steps"),
        (THREE_STEPS.spec, {"steps": 1}, TypeError, "expected an MDP or a Maze"),
        (chain([[(1, None)]], start=None), {"steps": 0}, ValueError, "no start"),
        (chain([[(1, 1)]], [], start=1), {"steps": 1}, ValueError, "state 1 is terminal"),
    ],
)
def test_bad_input_names_its_cause(problem, options, error, message):
    with pytest.raises(error, match=message):
        rl.train(AGENT, problem, KEY, **options)


@pytest.mark.parametrize(("budget", "shown"), [("episodes", "4/4"), ("steps", "4.00/4.00")])
def test_the_bar_shows_on_request_and_changes_nothing(capsys, budget, shown):
    quiet = rl.train(AGENT, THREE_STEPS, KEY, **{budget: 4})
    assert capsys.readouterr() == ("", "")
    assert rl.train(AGENT, THREE_STEPS, KEY, progress=True, **{budget: 4}) == quiet
    out, err = capsys.readouterr()
    assert not out
    assert shown in err


def test_a_watcher_can_stop_a_run_that_then_goes_on_the_same(monkeypatch):
    monkeypatch.setattr(runner, "CHUNK_WORK", 10)
    begun = rl.train(AGENT, THREE_STEPS, KEY, steps=0)
    stopped = rl.advance(begun, steps=100, watch=lambda at: at.steps >= 25)
    assert stopped.steps == 30
    assert rl.advance(stopped, steps=70) == rl.advance(begun, steps=100)


def test_many_small_advances_keep_the_whole_log():
    maze = rl.parse_maze("S F", slip=0.5)
    run = rl.train(AGENT, maze, KEY, steps=0)
    for i in range(60):
        run = rl.advance(run, episodes=i % 4)
    assert np.array_equal(
        run.episode_lengths, rl.train(AGENT, maze, KEY, episodes=90).episode_lengths
    )


@pytest.mark.parametrize(
    "call", ["rl.advance(run, steps={})", "rl.plan(run.state, rl.key(0), steps={})"]
)
def test_ctrl_c_stops_an_endless_call(call):
    program = f"""
import os, signal, threading, rlcore as rl
signal.signal(signal.SIGINT, signal.default_int_handler)
run = rl.train(rl.DynaQ(rl.DoubleQ()), rl.load_maze("complex"), rl.key(0), steps=9)
{call.format(10**6)}
threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
{call.format(10**15)}
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert done.returncode == -signal.SIGINT


def test_other_sizes_and_settings_compile_nothing():
    def work(agent, problem):
        run = rl.train(agent, problem, KEY, episodes=2)
        rl.update(run.state, rl.step(problem, 0, rl.act(run.state, 0, KEY), KEY), KEY)

    work(AGENT, THREE_STEPS)
    other = rl.QLearning(alpha=1, behavior=rl.Greedy(), initial_q=-3, initial_noise=1)
    with event.install_recorder("numba:compile") as compiles:
        work(other, rl.parse_maze("S   \nWW F", gamma=0.9))
    assert not compiles.buffer


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_values_that_overflow_are_not_returned():
    loop = rl.MDP.from_arrays([[[1]]], [[1e300]], gamma=1, start=0)
    with pytest.raises(ValueError, match=r"must be finite.*state 0, action 0 holds"):
        rl.train(rl.DynaQ(rl.QLearning(alpha=1), 10**6), loop, KEY, steps=200)
