import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore.agents.state.agent_state import to_arrays
from rlcore.agents.state.restoring import restore
from tests.agents.walks import learned, line

NUMBERS, SHARES = st.floats(-10, 10), st.floats(0, 1)
both = pytest.mark.parametrize("kind", [rl.SarsaLambda, rl.QLambda])


@both
@given(
    st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1, max_size=8),
    *(NUMBERS, SHARES, SHARES, SHARES, st.booleans()),
)
def test_with_no_repeated_state_traces_give_the_lambda_return(
    kind, steps, last_value, alpha, gamma, decay, terminated
):
    rewards, values = [reward for reward, _ in steps], [*(value for _, value in steps), last_value]
    end = len(steps)

    def n_step_return(t, n):
        tail = 0.0 if terminated and t + n == end else values[t + n]
        return sum(gamma**i * rewards[t + i] for i in range(n)) + gamma**n * tail

    def lambda_return(t):  # Equation 12.3.
        shorter = sum(decay ** (n - 1) * n_step_return(t, n) for n in range(1, end - t))
        return (1 - decay) * shorter + decay ** (end - t - 1) * n_step_return(t, end - t)

    agent = kind(alpha=alpha, trace_decay=decay, initial_q=np.array(values)[:, None])
    episode = line(rewards, terminated=terminated, truncated=not terminated)
    expected = [values[t] + alpha * (lambda_return(t) - values[t]) for t in range(end)]
    state = learned(agent, rl.Spec(end + 1, 1, gamma), episode)
    assert_allclose(state.v, [*expected, last_value], atol=1e-11)


@both
def test_a_trace_lives_until_it_is_below_2_to_the_minus_53(kind):
    state = learned(kind(alpha=1, trace_decay=0.5), rl.Spec(61, 1, 1.0), line([0] * 59 + [1]))
    assert state.v[:60].tolist() == [0] * 6 + [2.0**-age for age in range(53, -1, -1)]
    assert len(to_arrays(state)["trail"]) == 53


@both
@pytest.mark.parametrize(("decay", "alive"), [(2.0**-53, 1), (2.0**-54, 0)])
def test_a_new_trace_meets_the_same_threshold(kind, decay, alive):
    state = learned(kind(trace_decay=decay), rl.Spec(2, 1, 1.0), line([1]))
    assert len(to_arrays(state)["trail"]) == alive


@both
def test_traces_that_never_fade_take_no_more_room_than_the_table(kind):
    steps = [rl.Transition(i % 3, 0, 0.0, (i + 1) % 3) for i in range(301)]
    state = learned(kind(trace_decay=1), rl.Spec(3, 1, 1.0), steps)
    assert to_arrays(state)["trail"]["state"].tolist() == [1, 2, 0]


@both
def test_trace_decay_is_a_share(kind):
    assert kind().trace_decay == 0.9
    for bad in -0.01, 1.01, np.nan:
        with pytest.raises(ValueError, match="trace_decay must be"):
            kind(trace_decay=bad)
    with pytest.raises(TypeError, match="trace_decay must be a number"):
        kind(trace_decay=rl.ByVisits())


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("state", 0, "two traces"),
        ("trace", 1.5, "every trace"),
        ("trace", -0.5, "every trace"),
        ("alpha", 1.5, "every alpha"),
    ],
)
def test_saved_traces_are_checked(field, value, message):
    state = learned(rl.QLambda(), rl.Spec(3, 1, 1.0), line([1, 1]))
    arrays = to_arrays(state)
    arrays["trail"][field][1] = value
    with pytest.raises(ValueError, match=message):
        restore(state.agent, state.spec, arrays)


@pytest.mark.parametrize("alpha", [0, 1])
def test_saved_traces_may_stand_at_their_limits(alpha):
    state = learned(rl.QLambda(alpha=alpha, trace_decay=1), rl.Spec(3, 1, 1.0), line([1, 1]))
    assert restore(state.agent, state.spec, to_arrays(state)) == state
