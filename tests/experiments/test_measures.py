import numpy as np
import pytest

import rlcore as rl

STILL = rl.QLearning(alpha=0)  # Its values stay at 0, so the error is the RMS of V*.


def rms(*values):
    return pytest.approx(np.sqrt(np.mean(np.square(values))))


def test_the_error_leaves_out_terminal_states():
    maze = rl.parse_maze("S  F")
    run = rl.train(rl.QLearning(initial_q=1), maze, rl.key(0), steps=0)
    assert rl.value_error(maze)(run) == rms(3, 2, 1)


def test_the_error_leaves_out_states_that_must_pay_for_ever():
    maze = rl.parse_maze("S FW ")
    assert rl.value_error(maze)(rl.train(STILL, maze, rl.key(0), steps=0)) == rms(1, 0)


@pytest.mark.parametrize("unit", ["episode", "step"])
def test_the_error_follows_the_phase_of_the_last_step(unit):
    maze = rl.parse_maze("STF\n W \n E ", **{f"swap_at_{unit}": 3})
    before, after = rms(5, 4, 3, 2, 1, 0), rms(1, 0, 2, 3, 0, 1)
    measure = rl.value_error(maze)
    result = rl.compare({"Q": STILL}, maze, seeds=[0], **{f"{unit}s": 5}, measure=measure)
    assert result.measurements["Q"][0] == (before, before, before, after, after)


def test_a_measure_for_another_problem_is_refused():
    run = rl.train(STILL, rl.parse_maze("S F"), rl.key(0), steps=0)
    with pytest.raises(ValueError, match="another problem"):
        rl.value_error(rl.parse_maze("S  F"))(run)
    with pytest.raises(ValueError, match="no error to measure"):
        rl.value_error(rl.parse_maze("SWF"))
