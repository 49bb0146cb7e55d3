import ast
import inspect
import os
import re
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np
import pytest
from numpy.testing import assert_allclose

import rlcore as rl
from rlcore import protocol as p
from scripts.speedy_q import SpeedyQ
from tests.agents.planning import modelled
from tests.agents.walks import KEY, learned

ROOT = Path(__file__).parents[1]
T = rl.Transition
needs_jit = pytest.mark.skipif(os.environ.get("NUMBA_DISABLE_JIT") == "1", reason="no compiler")


@pytest.mark.parametrize("script", ["speedy_q", "lecture_dyna_q_plus"])
def test_the_examples_use_public_names_only(script):
    source = (ROOT / "scripts" / f"{script}.py").read_text("utf-8")
    imports = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Import | ast.ImportFrom)]
    ours = {ast.unparse(node) for node in imports if "rlcore" in ast.unparse(node)}
    assert ours == {"import rlcore as rl", "from rlcore import protocol as p"}
    assert set(re.findall(r"\bp\.(\w+)", source)) <= set(p.__all__)


def test_the_manual_names_all_of_the_protocol():
    page = (ROOT / "docs" / "own_agents.md").read_text("utf-8")
    assert [name for name in p.__all__ if not re.search(rf"`@?{name}\b", page)] == []


def test_speedy_q_follows_the_papers_rule():
    steps = [T(0, 0, 1.0, 1), T(1, 0, 8.0, 1, terminated=True), T(0, 0, 3.0, 1)]
    agent, spec = SpeedyQ(alpha=0.25), rl.Spec(2, 1, 0.5)
    # Q = (1/4, 2) before the last step, in which T Q⁻ = 3 and T Q = 3 + 2/2.
    assert learned(agent, spec, steps).v.tolist() == [0.25 + (3 - 0.25) / 4 + (4 - 3) * 3 / 4, 2]


def test_speedy_q_trains_compares_and_is_saved(tmp_path):
    agent, grid = SpeedyQ(alpha=rl.ByVisits()), rl.problems.windy_grid()
    run = rl.train(agent, grid, KEY, steps=20_000)
    assert run.state.v @ grid.start == pytest.approx(-15, abs=0.5)
    assert rl.compare({"speedy": agent}, grid, seeds=[0], steps=20_000).runs["speedy"][0] == run
    rl.save_run(rl.train(agent, grid, KEY, steps=777), tmp_path / "run.npz")
    loaded = rl.load_run(tmp_path / "run.npz", agents=[SpeedyQ])
    assert rl.advance(loaded, steps=20_000 - 777) == run


def test_speedy_q_plans_under_dyna_on_a_growing_table():
    steps = [T(("cell", i), 0, -1.0, ("cell", i + 1), i == 69) for i in range(70)]
    state = learned(rl.DynaQ(SpeedyQ(alpha=0.5)), rl.Spec(None, 1, 1), steps)
    assert_allclose(rl.plan(state, KEY, 30_000).v, np.arange(-70, 1), atol=1e-6)


def test_sweeping_leaves_no_trace_of_its_trials_in_a_users_arrays():
    agent, spec = SpeedyQ(alpha=0.25), rl.Spec(3, 2, 0.5, deterministic=True)
    first, second = T(2, 1, 1.0, 1), T(1, 0, 1.1, 1, terminated=True)
    state = modelled(rl.PrioritizedSweeping(agent), spec, [first, second])
    # The errors are 1 and 1.1, then 1.14 and 0.83, then 0.85 and 0.83, then 0.64 and 0.83.
    expected = learned(agent, spec, [second, first, first, second, first])
    assert_allclose(rl.plan(state, KEY, 5).q, expected.q)


def own_agent():
    """Classes of the same names each time, as when a notebook's cell is run again."""

    class Memory(NamedTuple):
        table: p.Table

    @attrs.frozen(kw_only=True)
    class Own(p.OneStepLearner):
        def memory(self, frame):
            return Memory(self.table(frame))

    return Own(alpha=1), Memory


def with_rule(rule):
    agent, memory = own_agent()
    p.learn.register(memory)(rule)
    return agent


def value_learned(agent):
    state = rl.init(agent, rl.Spec(2, 2, 1), KEY)
    return rl.update_values(state, T(0, 0, 1.0, 1), KEY).q[0, 0]


def writing(number):
    return lambda memory, t, key: p.move_toward(memory.table, t.state, t.action, number)


def test_a_redefined_class_or_a_rule_registered_again_takes_effect():
    assert value_learned(with_rule(writing(1.0))) == 1
    agent, memory = own_agent()
    for number in 2.0, 3.0:
        p.learn.register(memory)(writing(number))
        assert value_learned(agent) == number


def test_a_redefined_helper_takes_effect():
    helper = p.kernel(lambda: 1.0)
    agent = with_rule(lambda memory, t, key: p.td_update(memory.table, t, helper()))
    assert value_learned(agent) == 2
    helper = p.kernel(lambda: 5.0)
    assert value_learned(agent) == 6


def test_a_missing_rule_is_named_and_can_then_be_added():
    agent, memory = own_agent()
    with pytest.raises(TypeError, match=r"test_protocol.py, line \d+: .*@learn.register\(Memory\)"):
        value_learned(agent)
    p.learn.register(memory)(writing(4.0))
    assert value_learned(agent) == 4


def test_a_rule_may_allocate():
    def rule(memory, t, key):
        p.td_update(memory.table, t, (p.row(memory.table, t.next_state) + 2).sum())

    assert value_learned(with_rule(rule)) == 5


def unmarked(x):
    return x


@p.kernel
def misspelt(memory):
    return memory.tabel.gamma  # fault


def calls_unmarked(memory, t, key):
    p.td_update(memory.table, t, unmarked(1.0))  # fault


def calls_misspelt(memory, t, key):
    p.td_update(memory.table, t, misspelt(memory))


def lacks_an_argument(memory, t, key):
    p.td_update(memory.table, t)  # fault


def names_nothing(memory, t, key):
    p.td_update(memory.table, t, nothing)  # fault # noqa: F821


@needs_jit
@pytest.mark.parametrize(
    ("rule", "culprit", "cause"),
    [
        (calls_unmarked, calls_unmarked, "the function unmarked must be marked @kernel"),
        (calls_misspelt, misspelt, "compiled code knows no `tabel` of Memory"),
        (lacks_an_argument, lacks_an_argument, "there is no td_update(Table, Step)"),
        (names_nothing, names_nothing, "NameError: name 'nothing' is not defined"),
    ],
)
def test_a_rule_that_cannot_be_compiled_gets_its_line_and_the_cause(rule, culprit, cause):
    lines, first = inspect.getsourcelines(culprit)
    ((number, line),) = [item for item in enumerate(lines, first) if "# fault" in item[1]]
    with pytest.raises(p.RuleError) as caught:
        value_learned(with_rule(rule))
    assert str(caught.value).splitlines() == [
        f"{__file__}, line {number}: cannot compile {culprit.__name__}: {cause}",
        line.rstrip(),
    ]
    assert len(caught.traceback) < 15


@needs_jit
def test_a_memory_that_cannot_be_compiled_is_named():
    class Untyped(NamedTuple):
        table: p.Table
        counts: dict

    class Own(p.OneStepLearner):
        def memory(self, frame):
            return Untyped(self.table(frame), {})

    with pytest.raises(
        p.RuleError, match=r"test_protocol.py, line \d+: cannot compile for Untyped"
    ):
        value_learned(Own())


def test_a_wrong_registration_is_refused_at_once():
    agent, memory = own_agent()
    with pytest.raises(TypeError, match=r"line \d+: <lambda> must take \(memory, t, key\)"):
        p.learn.register(memory)(lambda memory, t: None)
    for cls in type(agent), p.Table, tuple:
        with pytest.raises(TypeError, match="for a NamedTuple of your own"):
            p.learn.register(cls)(writing(1.0))
    with pytest.raises(TypeError, match=r"@learn.register\(YourMemory\)"):
        p.learn.register(writing(1.0))
    for decorator in p.kernel, p.learn.register(memory):
        with pytest.raises(TypeError, match="plain function"):
            decorator(np.exp)


@pytest.mark.parametrize(
    "rule",
    [
        lambda memory, t, key: p.td_update(memory.table, t, memory.table.q[2, 0, 0]),
        lambda memory, t, key: p.td_update(memory.table, t, p.maximum(p.row(memory.table, 10**9))),
        lambda memory, t, key: p.move_toward(memory.table, 0, 2, 1.0),
    ],
)
def test_a_wrong_index_is_an_index_error_even_inside_our_kernels(rule):
    rl.train(rl.QLearning(), rl.problems.worked_example(), KEY, steps=1)  # They exist unchecked.
    state = rl.init(with_rule(rule), rl.Spec(2, 2, 1), KEY)
    with pytest.raises(IndexError):
        rl.update_values(state, T(0, 0, 1.0, 1), KEY)
    assert not state.q.any()


@pytest.mark.parametrize("value", [np.nan, 1.0])
def test_a_spoilt_table_cannot_lead_the_loop_out_of_bounds(value):
    """The illegal action is the last pair, whose outcomes would begin past the end of them all."""

    def rule(memory, t, key):
        memory.table.q[0, 0, 0], memory.table.q[0, 0, 1] = -value, value

    mdp = rl.MDP.from_arrays([[[1], [1]]], [[0, 0]], gamma=0.5, start=0, legal=[[True, False]])
    with pytest.raises((IndexError, ValueError)):
        rl.train(with_rule(rule), mdp, KEY, steps=20)


def test_a_run_whose_rule_diverged_is_not_returned():
    def rule(memory, t, key):
        memory.table.q[0, 0, 0] = np.inf

    mdp = rl.MDP.from_arrays([[[1]]], [[0]], gamma=0.5, start=0)
    with pytest.raises(ValueError, match="values must be finite"):
        rl.train(with_rule(rule), mdp, KEY, steps=2)
