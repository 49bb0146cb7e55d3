import collections
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rlcore as rl
from tests.subjects import LISTED, each, with_settings

N_STATES, N_ACTIONS, GAMMA = 400, 3, 0.9
KEY = rl.key(0)
GROWING = rl.Spec(None, N_ACTIONS, GAMMA)
NOISY = rl.QLearning(initial_q=2.0, initial_noise=0.5)

every_agent = each([with_settings(agent, initial_q=1.0, initial_noise=0.5) for agent in LISTED])


def legal(s):
    """Every 17th state is terminal, and the others lack one action or none."""
    return [s % 17 != 16 and a != s % 4 for a in range(N_ACTIONS)]


def wander(seed, steps, first=0):
    """Legal transitions in order, which jump all over the states and end on a finished episode."""
    rng, s = np.random.default_rng(seed), first
    for step in range(steps):
        a, following = rng.choice(np.flatnonzero(legal(s))), int(rng.integers(N_STATES))
        terminated = not any(legal(following)) or rng.random() < 0.01
        truncated = rng.random() < 0.02 or step == steps - 1
        t = rl.Transition(s, a, rng.normal(), following, terminated, truncated)
        yield t
        s = first if t.done else following


def learn(state, transitions):
    for i, t in enumerate(transitions):
        state = rl.update(state, t, rl.fold_in(KEY, i))
    return state


def visit(state, labels):
    return learn(state, [rl.Transition(s, 0, 1.0, s, True) for s in labels])


@every_agent
@pytest.mark.parametrize("deterministic", [False, True])
def test_growing_and_fixed_tables_give_the_same_bits(agent, deterministic):
    masks = [legal(s) for s in range(N_STATES)]
    fixed = rl.init(agent, rl.Spec(N_STATES, N_ACTIONS, GAMMA, masks, (), deterministic), KEY)
    growing = rl.init(agent, rl.Spec(None, N_ACTIONS, GAMMA, legal, (), deterministic), KEY)
    for i, t in enumerate(wander(1, 700)):
        key = rl.fold_in(KEY, i)
        for s in t.state, t.next_state:  # The second is often unseen.
            assert_array_equal(*(rl.action_probabilities(x, s) for x in (growing, fixed)))
        assert rl.act(growing, t.state, key) == rl.act(fixed, t.state, key)
        fixed, growing = rl.update(fixed, t, key), rl.update(growing, t, key)
    rows = list(growing.state_labels)
    assert len(rows) > 256  # So the tables have moved three times.
    assert_array_equal(growing.tables, fixed.tables[:, rows])
    assert_array_equal(growing.policy, fixed.policy[rows])
    assert_array_equal([rl.q_values(growing, s) for s in range(N_STATES)], fixed.q)


@every_agent
def test_branches_from_old_states_leave_each_other_alone_even_in_threads(agent):
    def fresh():
        return learn(rl.init(agent, GROWING, KEY), wander(0, 50))

    def branch(state, seed):
        for s in range(N_STATES - 20, N_STATES):
            rl.q_values(state, s)
        return learn(state, wander(seed, 120))

    trunk, seeds, interval = fresh(), range(1, 5), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            branches = list(pool.map(branch, [trunk] * 4, seeds))
    finally:
        sys.setswitchinterval(interval)
    assert branches == [learn(fresh(), wander(seed, 120)) for seed in seeds]
    assert trunk == fresh()


@every_agent
def test_a_pickled_state_goes_on_as_the_original_does(agent):
    transitions = list(wander(2, 300))
    spec = rl.Spec(None, N_ACTIONS, GAMMA, terminal=["end"])
    state = learn(rl.init(agent, spec, KEY), transitions[:100])
    copy = pickle.loads(pickle.dumps(state))
    assert (copy, hash(copy)) == (state, hash(state))
    assert learn(copy, transitions[100:]) == learn(state, transitions[100:])


@every_agent
def test_reading_stores_nothing(agent):
    read, unread = (rl.init(agent, GROWING, KEY) for _ in range(2))
    for t in wander(3, 100):
        for reader in rl.q_values, rl.action_probabilities, lambda *a: rl.act(*a, KEY):
            reader(read, ("unseen", t.state))
        read, unread = rl.update(read, t, KEY), rl.update(unread, t, KEY)
    assert read == unread


@pytest.mark.parametrize(
    "agent", [rl.QLearning(initial_q=2.0), rl.DynaQPlus(rl.DoubleQ(initial_q=2.0))]
)
def test_plain_rows_start_at_the_initial_value_whatever_was_read_before(agent):
    ends = [s for s in range(N_STATES) if not any(legal(s))]
    fixed, growing = (
        rl.init(agent, rl.Spec(n_states, N_ACTIONS, GAMMA, terminal=ends), KEY)
        for n_states in (N_STATES, None)
    )
    for t in wander(4, 400):
        assert_array_equal(rl.q_values(growing, t.next_state), rl.q_values(fixed, t.next_state))
        fixed, growing = rl.update(fixed, t, KEY), rl.update(growing, t, KEY)
    assert_array_equal(growing.tables, fixed.tables[:, list(growing.state_labels)])


def test_schedules_by_visits_grow_too():
    agent = rl.QLearning(alpha=rl.ByVisits())
    state = rl.init(agent, GROWING, KEY)
    for reward in 1.0, 2.0, 6.0:
        state = learn(state, [rl.Transition(f"s{i}", 0, reward, None, True) for i in range(70)])
        state = visit(state, [(reward > 1, reward > 2, i) for i in range(100)])
    assert {rl.q_values(state, f"s{i}")[0] for i in range(70)} == {3.0}


def test_every_old_state_keeps_its_own_rows():
    states = [rl.init(NOISY, GROWING, KEY)]
    for i in range(140):
        states.append(visit(states[-1], [("cell", i)]))
    for i in 139, 0, 64, 63, 128, 1:
        assert states[i].state_labels == tuple(("cell", j) for j in range(i))
        assert_array_equal(states[i].q, states[-1].q[:i])
        assert_array_equal(rl.q_values(states[i], ("cell", i)), rl.q_values(states[0], ("cell", i)))


def test_rows_come_in_order_of_first_appearance():
    steps = [rl.Transition("b", 0, 0, (1, ("x", None))), rl.Transition(-5, 0, 0, "b")]
    state = learn(rl.init(NOISY, GROWING, KEY), steps)
    assert state.state_labels == ("b", (1, ("x", None)), -5)


def test_noise_depends_on_the_key_and_the_label_alone():
    labels = [None, "None", "", (), 0, "0", (0,), ((0,),), -1, 2**63, 2**200, "é", "\ud800"]
    first = rl.init(NOISY, GROWING, KEY)
    unseen = np.array([rl.q_values(first, label) for label in labels])
    assert len(np.unique(unseen)) == unseen.size
    assert (abs(unseen - 2) <= 0.5).all()
    assert_array_equal(visit(first, labels[::-1]).q[::-1, 1:], unseen[:, 1:])
    assert not np.isin(rl.q_values(rl.init(NOISY, GROWING, rl.key(1)), None), unseen).any()


def test_similar_labels_get_unrelated_noise():
    first = rl.init(NOISY, GROWING, KEY)
    noise = np.array([[rl.q_values(first, (x, y))[0] for x in range(50)] for y in range(50)]) - 2
    assert len(np.unique(noise)) == noise.size
    for neighbours in noise[1:] * noise[:-1], noise[:, 1:] * noise[:, :-1]:
        assert abs(neighbours.mean()) < 4 / 12 / 49  # Four standard errors, at a variance of 1/12.


def test_without_noise_the_init_key_makes_no_difference():
    assert rl.init(rl.QLearning(), GROWING, KEY) == rl.init(rl.QLearning(), GROWING, rl.key(1))


Point = collections.namedtuple("Point", "x y")


@pytest.mark.parametrize(
    ("label", "twin"),
    [(1, True), (7, np.int8(7)), ("a", np.str_("a")), ((1, (0,)), Point(np.True_, (False,)))],
)
def test_equal_labels_are_one_state(label, twin):
    first = rl.init(NOISY, GROWING, KEY)
    assert_array_equal(rl.q_values(first, twin), rl.q_values(first, label))
    assert visit(first, [twin, label]).state_labels == (label,)


def test_the_bits_are_the_same_under_any_hash_seed():
    program = """
import rlcore as rl
spec = rl.Spec(None, 2, 0.9, terminal=["end", "stop", None])
state = rl.init(rl.DynaQ(rl.QLearning(initial_noise=1.0)), spec, rl.key(0))
for i in range(200):
    s, following = (f"room {i % 90}", None), ["end", (f"room {i * 7 % 90}", None)][i % 9 > 0]
    t = rl.Transition(s, rl.act(state, s, rl.key(i)), i, following)
    state = rl.update(state, t, rl.key(i))
print(state.state_labels, state.q.tolist())
"""

    def output(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed, "NUMBA_DISABLE_JIT": "1"}
        return subprocess.check_output([sys.executable, "-c", program], env=environment)

    assert output("1") == output("2") != b""


@pytest.mark.parametrize("bad", [1.0, [1], {1: 2}, {1}, b"a", (1, 2.0), np.array([1, 2]), object()])
def test_a_bad_label_is_refused_even_if_it_equals_a_stored_one(bad):
    state = visit(rl.init(NOISY, GROWING, KEY), [1, (1, 2)])
    with pytest.raises(TypeError, match=r"state must be .* a label"):
        rl.q_values(state, bad)
    with pytest.raises(TypeError, match=r"next_state must be .* a label"):
        rl.Transition(1, 0, 0.0, bad)


def test_terminal_labels_and_illegal_actions():
    spec = rl.Spec(None, 3, 0.5, lambda s: [s != "narrow", True, True], terminal=["end"])
    state = rl.init(rl.QLearning(alpha=1.0, initial_q=8.0), spec, KEY)
    state = learn(state, [rl.Transition("a", 0, 1, "end"), rl.Transition("a", 1, 1, "narrow")])
    assert state.q.tolist() == [[1, 5, 8], [0, 0, 0], [-np.inf, 8, 8]]
    with pytest.raises(ValueError, match="'end' is terminal"):
        rl.act(state, "end", KEY)
    with pytest.raises(ValueError, match="action 0 is illegal in state 'narrow'"):
        rl.update(state, rl.Transition("narrow", 0, 0, "new"), KEY)
    assert visit(state, ["other"]).state_labels == ("a", "end", "narrow", "other")


@pytest.mark.parametrize(
    ("mask", "error"), [([True], ValueError), ([0, 1, 2], TypeError), (None, TypeError)]
)
def test_a_bad_mask_is_refused_with_its_state(mask, error):
    state = rl.init(NOISY, rl.Spec(None, 3, 0.5, lambda _: mask), KEY)
    with pytest.raises(error, match=r"legal\('hall'\)"):
        visit(state, ["hall"])


def test_initial_values_cannot_be_an_array():
    with pytest.raises(ValueError, match="initial_q must be a number"):
        rl.init(rl.QLearning(initial_q=np.zeros((4, 3))), GROWING, KEY)


def test_the_learned_model_keeps_the_labels():
    steps = [rl.Transition(("at", i), 0, -1, ("at", i + 1), i == 99) for i in range(100)]
    mdp = rl.learned_mdp(learn(rl.init(rl.DynaQ(rl.DoubleQ()), GROWING, KEY), steps))
    assert mdp.outcomes(mdp.state_index(("at", 70)), 0) == ((1.0, 71, -1.0, False),)
