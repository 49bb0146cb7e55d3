"""Small pieces of text for people to read."""

from __future__ import annotations


def printable(text: str) -> str:
    r"""The text with line breaks, escape codes and other controls spelled out.

    >>> print(printable("caf\u00e9\x1b[2J"))
    café\x1b[2J
    """
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def counted(count: int, thing: str) -> str:
    """
    >>> counted(1, "state"), counted(1200, "state")
    ('1 state', '1,200 states')
    """
    return f"{count:,} {thing}{'s' * (count != 1)}"
