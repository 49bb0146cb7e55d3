"""The form in which planners see a problem: each state has a run of choices."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlcore.arrays import Bools, Floats, Ints, read_only
from rlcore.mdp import MDP
from rlcore.mdp.world import expected_rewards

STOP = -1  # To `select`, a new choice that ends the episode for nothing.
NO_PAYS = read_only(np.zeros(0))


class Choices(NamedTuple):
    """State s has the choices from `firsts[s]`, and choice c the outcomes from `offsets[c]`.

    A choice with no outcomes ends the episode, and one that pays -inf cannot be taken. Every state
    has one that can, so terminal states and illegal actions need no cases of their own. A policy
    is one choice for each state.
    """

    firsts: Ints
    offsets: Ints
    next_states: Ints
    probabilities: Floats
    terminated: Bools
    rewards: Floats  # The mean of each choice.
    stakes: Floats  # As large as the mean absolute reward, which sets the rounding in `rewards`.
    gamma: float
    pays: Floats = NO_PAYS  # Each outcome's reward, or none if `rewards` are exact.
    rounded: bool = False  # Whether the probabilities are rounded products of the true ones.

    @property
    def n_states(self) -> int:
        return len(self.firsts) - 1

    @property
    def size(self) -> int:
        """The work of one sweep."""
        return len(self.rewards) + len(self.next_states)

    @property
    def widest(self) -> int:
        """The most outcomes that a choice has."""
        return int(np.diff(self.offsets).max())

    @property
    def owners(self) -> Ints:
        """The state of each choice."""
        return np.arange(self.n_states, dtype=np.uint32).repeat(np.diff(self.firsts))

    @property
    def legal(self) -> Bools:
        return self.rewards > -np.inf

    @property
    def ends(self) -> Bools:
        """Whether each choice can end the episode."""
        ends = (self.offsets[1:] == self.offsets[:-1]) & self.legal
        ends[self.holders(self.terminated)] = True
        return ends

    def holders(self, outcomes: Bools) -> Ints:
        """The choice of each marked outcome."""
        return self.offsets.searchsorted(np.flatnonzero(outcomes).astype(np.uint32), "right") - 1

    def marks(self, policy: Ints) -> Bools:
        """Whether the policy takes each choice."""
        taken = np.zeros(len(self.rewards), np.bool_)
        taken[policy] = True
        return taken

    def best(self, scores: Floats) -> Ints:
        """The policy that takes each state's first choice of the highest score."""
        firsts = self.firsts[:-1]
        beaten = scores < np.maximum.reduceat(scores, firsts).repeat(np.diff(self.firsts))
        winners = np.flatnonzero(~beaten).astype(np.uint32)
        return winners[winners.searchsorted(firsts)]

    def paying(self, rewards: Floats) -> Choices:
        """The same moves for other rewards, which are exact."""
        stakes = np.where(rewards > -np.inf, rewards, 0.0)
        return self._replace(rewards=read_only(rewards), stakes=read_only(stakes), pays=NO_PAYS)


def choices_of(mdp: MDP, rounded: bool = False) -> Choices:
    """Action a of state s is choice s·A + a. No outcome is copied."""
    entries, width, means = mdp.entries, mdp.n_actions, mdp.expected_rewards.ravel()
    rewards = stakes = means
    illegal = entries.offsets[1:] == entries.offsets[:-1]
    if illegal.any():
        illegal[::width] &= entries.offsets[width::width] > entries.offsets[:-1:width]
        rewards = np.where(illegal, -np.inf, means)
    if entries.rewards.min(initial=0.0) < 0 < entries.rewards.max(initial=0.0):
        stakes = expected_rewards(entries._replace(rewards=read_only(abs(entries.rewards))))
    firsts = np.arange(0, len(means) + 1, width, dtype=np.uint32)
    outcomes = entries.offsets, entries.next_states, entries.probabilities, entries.terminated
    arrays = firsts, *outcomes, rewards, stakes, mdp.gamma, entries.rewards, rounded
    return Choices._make(map(read_only, arrays))


def select(model: Choices, picks: Ints, firsts: Ints | None = None) -> Choices:
    """A model of the picked choices, by default one for each state."""
    real = picks != STOP
    offsets, rows = gather_runs(model.offsets[picks], np.diff(model.offsets)[picks] * real)
    arrays = (
        (np.arange(len(picks) + 1) if firsts is None else firsts).astype(np.uint32),
        offsets.astype(np.uint32),
        model.next_states[rows],
        model.probabilities[rows],
        model.terminated[rows],
        np.where(real, model.rewards[picks], 0.0),
        np.where(real, model.stakes[picks], 0.0),
        model.gamma,
        model.pays[rows] if len(model.pays) else NO_PAYS,
        model.rounded,
    )
    return Choices._make(map(read_only, arrays))


def gather_runs(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Lay runs of indices end to end: where each now begins, and the indices."""
    offsets = np.concatenate([[0], counts.cumsum(dtype=np.int64)])
    return offsets, np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(counts)
