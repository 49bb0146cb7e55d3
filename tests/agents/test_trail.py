"""What holds for every agent that looks back over its episode."""

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rlcore as rl
from rlcore.agents.state.agent_state import to_arrays
from rlcore.agents.state.restoring import restore
from tests.agents.walks import KEY, learned, line

N_STEP = [rl.NStepSarsa, rl.TreeBackup]
KINDS = [*N_STEP, rl.SarsaLambda, rl.QLambda, rl.OffPolicyMonteCarlo]
each = pytest.mark.parametrize("kind", KINDS)


@each
def test_a_step_must_follow_the_last_until_the_episode_ends(kind):
    spec, elsewhere = rl.Spec(3, 2, 1.0), rl.Transition(1, 0, 0.0, 0)
    for steps in line([0, 0]), [rl.Transition(0, 0, 0.0, 2)]:
        with pytest.raises(ValueError, match="from state 1, but the last one led to 2"):
            learned(kind(), spec, [*steps, elsewhere])
    assert learned(kind(), spec, [*line([0, 0], truncated=True), elsewhere]).steps == 3


@each
def test_a_table_may_grow_in_the_middle_of_an_episode(kind):
    steps = line(np.sin(np.arange(150)).tolist(), terminated=True)
    grown, fixed = (learned(kind(), rl.Spec(n, 2, 0.9), steps) for n in (None, 151))
    assert fixed.q.any()
    assert_array_equal(grown.q, fixed.q)


@each
def test_no_model_can_feed_it(kind):
    with pytest.raises(TypeError, match="one-step learner"):
        rl.DynaQ(kind())


@each
def test_a_saved_action_must_be_legal(kind):
    spec = rl.Spec(3, 2, 1.0, legal=np.array([[True, False]] * 3))
    arrays = to_arrays(learned(kind(), spec, line([1, 1])))
    arrays["trail"]["action"][1] = 1
    with pytest.raises(ValueError, match="illegal action"):
        restore(kind(), spec, arrays)


@pytest.mark.parametrize("kind", [*N_STEP, rl.OffPolicyMonteCarlo])
def test_saved_steps_must_follow_one_another(kind):
    spec = rl.Spec(4, 1, 1.0)
    arrays = to_arrays(learned(kind(), spec, line([1, 1, 1])))
    arrays["trail"]["next_state"][1] = 0
    with pytest.raises(ValueError, match="do not follow"):
        restore(kind(), spec, arrays)


@pytest.mark.parametrize("kind", N_STEP)
def test_a_saved_trail_must_have_room_for_the_next_step(kind):
    spec = rl.Spec(4, 1, 1.0)
    arrays = to_arrays(learned(kind(n=4), spec, line([1, 1, 1])))
    with pytest.raises(ValueError, match="more than 2 steps"):
        restore(kind(n=3), spec, arrays)


@pytest.mark.parametrize("kind", N_STEP)
def test_n_is_a_count_of_steps(kind):
    assert kind().n == 4
    with pytest.raises(ValueError, match="n must be at least 1, not 0"):
        kind(n=0)
    with pytest.raises(TypeError, match="n must be an integer"):
        kind(n=2.0)


@pytest.mark.parametrize("kind", KINDS[:4])
def test_states_are_equal_however_long_ago_the_episode_began(kind):
    agent = kind(alpha=0)
    steps = line([1] * 7)
    restarted = [attrs.evolve(steps[0], truncated=True), *steps[1:]]
    spec = rl.Spec(8, 1, 1e-4)  # Traces last for three steps.
    assert learned(agent, spec, steps) == learned(agent, spec, restarted)


@pytest.mark.parametrize(
    "agent",
    [
        rl.NStepSarsa(n=3, alpha=rl.ByVisits()),
        rl.SarsaLambda(trace_decay=1, alpha=rl.ByVisits()),
        rl.OffPolicyMonteCarlo(),
    ],
    ids=lambda agent: type(agent).__name__,
)
def test_by_visits_gives_the_mean_of_whole_returns(agent):
    rewards = np.random.default_rng(0).normal(size=(20, 3))
    steps = [t for row in rewards for t in line(row.tolist(), terminated=True)]
    state = learned(attrs.evolve(agent, initial_q=9), rl.Spec(4, 1, 1.0), steps)
    assert_allclose(state.v[:3], [rewards[:, s:].sum(axis=1).mean() for s in range(3)])


@pytest.mark.parametrize("kind", KINDS[:4])
def test_the_defaults_solve_the_windy_grid(kind):
    run = rl.train(kind(), rl.problems.windy_grid(), KEY, episodes=1000)
    assert 15 <= np.median(run.episode_lengths[-200:]) <= 19
