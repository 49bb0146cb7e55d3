"""Law 1: no call changes its arguments, and an old state stays valid for ever, in any thread."""

import copy
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    rule,
    run_state_machine_as_test,
)

import rlcore as rl
from rlcore.agents.state import version
from rlcore.testing import keys, mdps
from tests.subjects import COMBINATIONS, LISTED, each, hand_loop, variations

SLIPPERY = rl.parse_maze("S  \n W \n  F", slip=0.2, gamma=0.9)


@pytest.fixture
def short_logs(monkeypatch):
    """Checkpoints every few updates, so that short tests cross many."""
    monkeypatch.setattr(version, "FEWEST_WRITES", 7)


def one_step(agent_state, problem, s, key):
    act_key, world_key, learn_key, reset_key = rl.split(key, 4)
    transition = rl.step(problem, s, rl.act(agent_state, s, act_key), world_key)
    s = rl.reset(problem, reset_key) if transition.done else transition.next_state
    return rl.update(agent_state, transition, learn_key), s


def replay(agent, problem, history):
    """The state that a straight line of these keys gives, with no branching."""
    agent_state, s = rl.init(agent, problem, rl.key(0)), rl.reset(problem, rl.key(0))
    for key in history:
        agent_state, s = one_step(agent_state, problem, s, key)
    return agent_state, s


@each(LISTED + COMBINATIONS)
@settings(max_examples=8)
@given(data=st.data(), mdp=mdps(), key=keys())
def test_no_call_changes_its_arguments(agent, data, mdp, key):
    agent = data.draw(variations(agent))
    saved_mdp, generators = pickle.dumps(mdp), (random.getstate(), np.random.get_state()[1].copy())  # noqa: NPY002
    seen = []
    for before, t, learn_key, after in hand_loop(agent, mdp, key, 12, 5):
        seen.append((after, pickle.loads(pickle.dumps(after)), hash(after)))
        assert rl.act(before, t.state, key) == rl.act(before, t.state, key)
        assert rl.update(before, t, learn_key) == after
        rl.plan(rl.update_model(after, t), key)
        rl.q_values(after, t.next_state), rl.action_probabilities(after, t.next_state)
    for agent_state, twin, first_hash in seen:
        assert agent_state == twin
        assert hash(agent_state) == hash(twin) == first_hash
    assert mdp == pickle.loads(saved_mdp)
    assert random.getstate() == generators[0]
    assert (np.random.get_state()[1] == generators[1]).all()  # noqa: NPY002


@each(LISTED)
@pytest.mark.usefixtures("short_logs")
def test_branching_from_old_states_in_any_order(agent):
    class Branching(RuleBasedStateMachine):
        nodes = Bundle("nodes")

        @initialize(target=nodes, mdp=mdps(), varied=variations(agent))
        def begin(self, mdp, varied):
            self.mdp, self.agent = mdp, varied
            return *replay(varied, mdp, ()), ()

        @rule(target=nodes, node=nodes, key=keys(), steps=st.integers(1, 10))
        def branch(self, node, key, steps):
            agent_state, s, history = node
            for step_key in rl.split(key, steps):
                agent_state, s = one_step(agent_state, self.mdp, s, step_key)
            return agent_state, s, history + rl.split(key, steps)

        @rule(node=nodes)
        def read(self, node):
            agent_state, s, history = node
            assert (agent_state, s) == replay(self.agent, self.mdp, history)

    run_state_machine_as_test(Branching, settings=settings(max_examples=5, stateful_step_count=20))


@each(LISTED)
@pytest.mark.usefixtures("short_logs")
def test_two_threads_branch_from_the_same_states(agent):
    nodes = [(*replay(agent, SLIPPERY, ()), ())]

    def branch(seed):
        choices = random.Random(seed)
        for key in rl.split(rl.key(seed), 150):
            agent_state, s, history = choices.choice(nodes[-3:] + nodes[:1])
            nodes.append((*one_step(agent_state, SLIPPERY, s, key), (*history, key)))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(branch, [1, 2]))
    finally:
        sys.setswitchinterval(interval)
    for agent_state, s, history in nodes:
        assert (agent_state, s) == replay(agent, SLIPPERY, history)


def test_a_state_survives_an_interrupted_update():
    def interrupted(memory):
        memory[0][:] = 9
        raise KeyboardInterrupt

    first = version.Version((np.zeros(2),))
    second = first.write(lambda memory: memory[0].fill(1), (), 1)
    with pytest.raises(KeyboardInterrupt):
        second.write(interrupted, (), 1)
    assert second.read(lambda memory: memory[0].tolist()) == [1, 1]
    assert first.read(lambda memory: memory[0].tolist()) == [0, 0]


@each(LISTED)
def test_public_values_are_frozen_and_compare_by_content(agent):
    run = rl.train(agent, SLIPPERY, rl.key(0), steps=50, max_episode_steps=9)
    mdp = SLIPPERY.mdp_at()
    for value in agent, run, run.state, run.key, run.state.spec, mdp, rl.Transition(0, 0, 1, 0):
        with pytest.raises(attrs.exceptions.FrozenError):
            setattr(value, attrs.fields(type(value))[0].name, None)
        for twin in pickle.loads(pickle.dumps(value)), copy.deepcopy(value):
            assert twin == value
            assert hash(twin) == hash(value)
    assert run != rl.advance(run, steps=1)
    assert run.state != rl.advance(run, steps=1).state
    for each_run in run, pickle.loads(pickle.dumps(run)):
        state = each_run.state
        arrays = [state.q, state.v, state.policy, state.tables, state.spec.legal]
        arrays += [each_run.episode_lengths, each_run.episode_returns, each_run.problem.start]
        for array in [*arrays, rl.q_values(state, 0), rl.action_probabilities(state, 0)]:
            with pytest.raises(ValueError, match="WRITEABLE"):
                array.flags.writeable = True


def test_negative_zero_is_zero():
    runs = [
        rl.train(rl.QLearning(initial_q=np.full((8, 5), zero)), SLIPPERY, rl.key(0), steps=3)
        for zero in (0.0, -0.0)
    ]
    assert runs[0] == runs[1]
    assert hash(runs[0]) == hash(runs[1])
    assert runs[0].digest == runs[1].digest


def test_results_of_planners_and_comparisons_are_values_too():
    def measure(run):
        return run.state.v

    agents, mdp = {"q": rl.QLearning()}, SLIPPERY.mdp_at()
    curve = rl.compare(agents, mdp, seeds=[0], episodes=3).curve("q")
    twin = pickle.loads(pickle.dumps(curve))
    assert (twin, hash(twin)) == (curve, hash(curve))
    measured = copy.deepcopy(rl.compare(agents, mdp, seeds=[0], episodes=1, measure=measure))
    arrays = [*twin, measured.measurements["q"][0][0], mdp.expected_rewards]
    for array in [*arrays, rl.solve(mdp).q, rl.action_values(mdp, np.zeros(8))]:
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
