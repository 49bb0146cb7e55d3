"""Pass rlax's errors and QuantEcon's planners through the checks.

It needs the packages in scripts/benchmarks/requirements.txt.
"""

import distrax
import jax
import rlax
from quantecon.markov import DiscreteDP

import rlcore as rl


def q_learning(q, s, a, r, discount, next_s, next_a, epsilon):
    return rlax.q_learning(q[s], a, r, discount, q[next_s])


def sarsa(q, s, a, r, discount, next_s, next_a, epsilon):
    return rlax.sarsa(q[s], a, r, discount, q[next_s], next_a)


def expected_sarsa(q, s, a, r, discount, next_s, next_a, epsilon):
    chances = distrax.EpsilonGreedy(q[next_s], epsilon).probs
    return rlax.expected_sarsa(q[s], a, r, discount, q[next_s], chances)


def double_q_learning(q, s, a, r, discount, next_s, next_a, epsilon):
    return rlax.double_q_learning(q[0, s], a, r, discount, q[1, next_s], q[0, next_s])


def as_update(error):
    """rlax gives only the error, in float32, and takes termination as a discount of 0."""
    error = jax.jit(error)

    def update(q, t, alpha, gamma, epsilon):
        discount = 0.0 if t.terminated else gamma
        delta = error(
            q, t.state, t.action, t.reward, discount, t.next_state, t.next_action, epsilon
        )
        (q if q.ndim == 2 else q[0])[t.state, t.action] += alpha * float(delta)
        return q

    return update


def as_planner(method):
    """By default QuantEcon stops after 250 iterations, which is too few for a discount near 1."""

    def planner(P, R, gamma):
        return DiscreteDP(R, P, gamma).solve(method, epsilon=1e-6, max_iter=10**6).v

    return planner


if __name__ == "__main__":
    for error, rule in [
        (q_learning, rl.QLearning),
        (sarsa, rl.Sarsa),
        (expected_sarsa, rl.ExpectedSarsa),
        (double_q_learning, rl.DoubleQ),
    ]:
        rl.testing.check_update(as_update(error), rule)
        print(f"rlax.{error.__name__} agrees with {rule.__name__}.")
    for method in "value_iteration", "policy_iteration", "modified_policy_iteration":
        rl.testing.check_planner(as_planner(method))
        print(f"QuantEcon's {method} agrees with the optimal values.")
