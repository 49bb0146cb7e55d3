"""Places to write, checked before the work begins."""

from __future__ import annotations

import argparse
import os
import tempfile
from itertools import product
from pathlib import Path

from rlcore.cli.flags.parser import flag, given


def new_file(text: str) -> Path:
    path = Path(text)
    if path.is_dir() or text.endswith(("/", os.sep)):
        raise argparse.ArgumentTypeError(f"{text!r} is a folder: name a file")
    if path.exists() and not os.access(path, os.W_OK):
        raise argparse.ArgumentTypeError(f"{text} is read-only")
    if path.is_file() or not path.exists():
        _require_writable(path.resolve().parent, text)
    return path


def new_folder(text: str) -> Path:
    """It need not exist yet."""
    path = Path(text)
    _require_writable(next(p for p in (path, *path.parents) if os.path.lexists(p)), text)
    return path


def _require_writable(folder: Path, text: str) -> None:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot write {text}: {error.strerror}") from None


def refuse_overwriting(args: argparse.Namespace, *outputs: str) -> None:
    """See that no output takes the place of the problem's file, or of another output."""
    files = {name: Path(x).resolve() for name, x in given(args, ("map", "mdp", *outputs)).items()}
    for output, other in product(given(args, outputs), files):
        if output != other and files[output] == files[other]:
            raise ValueError(f"{flag(output)} and {flag(other)} name the same file")
