"""The steps of MCTS and RTDP, one at a time."""

import importlib
import math
from collections import Counter

import numpy as np
import pytest

import rlcore as rl
from rlcore.planning.choices import choices_of
from rlcore.random.draws import fold_in
from tests.planning.parts import END, model, problem, uncompiled  # noqa: F401

mcts = importlib.import_module("rlcore.planning.mcts")
rtdp = importlib.import_module("rlcore.planning.rtdp")
KEY = rl.key(0)
KEYS = [fold_in(1, i) for i in range(240)]


def assert_uniform(draws, options):
    counts, share = Counter(draws), 1 / len(options)
    deviation = math.sqrt(counts.total() * share * (1 - share))
    assert counts.keys() == set(options)
    assert all(abs(n - counts.total() * share) < 3.5 * deviation for n in counts.values())


def searched(monkeypatch, mdp, s=0, **settings):
    """The search, and the tree that it grew."""
    seen, record = [], mcts._record

    def spy(search, tree, steps):
        seen.append((search, tree))
        record(search, tree, steps)

    with monkeypatch.context() as patch:
        patch.setattr(mcts, "_record", spy)
        rl.mcts(mdp, s, KEY, **settings)
    assert len(seen) == settings["simulations"]
    return seen[-1]


def test_each_simulation_adds_one_node_and_averages_its_discounted_returns(monkeypatch):
    chain = problem([(1, 1)], [(2, 2)], [(4, 3)], [(8, END)], gamma=0.5)
    search, tree = searched(monkeypatch, chain, simulations=3)
    used = np.flatnonzero(tree.names != mcts.NO_NODE)
    nodes = {tree.names[i]: (tree.counts[i, 0], tree.means[i, 0]) for i in used}
    assert nodes == {0 * 4 + 0: (3, 4), 1 * 4 + 1: (2, 6), 2 * 4 + 2: (1, 8)}
    assert tree.counts.sum() == 6
    assert search.exploration == 2


def test_a_node_keeps_the_mean_and_range_of_its_returns(monkeypatch):
    coin = rl.MDP.from_table({0: {0: [(0.5, 0, -3, True), (0.5, 0, -7, True)]}}, gamma=1)
    search, tree = searched(monkeypatch, coin, simulations=60)
    root = search.nodes[0]
    assert (tree.lowest[root], tree.highest[root]) == (-7, -3)
    heads = (tree.means[root, 0] + 7) / 4 * 60
    assert heads == pytest.approx(round(heads))
    assert 18 < heads < 42


@pytest.mark.parametrize(("gamma", "depth"), [(0, 1), (0.5, 10), (0.9, 66), (1, 1000), (1e-3, 2)])
def test_a_simulation_goes_on_until_the_discount_is_below_a_thousandth(gamma, depth):
    assert mcts._reach(gamma) == depth


def test_nodes_whose_names_collide_are_kept_apart():
    for start in range(0, 40, 4):
        tree, names = mcts._empty_tree(problem([(0, 0)]), 2), range(start, start + 4)
        added = [mcts._find(tree, name) for name in names]
        assert sorted(added) == [(node, False) for node in range(4)]
        assert [mcts._find(tree, name) for name in names] == [(node, True) for node, _ in added]


def selected(counts, means, key, exploration=0.0, legal=(True,) * 4):
    search = mcts._Search(None, np.array([legal]), 1.0, exploration, None, None, None)
    tree = mcts._Tree(None, np.array([counts], float), np.array([means], float), [2.0], [5.0])
    return mcts._select(search, tree, 0, 0, key)


def test_untried_and_random_actions_are_drawn_uniformly_from_the_legal_ones():
    legal = True, False, True, True
    assert_uniform((selected([0, 0, 1, 0], [0, 0, 9, 0], k, legal=legal) for k in KEYS), [0, 3])
    assert_uniform((mcts._any_action(np.array([legal]), 0, key) for key in KEYS), [0, 2, 3])


def test_the_action_with_the_highest_upper_confidence_bound_is_taken():
    draw = np.random.default_rng(0)
    for key in KEYS[:80]:
        counts, means = draw.integers(1, 9, 4), draw.normal(size=4)
        bounds = means + 0.7 * (5 - 2) * np.sqrt(np.log(counts.sum()) / counts)
        assert selected(counts, means, key, 0.7) == bounds.argmax()


def test_a_tie_goes_to_the_action_that_was_tried_least_and_then_to_the_first():
    assert {selected([3, 2, 2, 1], [1, 1, 1, 0], key) for key in KEYS[:12]} == {1}


def test_mcts_answers_with_an_action_that_it_has_tried():
    mdp = problem([(-1, END), (-1, END), (-1, END)])
    assert {rl.mcts(mdp, 0, rl.key(i), simulations=1) for i in range(12)} == {0, 1, 2}


def test_a_rollout_draws_its_actions_apart_from_their_outcomes(monkeypatch):
    coins = [(0, {1: 0.5, 2: 0.5})] * 2
    mdp = problem(coins, [(0, END), (1, END)], [(2, END), (3, END)])
    trees = (mcts._empty_tree(mdp, 1) for _ in KEYS)
    search = searched(monkeypatch, mdp, simulations=1)[0]

    def walk(tree, key):
        mcts._simulate(search, tree, 0, key, 0, 1)
        return search.actions[0], search.rewards[1]

    assert_uniform(map(walk, trees, KEYS), [(a, r) for a in range(2) for r in range(4)])


def test_the_limits_of_a_search(monkeypatch):
    mdp = problem([(0, END), (0, END)], [])
    for settings in {"depth": 0}, {"depth": 10**6 + 1}, {"exploration": -0.5}:
        with pytest.raises(ValueError, match=f"^{next(iter(settings))} must be"):
            rl.mcts(mdp, 0, KEY, simulations=1, **settings)
    assert rl.mcts(mdp, 0, KEY, simulations=2, depth=1, exploration=0) == 0
    monkeypatch.setattr(mcts, "MAX_PAIRS", 4 * (2 + 2) * 6 + 3)
    assert rl.mcts(mdp, 0, KEY, simulations=9, depth=3) == 0  # Only 2 · 3 nodes can be.
    with pytest.raises(ValueError, match="a tree of 7 nodes is past the limit of 6:"):
        rl.mcts(mdp, 0, KEY, simulations=7, depth=4)


def test_how_the_work_is_cut_into_calls_changes_nothing(monkeypatch):
    grid = rl.problems.grid_3x4()

    def results():
        tree = searched(monkeypatch, grid, 7, simulations=7, depth=3)[1]
        return tree.means.tolist(), rl.rtdp(grid, KEY, episodes=3, initial_v=1)

    whole = results()
    for chunk in 1, 30:
        monkeypatch.setattr(mcts, "CHUNK", chunk)
        monkeypatch.setattr(rtdp, "CHUNK", chunk)
        assert results() == whole


def test_rtdp_comes_up_for_air_after_a_chunk_of_outcomes_and_actions(monkeypatch):
    mdp = problem([(0, 0)], [(0, 1), (0, 1)], start=1)
    trials = rtdp._Trials(choices_of(mdp), mdp.world, np.zeros(2), np.zeros(2), 9, 99)
    monkeypatch.setattr(rtdp, "CHUNK", 5 * (2 + 2))
    assert rtdp._run(trials, KEYS[0], 0, 0, 0) == (0, 5, 1)


def test_rtdp_breaks_ties_uniformly_among_the_best():
    choices = model(
        [], [(0, END), (0, END), (1, END), (1, END), None, (1, END), (0, END)], [(0, END)] * 7
    )
    assert_uniform((rtdp._back_up(choices, np.zeros(3), 1, key) for key in KEYS), [2, 3, 5])


def test_rtdp_takes_a_legal_action_even_into_a_dead_end():
    mdp = problem([None, (-1, 0), None], [(0, END)] * 3, start=0)
    estimate = rl.rtdp(mdp, KEY, episodes=9, initial_v=[-np.inf, 0], max_episode_steps=1)
    assert (estimate.policy[0], estimate.backups) == (1, 9)


def test_a_backup_takes_a_legal_action_and_nothing_from_past_an_ending():
    doomed = model([None, (-1, 0), None], [(0, END)] * 3)
    assert {rtdp._back_up(doomed, np.array([-np.inf, 0]), 0, key) for key in KEYS[:12]} == {1}
    assert rl.rtdp(problem([(1, END)], start=0), KEY, episodes=1, initial_v=5).v == 1


def test_rtdp_names_a_bad_setting():
    mdp = problem([(0, END)], start=0)
    with pytest.raises(ValueError, match=r"^episodes must be"):
        rl.rtdp(mdp, KEY, episodes=-1, initial_v=0)
    with pytest.raises(ValueError, match=r"^initial_v must have shape"):
        rl.rtdp(mdp, KEY, episodes=1, initial_v=[0, 0])


def test_rtdp_draws_starts_actions_and_outcomes_apart():
    forks = [
        [(0, {2 + 4 * s + 2 * a: 0.5, 3 + 4 * s + 2 * a: 0.5}) for a in (0, 1)] for s in (0, 1)
    ]
    mdp = problem(*forks, *[[(0, END)]] * 8, start={0: 0.5, 1: 0.5})
    visits = rl.rtdp(mdp, KEY, episodes=160, initial_v=0).visits
    assert visits.dtype == np.int64
    assert_uniform(np.arange(8).repeat(visits[2:]).tolist(), range(8))


def test_rtdp_may_begin_in_a_terminal_state_and_refuses_to_overflow():
    estimate = rl.rtdp(problem([], [(0, END)], start=0), KEY, episodes=2, initial_v=3)
    assert repr(estimate) == "Estimate(2 states, start_value=0, backups=0)"
    with pytest.raises(ValueError, match="overflow"):
        rl.rtdp(problem([(1e300, 0)], start=0), KEY, episodes=1, initial_v=[np.finfo(float).max])
    with pytest.raises(ValueError, match="max_episode_steps must be at least 1"):
        rl.rtdp(problem([(0, 0)], start=0), KEY, episodes=1, initial_v=0, max_episode_steps=0)
