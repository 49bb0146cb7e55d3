import re
import signal

import pytest

RESTORE = "\x1b[?25h\x1b[?1049l"  # The cursor, and the first screen.


def test_piped_it_prints_the_path(rlcore):
    out = rlcore.text("play --map door.txt --episodes 200")
    assert re.findall(r"\) +([a-z]+) ", out)[:4] == ["down", "right", "right", "up"]
    assert out.endswith(
        "↓█F\n→→↑\nReached the finish at (0, 2) after 4 steps, for a return of -3.\n"
    )
    assert "\x1b" not in out


@pytest.mark.parametrize(("episodes", "top"), [(500, "↓█F"), (1000, "→→F")])
def test_a_changing_maze_is_walked_as_the_agent_last_saw_it(rlcore, episodes, top):
    assert f"\n{top}\n" in rlcore.text(f"play --map door.txt --episodes {episodes}")


def test_it_can_begin_anywhere(rlcore):
    assert "after 1 step," in rlcore.text("play --map room.txt --episodes 200 --from 1,2")
    assert "is terminal" in rlcore.error("play --map room.txt --steps 1e15 --from 1,3")


@pytest.mark.parametrize("slip", [0, 0.5])
def test_it_stops_on_a_loop(rlcore, slip):
    # With all values equal the policy is "up", which never leaves the top row, even by slipping.
    out = rlcore.text(f"play --map room.txt --steps 0 --initial-noise 0 --slip {slip}")
    assert out.splitlines()[-1].startswith("The policy loops: it is back at (0, ")


def test_coming_back_by_chance_is_no_loop(rlcore, folder):
    (folder / "wait.csv").write_text(
        "state,action,next_state,probability,reward\nq,wait,q,0.99,0\nq,wait,served,0.01,1\n"
    )
    out = rlcore.text("play --mdp wait.csv --gamma 1 --start q --steps 0")
    assert len(out.splitlines()) > 4
    assert "Reached served" in out


def test_a_walk_that_luck_does_not_end_is_stopped(rlcore, folder):
    (folder / "wait.csv").write_text(
        "state,action,next_state,probability,reward\nq,wait,q,1,0\nq,wait,served,1e-12,1\n"
    )
    out = rlcore.text("play --mdp wait.csv --gamma 1 --start q --steps 0")
    assert out.endswith("Stopped at q after 10,000 steps, with no end in sight.\n")


@pytest.fixture
def policy(rlcore):
    rlcore.text("train --save run.npz")
    rlcore.text("play --policy run.npz")  # So that the process below finds the code compiled.
    return "--policy run.npz --from 20,2"


def test_every_frame_fits_a_small_window_and_holds_the_walker(terminal, policy):
    shown = terminal(f"play {policy} --delay 0", size=(6, 20)).read()
    animation, after = shown.split(RESTORE)
    frames = [re.sub(r"\x1b\[[?\d]*[a-zA-Z]", "", f) for f in animation.split("\x1b[H")[1:]]
    assert len(frames) == 104
    for frame in frames:
        assert frame.count("●") == 1
        assert len(frame.split("\n")) <= 6
        assert max(map(len, frame.split("\n"))) <= 20
    assert "after 104 steps" in after


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_restores_the_terminal(terminal, policy, number):
    window = terminal(f"play {policy} --delay 5")
    window.read(until="step 1")
    window.process.send_signal(number)
    assert window.read().endswith(f"{RESTORE}rlcore: interrupted\n")
    assert window.process.wait() == 130
