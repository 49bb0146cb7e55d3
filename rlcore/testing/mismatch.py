"""The error that every check raises."""

from __future__ import annotations

import textwrap
from typing import Any

from rlcore.text import printable


class Mismatch(AssertionError):
    """An implementation disagrees with rlcore.

    `example` is the smallest failing input that was found: `fn(*example)` fails again. `diagnosis`
    is the known mistake that explains the result on every input tried, or None if none does.
    """

    def __init__(self, report: str, example: Any = None, diagnosis: str | None = None) -> None:
        super().__init__(report)
        self.example, self.diagnosis = example, diagnosis


def report(title: str, sections: dict[str, str]) -> str:
    """A title over indented sections. They may quote a user's text, so each line is made safe."""
    blocks = [f"{head}:\n{textwrap.indent(body, '    ')}" for head, body in sections.items()]
    return "\n".join(map(printable, "\n\n".join([title, *blocks]).split("\n")))
