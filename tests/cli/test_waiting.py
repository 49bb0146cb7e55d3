import os
import signal

import pytest

import rlcore as rl

ENDLESS = "--map cut.txt --steps 1e15"


@pytest.fixture
def warm(rlcore):
    """Compiles here what the processes below will need."""
    rlcore.text("train --map cut.txt --steps 1e6")
    rlcore.text("compare --map cut.txt --steps 1e7 --seeds 1 --algorithm dynaq")


@pytest.mark.usefixtures("warm")
def test_ctrl_c_saves_a_run_that_goes_on_to_the_same_bits(rlcore, terminal):
    window = terminal(f"train {ENDLESS} --save run.npz")
    window.read(until="step/s")
    window.process.send_signal(signal.SIGINT)
    advice = window.read().splitlines()[-1].partition("To go on: ")[2]
    assert window.process.wait() == 130
    assert advice == f"rlcore train --resume run.npz --save run.npz --steps {10**15}"
    total = rl.load_run("run.npz").steps + 1000
    resumed = rlcore.json(f"train --resume run.npz --steps {total}")
    assert resumed == rlcore.json(f"train --map cut.txt --steps {total}")


@pytest.mark.parametrize("command", ["train", "compare --algorithm dynaq --seeds 1 --processes 1"])
@pytest.mark.usefixtures("warm")
def test_ctrl_c_with_nothing_to_save_is_one_line(terminal, command):
    window = terminal(f"{command} {ENDLESS}")
    window.read(until="step/s")
    os.killpg(window.process.pid, signal.SIGINT)
    shown = window.read()
    assert shown.endswith("rlcore: interrupted\n")
    assert "Traceback" not in shown
    assert window.process.wait() == 130


def test_it_says_that_it_is_compiling_only_when_it_is(terminal, folder):
    env = {"NUMBA_CACHE_DIR": str(folder / "cache")}
    cold, warm = (terminal("train --steps 0", env=env).read() for _ in range(2))
    assert cold.count("compiling") == 1
    assert "compiling" not in warm
    assert "digest" in warm


def test_ctrl_c_ends_a_compilation(terminal, folder):
    window = terminal("demo", env={"NUMBA_CACHE_DIR": str(folder / "cache")})
    window.read(until="compiling")
    window.process.send_signal(signal.SIGINT)
    assert "Traceback" not in window.read()
    assert window.process.wait() in (130, -signal.SIGINT)
