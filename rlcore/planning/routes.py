"""Search backwards from the endings: who can reach one, in what order, and by which choices."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Bools, Floats, Ints
from rlcore.jit import compiled, i64, u64
from rlcore.planning.choices import Choices

UNREACHED = 2**31 - 1


class Route(NamedTuple):
    order: Ints  # The states that were reached, nearest first.
    depths: Ints  # Each state's least number of moves to a goal, or UNREACHED.


class Arrivals(NamedTuple):
    """What can lead to state s from another is in `sources`, from `firsts[s]` on."""

    firsts: Ints
    sources: Ints


def arrivals(model: Choices, allowed: Bools, *, of_choices: bool = False) -> Arrivals:
    """List the states, or else the choices, that can lead to each state by an allowed choice."""
    lists = Arrivals(
        np.zeros(model.n_states + 2, np.uint32), np.empty(len(model.next_states), np.uint32)
    )
    _list_arrivals(model, allowed, of_choices, lists)
    return lists


def route_to(model: Choices, goals: Bools, allowed: Bools) -> Route:
    """Search from all the states with a goal among their allowed choices."""
    picks = np.flatnonzero(goals & allowed).astype(np.uint32)
    return route_from(model, allowed, model.firsts.searchsorted(picks, "right") - 1, len(picks))


def route_from(model: Choices, allowed: Bools, roots: Ints, together: int) -> Route:
    """Search from the first so many roots together, and then from each other one not yet met."""
    route = Route(np.empty(model.n_states, np.uint32), np.full(model.n_states, UNREACHED, np.int32))
    count = _search(arrivals(model, allowed), roots, together, route)
    return Route(route.order[:count], route.depths)


def full_route(model: Choices, goals: Bools) -> Route:
    """A route over all states. Those that cannot reach a goal are led to the highest reward."""
    legal = model.legal
    route = route_to(model, goals, legal)
    if len(route.order) == model.n_states:
        return route
    nearest = np.flatnonzero(route.depths == 0)
    richest = np.argsort(-np.maximum.reduceat(model.rewards, model.firsts[:-1]), kind="stable")
    return route_from(model, legal, np.concatenate([nearest, richest]), len(nearest))


def heading(model: Choices, route: Route, allowed: Bools) -> Ints:
    """A policy that can always get nearer along the route, and is as likely to as can be."""
    scores = np.empty(len(model.rewards))
    _score_progress(model, route.depths, scores)
    return model.best(np.where(allowed, scores, -np.inf))


def stranded(model: Choices, policy: Ints) -> Bools:
    """The states from which the policy is neither discounted nor able to end."""
    if model.gamma < 1:
        return np.zeros(model.n_states, np.bool_)
    return route_to(model, model.ends, model.marks(policy)).depths == UNREACHED


@compiled()
def _list_arrivals(model: Choices, allowed: Bools, of_choices: bool, lists: Arrivals) -> None:
    """A counting sort: the first pass counts, and the second places."""
    firsts, sources = lists
    for placing in range(2):
        for s in range(len(model.firsts) - 1):
            for choice in range(u64(model.firsts[s]), u64(model.firsts[s + 1])):
                for i in range(u64(model.offsets[choice]), u64(model.offsets[choice + u64(1)])):
                    target = i64(model.next_states[i])
                    if target != s and allowed[choice] and not model.terminated[i]:
                        if placing:
                            sources[firsts[target + 1]] = i64(choice) if of_choices else s
                        firsts[target + 2 - placing] += 1
        if not placing:
            for s in range(1, len(firsts)):
                firsts[s] += firsts[s - 1]


@compiled()
def _search(lists: Arrivals, roots: Ints, together: int, route: Route) -> int:
    order, depths = route
    done = count = 0
    for i in range(len(roots)):
        if depths[roots[i]] == UNREACHED:
            order[count], depths[roots[i]] = roots[i], 0
            count += 1
        while done < count and i + 1 >= together:
            s = order[done]
            done += 1
            for j in range(u64(lists.firsts[s]), u64(lists.firsts[s + 1])):
                source = lists.sources[j]
                if depths[source] == UNREACHED:
                    order[count], depths[source] = source, depths[s] + 1
                    count += 1
    return count


@compiled()
def _score_progress(model: Choices, depths: Ints, scores: Floats) -> None:
    for s in range(len(depths)):
        for choice in range(i64(model.firsts[s]), i64(model.firsts[s + 1])):
            first, end = i64(model.offsets[choice]), i64(model.offsets[choice + 1])
            ending = -1 if depths[s] == 0 else depths[s]  # Elsewhere, it is not the goal.
            nearer, farther = 1.0 if first == end and ending < 0 else 0.0, 0.0
            for i in range(first, end):
                depth = ending if model.terminated[i] else depths[model.next_states[i]]
                nearer += model.probabilities[i] * (depth < depths[s])
                farther += model.probabilities[i] * (depth > depths[s])
            scores[choice] = nearer - farther if nearer else -2.0 - farther
