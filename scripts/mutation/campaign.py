"""Try each mutant on the tests that reach it, and keep what is learned for the next run."""

import hashlib
import itertools
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from scripts.mutation.mutants import functions_in, live_functions, mutants_of, path_of
from scripts.mutation.trials import in_forks, survey, trial

# These show that a run has changed, not that it is wrong, so they get the last turn.
RECORDED = "tests/test_recorded_digests.py"


class Result(NamedTuple):
    ending: str = "passed"  # Or "failed", or "hung".
    killer: str | None = None
    version: str | None = None  # The killer's: its id, with the digest of its file.
    passed: frozenset = frozenset()  # For a survivor, the versions of the tests that it passed.


class Campaign:
    """Mutates `modules`, which are some of `scope`. The mapping `store` outlasts the run."""

    def __init__(self, modules, scope, items, store, workers):
        self.items, self.store, self.workers = items, store, workers
        self.functions = [function for module in modules for function in functions_in(module)]
        self.live = live_functions()
        digests = {path: _digest(path) for path in {item.path for item in items.values()}}
        self.versions = {test: f"{test} {digests[item.path]}" for test, item in items.items()}
        self.surveys = self._surveys(scope)

    def _surveys(self, scope):
        """A survey stands until its test, or a module that the test runs, is edited."""
        sources = {path: _digest(Path(path)) for path in map(path_of, scope)}
        known = self.store.get("surveys", {})
        jobs = [
            (test, survey(self.items[test], list(sources)))
            for test, version in self.versions.items()
            if version not in known or not known[version][1].items() <= sources.items()
        ]
        for test, values, ending in in_forks(_bar(jobs, "tests"), self.workers):
            if ending == "failed":
                print(f"{test} fails with nothing mutated, and is left out.")
            found = values[0] if values else None
            read = {path: sources[path] for path in found.lines} if found else {}
            known[self.versions[test]] = found, read
        self.store["surveys"] = known
        return {test: found for test, v in self.versions.items() if (found := known[v][0])}

    def results(self, seconds):
        """Yield (function, mutant, result), giving a mutant so many seconds of further tests."""
        for function in _bar(self.functions, "functions"):
            if function.source not in self.store:
                self.store[function.source] = list(mutants_of(function.source))
            mutants, known = self.store[function.source], self.store.get(str(function), {})
            results = {mutant: known.get(mutant.digest, Result()) for mutant in mutants}
            self._try(function, results, seconds)
            self.store[str(function)] = {m.digest: result for m, result in results.items()}
            yield from ((function, *pair) for pair in results.items())

    def _try(self, function, results, seconds):
        live = self.live[function.module, function.name]

        def jobs():
            for mutant, result in results.items():
                if not result.killer or self.versions.get(result.killer) != result.version:
                    kills = Counter(other.killer for other in results.values())
                    tests = self._untried(function, mutant, result.passed, kills, seconds)
                    results[mutant] = Result(passed=result.passed)
                    if tests:
                        yield (mutant, tests), trial(live, mutant, tests)

        for (mutant, tests), passed, ending in in_forks(jobs(), self.workers):
            if ending == "passed":
                versions = {self.versions[test] for test in passed}
                results[mutant] = Result(passed=results[mutant].passed | versions)
            else:
                killer = tests[len(passed)][0].nodeid
                results[mutant] = Result(ending, killer, self.versions[killer])

    def _untried(self, function, mutant, passed, kills, seconds):
        """The quickest first, and those that have killed the function's other mutants sooner."""
        path, lines = path_of(function.module), {function.line + n for n in mutant.lines}
        costs = {
            test: found.seconds
            for test, found in self.surveys.items()
            if self.versions[test] not in passed and lines & found.lines.get(path, set())
        }
        kin = Counter(test.partition("[")[0] for test in kills.elements() if test)
        turns, rank = Counter(), {}
        for test in sorted(costs, key=lambda test: (-kills[test], costs[test])):
            family = test.partition("[")[0]
            turns[family] += 1  # One case of each test comes before many cases of any.
            promise = 1 + 20 * kills[test] + 3 * kin[family]
            rank[test] = test.startswith(RECORDED), (costs[test] + 0.005) * turns[family] / promise
        order = sorted(rank, key=rank.get)
        spent = itertools.accumulate((costs[test] for test in order), initial=0)
        afforded = itertools.compress(order, (before < seconds for before in spent))
        return [(self.items[test], costs[test]) for test in afforded]


def _digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def _bar(things, unit):
    tqdm.monitor_interval = 0  # A thread does not survive a fork, but its locks do.
    return tqdm(things, desc=unit, leave=False, disable=None)
