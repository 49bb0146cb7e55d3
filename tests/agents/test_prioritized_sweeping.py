import random
from collections import defaultdict

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.agents.state.agent_state import to_arrays
from rlcore.agents.state.restoring import columns, restore
from rlcore.agents.sweeping.queue import Queue, discard, first_pair, put
from tests.agents.planning import modelled
from tests.agents.walks import KEY, LEGAL, learned, walk

T = rl.Transition


def brute_force(q, steps, spec, alpha, planning_steps, threshold):
    """Every error is worked out afresh for each planning step. With α = 1, some would tie."""
    q, seen = np.array(q), defaultdict(list)

    def error(t):
        future = 0 if t.terminated else spec.gamma * q[t.next_state].max()
        return t.reward + future - q[t.state, t.action]

    for t in steps:
        q[t.state, t.action] += alpha * error(t)
        pair = t.state, t.action
        seen[pair] = [t] if spec.deterministic else [*seen[pair], t]
        for _ in range(planning_steps):
            errors = {pair: np.mean([error(t) for t in ts]) for pair, ts in seen.items()}
            worst = max(errors, key=lambda pair: abs(errors[pair]))
            if abs(errors[worst]) > threshold:
                q[worst] += alpha * errors[worst]
    return q


@pytest.mark.parametrize("deterministic", [True, False])
@pytest.mark.parametrize(
    ("seed", "alpha", "threshold"), [(0, 0.9, 1e-4), (1, 0.3, 0.5), (2, 0.6, 0.01)]
)
def test_each_planning_step_takes_the_largest_error(seed, alpha, threshold, deterministic):
    rng, spec = random.Random(seed), rl.Spec(6, 3, 0.9, legal=LEGAL, deterministic=deterministic)
    steps = [attrs.evolve(t, reward=rng.uniform(-3, 3)) for e in walk(seed).episodes for t in e]
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=alpha), 3, threshold)
    expected = brute_force(rl.init(agent, spec, KEY).q, steps, spec, alpha, 3, threshold)
    assert_allclose(learned(agent, spec, steps).q, expected, atol=1e-9)


def endings(rewards):
    return [T(s, 0, reward, s, terminated=True) for s, reward in enumerate(rewards)]


def test_errors_are_ranked_by_size_and_not_by_sign():
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=1))
    state = modelled(agent, rl.Spec(4, 1, 1), endings([-2.0, -8.0, 3.0, -4.0]))
    values = [rl.plan(state, KEY, n).v.tolist() for n in (1, 2, 3)]
    assert values == [[0, -8, 0, 0], [0, -8, 0, -4], [0, -8, 3, -4]]


def test_only_an_error_above_the_threshold_is_planned_on():
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=0.5), threshold=1)
    state = modelled(agent, rl.Spec(3, 1, 1), endings([1.0, -1.5, 8.0]))
    assert rl.plan(state, KEY, 2**16).v.tolist() == [0, -0.75, 7]


def test_with_alpha_0_nothing_is_learned():
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=0))
    assert learned(agent, rl.Spec(2, 1, 1), endings([1.0, 2.0])).v.tolist() == [0, 0]


def test_the_error_counts_and_not_the_step_that_a_schedule_allows():
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=rl.ByVisits()), planning_steps=0)
    state = learned(agent, rl.Spec(2, 1, 1, deterministic=True), [T(0, 0, 0.0, 0, True)] * 3)
    for t in endings([4.0, 2.0]):
        state = rl.update_model(state, t)
    assert rl.plan(state, KEY, 1).v.tolist() == [1, 0]


GREEDY = {"alpha": 0.5, "behavior": rl.Greedy(), "initial_noise": 1}


@pytest.mark.parametrize("kind", [rl.DoubleQ, rl.Sarsa, rl.DoubleExpectedSarsa])
def test_any_learners_tables_all_reach_the_solution_of_the_model(kind):
    steps = [T(0, 0, 1.0, 1), T(0, 0, 1.0, 1), T(0, 0, 4.0, 0, True), T(0, 1, 0.0, 0)]
    steps += [T(1, 0, 2.0, 0), T(1, 1, 0.0, 1, True)]
    state = modelled(
        rl.PrioritizedSweeping(kind(**GREEDY), threshold=1e-9), rl.Spec(2, 2, 0.5), steps
    )
    # V(0) = 2 + V(1) / 3 and V(1) = 2 + V(0) / 2.
    for table in rl.plan(state, KEY, 3000).tables:
        assert_allclose(table, [[3.2, 1.6], [3.6, 0]], atol=1e-7)


@pytest.mark.parametrize("wrong", [0, 1])
def test_an_error_in_either_of_two_tables_is_found(wrong):
    learner = rl.DoubleQ(alpha=1, initial_q=np.eye(2)[wrong].reshape(2, 1, 1))
    state = modelled(rl.PrioritizedSweeping(learner), rl.Spec(1, 1, 1), endings([0.0]))
    assert not rl.plan(state, KEY, 40).tables.any()


def test_a_hubs_predecessors_are_ranked_a_few_at_a_time_and_none_is_lost():
    hub, agent = 200, rl.PrioritizedSweeping(rl.QLearning(alpha=1), planning_steps=1)
    spec = rl.Spec(hub + 1, 1, 1, deterministic=True)
    state = learned(agent, spec, [T(s, 0, 0.0, hub) for s in range(hub)])
    state = rl.update(state, T(hub, 0, 1.0, hub, terminated=True), KEY)
    assert to_arrays(state)["queue.length"] == 63
    state = rl.update(state, T(hub, 0, 2.0, hub, terminated=True), KEY)
    assert rl.plan(state, KEY, hub).v.tolist() == [2] * (hub + 1)


def test_planning_goes_on_past_predecessors_that_have_no_error():
    hub, agent = 100, rl.PrioritizedSweeping(rl.QLearning(alpha=1), planning_steps=0)
    steps = [T(s, 0, 0.0, hub) for s in range(hub)] + [T(s, 0, 0.0, s, True) for s in range(1, hub)]
    spec = rl.Spec(hub + 1, 1, 1, deterministic=True)
    state = learned(agent, spec, [*steps, T(hub, 0, 1.0, hub, terminated=True)])
    assert rl.plan(state, KEY, 2).v[0] == 1


def test_learned_mdp_is_dyna_qs():
    spec, _, episodes = walk(0)
    steps, agents = [t for e in episodes for t in e], (rl.PrioritizedSweeping, rl.DynaQ)
    ours, dyna = (rl.learned_mdp(modelled(a(rl.QLearning()), spec, steps), 0) for a in agents)
    assert ours == dyna


def test_a_growing_table_keeps_its_queue_and_predecessors():
    agent = rl.PrioritizedSweeping(rl.QLearning(alpha=0.5), planning_steps=2)
    steps = [T(s, s % 2, float(s % 7), s + 1) for s in range(140)]
    fixed, growing = (learned(agent, rl.Spec(n, 2, 0.9), steps) for n in (141, None))
    assert_array_equal(rl.plan(fixed, KEY, 50).q, rl.plan(growing, KEY, 50).q)


def test_the_queue_agrees_with_a_dict():
    rng, queue, expected = random.Random(0), Queue.blank(40), {}
    for _ in range(3000):
        pair, luck = rng.randrange(40), rng.random()
        if luck < 0.6:
            put(queue, pair, expected.setdefault(pair, 0) + luck)
            expected[pair] += luck
        elif luck < 0.7:
            put(queue, pair, luck)
            expected[pair] = luck
        else:
            pair = first_pair(queue) if expected and luck < 0.85 else pair
            discard(queue, pair)
            expected.pop(pair, None)
        assert queue.length[0] == len(expected)
        assert not expected or first_pair(queue) == max(expected, key=expected.get)


def unswept(deterministic):
    """A state with a queue, a backlog and chains of several edges."""
    agent = rl.PrioritizedSweeping(rl.QLearning(), planning_steps=0)
    spec = rl.Spec(4, 2, 0.9, deterministic=deterministic)
    steps = [T(0, 0, 1.0, 1), T(0, 0, 1.0, 2), T(2, 1, 1.0, 1), T(1, 0, 1.0, 2), T(0, 0, 1.0, 1)]
    state = learned(agent, spec, steps)
    arrays = columns(to_arrays(state))
    assert restore(agent, spec, arrays) == state
    return agent, spec, arrays


@pytest.mark.parametrize("deterministic", [True, False])
def test_every_index_and_link_in_a_file_is_checked(deterministic):
    agent, spec, arrays = unswept(deterministic)
    assert len(arrays["predecessors.edges.state"]) == 4
    in_use = {"queue.heap.pair": range(1, 4), "predecessors.backlog": range(3)}
    for path, array in arrays.items():
        if path.startswith(("queue", "predecessors")) and array.dtype.kind in "iu":
            for i in in_use.get(path, range(array.size)):
                for change in 1, 2**31:
                    altered = array.copy()
                    altered.flat[i] ^= change
                    with pytest.raises(ValueError, match=r"does not match|out of range"):
                        restore(agent, spec, arrays | {path: altered})


@pytest.mark.parametrize(
    ("step", "part"), [(T(0, 0, 0.0, 0), "predecessors"), (T(0, 0, 1.0, 0, True), "queue")]
)
def test_a_file_may_list_no_pair_that_its_model_lacks(step, part):
    agent, spec = rl.PrioritizedSweeping(rl.QLearning()), rl.Spec(1, 1, 1)
    blank, arrays = (to_arrays(modelled(agent, spec, steps)) for steps in ([], [step]))
    arrays |= {path: array for path, array in blank.items() if path.startswith("model")}
    with pytest.raises(ValueError, match=f"{part} does not match"):
        restore(agent, spec, arrays)


@pytest.mark.parametrize("threshold", [-1, np.nan])
def test_settings_are_checked(threshold):
    with pytest.raises(ValueError, match="threshold"):
        rl.PrioritizedSweeping(rl.QLearning(), threshold=threshold)
    with pytest.raises(TypeError, match="one-step learner"):
        rl.PrioritizedSweeping(rl.MonteCarlo())


def test_defaults():
    assert rl.PrioritizedSweeping(rl.Sarsa()) == rl.PrioritizedSweeping(rl.Sarsa(), 5, 1e-4)
