"""The planners' views of a model, on graphs that are small enough to check by eye."""

import threading
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.planning import backup, components, cores, layout, quick_certificate, residuals, routes
from rlcore.planning.backup import choice_values, sweep
from rlcore.planning.choices import STOP, choices_of, select
from rlcore.planning.following import adopt, empty_chain, follow
from rlcore.planning.layout import arrange
from rlcore.planning.precise import Values
from rlcore.planning.reduction import Merger, all_steps_cost, reduce
from rlcore.planning.routes import UNREACHED, Route
from tests.planning.brute_force import NoValueError, assert_certified, awkward_mdp, optimal_values
from tests.planning.parts import END, model, policy_of, problem, uncompiled  # noqa: F401

INDICES = "firsts", "offsets", "next_states"


def assert_one_kind(choices, read_only=True):
    """Other kinds of array would be compiled for afresh, and signed indices are slower."""
    assert [getattr(choices, name).dtype for name in INDICES] == [np.uint32] * 3
    assert (choices.terminated.dtype, type(choices.rounded)) == (np.bool_, bool)
    assert type(choices.gamma) is float
    assert choices.rewards.flags.writeable == choices.stakes.flags.writeable != read_only


def test_choices_count_their_work_and_know_their_endings():
    choices = model([(1, {0: 0.5, 1: 0.25, END: 0.25}), (2, 1)], [None, (3, 0)], [])
    assert (choices.n_states, choices.size, choices.widest) == (3, 6 + 5, 3)
    assert choices.legal.tolist() == [True, True, False, True, True, False]
    assert np.flatnonzero(choices.ends).tolist() == [0, 4]
    assert choices.owners.dtype == choices.best(choices.rewards).dtype == np.uint32
    assert choices.best(np.array([1.0, 1, 0, 2, 5, 4])).tolist() == [0, 3, 4]
    assert_one_kind(choices)


def test_stakes_do_not_cancel_as_rewards_do():
    bet = [(0.5, 0, 0.25, False), (0.5, 0, -0.25, False)]
    choices = choices_of(rl.MDP.from_table({0: {0: bet}}, gamma=1))
    assert (choices.rewards, choices.stakes) == (0, 0.25)
    paid = model([(1, 0), None, (1, 0)]).paying(np.array([-3.0, 2.0]))
    assert (abs(paid.stakes).tolist(), len(paid.pays)) == ([3, 2], 0)
    assert paid.paying(np.array([-np.inf, 2.0])).stakes.tolist() == [0, 2]
    assert_one_kind(paid)


def test_selected_choices_keep_their_outcomes_and_a_stop_pays_nothing():
    full = choices_of(problem([(1, {0: 0.75, 1: 0.25}), (2, END)], [(3, 0), (4, 1)]), rounded=True)
    chosen = select(full, np.array([2, STOP, 0]), np.array([0, 2, 3]))
    assert (chosen.rewards.tolist(), chosen.stakes.tolist()) == ([3, 0, 1], [3, 0, 1])
    assert (chosen.offsets.tolist(), chosen.pays.tolist()) == ([0, 1, 1, 3], [3, 1, 1])
    assert chosen.rounded
    assert_one_kind(chosen)
    assert_one_kind(select(full, policy_of(0, 2)))


def test_a_sweep_takes_the_first_best_choice_and_reports_its_changes():
    choices = model([(1, 1), (1, 1)], [(0, 0), (2, {0: 0.5, END: 0.5})], [(9, 2)], gamma=0.5)
    v, new, policy = np.array([8.0, 2.0, 0.0]), np.zeros(3), policy_of(9, 9, 9)
    assert sweep(choices, v, new, policy, True, 0, 2) == (-6, 2)
    assert (new.tolist(), policy.tolist()) == ([2, 4, 0], [0, 2, 9])


def test_a_pass_over_a_share_of_the_states_leaves_the_others_alone():
    choices, v = model([(1, 1)], [(2, 2)], [(3, 0)], gamma=0.5), np.array([8.0, 2.0, 4.0])

    def written(job, count=1):
        arrays = np.full((count, 3), -9.0)
        job(*arrays, 1, 2)
        return arrays.tolist()

    only = [-9, 4, -9]
    assert written(partial(backup._back_up_all, choices, v)) == [only]
    assert written(lambda *rest: sweep(choices, v, *rest[:2], True, *rest[2:]), 2)[0] == only
    assert written(partial(residuals._fill, choices, Values.of(v)), 2)[0] == [-9, 2, -9]
    chain, policy = empty_chain(choices), policy_of(0, 1, 2)
    assert adopt(choices, policy, chain, 1, 2) == 1
    assert written(partial(follow, chain, v)) == [only]
    policy[:] = 9
    quick_certificate._multiples(choices, v, policy, True, (1.0, 0.0), 1, 2)
    assert policy.tolist() == [9, 1, 9]
    copy = arrange(choices, policy_of(0, 1, 2))._replace(rewards=np.full(3, -9.0))
    copy = copy._make(np.array(part) if isinstance(part, np.ndarray) else part for part in copy)
    layout._copy_states(choices, policy_of(0, 1, 2), choices.offsets, copy, 1, 2)
    assert copy.rewards.tolist() == [-9, 2, -9]


def test_a_chain_follows_each_policy_that_it_adopts():
    choices = model(
        [(1, {0: 0.25, 1: 0.5, 2: 0.25}), (2, 2)],
        [(3, 0), (4, {1: 0.5, 2: 0.5})],
        [(5, 1), (6, 0)],
        gamma=0.5,
    )
    chain, v, new = empty_chain(choices), np.array([8.0, 16.0, 64.0]), np.zeros(3)
    assert chain.model.offsets.tolist() == [0, 3, 5, 6]
    assert (chain.held.dtype, chain.model.firsts.tolist()) == (np.uint32, [0, 1, 2, 3])
    assert empty_chain(model([(0, END)], [])).model.offsets.tolist() == [0, 1, 1]
    assert_one_kind(chain.model, read_only=False)
    for picks, changes in ((0, 3, 4), 3), ((1, 2, 4), 2), ((1, 2, 4), 0):
        assert adopt(choices, policy_of(*picks), chain, 0, 3) == changes
        follow(chain, v, new, 0, 3)
        assert_array_equal(new, choice_values(choices, v)[list(picks)])


def test_an_arranged_choice_is_repeated_until_it_leaves():
    choices = model([(3, {0: 0.5, 1: 0.25, END: 0.25}), (1, 0)], [(2, 0), (5, 2)], [], gamma=0.5)
    arranged = arrange(choices, policy_of(2, 0, 1))
    # The first choice stays with a discounted chance of 1/4, and so is made 4/3 times.
    values = choice_values(arranged, np.array([7.0, 8.0, 24.0]))
    assert_allclose(values, [0, -np.inf, (3 + 24 / 8) * 4 / 3, 2, 2 + 8 / 2, 5])
    assert_one_kind(arranged)
    assert not arranged.terminated.any()


def test_an_arranged_choice_that_never_leaves_is_hopeless_unless_it_gains():
    rewards = arrange(model([(-1, 0), (0.5, 0), (0, 0), (2, END)]), policy_of(0)).rewards
    assert rewards[0] < -1e200
    assert rewards[1:].tolist() == [0.5, 0, 2]
    stop = model([(0, END)], []).paying(np.array([0.0, -3.0]))
    assert arrange(stop, policy_of(0, 1)).rewards[1] == -3


def test_a_route_starts_from_some_roots_together_and_from_the_rest_in_turn():
    choices = model([(0, END)], [(0, 0)], [(0, 1), (0, 3)], [(0, END)], [(0, 4)])
    legal = choices.legal
    together = routes.route_to(choices, choices.ends, legal)
    assert together.order.tolist() == [0, 3, 1, 2]
    assert together.depths.tolist() == [0, 1, 1, 0, UNREACHED]
    assert (together.order.dtype, together.depths.dtype) == (np.uint32, np.int32)
    for count, depths in (0, [0, 1, 2, 0]), (1, [0, 1, 2, 0]), (2, [0, 1, 1, 0]):
        route = routes.route_from(choices, legal, np.array([0, 3, 1]), count)
        assert route.depths[:4].tolist() == depths
    lists = routes.arrivals(choices, legal)
    assert (lists.firsts[:-1].tolist(), lists.sources[:3].tolist()) == (
        [0, 1, 2, 2, 3, 3],
        [1, 2, 2],
    )
    assert lists.firsts.dtype == lists.sources.dtype == np.uint32


def test_states_that_cannot_reach_a_goal_are_led_to_the_highest_reward():
    choices = model([(1, 1)], [(3, 2)], [(2, 0)], [(9, 4), (0, 5)], [(0, END)], [(0, END)])
    route = routes.full_route(choices, choices.ends)
    assert route.order.tolist() == [4, 5, 3, 1, 0, 2]
    assert route.depths.tolist() == [1, 0, 2, 1, 0, 0]


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ({0: 0.5, 1: 0.5}, {0: 0.25, 1: 0.75}),
        ({0: 0.5, 1: 0.5}, {0: 0.625, 2: 0.375}),
        ({0: 0.75, 2: 0.25}, {0: 0.25, 1: 0.75}),
        ({0: 0.125, 2: 0.875}, {1: 1}),
        ({1: 0.75, 2: 0.25}, {1: 0.5, 2: 0.5}),
        ({0: 0.125, 1: 0.875}, {END: 1}),
        ({END: 1}, {2: 1}),
        ({0: 0.5, 2: 0.25, 1: 0.25}, {0: 0.5, 2: 0.375, 1: 0.125}),
    ],
)
def test_a_heading_gets_nearer_if_it_can_and_risks_least(better, worse):
    route = Route(policy_of(0, 1, 2), np.array([0, 1, 2], np.int32))
    for actions, choice in ((better, worse), 2), ((worse, better), 3):
        choices = model([(0, 1), (0, END)], [(0, moves) for moves in actions], [(0, 1)])
        assert routes.heading(choices, route, choices.legal).tolist() == [1, choice, 4]


def test_a_stop_is_a_heading_only_at_a_goal():
    full = model([(0, {END: 0.75, 0: 0.25})], [(0, {0: 0.25, 1: 0.75})])
    choices = select(full, np.array([0, STOP, STOP, 1]), np.array([0, 2, 4]))
    route = Route(policy_of(0, 1), np.array([0, 1], np.int32))
    assert routes.heading(choices, route, choices.legal).tolist() == [1, 3]


def test_a_stop_at_a_goal_ties_with_a_sure_ending():
    full, route = model([(0, END)]), Route(policy_of(0), np.zeros(1, np.int32))
    for picks in [0, STOP], [STOP, 0]:
        choices = select(full, np.array(picks), np.array([0, 2]))
        assert routes.heading(choices, route, choices.legal) == 0


def test_among_equal_rewards_the_first_state_is_the_first_root():
    rewards = np.arange(40) % 3
    choices = model(*([(int(reward), s)] for s, reward in enumerate(rewards)))
    expected = sorted(range(40), key=lambda s: -rewards[s])
    assert routes.full_route(choices, choices.ends).order.tolist() == expected


def test_a_policy_strands_the_states_that_cannot_end_unless_it_is_discounted():
    for gamma, expected in (1, [False, True, True]), (0.5, [False] * 3):
        choices = model([(0, {1: 0.5, END: 0.5})], [(0, 2), (0, 0)], [(0, 1)], gamma=gamma)
        found = routes.stranded(choices, policy_of(0, 2, 4))
        assert (found.tolist(), found.dtype) == (expected, np.bool_)


def test_end_components_leave_out_what_may_slip_away():
    choices = model([(0, 1)], [(0, 0), (0, {0: 0.5, 2: 0.5})], [(0, 3)], [(0, 2)], [(0, 0)])
    kept, numbers = components.end_components(choices, choices.legal)
    assert np.flatnonzero(kept).tolist() == [0, 2, 4, 6]
    assert numbers[0] == numbers[1] != numbers[2] == numbers[3] != numbers[4] != numbers[0]


def test_one_pruning_runs_the_length_of_a_doomed_chain():
    # States 1 and 5 are pits. 2 has two ways to fall in, 0 and 6 follow, and 3 and 4 can end.
    choices = model(
        [(0, 2), (0, 0)],
        [(0, 1)],
        [(0, {1: 0.5, 5: 0.5}), (0, 5)],
        [(0, 0), (0, 4)],
        [(0, END), (0, 6)],
        [(0, 5)],
        [(0, {0: 0.5, 4: 0.5})],
    )
    kept = choices.legal
    components._prune(choices, kept, choices.ends)
    assert np.flatnonzero(kept).tolist() == [1, 2, 7, 8, 10]
    assert np.flatnonzero(components.safe_choices(choices, choices.ends)).tolist() == [7, 8]


def test_a_pit_may_be_the_last_state():
    choices = model([(0, END), (0, 1)], [(0, 1)])
    kept = choices.legal
    components._prune(choices, kept, choices.ends)
    assert kept.tolist() == [True, False, True, False]


def test_a_merged_state_keeps_its_choices_in_order_and_its_stop_last():
    merged = reduce(problem(*([(0, s), (-1, END), (-2, END)] for s in range(20))))
    assert merged.model.rewards.tolist() == [-1, -2, 0] * 20


@pytest.mark.parametrize("stake", [1, 5e-324])
def test_a_fair_bet_is_a_free_loop_unless_it_ends(stake):
    bets = ([(0.25, 0, 3 * stake, ends), (0.75, 0, -stake, ends)] for ends in (True, False))
    mdp = rl.MDP.from_table({0: dict(enumerate(bets))}, gamma=1)
    assert reduce(mdp).looping.tolist() == [False, True]


def test_a_problem_is_merged_only_if_it_has_a_free_loop_or_a_dead_end():
    plain = reduce(problem([(-1, 0), (0, 1)], [(0, END)]))
    assert (plain.model is plain.full, plain.route.order.tolist()) == (True, [1, 0])
    merged = reduce(problem([(0, 1), (-1, 2)], [(0, 0), (4, END)], [(-1, 2)]))
    assert isinstance(merged, Merger)
    assert merged.model.n_states == 2
    assert_one_kind(merged.model)
    assert reduce(problem([(0, 0)]), rounded=True).model.rounded
    assert not merged.model.rounded


def test_a_step_surely_costs_only_if_its_mean_is_clear_of_rounding():
    def bet(win, loss):
        outcomes = [(0.5, 0, win, False), (0.5, 0, loss, False)]
        return choices_of(rl.MDP.from_table({0: {0: outcomes, 1: [(1, 0, 5, True)]}}, gamma=1))

    for scale in 1e-9, 1e9:
        assert all_steps_cost(bet(scale, -1.01 * scale))
        assert not all_steps_cost(bet(scale, -(1 + 1e-15) * scale))
    assert not all_steps_cost(bet(0, 0))


@pytest.mark.parametrize("scale", [2.0**-40, 2.0**40])
def test_a_loop_is_free_if_its_mean_is_exactly_0_however_that_rounds(scale):
    rewards = 1, 2.0**-60, -1, -(2.0**-60)
    for order in (0, 1, 2, 3), (0, 2, 1, 3), (1, 0, 3, 2), (0, 3, 2, 1):
        fair = [(0.25, 0, rewards[i] * scale, False) for i in order]
        mdp = rl.MDP.from_table({0: {0: [(1, 0, -1, True)], 1: fair}}, gamma=1)
        assert reduce(mdp).looping.tolist() == [False, True]


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_the_state_named_is_on_the_loop_that_gains(scale):
    cancelling = [(scale, 2), (0, END)], [(-scale, 1), (0, END)]
    with pytest.raises(
        ValueError, match=r"state [12] is on a loop whose gains and losses cancel, so"
    ):
        reduce(problem([(-1, 1)], *cancelling))
    with pytest.raises(ValueError, match="state 3 is on a loop that gains for ever, so its value"):
        reduce(problem([(-1, 1)], *cancelling, [(0, END), (scale, 3)]))
    with pytest.raises(ValueError, match=r"state [12] is on a loop that gains for ever"):
        reduce(problem([(-1, 0)], [(2 * scale, 2)], [(-scale, 1)]))


@pytest.mark.parametrize("seed", range(24))
def test_small_undiscounted_problems_are_certified(seed):
    mdp = awkward_mdp(seed + 1000, 1)
    try:
        solutions = rl.solve(mdp), rl.policy_iteration(mdp), rl.value_iteration(mdp)
    except ValueError:
        with pytest.raises(NoValueError):
            optimal_values(mdp)
    else:
        truth = optimal_values(mdp)
        for solution in solutions:
            assert_certified(mdp, solution, truth)
            assert solution.error_bound <= 1e-6


@pytest.mark.parametrize(
    ("least", "available", "shares"),
    [
        (11, 8, [(0, 10)]),
        (10, 8, [(0, 5), (5, 10)]),
        (6, 8, [(0, 3), (3, 6), (6, 10)]),
        (1, 2, [(0, 5), (5, 10)]),
        (10, 1, [(0, 10)]),
        (99, 8, [(0, 10)]),
    ],
)
def test_each_core_gets_a_share_that_is_worth_handing_over(least, available, shares, monkeypatch):
    monkeypatch.setattr(cores, "LEAST_SHARE", least)
    monkeypatch.setattr(cores, "available_cores", lambda: available)
    choices, threads = model(*[[(0, 0)]] * 10), threading.active_count()
    together = threading.Barrier(len(shares), timeout=5)

    def job(given, word, first, end):
        together.wait()
        assert (given is choices, word) == (True, "word")
        return first, end

    assert cores.on_cores(job, choices, "word") == shares
    assert threading.active_count() <= threads
