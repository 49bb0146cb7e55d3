"""Laws 2 and 3: every way to a run gives the same bits, because each rule is written once."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlcore as rl
from rlcore.agents import hooks
from rlcore.agents.base import planning_steps_of
from rlcore.agents.state.agent_state import from_memory, to_memory
from rlcore.agents.state.memory import with_room
from rlcore.testing import keys, mdps
from rlcore.training import runner
from rlcore.transition import NO_ACTION, Step
from tests.subjects import COMBINATIONS, LECTURE, LISTED, each, hand_loop, variations

limits = st.none() | st.integers(1, 8)


@each(LISTED + COMBINATIONS)
@settings(max_examples=15)
@given(data=st.data(), mdp=mdps(gamma=st.sampled_from([0, 0.9, 1])), key=keys(), limit=limits)
def test_train_is_the_hand_loop(agent, data, mdp, key, limit):
    agent = data.draw(variations(agent))
    lengths, returns, total = [0], [0.0], 0.0
    for _, transition, _, last in hand_loop(agent, mdp, key, 60, limit):  # noqa: B007
        assert mdp.legal[transition.state, transition.action]
        lengths[-1], returns[-1] = lengths[-1] + 1, returns[-1] + transition.reward
        total += transition.reward
        if transition.done:
            lengths, returns = [*lengths, 0], [*returns, 0.0]
    run = rl.train(agent, mdp, key, steps=60, max_episode_steps=limit)
    assert run.state == last
    assert (run.steps, run.state.steps, run.total_reward) == (60, 60, total)
    assert run.episode_lengths.tolist() == lengths[:-1]
    assert run.episode_returns.tolist() == returns[:-1]
    assert np.isfinite(last.q[mdp.legal]).all()
    assert np.isneginf(last.q[~mdp.legal & ~mdp.terminal[:, None]]).all()
    assert not last.q[mdp.terminal].any()
    assert (last.policy[mdp.terminal] == -1).all()


@each(LISTED + COMBINATIONS)
@settings(max_examples=10)
@given(mdp=mdps(), key=keys(), limit=limits, pieces=st.lists(st.integers(0, 15), max_size=5))
def test_any_split_into_advances_is_one_run(agent, mdp, key, limit, pieces):
    run = rl.train(agent, mdp, key, steps=0, max_episode_steps=limit)
    for i, piece in enumerate(pieces):
        run = rl.advance(run, steps=piece, episodes=1 if i % 2 else None)
    whole = rl.train(agent, mdp, key, steps=run.steps, max_episode_steps=limit)
    assert run == whole
    assert run.digest == whole.digest


@each(LISTED + COMBINATIONS)
@settings(max_examples=8)
@given(data=st.data(), mdp=mdps(), key=keys())
def test_update_is_its_three_parts(agent, data, mdp, key):
    for before, t, learn_key, after in hand_loop(data.draw(variations(agent)), mdp, key, 15, 6):
        k1, k2 = rl.split(learn_key)
        assert rl.plan(rl.update_model(rl.update_values(before, t, k1), t), k2) == after


@each(LISTED + COMBINATIONS)
@settings(max_examples=8)
@given(data=st.data(), mdp=mdps(), key=keys())
def test_the_rule_read_by_python_is_the_compiled_one(agent, data, mdp, key):
    agent = data.draw(variations(agent))
    for before, t, learn_key, after in hand_loop(agent, mdp, key, 15, 6):
        memory = with_room(to_memory(before), 64)
        assert hooks.choose_action(memory, t.state, key.bits) == rl.act(before, t.state, key)
        fields = t.state, t.action, t.reward, t.next_state, t.terminated, t.truncated
        step = Step(*fields, NO_ACTION, True)
        hooks.absorb(memory, step, learn_key.bits, planning_steps_of(agent))
        assert from_memory(agent, mdp.spec, memory) == after


@pytest.mark.parametrize("swap", [{"swap_at_episode": 3}, {"swap_at_step": 37}])
@each([rl.Sarsa(), rl.DynaQ(rl.DoubleQ())])
def test_a_maze_changes_where_the_hand_loop_says(agent, swap):
    maze = rl.parse_maze("SE F\n T  \n    ", **swap)
    *_, (_, _, _, last) = hand_loop(agent, maze, rl.key(1), 400)
    run = rl.train(agent, maze, rl.key(1), steps=400)
    assert run.episodes > 3
    assert run.state == last
    assert run.state != rl.train(agent, maze.mdp_at(), rl.key(1), steps=400).state


@each([rl.QLearning(**LECTURE), rl.DynaQ(rl.DoubleQ(**LECTURE))])
def test_chunks_and_unrolling_change_no_bit(agent, monkeypatch):
    maze = rl.load_maze("complex")
    expected = rl.train(agent, maze, rl.key(3), steps=3000, max_episode_steps=100)
    monkeypatch.setattr(runner, "CHUNK_WORK", 1000)
    monkeypatch.setattr(runner, "CHUNK_EPISODES", 1)
    monkeypatch.setattr(runner, "LONG_RUN_WORK", 0)
    assert rl.train(agent, maze, rl.key(3), steps=3000, max_episode_steps=100) == expected
