"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import codecs
import io
import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rlcore.text import printable

# The diagonals are the keys of a number pad.
_PLAIN = str.maketrans(dict(zip("█↑↓←→↖↗↙↘·●±", [*"#^v<>7913.@", "+/-"], strict=True)))


def _in_ascii(error: Any) -> tuple[str, int]:
    text = error.object[error.start : error.end].translate(_PLAIN)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def fit_encodings() -> None:
    """Let a terminal that lacks a character show the nearest in ASCII."""
    codecs.register_error("rlcore", _in_ascii)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="rlcore")


def note(message: str) -> None:
    """One line on standard error."""
    print(f"rlcore: {printable(message)}", file=sys.stderr, flush=True)


def shows_progress() -> bool:
    return sys.stderr.isatty()


def print_json(facts: Mapping[str, Any]) -> None:
    print(json.dumps(_finite(facts), allow_nan=False))


def _finite(value: Any) -> Any:
    """JSON has no infinity, so it becomes text."""
    if isinstance(value, Mapping):
        return {name: _finite(part) for name, part in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def print_facts(facts: Mapping[str, Any], as_json: bool) -> None:
    """One JSON object, or a line for each fact that is known."""
    if as_json:
        print_json(facts)
    else:
        known = [(name, value) for name, value in facts.items() if value is not None]
        print_table([(name.replace("_", " "), value) for name, value in known])


def print_table(rows: Iterable[Sequence[Any]]) -> None:
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value + 0.0:,.10g}"
    return f"{value:,}" if type(value) is int else printable(str(value))
