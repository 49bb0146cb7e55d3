"""A parser whose errors are one line, and the names of flags."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable
from typing import Any, NoReturn


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # With abbreviations, a new agent's setting could change what a script's flag means.
        super().__init__(allow_abbrev=False, **options)
        # Before Python 3.14, -1e3 and -1/2 would be taken for flags.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise ValueError(message.removeprefix("argument "))


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def given(args: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """The values of those flags that the user gave."""
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def refuse(names: Iterable[str], where: str) -> None:
    """Raise if there is any such flag."""
    for name in names:
        raise ValueError(f"{flag(name)} does not apply {where}")


def add_json_flag(parser: Parser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")
