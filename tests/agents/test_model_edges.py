"""The parts of the agents that plan: their models, turns, errors and queue."""

import attrs
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rlcore as rl
from rlcore.agents import dyna_q_plus, prioritized_sweeping
from rlcore.agents.hooks import actor, experience, simulate
from rlcore.agents.models import Counted, Tried, branch, imagine, with_bonus
from rlcore.agents.state.memory import clone, contents
from rlcore.agents.sweeping.errors import step_error
from rlcore.agents.sweeping.predecessors import Predecessors
from rlcore.agents.sweeping.queue import Queue, discard, first_pair, put
from rlcore.checks import MOST
from tests.agents.by_hand import KEYS, blank, fed, step

PLANNERS = pytest.mark.parametrize("cls", [rl.DynaQ, rl.DynaQPlus, rl.PrioritizedSweeping])
WALK = step(0, 1, 1.0, 1), step(1, 0, 2.0, 2), step(2, 1, 4.0, 0), step(0, 1, 8.0, 2)


def assert_same(ours, expected):
    """Of the same types too, or compiled code could not take one step for another."""
    assert ours == expected
    assert None not in ours


@pytest.mark.parametrize("deterministic", [False, True])
def test_a_simulated_step_is_not_real_or_truncated_and_has_no_next_action(deterministic):
    real = step(0, 1, 3.0, 2, truncated=True)._replace(next_action=1)
    memory = fed(blank(rl.DynaQPlus(rl.Sarsa(), novelty=2), deterministic=deterministic), real)
    model, made_up = memory.plain.model, step(0, 1, 3.0, 2, real=False)
    assert_same(imagine(model, 0, 1, KEYS[0]), made_up)
    assert_same(branch(model, 0, 1, 0)[0], made_up)
    assert branch(model, 0, 1, 0)[1:] == (1, 0)
    assert_same(with_bonus(real, 0.5), made_up._replace(reward=3.5))
    untried = dyna_q_plus._imagine_with_bonus(memory, 0, 0, KEYS[0])
    assert_same(untried, step(0, 0, 2.0, 0, real=False))


def test_an_outcome_has_the_mean_of_its_rewards():
    memory = fed(
        blank(rl.DynaQ(rl.QLearning())), *(step(0, 0, r, 1) for r in (1e-20, 2e-20, 6e-20))
    )
    assert imagine(memory.model, 0, 0, KEYS[0]).reward == pytest.approx(3e-20, 1e-9, 0)


def test_each_list_has_room_for_all_that_it_can_hold_and_no_more():
    assert Counted.blank(5, 3).outcomes.limit == 5 * 3 * 5 * 2  # Terminated or not.
    assert Predecessors.blank(5, 3).edges.limit == 5 * 3 * 5
    assert len(Tried.blank(5, 3).states) == len(Predecessors.blank(5, 3).backlog) == 1 + 5
    assert len(Queue.blank(5).heap) == 1 + 5


@PLANNERS
def test_planning_may_be_cut_anywhere(cls):
    whole = fed(blank(cls(rl.DoubleQ())), *WALK)
    pieces = clone(whole)
    simulate(whole, KEYS[0], 0, 11)
    for first, end in (0, 1), (1, 4), (4, 11):
        simulate(pieces, KEYS[0], first, end)
    for path, array in contents(whole, 3).items():
        assert_array_equal(array, contents(pieces, 3)[path])


@attrs.frozen(kw_only=True)
class Fussy(rl.QLearning):
    def check_memory(self, memory):
        if memory.table.q.any():
            raise ValueError("not blank")


@PLANNERS
def test_a_learner_checks_its_own_part_of_a_memory(cls):
    agent = cls(Fussy())
    memory = blank(agent)
    agent.check_memory(memory)
    actor(memory).table.q[0] = 1
    with pytest.raises(ValueError, match="not blank"):
        agent.check_memory(memory)


def test_a_long_walk_passes_the_checks_on_a_file():
    agent = rl.PrioritizedSweeping(rl.QLearning())
    moves = np.random.default_rng(0).integers((8, 2, 8), size=(60, 3)).tolist()
    agent.check_memory(fed(blank(agent, 8), *(step(s, a, 1.0, t) for s, a, t in moves)))
    newest_is_due = fed(blank(agent), step(0, 0, 1.0, 1), step(1, 0, 1.0, 2, terminated=True))
    agent.check_memory(newest_is_due)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("pair", 6, "of no pair"),
        ("count", 0, "never seen"),
        ("count", 2, "do not agree"),
        ("link", 0, "do not agree"),
        ("next_state", 1, "do not agree"),
    ],
)
def test_an_altered_outcome_is_refused(field, value, message):
    model = fed(blank(rl.DynaQ(rl.QLearning())), *WALK).model
    model.check()
    model.outcomes.items[3][field] = value
    with pytest.raises(ValueError, match=message):
        model.check()


def test_counts_are_checked_exactly_and_may_not_wrap_round():
    model = fed(blank(rl.DynaQ(rl.QLearning())), *WALK).model
    model.outcomes.items[0]["count"], model.chains[0, 1]["count"] = 2**62, 2**62 + 1
    model.check()
    for count, total in (2, 2**62 + 1), (2**62, -(2**63)):
        model.outcomes.items[3]["count"], model.chains[0, 1]["count"] = count, total
        with pytest.raises(ValueError, match="do not agree"):
            model.check()


@pytest.mark.parametrize(("gamma", "explorers"), [(0.99, 0.99), (1.0, 0.9)])
def test_the_explorer_discounts_where_the_problem_does_not(gamma, explorers):
    memory = blank(rl.DynaQPlus(rl.QLearning()), gamma=gamma)
    assert (memory.plain.learner.table.gamma, memory.explorer.table.gamma) == (gamma, explorers)


@pytest.mark.parametrize("novelty", [0, 1])
def test_the_explorer_acts_unless_there_is_no_novelty(novelty):
    memory = blank(rl.DynaQPlus(rl.QLearning(), novelty=novelty))
    assert actor(memory) is (memory.explorer if novelty else memory.plain.learner)


def test_a_clock_from_a_file_may_stand_at_its_limit():
    agent = rl.DynaQPlus(rl.QLearning())
    memory = blank(agent)
    memory.turns["now"] = MOST
    agent.check_memory(memory)


@pytest.mark.parametrize(
    ("plain", "ending", "episode_began", "turn_began"),
    [
        (False, "terminated", 9, 9),
        (False, "truncated", 9, 3),
        (True, "terminated", 9, 3),
        (False, "real", 2, 3),
    ],
)
def test_only_finishing_an_episode_renews_a_turn_and_only_the_explorers(
    plain, ending, episode_began, turn_began
):
    turns = {"now": 9, "episode_began": 2, "turn_began": 3, "plain": plain}
    dyna_q_plus._take_turns(turns, step(0, 0, 0.0, 0, **{ending: True}), 6)
    assert list(turns.values()) == [9, episode_began, turn_began, plain]


def two_tables():
    """In state 2, action 2 has the errors 7 - 1 in one table and 7 - 4 in the other."""
    agent = rl.PrioritizedSweeping(rl.DoubleQ(alpha=rl.ByVisits()))
    memory = fed(blank(agent, n_actions=3), step(2, 2, 7.0, 0, terminated=True))
    memory.learner.table.q[2, :, 2], memory.learner.table.entry_visits[2, :, 2] = (1, 4), (1, 3)
    return memory


def test_an_error_is_that_of_the_table_that_the_coin_picks_and_leaves_no_trace():
    memory, t = two_tables(), step(2, 2, 7.0, 0, terminated=True)
    before = clone(memory.learner)
    assert {step_error(memory.learner, memory.saved, t, key) for key in KEYS[:12]} == {6, 3}
    assert_array_equal(memory.learner.table.q, before.table.q)
    assert_array_equal(memory.learner.table.entry_visits, before.table.entry_visits)


def test_a_pair_is_ranked_by_the_worse_of_its_tables_until_neither_has_an_error():
    memory = two_tables()
    for key in KEYS[:12]:
        prioritized_sweeping._rank(memory, 2, 2, key)
        assert memory.queue.heap[1].item() == (6, 2 * 3 + 2)
    memory.learner.table.q[2] = 7
    prioritized_sweeping._rank(memory, 2, 2, KEYS[0])
    assert memory.queue.length == 0


def test_a_learner_that_cannot_move_has_no_error():
    memory = blank(rl.PrioritizedSweeping(rl.QLearning(alpha=0)))
    assert step_error(memory.learner, memory.saved, WALK[0], KEYS[0]) == 0
    assert memory.saved.space[0][1] is None  # Only arrays are saved, and γ is none.


@pytest.mark.parametrize(("reward", "due"), [(0.0, 0), (1.0, 1)])
def test_predecessors_are_due_only_if_a_real_step_changes_a_value(reward, due):
    memory = fed(blank(rl.PrioritizedSweeping(rl.QLearning())), step(0, 0, 0.0, 1))
    experience(memory, step(1, 0, reward, 2), KEYS[0])
    assert memory.predecessors.backlog[0] == due


def test_planning_goes_on_while_predecessors_wait_to_be_ranked(monkeypatch):
    monkeypatch.setattr(prioritized_sweeping, "MOST_RANKED", 1)
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=1), threshold=1)
    steps = step(1, 0, 1.0, 0), step(2, 0, 0.0, 0), step(0, 0, 1.0, 0, terminated=True)
    memory = fed(blank(agent), *steps)
    memory.learner.table.q[1] = 0
    simulate(memory, KEYS[0], 0, 2)
    assert memory.learner.table.q[1, 0, 0] == 1.5


def test_a_pair_sinks_below_a_last_and_only_child():
    queue = Queue.blank(3)
    for pair, priority in (0, 3.0), (1, 2.0), (2, 1.0):
        put(queue, pair, priority)
    discard(queue, 0)
    assert first_pair(queue) == 1


def test_among_equal_priorities_a_pair_keeps_its_place():
    queue = Queue.blank(3)
    for pair in 0, 1, 2, 0:
        put(queue, pair, 1.0)
        assert first_pair(queue) == 0
    put(queue, 0, 0.5)
    assert first_pair(queue) == 1
