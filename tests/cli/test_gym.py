import sys

import pytest

import rlcore as rl

pytest.importorskip("gymnasium")


def test_a_table_is_solved_with_or_without_its_time_limit(rlcore):
    facts = rlcore.json("solve --gym FrozenLake-v1 --gamma 1")
    assert facts["start_value"] == pytest.approx(14 / 17, abs=1e-6)
    assert facts["ignored_time_limit"] == 100
    facts = rlcore.json("solve --gym FrozenLake-v1 --gamma 1 --horizon 100")
    assert facts["start_value"] == pytest.approx(0.744190, abs=1e-6)
    assert "ignored_time_limit" not in facts


def test_a_table_is_trained_on_under_its_time_limit(rlcore):
    rlcore.text("train --gym FrozenLake-v1 --gamma 0.9 --steps 0 --save run.npz")
    run = rl.load_run("run.npz")
    assert run.problem == rl.gym.from_env("FrozenLake-v1", gamma=0.9)
    assert (run.agent, run.max_episode_steps) == (rl.DynaQ(rl.DoubleQ()), 100)


def test_an_environment_with_no_table_is_learned_live(rlcore):
    line = "train --gym Blackjack-v1 --gamma 1 --algorithm montecarlo --initial-q 3"
    agent = rl.MonteCarlo(initial_q=3)
    live = rl.gym.train(agent, "Blackjack-v1", rl.key(2), gamma=1, episodes=50)
    assert rlcore.json(f"{line} --seed 2 --episodes 50")["digest"] == live.digest
    assert rlcore.json(f"{line} --steps 0")["start_value"] == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train --gym FrozenLake-v1", "pass --gamma"),
        ("train --gym FrozenLake-v1 --gamma 1 --start 3", "--start does not apply"),
        ("train --gym FrozenLake-v0 --gamma 1", "FrozenLake-v1"),
        ("train --gym Nothing-v0 --gamma 1", "Nothing-v0"),
        ("train --gym CartPole-v1 --gamma 1", "discretize"),
        ("train --gym Blackjack-v1 --gamma 1 --save run.npz", "--save does not apply"),
        ("solve --gym Blackjack-v1 --gamma 1", "only train takes it"),
    ],
)
def test_refusals(rlcore, recwarn, line, cause):
    assert cause in rlcore.error(line)
    assert not recwarn


def test_without_gymnasium_it_says_what_to_install(rlcore, monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    monkeypatch.delitem(sys.modules, "rlcore.gym", raising=False)
    monkeypatch.delitem(vars(rl), "gym", raising=False)
    assert "pip install gymnasium" in rlcore.error("train --gym FrozenLake-v1 --gamma 1")
