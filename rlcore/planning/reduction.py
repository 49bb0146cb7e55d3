"""Turn an undiscounted problem into one where every state can end and every loop costs.

Each free loop becomes one state that may stop for nothing, and dead ends are cut off. The optimal
values are then the only solution of the Bellman equation.
"""

from __future__ import annotations

from fractions import Fraction

import attrs
import numpy as np

from rlcore.arrays import Bools, Floats, Ints, read_only
from rlcore.mdp import MDP
from rlcore.planning.choices import STOP, Choices, choices_of, select
from rlcore.planning.components import end_components, safe_choices
from rlcore.planning.howard import improve
from rlcore.planning.residuals import TINY, rounding
from rlcore.planning.routes import Route, heading, route_to

CLEAR = 1e-6  # No rounding in a mean reward comes to this share of its stakes.
CANCELLING = 1e-13  # A loop whose net gain is a smaller share of its rewards has no clear sign.


@attrs.frozen(eq=False)
class Reduction:
    """A problem that is solved as it stands."""

    mdp: MDP
    full: Choices
    model: Choices
    # Of `model`, if the checks have found it already.
    route: Route | None = attrs.field(default=None, kw_only=True)

    def lift(self, v: Floats, policy: Ints) -> tuple[Floats, Ints]:
        """Values and a policy of `full` from those of `model`."""
        return v, policy


@attrs.frozen(eq=False)
class Merger(Reduction):
    """A problem with free loops or dead ends."""

    nodes: Ints  # Each state's number in `model`.
    origins: Ints  # The choice of `full` behind each of `model`'s, or STOP.
    looping: Bools  # The choices that make up free loops.
    dead: Bools

    def lift(self, v: Floats, policy: Ints) -> tuple[Floats, Ints]:
        """Within a free loop, walk to the state that has the chosen way out."""
        full, picks = self.full, self.origins[policy]
        exits = full.marks(picks[picks != STOP])
        route = route_to(full, exits, self.looping | exits)
        walks = heading(full, route, self.looping | (self.dead[full.owners] & full.legal))
        lifted = np.where(route.depths == 0, picks[self.nodes], walks)
        return np.where(self.dead, -np.inf, v[self.nodes]), lifted


def reduce(mdp: MDP, rounded: bool = False) -> Reduction:
    """Raises ValueError for a loop that gains without bound, or whose gains and losses cancel."""
    full = choices_of(mdp, rounded)
    if mdp.gamma < 1:
        return Reduction(mdp, full, full)
    ends, legal = full.ends, full.legal
    looping, nodes = _free_loops(mdp, full, legal & ~ends)
    if not looping.any():
        route = route_to(full, ends, legal)
        if len(route.order) == mdp.n_states:
            return Reduction(mdp, full, full, route=route)
    safe, owners = safe_choices(full, ends | looping), full.owners
    dead = np.bincount(owners[safe], minlength=mdp.n_states) == 0
    stops = np.union1d(nodes[owners[looping]], nodes[dead])
    model, origins = _merge(full, nodes, safe & ~looping, stops)
    return Merger(mdp, full, model, nodes=nodes, origins=origins, looping=looping, dead=dead)


def all_steps_cost(model: Choices) -> bool:
    """Whether every choice that cannot end the episode surely has a negative mean reward."""
    return not _may_pay(model, ~model.ends).any()


def _may_pay(model: Choices, among: Bools) -> Bools:
    """The choices whose mean reward is not below 0 by more than any rounding."""
    return among & (model.rewards >= -CLEAR * abs(model.stakes))


def _free_loops(mdp: MDP, full: Choices, closed: Bools) -> tuple[Bools, Ints]:
    """The choices on free loops, and numbers that those loops' states share. Others must cost."""
    looping = np.zeros_like(closed)
    nodes: Ints = np.arange(mdp.n_states)
    if not _may_pay(full, closed).any():
        return looping, nodes
    repeatable = end_components(full, closed)[0]
    free = _pay_nothing(mdp, full, repeatable)
    if free.any():
        looping, nodes = end_components(full, free)
    if _may_pay(full, repeatable & ~free).any():
        loops, origins = _merge(full, nodes, repeatable & ~looping, np.unique(nodes))
        _require_losses(mdp, loops, origins)
    return looping, nodes


def _pay_nothing(mdp: MDP, full: Choices, among: Bools) -> Bools:
    """The choices whose mean reward is exactly 0."""
    paid = full.marks(full.holders(mdp.entries.rewards != 0))
    doubt = rounding(full.widest) * abs(full.stakes) + TINY
    free = among & ~paid
    for choice in np.flatnonzero(among & paid & (abs(full.rewards) <= doubt)).tolist():
        outcomes = mdp.outcomes(*divmod(choice, mdp.n_actions))
        free[choice] = sum(Fraction(p) * Fraction(r) for p, _, r, _ in outcomes) == 0
    return free


def _require_losses(mdp: MDP, loops: Choices, origins: Ints) -> None:
    """Raise unless every loop loses. Free loops are merged, and every state may stop."""

    def state_on_loop(choices: Bools) -> int | None:
        repeated = end_components(loops, choices & (origins != STOP))[0]
        return int(origins[repeated.argmax()]) // mdp.n_actions if repeated.any() else None

    def gaining_state(bonus: float) -> int | None:
        """Policy iteration takes up a loop, rather than stop, only if that loop gains."""
        tilted = loops.paying(loops.rewards + bonus * abs(loops.stakes))
        policy = improve(tilted, loops.firsts[1:] - 1, until_endless=True).endless
        return None if policy is None else state_on_loop(loops.marks(policy))

    fault = "that gains for ever, so its value is unbounded"
    s = state_on_loop((loops.rewards > CLEAR * abs(loops.stakes)) | (loops.stakes == 0))
    if s is None:
        if (unclear := gaining_state(CANCELLING)) is None:
            return
        if (s := gaining_state(-CANCELLING)) is None:
            s, fault = unclear, "whose gains and losses cancel, so its total reward has no limit"
    raise ValueError(
        f"at gamma = 1, state {mdp.state_labels[s]!r} is on a loop {fault}: "
        "use a gamma below 1, or solve with a horizon"
    )


def _merge(full: Choices, nodes: Ints, kept: Bools, stops: Ints) -> tuple[Choices, Ints]:
    """A model of the kept choices between nodes, with a last choice to stop at some of them."""
    origins = np.concatenate([np.flatnonzero(kept), np.full(len(stops), STOP)])
    owners = np.concatenate([nodes[full.owners[kept]], stops])
    origins = origins[np.argsort(owners, kind="stable")]
    model = select(full, origins, np.concatenate([[0], np.bincount(owners).cumsum()]))
    next_nodes = nodes.astype(np.uint32)[model.next_states]
    return model._replace(next_states=read_only(next_nodes)), origins
