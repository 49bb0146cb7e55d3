"""Dyna-Q+ (Sutton, 1990; Sutton and Barto, section 8.3)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from rlcore import checks
from rlcore.agents.base import Frame
from rlcore.agents.dyna_q import BATCH, DynaMemory, DynaQ, ModelBased
from rlcore.agents.hooks import actor, experience, learn, remember, simulate
from rlcore.agents.models import draw_legal, imagine, knows, with_bonus
from rlcore.agents.pile import record
from rlcore.agents.table import row
from rlcore.arrays import Array, Ints
from rlcore.checks import MOST, setting
from rlcore.jit import i64, kernel, u64
from rlcore.random.draws import Bits, fold_in, stir
from rlcore.transition import NO_ACTION, Step

MAX_NOVELTY = 1e200  # Bonuses that add up over the longest run then stay finite.
EXPLORER_GAMMA = 0.9  # In place of 1, at which the bonuses round a loop add up without bound.
SHORTEST_TURN = 1000  # So long that the book's examples seldom reach the end of one.

# `now` counts the steps that the model has seen. The others are moments on that clock.
TURNS = record(now=np.int64, episode_began=np.int64, turn_began=np.int64, plain=np.bool_)


class DynaPlusMemory(NamedTuple):
    plain: DynaMemory
    explorer: Any
    last_tried: Ints  # (states, actions)
    turns: Array
    novelty: float


@attrs.frozen
class DynaQPlus(ModelBased):
    """Dyna-Q that goes back to what it has not tried for a long time, in case that has changed.

    It keeps two copies of the learner. The *explorer* is the book's: it plans on any legal action
    of a visited state, takes an untried one to stay put for nothing, and adds `novelty`·√τ to the
    reward, where τ counts the run's real steps since the pair was last tried. The *plain* one
    learns just what `DynaQ` would from the same steps, and its values are the ones reported.

    The explorer acts, with two guards that the book lacks. Where γ is 1 it discounts by 0.9. And
    if it goes a whole turn without finishing an episode, the plain learner acts for two turns. So
    episodes end at any `novelty`, and at 0 this is `DynaQ`.
    """

    command = "dynaq+"

    novelty: float = setting(checks.number, 0, MAX_NOVELTY, default=0.01)

    def memory(self, frame: Frame) -> DynaPlusMemory:
        plain = DynaQ(self.learner).memory(frame)
        gamma = frame.gamma if frame.gamma < 1 else EXPLORER_GAMMA
        explorer = self.learner.memory(frame._replace(gamma=gamma))
        last_tried = np.zeros((frame.n_states, frame.n_actions), np.int64)
        return DynaPlusMemory(plain, explorer, last_tried, np.zeros(1, TURNS), self.novelty)

    def check_memory(self, memory: DynaPlusMemory) -> None:
        DynaQ(self.learner).check_memory(memory.plain)
        self.learner.check_memory(memory.explorer)
        now, *moments, _ = memory.turns[0].item()
        moments += memory.last_tried.min(), memory.last_tried.max()
        if not 0 <= min(moments) <= max(moments) <= now <= MOST:
            raise ValueError("the agent remembers a step that is not in its past")


@actor.register(DynaPlusMemory)
def _actor(memory: DynaPlusMemory) -> Any:
    # Once the compiler knows this, what it is told of the actor's shape holds for both.
    if memory.plain.learner.table.q.shape[1:] != memory.explorer.table.q.shape[1:]:
        raise AssertionError
    plain = memory.turns[0]["plain"] or memory.novelty == 0.0
    return memory.plain.learner if plain else memory.explorer


@experience.register(DynaPlusMemory)
def _experience(memory: DynaPlusMemory, t: Step, key: Bits) -> None:
    experience(memory.plain, t, key)
    experience(memory.explorer, t, key)


@remember.register(DynaPlusMemory)
def _remember(memory: DynaPlusMemory, t: Step) -> None:
    remember(memory.plain, t)
    turns = memory.turns[0]
    turns["now"] += 1
    memory.last_tried[u64(t.state), u64(t.action)] = turns["now"]
    _take_turns(turns, t, i64(memory.plain.tried.states[0]) * memory.last_tried.shape[1])


@kernel
def _take_turns(turns: Any, t: Step, pairs: int) -> None:
    """A turn has a step for each pair of the visited states, and grows as an episode drags on."""
    now = turns["now"]
    if t.terminated or t.truncated:
        turns["episode_began"] = now
    if t.terminated and not turns["plain"]:
        turns["turn_began"] = now
    turn = max(SHORTEST_TURN, pairs)
    if turns["plain"]:
        turn = 2 * max(turn, turns["turn_began"] - turns["episode_began"])
    if now - turns["turn_began"] >= turn:
        turns["turn_began"], turns["plain"] = now, not turns["plain"]


@simulate.register(DynaPlusMemory)
def dyna_q_plus(memory: DynaPlusMemory, key: Bits, first: int, end: int) -> None:
    """The explorer plans in the states that the plain learner has just drawn, with their keys."""
    while first < end and memory.plain.tried.states[0] > 0:
        count = min(BATCH, end - first)
        simulate(memory.plain, key, first, first + count)
        for i in range(count):
            drawn = memory.plain.drawn.space[u64(i)]
            state, step_key = i64(drawn["state"]), drawn["key"]
            action = draw_legal(row(memory.explorer.table, state), step_key)
            imagined = _imagine_with_bonus(memory, state, action, fold_in(step_key, 0))
            learn(memory.explorer, imagined, stir(step_key))
        first += count


@kernel
def _imagine_with_bonus(memory: DynaPlusMemory, state: int, action: int, key: Bits) -> Step:
    tau = memory.turns[0]["now"] - memory.last_tried[u64(state), u64(action)]
    bonus = memory.novelty * math.sqrt(tau)
    if not knows(memory.plain.model, state, action):
        return Step(state, action, bonus, state, False, False, NO_ACTION, False)
    return with_bonus(imagine(memory.plain.model, state, action, key), bonus)
