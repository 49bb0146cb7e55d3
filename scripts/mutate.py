"""Mutation testing of the rules, policies, agents and planners: see docs/mutation.md.

It needs mutmut: scripts/run pip install mutmut==3.10.0
"""

import argparse
import functools
import importlib.util
import math
import os
import shelve
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
STORE = Path("build/mutation")

LEARNING_TESTS = [
    "rlcore/targets.py",
    "tests/test_schedules.py",
    "tests/policies",
    "tests/agents",
    "--ignore-glob=tests/agents/test_book_*",
    "tests/laws/test_invariants.py",
    "tests/test_recorded_digests.py",
]
PLANNING_TESTS = [
    "tests/planning",
    "rlcore/planning",
    "--ignore=tests/planning/test_large.py",
    "-k=not without_the_compiler",
]
# What is mutated, and the tests that may kill it. Those too slow without the JIT drop out.
SCOPE = [
    (["rlcore.targets", "rlcore.schedules", "rlcore.policies", "rlcore.agents"], LEARNING_TESTS),
    (["rlcore.planning"], PLANNING_TESTS),
]
OUT_OF_SCOPE = ["rlcore.agents.state"]


def module_name(path):
    """From rlcore/agents/sarsa.py, agents/sarsa or agents.sarsa."""
    name = str(path).removesuffix(".py").removesuffix("__init__").strip("/").replace("/", ".")
    return "rlcore." + name.removeprefix("rlcore.")


def within(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", type=module_name, metavar="MODULE", help="or package")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument(
        "--seconds", type=float, default=math.inf, help="of further tests for each mutant, at most"
    )
    return parser.parse_args()


def main():
    options = arguments()
    if not importlib.util.find_spec("mutmut"):
        sys.exit(__doc__.splitlines()[-1])
    os.chdir(ROOT)
    sys.path.insert(0, str(ROOT))
    os.environ.update(NUMBA_DISABLE_JIT="1", OPENBLAS_NUM_THREADS="1")
    from scripts.mutation.campaign import Campaign
    from scripts.mutation.report import print_table, report
    from scripts.mutation.trials import with_tests

    STORE.mkdir(parents=True, exist_ok=True)
    every = [module_name(path) for path in sorted(Path("rlcore").rglob("*.py"))]
    counts = {}

    def run(modules, scope, store, items):
        campaign = Campaign(modules, scope, items, store, options.workers)
        counts.update(report(campaign.results(options.seconds), modules))

    for packages, tests in SCOPE:
        scope = [m for m in every if within(m, packages) and not within(m, OUT_OF_SCOPE)]
        if modules := [m for m in scope if within(m, options.modules or packages)]:
            with shelve.open(str(STORE / packages[-1])) as store:
                with_tests(tests, functools.partial(run, modules, scope, store))
    if not counts:
        sys.exit("There is nothing to mutate there: name a module such as agents.sarsa.")
    print_table(counts)
    sys.exit(any(count["unlisted"] for count in counts.values()))


if __name__ == "__main__":
    main()
