import csv
import sys

import numpy as np
import pytest

import rlcore as rl

LECTURE = {"alpha": 0.3, "initial_q": -30, "initial_noise": 0.5}
SMALL = "compare --map room.txt --episodes 6 --seed 4 --seeds 2"


def runs(agent):
    return [rl.train(agent, rl.load_maze("room.txt"), rl.key(seed), episodes=6) for seed in (4, 5)]


def assert_the_lectures_runs(facts):
    learner = rl.DoubleQ(**LECTURE)
    assert facts["seeds"] == [4, 5]
    assert {name: agent["digest"] for name, agent in facts["agents"].items()} == {
        "doubleq": [run.digest for run in runs(learner)],
        "dynaq": [run.digest for run in runs(rl.DynaQ(learner))],
    }


@pytest.mark.parametrize("workers", ["", "--threads 1", "--processes 2"])
def test_each_run_is_the_one_that_train_gives(rlcore, workers):
    assert_the_lectures_runs(rlcore.json(f"{SMALL} {workers}"))


def test_so_it_is_on_a_cluster(rlcore, monkeypatch):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=0, processes=False, **options) as cluster:
        line = f"{SMALL} --scheduler {cluster.scheduler_address}"
        with monkeypatch.context() as patch:
            patch.setattr("rlcore.cli.flags.workers.PATIENCE", 1)
            assert "has no worker" in rlcore.error(line)
        cluster.scale(1)
        assert_the_lectures_runs(rlcore.json(line))


def test_without_dask_it_says_what_to_install(rlcore, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install" in rlcore.error(f"{SMALL} --scheduler tcp://127.0.0.1:8786")


def test_an_agents_own_flags_come_before_the_shared_ones(rlcore):
    own = "dynaq --planning-steps 9 --behavior greedy"
    facts = rlcore.json(f"{SMALL} --planning-steps 1 --epsilon 0.5 --algorithm dynaq '{own}'")
    for name, steps, behavior in ("dynaq", 1, rl.EpsilonGreedy(0.5)), (own, 9, rl.Greedy()):
        agent = rl.DynaQ(rl.DoubleQ(behavior=behavior, **LECTURE), steps)
        assert facts["agents"][name]["digest"] == [run.digest for run in runs(agent)]


def test_the_table_and_the_csv_hold_means_over_seeds(rlcore, folder):
    out = rlcore.text(f"{SMALL} --algorithm doubleq --csv curves.csv")
    lengths = np.array([run.episode_lengths for run in runs(rl.DoubleQ(**LECTURE))])
    rows = list(csv.DictReader((folder / "curves.csv").read_text().splitlines()))
    assert [float(row["mean"]) for row in rows] == lengths.mean(axis=0).tolist()
    # For two seeds, s/√n is half of the gap, and Student's t is tan(0.475π).
    a, b = lengths.sum(axis=1)
    assert f"{(a + b) / 2:.2f} ± {np.tan(0.475 * np.pi) * abs(a - b) / 2:.2f}" in out


def test_the_error_of_the_values_falls_to_nothing(rlcore):
    facts = rlcore.json("compare --map door.txt --episodes 400 --seeds 1 --measure error")
    assert facts["agents"]["dynaq"]["value_error"] == [pytest.approx(0, abs=1e-3)]


def test_a_plot_names_the_agents(rlcore, folder):
    rlcore.text(f"{SMALL} --plot curves.svg")
    assert "dynaq" in (folder / "curves.svg").read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--algorithm q sarsa --planning-steps 1", "--planning-steps does not apply to any"),
        ("--algorithm 'q --planning-steps 1' dynaq", "--planning-steps does not apply to q"),
        ("--algorithm q --algorithm q", "'q' twice"),
        ("--algorithm 'q --episodes 3'", "unrecognized arguments: --episodes"),
        ("--algorithm ''", "--algorithm"),
        ("--steps 10 --every 2", "--every does not apply"),
        ("--seeds 0", "1 or more"),
        ("--seeds 1e12", "past the limit"),
        ("--processes 1e12", "past the limit"),
        ("--threads 1 --processes 1", "not allowed with"),
        ("--map cut.txt", "', seed "),
    ],
)
def test_refusals(rlcore, flags, cause):
    assert cause in rlcore.error(f"compare {flags}")
