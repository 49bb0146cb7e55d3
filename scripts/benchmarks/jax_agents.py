"""Time n-step, trace and softmax agents in JAX scans, tuned as in `jax_learners`.

rlax's multi-step returns are for batches, and each is a scan of its own. Unrolled over a window of
scalars they are faster. The window runs on across episodes, so nothing is ever flushed.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import rlax
from jax import Array, lax

from benchmarks.jax_learners import (
    ALPHA,
    CHUNK,
    NATIVE_LOOP,
    World,
    Write,
    act,
    at_best,
    first_carry,
    get,
    make_world,
    put,
)
from benchmarks.report import best_time
from benchmarks.workloads import load

N, TRACE_DECAY, TEMPERATURE = 4, 0.9, 0.5


class Move(NamedTuple):
    state: Array
    action: Array
    reward: Array
    discount: Array  # 0 at an episode's end


class Carry(NamedTuple):
    """A move is learned from once the next action is known, or N of them."""

    q: Array  # (1, S, A)
    write: Write
    state: Array
    episodes: Array
    window: tuple[Move, ...]
    traces: Array | None = None
    fade: Array | None = None


def moved(world: World, carry: Carry, action: Array, bits: Array) -> Carry:
    after = get(world.successor, carry.state, action)
    done = get(world.terminal, after)
    reward = get(world.reward, carry.state, action)
    move = Move(carry.state, action, reward, jnp.where(done, 0.0, world.gamma))
    state = lax.cond(
        done,
        lambda: jnp.searchsorted(world.start_cdf, bits[2] / 2**32, side="right"),
        lambda: after,
    )
    window = (*carry.window[1:], move)
    return carry._replace(state=state, episodes=carry.episodes + done, window=window)


def backup(q: Array, move: Move, next_value: Array) -> Write:
    old = get(q, 0, move.state, move.action)
    error = rlax.td_learning(old, move.reward, move.discount, next_value)
    return Write(jnp.int32(0), move.state, move.action, old + ALPHA * error)


def n_step(tree: bool, world: World, carry: Carry, bits: Array) -> Carry:
    q = put(carry.q, *carry.write)
    row = get(q, 0, carry.state)
    action = act(row, bits, random_ties=True)
    value = at_best(row, row) if tree else get(q, 0, carry.state, action)
    for move in carry.window[:0:-1]:
        value = move.reward + move.discount * value
        if tree:
            row = get(q, 0, move.state)
            best = at_best(row, row)
            chance = (get(q, 0, move.state, move.action) == best) / sum(x == best for x in row)
            value = best + chance * (value - best)
    return moved(world, carry._replace(q=q, write=backup(q, carry.window[0], value)), action, bits)


def traces(watkins: bool, world: World, carry: Carry, bits: Array) -> Carry:
    """Dense traces. The write is pending here too, and its value is αδ."""
    (move,) = carry.window
    z = put(carry.traces * carry.fade, *carry.write[:3], jnp.ones(()))
    q = carry.q + carry.write.value * z
    row, old = get(q, 0, carry.state), get(q, 0, move.state, move.action)
    action = act(row, bits, random_ties=True)
    value = at_best(row, row) if watkins else get(q, 0, carry.state, action)
    goes_on = ~get(world.terminal, get(world.successor, carry.write.state, carry.write.action))
    if watkins:
        last_row = get(q, 0, move.state)
        goes_on &= old == at_best(last_row, last_row)
    write, fade = backup(q, move, value), goes_on * world.gamma * TRACE_DECAY
    carry = carry._replace(q=q, write=write._replace(value=write.value - old), traces=z, fade=fade)
    return moved(world, carry, action, bits)


def softmax(world: World, carry: Carry, bits: Array) -> Carry:
    """Q-learning. One uniform number is much cheaper than the Gumbel noise of `rlax.softmax`."""
    q = put(carry.q, *carry.write)
    row = get(q, 0, carry.state)
    best = at_best(row, row)
    sums = list(accumulate(jnp.exp((row - best) / TEMPERATURE)))
    action = sum(jnp.int32(total <= bits[0] / 2**32 * sums[-1]) for total in sums[:-1])
    return moved(world, carry._replace(q=q, write=backup(q, carry.window[0], best)), action, bits)


#: Each agent's step, the length of its window, and whether it has traces.
AGENTS: dict[str, tuple[Callable[..., Carry], int, bool]] = {
    "NStepSarsa": (partial(n_step, False), N, False),
    "TreeBackup": (partial(n_step, True), N, False),
    "SarsaLambda": (partial(traces, False), 1, True),
    "QLambda": (partial(traces, True), 1, True),
    "Softmax": (softmax, 1, False),
}


def measure(name: str, path: str, steps: int) -> dict[str, float]:
    problem, (step, length, has_traces) = load(path), AGENTS[name]
    world, chunks = make_world(problem), max(1, steps // CHUNK)
    first = first_carry(problem, False, np.random.default_rng(0))
    window = (Move(first.state, jnp.int32(0), jnp.float64(-1), world.gamma),) * length
    start = Carry(*first[:4], window)
    if has_traces:
        write = start.write._replace(value=jnp.float64(0))
        start = start._replace(write=write, traces=jnp.zeros_like(start.q), fade=jnp.float64(0))

    def run_chunk(world: World, carry: Carry, bits: Array) -> Carry:
        return lax.scan(lambda carry, bits: (step(world, carry, bits), None), carry, bits)[0]

    example = np.zeros((CHUNK, 3), np.uint32)
    compiled = jax.jit(run_chunk, donate_argnums=1).lower(world, start, example).compile()
    if re.search(rf"\[{','.join(map(str, start.q.shape))}\]\S* copy\(", compiled.as_text()):
        raise RuntimeError("XLA copies a table, so a timing would be unfair")
    ends: list[int] = []

    def job() -> None:
        rng, carry = np.random.default_rng(0), jax.tree.map(jnp.array, start)
        for _ in range(chunks):
            bits = rng.bit_generator.random_raw(CHUNK * 3 // 2).view(np.uint32).reshape(CHUNK, 3)
            carry = compiled(world, carry, bits)
        ends.append(int(carry.episodes))

    seconds = best_time(job, clock=time.process_time)
    return {"steps_per_second": chunks * CHUNK / seconds, "episodes": ends[-1]}


if __name__ == "__main__":
    os.environ["XLA_FLAGS"] = f"--xla_backend_extra_options={NATIVE_LOOP}"
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    print(json.dumps(measure(sys.argv[1], sys.argv[2], int(sys.argv[3]))))
