import runpy
import sys
from pathlib import Path

import pytest
from matplotlib.image import imread

import rlcore as rl


@pytest.fixture
def run(monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        return runpy.run_path(str(Path(__file__).parents[2] / "scripts" / name))

    return run


def test_taxi(run, capsys):
    run("taxi.py")
    planned, earned = (float(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert (planned, earned) == (7.93, pytest.approx(7.93, abs=0.3))


def test_blackjack(run, tmp_path):
    picture = tmp_path / "policy.png"
    state = run("blackjack.py", "--episodes=10000", f"--out={picture}")["result"].state
    assert [rl.q_values(state, (total, 10, 0)).argmax() for total in (11, 20)] == [1, 0]
    assert imread(picture).std() > 0


def test_own_simulator(run, capsys):
    run("own_simulator.py")
    moves = capsys.readouterr().out.splitlines()[1:]
    assert (len(moves), moves[-1]) == (6, "pour large  -> (3, 4)")  # The puzzle's shortest answer.
