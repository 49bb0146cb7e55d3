"""Count the kills, and hold the survivors against the list of those that are accounted for."""

import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from scripts.mutation.campaign import RECORDED

SURVIVORS = Path(__file__).with_name("survivors.toml")
VERDICTS = "equivalent", "harmless", "open"
COLUMNS = "mutants", "killed", "hung", "recorded", *VERDICTS, "unlisted"


def listed():
    """The verdict on each (function, change)."""
    return {
        (function, change): verdict
        for function, groups in tomllib.loads(SURVIVORS.read_text("utf-8")).items()
        for group in groups
        for verdict in VERDICTS
        if verdict in group
        for change in group["changes"]
    }


def report(results, modules):
    """Print each survivor that is not listed, each entry that is out of date, and the counts."""
    verdicts, counts = listed(), defaultdict(Counter)
    for function, mutant, result in results:
        if result.killer:
            kinds = ["killed", result.ending, "recorded" * result.killer.startswith(RECORDED)]
        else:
            kinds = [verdicts.pop((str(function), mutant.change), "unlisted")]
        if "unlisted" in kinds:
            print(f"survived: {function}: {mutant.change}", flush=True)
        counts[function.module.split(".")[1]].update(["mutants", *kinds])
    for function, change in verdicts:
        if f"rlcore.{function}".startswith(tuple(f"{module}." for module in modules)):
            print(f"listed, but killed or gone: {function}: {change}")
    return counts


def print_table(counts):
    print(f"| package | {' | '.join(COLUMNS)} | raw rate | without equivalents |")
    print("| --- " * (len(COLUMNS) + 3) + "|")
    for package, count in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        cells = [package, *(count[column] for column in COLUMNS)]
        for total in count["mutants"], count["mutants"] - count["equivalent"]:
            cells.append(f"{count['killed'] / max(total, 1):.1%}")
        print("|", " | ".join(map(str, cells)), "|")
