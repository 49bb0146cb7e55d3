"""The model of a stochastic world: how often each outcome came, and its mean reward."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlcore.agents.models.base import branch, imagine, knows, store
from rlcore.agents.models.chains import are_chains
from rlcore.agents.pile import Pile, empty_pile, push, record, size
from rlcore.arrays import Array, Bools
from rlcore.jit import i64, kernel, u64
from rlcore.random.draws import Bits, uniform
from rlcore.transition import NO_ACTION, Step

# A pair's outcomes form a chain from the newest to the oldest. A link is 1 + an outcome's place in
# the pile, and 0 ends the chain.
CHAIN = record(count=np.int64, link=np.uint32)
OUTCOME = record(
    reward=float,
    count=np.int64,
    link=np.uint32,
    pair=np.uint32,
    next_state=np.uint32,
    terminated=np.bool_,
)


class Counted(NamedTuple):
    chains: Array  # (states, actions)
    outcomes: Pile

    @classmethod
    def blank(cls, n_states: int, n_actions: int) -> Counted:
        most = 2 * n_states * n_states * n_actions
        return cls(np.zeros((n_states, n_actions), CHAIN), empty_pile(OUTCOME, most))

    def known(self) -> Bools:
        return self.chains["count"] > 0

    def listed(self) -> tuple[Array, Array, Array]:
        """Each outcome's pair s·A + a, its weight within that pair, and its record."""
        outcomes = self.outcomes.items[: size(self.outcomes)]
        outcomes = outcomes[np.argsort(outcomes["pair"], kind="stable")]
        pairs = outcomes["pair"].astype(np.intp)
        return pairs, outcomes["count"] / self.chains["count"].reshape(-1)[pairs], outcomes

    def check(self) -> None:
        """Rebuild the chains from the outcomes, and see that they are the ones stored."""
        outcomes, chains = self.outcomes.items[: size(self.outcomes)], self.chains.reshape(-1)
        if (outcomes["pair"] >= len(chains)).any() or (outcomes["count"] < 1).any():
            raise ValueError("the learned model has an outcome of no pair, or one never seen")
        counts = np.zeros(len(chains), np.int64)
        np.add.at(counts, outcomes["pair"], outcomes["count"])
        distinct = np.unique(outcomes[["pair", "next_state", "terminated"]])
        sound = are_chains(outcomes["pair"], outcomes["link"], chains["link"])
        sound &= np.array_equal(counts, chains["count"])
        if not sound or len(distinct) < len(outcomes) or (counts < 0).any():
            raise ValueError("the learned model's counts and links do not agree")


@kernel
def linked(model: Counted, link: int) -> Any:
    return model.outcomes.items[u64(i64(link) - 1)]


@store.register(Counted)
def _store(model: Counted, t: Step) -> None:
    outcome = _find_or_add(model, t)
    model.chains[t.state, t.action]["count"] += 1
    outcome["count"] += 1
    outcome["reward"] += (t.reward - outcome["reward"]) / outcome["count"]


@kernel
def _find_or_add(model: Counted, t: Step) -> Any:
    chain = model.chains[t.state, t.action]
    link = chain["link"]
    while link:
        outcome = linked(model, link)
        if outcome["next_state"] == t.next_state and outcome["terminated"] == t.terminated:
            return outcome
        link = outcome["link"]
    outcome = push(model.outcomes)
    outcome["pair"] = t.state * model.chains.shape[1] + t.action
    outcome["next_state"], outcome["terminated"] = t.next_state, t.terminated
    outcome["reward"], outcome["count"] = 0.0, 0
    outcome["link"], chain["link"] = chain["link"], size(model.outcomes)
    return outcome


@knows.register(Counted)
def _knows(model: Counted, state: int, action: int) -> bool:
    return model.chains[u64(state), u64(action)]["count"] > 0


@imagine.register(Counted)
def _imagine(model: Counted, state: int, action: int, key: Bits) -> Step:
    chain = model.chains[u64(state), u64(action)]
    ticket, outcome = i64(uniform(key) * chain["count"]), linked(model, chain["link"])
    while ticket >= outcome["count"] and outcome["link"]:
        ticket -= outcome["count"]
        outcome = linked(model, outcome["link"])
    return _as_step(state, action, outcome)


@branch.register(Counted)
def _branch(model: Counted, state: int, action: int, link: int) -> tuple[Step, float, int]:
    chain = model.chains[u64(state), u64(action)]
    outcome = linked(model, link if link else i64(chain["link"]))
    chance = outcome["count"] / chain["count"]
    return _as_step(state, action, outcome), chance, i64(outcome["link"])


@kernel
def _as_step(state: int, action: int, outcome: Any) -> Step:
    reward, next_state = outcome["reward"], i64(outcome["next_state"])
    return Step(state, action, reward, next_state, outcome["terminated"], False, NO_ACTION, False)
