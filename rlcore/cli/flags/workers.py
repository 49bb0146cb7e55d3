"""An executor from flags: threads, processes, or a Dask cluster."""

from __future__ import annotations

import argparse
import contextlib
import signal
from collections.abc import Iterator
from concurrent import futures

from rlcore.cli.flags import values
from rlcore.cli.flags.parser import Parser
from rlcore.cli.waiting import on_interrupt

MOST_WORKERS = 1024
PATIENCE = 15  # Seconds to wait for a scheduler, and then for its first worker.


def add_worker_flags(parser: Parser) -> None:
    group = parser.add_argument_group("workers", "By default, threads on all cores.")
    add = group.add_mutually_exclusive_group().add_argument
    add("--threads", type=_worker_count, metavar="N")
    add("--processes", type=_worker_count, metavar="N")
    add("--scheduler", metavar="ADDRESS", help="of a Dask cluster, such as tcp://HOST:8786")


def _worker_count(text: str) -> int:
    if values.positive_count(text) > MOST_WORKERS:
        raise argparse.ArgumentTypeError(f"{text} is past the limit of {MOST_WORKERS:,}")
    return values.positive_count(text)


def executor_from(
    args: argparse.Namespace,
) -> contextlib.AbstractContextManager[futures.Executor | None]:
    if args.scheduler is not None:
        return _cluster(args.scheduler)
    if args.processes is not None:
        return _processes(args.processes)
    return futures.ThreadPoolExecutor(args.threads) if args.threads else contextlib.nullcontext()


def _processes(count: int) -> futures.Executor:
    import multiprocessing

    # A fork of a process with threads can deadlock.
    pool = futures.ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))
    with on_interrupt(signal.SIG_IGN):  # The workers inherit this: Ctrl-C is ours to answer.
        for _ in range(count):
            pool.submit(int)  # Each job starts one.
    return pool


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[futures.Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise ImportError('--scheduler needs Dask: pip install "dask[distributed]"') from None

    with Client(address, timeout=PATIENCE) as client:  # type: ignore[no-untyped-call]
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise OSError(
                f"{address} has no worker: start one with 'dask worker {address}'"
            ) from None
        yield client.get_executor()
