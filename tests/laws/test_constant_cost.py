"""Law 4, by counting work in place of timing it: lines that run, and bytes that are copied."""

import sys
import tracemalloc

import pytest

import rlcore as rl
from rlcore.agents import hooks
from rlcore.agents.base import planning_steps_of
from rlcore.agents.state import version
from rlcore.agents.state.agent_state import to_memory
from rlcore.agents.state.memory import bytes_in, clone, with_room
from rlcore.transition import NO_ACTION, Step
from tests.subjects import LISTED, each

KEY = rl.key(0)


def ring(agent, n_states, steps, deterministic=False):
    """The newest state after a walk round the first 20 states."""
    agent_state = rl.init(agent, rl.Spec(n_states, 2, 0.9, deterministic=deterministic), KEY)
    for i in range(steps):
        rl.act(agent_state, i % 20, KEY)
        transition = rl.Transition(i % 20, i % 2, -1.0, (i + 1) % 20, truncated=i % 30 == 29)
        agent_state = rl.update(agent_state, transition, KEY)
    return agent_state


def lines_run(agent, n_states):
    memory, count = with_room(to_memory(ring(agent, n_states, 0)), 64), 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        for i in range(31):
            hooks.choose_action(memory, i % 20, i)
            step = Step(i % 20, i % 2, -1.0, (i + 1) % 20, False, i == 29, NO_ACTION, True)
            hooks.absorb(memory, step, i, planning_steps_of(agent))
    finally:
        sys.settrace(previous)
    return count


@each(LISTED)
def test_a_step_runs_the_same_lines_at_any_size(agent):
    lines_run(agent, 30)  # Fills the caches of `singledispatch`.
    assert lines_run(agent, 3000) == lines_run(agent, 30) > 0


@pytest.fixture
def copied(monkeypatch):
    sizes = []
    monkeypatch.setattr(version, "clone", lambda m: sizes.append(bytes_in(m)) or clone(m))
    return sizes


@each(LISTED)
@pytest.mark.parametrize("n_states", [1000, 50_000])
def test_copies_cost_a_constant_for_each_step(agent, n_states, copied):
    ring(agent, n_states, 2000)
    assert sum(copied[1:]) / 2000 <= 1100 * (1 + planning_steps_of(agent))


def test_going_back_costs_one_copy_and_reading_again_none(copied):
    old = ring(rl.QLearning(), 1000, 100)
    rl.update(old, rl.Transition(0, 0, 1.0, 1), KEY)
    copied.clear()
    for s in range(10):
        rl.act(old, s, KEY)
    assert len(copied) == 1


def peak_bytes(job):
    job()
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@each([rl.QLearning(), rl.MonteCarlo(), rl.DynaQ(rl.DoubleQ())])
def test_a_hand_loop_holds_under_three_times_the_tables(agent):
    tables = bytes_in(to_memory(ring(agent, 50_000, 0, deterministic=True)))
    assert peak_bytes(lambda: ring(agent, 50_000, 4000, deterministic=True)) < 3 * tables


@each([agent for agent in LISTED if not isinstance(agent, rl.OffPolicyMonteCarlo)])
def test_memory_does_not_grow_with_the_steps_of_an_endless_episode(agent):
    """Off-policy Monte Carlo learns from every visit, so it keeps its current episode."""
    loop = rl.MDP.from_table(
        {0: {0: [(1, 1, -1, False)]}, 1: {0: [(1, 0, -1, False)]}}, gamma=0.9, start=0
    )
    short, long = (
        peak_bytes(lambda n=n: rl.train(agent, loop, KEY, steps=n)) for n in (10**3, 10**5)
    )
    assert long < short + 10**5
