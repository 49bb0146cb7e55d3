from typing import Any, NamedTuple

import attrs
import numba
import numpy as np
import pytest

import rlcore as rl
from rlcore.protocol import Learner, empty_pile, learn, maximum, move_toward, row
from rlcore.testing import Mismatch, check_agent, laws

(
    NONE,
    GLOBAL_GENERATOR,
    BOOTSTRAPS,
    STOPS_AT_TRUNCATION,
    UNMASKS,
    DECAYS_ALL,
    SCANS_ALL,
    SQUARE_MEMORY,
    HIDDEN_STATE,
    WRAPS_AROUND,
    COUNTS_ROWS,
    OUT_OF_BOUNDS,
) = range(12)


class FaultyMemory(NamedTuple):
    table: Any
    fault: int
    extra: Any
    hidden: Any


@attrs.frozen(kw_only=True)
class Faulty(Learner):
    """Q-learning with a switch for each fault, so that it is compiled only once."""

    fault: int = NONE
    note: Any = None

    def memory(self, frame):
        extra = np.zeros(frame.n_states**2 if self.fault == SQUARE_MEMORY else 1, np.int8)
        return FaultyMemory(self.table(frame), self.fault, extra, empty_pile(float, 1))


@learn.register(FaultyMemory)
def faulty(memory, t, key):
    table, fault, target = memory.table, memory.fault, t.reward
    ends = t.terminated or (t.truncated and fault == STOPS_AT_TRUNCATION)
    if not ends or fault == BOOTSTRAPS:
        target += table.gamma * maximum(row(table, t.next_state))
    if fault == GLOBAL_GENERATOR:
        target += np.random.random()  # noqa: NPY002
    if fault == HIDDEN_STATE:  # A pile's spare room is never saved.
        target += memory.hidden.items[0]
        memory.hidden.items[0] = t.reward
    if fault == WRAPS_AROUND:  # Python's integers do not.
        target += (t.action + 1) * 2**62 > 0
    if fault == COUNTS_ROWS:
        target += len(table.q)
    if fault == UNMASKS:
        table.q[t.state, 0, 0] = 0.0
    if fault == OUT_OF_BOUNDS:
        target += table.q[t.state, 0, 3]
    for s in range(len(table.q) if fault in (DECAYS_ALL, SCANS_ALL) else 0):
        table.q[s, 0, 0] *= 0.5 if fault == DECAYS_ALL else 1.0
    move_toward(table, t.state, t.action, target)


def test_a_users_sound_agent_passes_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check_agent(Faulty(initial_noise=0.5)) is None
    assert not list(tmp_path.iterdir())


def test_a_class_that_pickle_cannot_name_passes():
    @attrs.frozen(kw_only=True)
    class Local(Faulty):
        pass

    assert check_agent(Local(), steps=20) is None


def test_an_agent_with_a_model_passes():
    assert check_agent(rl.DynaQ(rl.DoubleQ(initial_noise=0.5))) is None


def test_truncation_is_like_termination_with_no_discount():
    problem = rl.parse_maze("S  F", gamma=0)
    assert check_agent(rl.MonteCarlo(), problem, steps=20) is None


def test_a_table_of_initial_values_passes_on_its_own_problem():
    maze = rl.parse_maze("S E\nT F", swap_at_step=20)
    agent = Faulty(initial_q=np.ones(maze.spec.legal.shape))
    assert check_agent(agent, maze, steps=50) is None
    with pytest.raises(ValueError, match="initial_q must have shape"):
        check_agent(agent)


@pytest.mark.parametrize(
    ("agent", "law", "words"),
    [
        (Faulty(fault=GLOBAL_GENERATOR), laws.purity, "steps = 1\n"),
        (Faulty(fault=BOOTSTRAPS), laws.endings, "depended on the next state"),
        (Faulty(fault=STOPS_AT_TRUNCATION), laws.endings, "the same from a truncated step"),
        (Faulty(fault=UNMASKS), laws.masks, r"q\[1, 0\] is 0"),
        (Faulty(fault=DECAYS_ALL), laws.constant_cost, "never visited"),
        (Faulty(fault=SCANS_ALL), laws.constant_cost, "lines of Python"),
        (Faulty(fault=SQUARE_MEMORY), laws.constant_cost, "bytes"),
        (Faulty(fault=HIDDEN_STATE), laws.one_run, "a pickled run left another `table.q`"),
        (Faulty(fault=COUNTS_ROWS), laws.growing, "other values"),
        (Faulty(note=frozenset()), laws.one_run, "cannot be saved"),
    ],
)
def test_each_fault_breaks_its_law(agent, law, words):
    with pytest.raises(Mismatch, match=words) as caught:
        check_agent(agent, steps=60)
    assert caught.value.diagnosis == law.__doc__


def test_a_rule_that_differs_when_compiled_is_caught():
    if numba.config.DISABLE_JIT:
        pytest.skip("nothing is compiled")
    with pytest.raises(Mismatch, match="Python left another"):
        check_agent(Faulty(fault=WRAPS_AROUND), steps=60)


def test_parts_that_differ_from_the_whole_are_caught(monkeypatch):
    monkeypatch.setattr(laws, "update_values", lambda state, *_: state)
    with pytest.raises(Mismatch, match="the three parts"):
        check_agent(Faulty(), steps=5)


def test_a_rule_that_raises_is_reported_with_its_error():
    with pytest.raises(Mismatch, match="raised IndexError") as caught:
        check_agent(Faulty(fault=OUT_OF_BOUNDS))
    assert isinstance(caught.value.__cause__, IndexError)
    assert caught.value.example.steps == 1


def test_bad_arguments_are_not_mismatches():
    with pytest.raises(TypeError, match="expected an agent"):
        check_agent(rl.QLearning)
    with pytest.raises(TypeError, match="MDP"):
        check_agent(Faulty(), rl.Spec(2, 2, 0.5))
    with pytest.raises(ValueError, match="steps"):
        check_agent(Faulty(), steps=0)
    with pytest.raises(ValueError, match="past the limit"):
        check_agent(Faulty(), steps=10**9)
