"""Collect the tests once, and run them in forks of this process, each of which starts clean."""

import gc
import importlib
import os
import pickle
import resource
import signal
import sys
import tempfile
import time
import traceback
from typing import NamedTuple

import coverage
import hypothesis
import pytest
from hypothesis import Phase, settings, strategies

from scripts.mutation.mutants import install

QUICK = 2.0  # The most CPU seconds that a test may take, with its lines being traced.
MEMORY = 4 << 30
FAILED, BROKEN = 1, 2  # A fork's exit status if a test fails, and if this script does.


class Survey(NamedTuple):
    """What a test does when nothing is mutated."""

    seconds: float
    lines: dict[str, set[int]]  # By file.


def with_tests(paths, work):
    """Call `work` with pytest's items, by their ids."""

    class Plugin:
        def pytest_sessionstart(self):
            settings.register_profile(
                "mutants", settings(), phases=[Phase.explicit, Phase.generate]
            )
            settings.load_profile("mutants")

        def pytest_runtestloop(self, session):
            if not session.testsfailed:
                for module in "numba", "scipy.sparse.linalg", "scipy.sparse.csgraph":
                    importlib.import_module(module)
                # Numba and Hypothesis are slow to start, and should be so only once.
                hypothesis.given(strategies.integers())(lambda _: None)()
                work({item.nodeid: item for item in session.items})
            return True

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtest_makereport(self, call):
            if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
                os._exit(FAILED)

    options = ["-qqs", "-n0", "--assert=plain", "-p", "no:cacheprovider"]
    if status := pytest.main([*options, *paths], [Plugin()]):
        sys.exit(status)


def survey(item, paths):
    """A job that yields a test's Survey of these files."""
    tracer = coverage.Coverage(data_file=None, config_file=False, include=paths)
    tracer.set_option("run:disable_warnings", ["no-data-collected"])
    with tracer.collect():
        start = time.process_time()
        _run(item, QUICK)
        seconds = time.process_time() - start
    data = tracer.get_data()
    yield Survey(seconds, {path: set(data.lines(path)) for path in paths if data.lines(path)})


def trial(live, mutant, tests):
    """A job that yields the id of each test that a mutant passes. `tests` has their seconds too."""
    install(live, mutant.source)
    for item, seconds in tests:
        _run(item, 0.4 + 3 * seconds)
        yield item.nodeid


def _run(item, seconds):
    signal.setitimer(
        signal.ITIMER_PROF, seconds
    )  # CPU time, which a busy machine does not stretch.
    signal.alarm(60)  # A deadlock takes none.
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    signal.setitimer(signal.ITIMER_PROF, 0)


def in_forks(jobs, workers):
    """For each (tag, generator), yield the tag, what the generator yielded, and how it ended.

    That is "passed", "failed" or "hung".
    """
    gc.freeze()  # Or a collection in the fork would copy every page.
    running = {}
    for tag, job in jobs:
        log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        running[os.fork() or _be_the_fork(job, log)] = tag, log
        if len(running) == workers:
            yield _next_to_end(running)
    while running:
        yield _next_to_end(running)


def _be_the_fork(job, log):
    try:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        for value in job:
            log.write(pickle.dumps(value))
        os._exit(0)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
        os._exit(BROKEN)


def _next_to_end(running):
    pid, status = os.wait()
    status, (tag, log), values = os.waitstatus_to_exitcode(status), running.pop(pid), []
    if status == BROKEN:
        raise RuntimeError(f"could not run {tag}")
    with log:
        end = log.tell()
        log.seek(0)
        while log.tell() < end:
            values.append(pickle.load(log))
    endings = {0: "passed", -signal.SIGPROF: "hung", -signal.SIGALRM: "hung"}
    return tag, values, endings.get(status, "failed")
