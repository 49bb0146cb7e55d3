from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.agents import off_policy_monte_carlo
from rlcore.agents.state.agent_state import to_arrays
from rlcore.agents.state.restoring import restore
from tests.agents.walks import KEY, assert_follows, learned, line, walk


def book(fading=1.0):
    """The box in section 5.7. `fading` is what is left of C at each visit."""
    c = Counter()

    def learn(table, episode):
        b = []
        for t in episode:
            b.append(table.behavior(t.state)[t.action])
            if t.done:
                look_back(table, episode, b)
            yield

    def look_back(table, episode, b):
        q, last = table.q, episode[-1]
        g, w = 0.0 if last.terminated else max(q[last.next_state].values()), 1.0
        for t, chance in zip(episode[::-1], b[::-1], strict=True):
            s, a = t.state, t.action
            g = table.gamma * g + t.reward
            c[s, a] = fading * c[s, a] + w
            q[s][a] += w / c[s, a] * (g - q[s][a])
            if not table.greedy(s)[a]:
                break
            w *= table.greedy(s)[a] / chance

    return learn


@pytest.mark.parametrize("epsilon", [0.3, rl.ByVisits(0.5)], ids=str)
def test_it_follows_the_book(epsilon):
    behavior = rl.EpsilonGreedy(epsilon)
    for seed in range(10):
        made_up = walk(seed, 120)
        agent = rl.OffPolicyMonteCarlo(behavior=behavior, initial_q=made_up.initial_q)
        assert_follows(book(), agent, made_up)


def test_a_low_guess_follows_the_book_too():
    for made_up in map(walk, range(5)):
        assert_follows(book(), rl.OffPolicyMonteCarlo(initial_q=-64), only_terminated(made_up))


def only_terminated(made_up):
    return made_up._replace(episodes=[e for e in made_up.episodes if e and e[-1].terminated])


def test_a_constant_alpha_fades_older_returns():
    for made_up in map(walk, range(5)):
        agent = rl.OffPolicyMonteCarlo(
            alpha=0.25, behavior=rl.Softmax(4), initial_q=made_up.initial_q
        )
        assert_follows(book(fading=0.75), agent, made_up)


def test_alpha_0_learns_nothing():
    agent = rl.OffPolicyMonteCarlo(alpha=0, behavior=rl.Softmax(4), initial_q=3)
    assert (learned(agent, rl.Spec(3, 2, 1.0), line([1, 1], terminated=True)).q == 3).all()


@pytest.mark.parametrize(
    ("reward", "guess"), [(-4, -4 - 2**-18), (-0.5, -0.5 - 2**-20), (0, 0), (4, 0)]
)
def test_a_hopeful_guess_gives_way_to_a_return(reward, guess):
    spec = rl.Spec(3, 3, 1.0, legal=np.array([[True, True, False]] * 3))
    state = learned(rl.OffPolicyMonteCarlo(), spec, line([0, reward], terminated=True))
    assert state.q.tolist() == [[reward, guess, -np.inf]] * 2 + [[0, 0, -np.inf]]


def test_a_guess_is_measured_against_the_best_return():
    steps = [rl.Transition(0, a, reward, 0, True) for a, reward in enumerate([1.0, -5.0])]
    assert learned(rl.OffPolicyMonteCarlo(), rl.Spec(1, 3, 1.0), steps).q.tolist() == [[1, -5, 0]]


def test_the_defaults_find_a_way_where_every_step_costs():
    """Left at 0, the guesses stay greedy: it learns one step, and then keeps away from the goal."""
    run = rl.train(rl.OffPolicyMonteCarlo(), rl.problems.cliff_walking(), KEY, steps=100_000)
    assert np.median(run.episode_lengths[-500:]) <= 21


def test_it_learns_the_greedy_values_from_random_behavior():
    table = {
        0: {0: [(1, 1, 0, False)], 1: [(1, 2, 1, True)]},
        1: {0: [(0.5, 2, 4, True), (0.5, 0, 0, False)], 1: [(1, 2, -9, True)]},
    }
    mdp = rl.MDP.from_table(table, gamma=0.5, start=0)
    agent = rl.OffPolicyMonteCarlo(behavior=rl.EpsilonGreedy(1.0))
    # V(1) = 2 + V(0) / 4 and V(0) = V(1) / 2.
    expected = [[8 / 7, 1], [16 / 7, -9]]
    assert_allclose(rl.train(agent, mdp, KEY, episodes=10_000).state.q[:2], expected, atol=0.1)


def test_weights_do_not_overflow():
    """Each step back multiplies W by 2000, as its action is greedy only once it is learned."""
    agent = rl.OffPolicyMonteCarlo(behavior=rl.EpsilonGreedy(1e-3), initial_q=[[-1, 0]] * 201)
    state = learned(agent, rl.Spec(201, 2, 1.0), line([1] * 200, terminated=True))
    assert_allclose(state.v, np.arange(200, -1, -1))
    weights = to_arrays(state)["weights"][:, 0]
    assert_allclose(weights[[0, 108, 109, 199]], [1e300, 1e300, 2000.0**90, 1])
    assert restore(agent, state.spec, to_arrays(state)) == state


def test_it_looks_no_further_back_than_an_action_that_its_behavior_never_takes():
    agent = rl.OffPolicyMonteCarlo(behavior=rl.Greedy(), initial_q=[[0, 1]] * 3)
    state = learned(agent, rl.Spec(3, 2, 1.0), line([5, 5], terminated=True))
    assert state.q[:, 0].tolist() == [0, 5, 0]


def test_a_long_episode_keeps_its_later_steps(monkeypatch):
    monkeypatch.setattr(off_policy_monte_carlo, "LONGEST_TRAIL", 6)
    steps = line([1] * 10, terminated=True)
    state = learned(rl.OffPolicyMonteCarlo(), rl.Spec(11, 1, 1.0), steps)
    assert state.v.tolist() == [0] * 6 + [4, 3, 2, 1, 0]


def test_an_endless_episode_takes_bounded_room():
    mdp = rl.MDP.from_table({0: {0: [(1, 0, -1, False)]}}, gamma=1.0, start=0)
    run = rl.train(rl.OffPolicyMonteCarlo(), mdp, KEY, steps=2**16 + 5)
    assert len(to_arrays(run.state)["trail"]) == 2**15 + 5


@pytest.mark.parametrize("weight", [-1e-9, np.nan, 1e308])
def test_a_saved_weight_is_checked(weight):
    state = learned(rl.OffPolicyMonteCarlo(), rl.Spec(2, 2, 1.0), [])
    arrays = to_arrays(state)
    arrays["weights"][1, 1] = weight
    with pytest.raises(ValueError, match="importance weight"):
        restore(state.agent, state.spec, arrays)
