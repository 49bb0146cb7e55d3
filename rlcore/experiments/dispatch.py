"""Hand out the trials' turns to an executor until all are over."""

from __future__ import annotations

import queue
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor

from rlcore.cores import available_cores
from rlcore.experiments.plan import Measure
from rlcore.experiments.shipping import Arena, Parcel
from rlcore.experiments.trial import Trial, take_turn

MOST_BYTES_OUT = 2**30  # An executor may keep a copy of the problem for each turn that waits.


def finish(
    trials: Sequence[Trial],
    arena: Arena,
    measure: Measure | None,
    executor: Executor,
    report: Callable[[int], object],
) -> list[Trial]:
    """The trials once they are over. `report` hears of each gain, in the budget's unit."""
    latest, waiting = list(trials), deque(range(len(trials)))
    out: dict[Future[Parcel], int] = {}
    back: queue.SimpleQueue[Future[Parcel]] = queue.SimpleQueue()
    most_out = _most_out(executor, arena)
    try:
        while waiting or out:
            while waiting and len(out) < most_out and back.empty():
                future = executor.submit(take_turn, Parcel(latest[waiting[0]]), arena, measure)
                out[future] = waiting.popleft()
                future.add_done_callback(back.put)
            i = out.pop(future := back.get())
            before, latest[i] = latest[i].progress, _outcome(future, latest[i])
            report(latest[i].progress - before)
            if not latest[i].is_over:
                waiting.append(i)
    finally:
        for future in out:
            future.cancel()
        arena.closed.set()
    return latest


def _most_out(executor: Executor, arena: Arena) -> int:
    size = 1 if isinstance(executor, ThreadPoolExecutor) else len(arena.packed)
    return max(2 * available_cores(), MOST_BYTES_OUT // size)


def _outcome(future: Future[Parcel], trial: Trial) -> Trial:
    try:
        return future.result().open()
    except Exception as error:
        place = f"agent {trial.name!r}, seed {trial.seed}"
        for kind in ValueError, TypeError:
            if isinstance(error, kind):
                raise kind(f"{place}: {error}") from error
        raise RuntimeError(f"{place}: {type(error).__name__}: {error}") from error
