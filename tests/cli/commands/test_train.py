import json

import pytest

import rlcore as rl

LECTURE = rl.DynaQ(rl.DoubleQ(alpha=0.3, initial_q=-30, initial_noise=0.5), planning_steps=5)


def test_with_no_flags_it_is_the_lectures_run(rlcore):
    run = rl.train(LECTURE, rl.load_maze("complex"), rl.key(0), episodes=5000)
    facts = rlcore.json("train")
    assert (facts["digest"], facts["episodes"], facts["steps"]) == (run.digest, 5000, run.steps)
    # The shortest paths are of 104, 103, 102, 101, 100 and 101 steps, of which the last is free.
    assert facts["start_value"] == pytest.approx(-605 / 6, abs=0.01)
    assert facts["recent_length"] == run.episode_lengths[-100:].mean()


def test_text_has_a_line_for_each_fact_that_is_known(rlcore):
    lines = rlcore.text("train --map cut.txt --steps 1200 --initial-noise 0").splitlines()
    facts = dict(line.rsplit(maxsplit=1) for line in lines)
    assert (facts["episodes"], facts["steps"], facts["total reward"]) == ("0", "1,200", "-1,200")
    assert "recent length" not in facts


def test_a_run_resumed_in_another_process_without_the_jit_has_the_same_bits(rlcore, spawn):
    rlcore.text("train --seed 7 --steps 333 --save run.npz")
    process = spawn("train --resume run.npz --steps 700 --json", {"NUMBA_DISABLE_JIT": "1"})
    whole = rl.train(LECTURE, rl.load_maze("complex"), rl.key(7), steps=700)
    assert json.loads(process.communicate()[0])["digest"] == whole.digest
