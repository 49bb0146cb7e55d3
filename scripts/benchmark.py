"""Time rlcore beside its peers, and print a Markdown table for each area.

The peers need Python 3.12: pip install ".[gym]" -r scripts/benchmarks/requirements.txt
"""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

from benchmarks.report import HEADER

MODULES = sorted((Path(__file__).parent / "benchmarks").glob("*.py"))
AREAS = [path.stem for path in MODULES if "\ndef rows(" in path.read_text(encoding="utf-8")]


def show(area: str) -> None:
    print(f"\n## {area}\n\n{HEADER}", flush=True)
    for row in importlib.import_module(f"benchmarks.{area}").rows():
        print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(AREAS)}")
    areas = parser.parse_args().areas or AREAS
    if unknown := set(areas) - set(AREAS):
        parser.error(f"no such area: {', '.join(sorted(unknown))}")
    if len(areas) == 1:
        return show(areas[0])
    for area in areas:  # Each in a process of its own, free of the last one's heap and threads.
        subprocess.run([sys.executable, __file__, area], check=True)


if __name__ == "__main__":
    main()
