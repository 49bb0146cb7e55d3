"""Law 2: no executor, turn or measure changes a run."""

import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import attrs
import pytest

import rlcore as rl
from rlcore.experiments import dispatch, trial
from tests.storage.examples import CATALOG, LONGEST, MAZES

MAZE = MAZES["slippery"]
BUDGET = {"steps": 400, "max_episode_steps": LONGEST}
FOR_EVER = 2**60
Q = {"Q": rl.QLearning()}


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        cluster.get_client() as client,
    ):
        yield client


@pytest.fixture(scope="module")
def expected():
    """It comes before the workers, which then find the machine code on disk."""
    return {
        name: tuple(rl.train(agent, MAZE, rl.key(seed), **BUDGET) for seed in (9, 2))
        for name, agent in CATALOG.items()
    }


@pytest.fixture(scope="module", params=["threads", "fork", "spawn", "dask"])
def executor(request, expected):
    if request.param == "threads":
        yield None
    elif request.param == "dask":
        yield request.getfixturevalue("client").get_executor()
    else:
        with ProcessPoolExecutor(1, multiprocessing.get_context(request.param)) as pool:
            yield pool


def test_every_agents_runs_are_those_of_train(executor, expected):
    measure = rl.value_error(MAZE)
    result = rl.compare(
        CATALOG, MAZE, seeds=[9, 2], **BUDGET, every=150, measure=measure, executor=executor
    )
    assert result.runs == expected
    for name, runs in result.runs.items():
        assert all(run.problem is MAZE for run in runs)
        assert [row[-1] for row in result.measurements[name]] == list(map(measure, expected[name]))


def fails_for_seed_one(run):
    return 1 / (run.key != rl.key(1))


def test_a_failing_seed_is_named_and_stops_the_rest(executor):
    options = {"steps": FOR_EVER, "every": 10**4, "measure": fails_for_seed_one}
    with pytest.raises(RuntimeError, match="agent 'Q', seed 1: ZeroDivisionError") as caught:
        rl.compare(Q, MAZE, seeds=range(4), **options, executor=executor)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert rl.compare(Q, MAZE, seeds=[0], steps=5, executor=executor).runs["Q"][0].steps == 5


@attrs.frozen
class KillsItsWorkerOnce:
    marker: Path

    def __call__(self, run):
        if run.key == rl.key(3) and run.steps == 200:
            with contextlib.suppress(FileExistsError):
                self.marker.touch(exist_ok=False)
                os._exit(1)
        return run.total_reward


def test_a_lost_dask_worker_changes_no_result(client, tmp_path):
    marker = tmp_path / "lost"
    options = {"seeds": range(6), **BUDGET, "every": 100, "measure": KillsItsWorkerOnce(marker)}
    result = rl.compare(Q, MAZE, **options, executor=client.get_executor())
    assert marker.exists()
    assert result == rl.compare(Q, MAZE, **options)


def test_an_agent_that_a_worker_cannot_import_is_refused(client, monkeypatch):
    own = type("Own", (rl.QLearning,), {"__module__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "Own", own, raising=False)
    with pytest.raises(ValueError, match=r"agent 'own', seed 0: .* every worker can import.*Own"):
        rl.compare({"own": own()}, MAZE, seeds=[0], steps=1, executor=client.get_executor())


def test_a_dask_client_is_told_how_to_be_an_executor(client):
    with pytest.raises(TypeError, match=r"client\.get_executor\(\)"):
        rl.compare(Q, MAZE, seeds=[0], steps=1, executor=client)


def test_ctrl_c_ends_turns_that_are_under_way(monkeypatch):
    def interrupt(run):
        if run.key == rl.key(0) and run.steps == 10**6:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    monkeypatch.setattr(trial, "TURN_SECONDS", 10**6)
    with pytest.raises(KeyboardInterrupt):
        rl.compare(Q, MAZE, seeds=range(5), steps=FOR_EVER, every=10**6, measure=interrupt)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("rlcore")]


class Courier(Executor):
    """It pickles what goes out and what comes back, as a pool of processes does."""

    def __init__(self):
        self.problems, self.replies = [], []

    def submit(self, function, *arguments):
        arguments = pickle.loads(pickle.dumps(arguments))
        self.problems.append(arguments[1].problem)
        self.replies.append(pickle.dumps(function(*arguments)))
        future = Future()
        future.set_result(pickle.loads(self.replies[-1]))
        return future


@pytest.mark.parametrize("budget", [{"episodes": 30}, {"episodes": 30, "steps": 250}, BUDGET])
def test_where_turns_end_changes_nothing(budget, monkeypatch):
    options = {"seeds": [0, 1], **budget, "every": 7, "measure": rl.value_error(MAZE)}
    whole = rl.compare(Q, MAZE, **options)
    monkeypatch.setattr(trial, "TURN_SECONDS", -1)
    monkeypatch.setattr("rlcore.training.runner.CHUNK_WORK", 60)
    courier = Courier()
    assert rl.compare(Q, MAZE, **options, executor=courier) == whole
    assert len(courier.replies) > 30
    assert whole.runs["Q"][1] == rl.train(Q["Q"], MAZE, rl.key(1), **budget)


def test_a_worker_builds_the_problem_once_and_never_sends_it_back():
    courier = Courier()
    rl.compare(Q, MAZE.mdp_at(), seeds=range(4), steps=10, executor=courier)
    assert len({id(problem) for problem in courier.problems}) == 1
    assert not any(b"MDP" in reply for reply in courier.replies)


def test_only_a_few_copies_of_a_large_problem_wait_in_an_executor(monkeypatch):
    class Counting(Executor):
        most = 0

        def submit(self, *call):
            futures.append(pool.submit(*call))
            self.most = max(self.most, sum(not future.done() for future in futures))
            return futures[-1]

    monkeypatch.setattr(dispatch, "MOST_BYTES_OUT", 1)
    monkeypatch.setattr(dispatch, "available_cores", lambda: 1)
    futures, counting = [], Counting()
    with ThreadPoolExecutor(1) as pool:
        rl.compare(Q, MAZE, seeds=range(20), steps=10**5, executor=counting)
    assert 1 <= counting.most <= 2
