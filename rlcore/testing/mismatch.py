"""The error that every check raises."""

from __future__ import annotations

from typing import Any


class Mismatch(AssertionError):
    """An implementation disagrees with rlcore.

    `example` is the smallest failing input that was found: `fn(*example)` fails again. `diagnosis`
    is the known mistake that explains the result on every input tried, or None if none does.
    """

    def __init__(self, report: str, example: Any = None, diagnosis: str | None = None) -> None:
        super().__init__(report)
        self.example, self.diagnosis = example, diagnosis
